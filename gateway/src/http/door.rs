//! Finds out who calls, signs people in and out, and keeps anyone from calling too often.

use std::net::IpAddr;
use std::time::Instant;

use drover_protocol::{Credentials, SignedIn, User};
use hyper::StatusCode;
use hyper::body::Incoming;
use hyper::header::{AUTHORIZATION, HeaderMap};

use super::body;
use super::reply::{self, Refused, Reply, refuse};
use crate::people::{Caller, Denial, People, Throttle};
use crate::{audit, limits, metrics};

pub struct Door {
    pub people: People,
    /// By user.
    calls: Throttle,
    failures_by_address: Throttle,
    failures_by_name: Throttle,
}

impl Door {
    pub fn new(people: People, calls_per_minute: u32) -> Self {
        Self {
            people,
            calls: Throttle::per_minute(calls_per_minute),
            failures_by_address: Throttle::per_minute(limits::ADDRESS_FAILURES),
            failures_by_name: Throttle::per_minute(limits::NAME_FAILURES),
        }
    }

    pub(super) fn caller(&self, headers: &HeaderMap, peer: IpAddr) -> Result<Caller, Refused> {
        let missing = || refuse(StatusCode::UNAUTHORIZED, format!("the token is missing: {}", self.people.advice()));
        let caller = self.people.bearer(token(headers).ok_or_else(missing)?).inspect_err(|_| {
            // Tokens cannot be guessed, so this only keeps the log from being flooded.
            if self.failures_by_address.take("any with a bad token", Instant::now()).is_ok() {
                audit::note("bad-token", &[("address", &peer.to_string())]);
            }
        })?;
        if let Some(user) = caller.proxy_user() {
            take(&self.calls, user, "calls")?;
        }
        Ok(caller)
    }

    pub(super) async fn sign_in(&self, body: Incoming, peer: IpAddr) -> Result<Reply, Refused> {
        // The parser's own words may quote the password.
        let malformed = |_| refuse(StatusCode::BAD_REQUEST, "expected JSON with a `user` and a `password`");
        let body = body::read(body, limits::SIGN_IN_BYTES).await?;
        let Credentials { user, password } = serde_json::from_slice(&body).map_err(malformed)?;
        // A directory takes a name in any case, and Hadoop would take each spelling for another user.
        let (name, address) = (limits::shorten(user.trim(), 100).to_ascii_lowercase(), peer.to_string());
        // A try counts as a failure until it has succeeded, or many could be made side by side.
        let throttles = [(&self.failures_by_address, &address), (&self.failures_by_name, &name)];
        throttles.iter().try_for_each(|(throttle, key)| take(throttle, key, "failed sign-ins"))?;
        match self.people.sign_in(&name, &password).await {
            Ok((caller, token)) => {
                throttles.iter().for_each(|(throttle, key)| throttle.give_back(key));
                take(&self.calls, &name, "calls")?;
                metrics::SIGN_INS.count("accepted");
                audit::record(&caller, "sign-in", &[("address", &address)]);
                Ok(reply::json(&SignedIn { token, user: describe(&caller) }))
            }
            Err(denial) => {
                let (Denial::Refused(reason) | Denial::Unavailable(reason)) = &denial;
                metrics::SIGN_INS.count(if let Denial::Refused(_) = denial { "refused" } else { "failed" });
                // Not the name: people type their password there by mistake.
                audit::note("failed-sign-in", &[("address", &address), ("reason", reason)]);
                Err(denial.into())
            }
        }
    }

    pub(super) fn sign_out(&self, caller: &Caller, headers: &HeaderMap) -> Reply {
        self.people.sign_out(token(headers).unwrap_or_default());
        audit::record(caller, "sign-out", &[]);
        reply::empty()
    }
}

pub fn describe(caller: &Caller) -> User {
    User { name: caller.proxy_user().map(str::to_owned), may_run_code: caller.admit_code("").is_ok() }
}

fn token(headers: &HeaderMap) -> Option<&[u8]> {
    headers.get(AUTHORIZATION)?.as_bytes().strip_prefix(b"Bearer ")
}

fn take(throttle: &Throttle, key: &str, what: &str) -> Result<(), Refused> {
    throttle.take(key, Instant::now()).map_err(|wait| {
        let seconds = wait.as_secs() + 1;
        refuse(StatusCode::TOO_MANY_REQUESTS, format!("too many {what}: try again in {seconds} s")).retry_after(seconds)
    })
}

impl From<Denial> for Refused {
    fn from(denial: Denial) -> Self {
        match denial {
            Denial::Refused(reason) => refuse(StatusCode::UNAUTHORIZED, reason),
            Denial::Unavailable(reason) => refuse(StatusCode::SERVICE_UNAVAILABLE, reason),
        }
    }
}
