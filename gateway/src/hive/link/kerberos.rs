//! The gateway's own Kerberos tickets: where they come from, and how they stay fresh.

use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;

use anyhow::{Result, anyhow};
use tokio::process::Command;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::Route;
use super::gssapi::{Context, Credential, Mechanism};
use crate::lock;

/// Tickets are looked at when half their remaining time has passed, but within these bounds.
const SOONEST: Duration = Duration::from_secs(1);
const LATEST: Duration = Duration::from_secs(60);
/// Renewing begins when so little is left. A ticket that lasts ten hours is left alone for nine.
const RENEWAL_TIME: Duration = Duration::from_secs(3600);

const REMEDY: &str = "run kinit, or give the cluster a keytab";

#[derive(Clone)]
pub struct Kerberos(Arc<Source>);

struct Source {
    /// The first of the keytab, or that of the cache, by default.
    principal: Option<String>,
    keytab: Option<String>,
    /// The account's own by default.
    cache: Option<String>,
    /// The library empties the cache for a moment as it refreshes it.
    turn: Mutex<()>,
    renewal: Once,
}

impl Default for Kerberos {
    fn default() -> Self {
        Self::new(None, None, None)
    }
}

impl Kerberos {
    pub fn new(principal: Option<String>, keytab: Option<PathBuf>, cache: Option<String>) -> Self {
        // These tickets need never touch a disk.
        let cache = cache.or_else(|| keytab.as_ref().map(|_| format!("MEMORY:{}", crate::random_hex::<8>())));
        let keytab = keytab.map(|file| format!("FILE:{}", file.display()));
        Self(Arc::new(Source { principal, keytab, cache, turn: Mutex::default(), renewal: Once::new() }))
    }

    /// From now on, tickets are renewed before they expire, whether or not a job needs them.
    pub fn keep_fresh(&self) {
        self.0.renewal.call_once(|| drop(tokio::spawn(self.clone().renew())));
    }

    /// Whose the tickets are, and how long they last.
    pub async fn tickets(&self) -> Result<(String, Duration)> {
        self.with_credential(Mechanism::Kerberos, |credential| credential.describe()).await
    }

    async fn renew(self) {
        loop {
            // With a keytab, the library takes this occasion to replace tickets that are half spent.
            let left = self.tickets().await.map(|(_, left)| left);
            if self.0.keytab.is_none() && left.as_ref().is_ok_and(|left| *left < RENEWAL_TIME) {
                let mut kinit = Command::new("kinit");
                kinit.arg("-R").envs(self.0.cache.iter().map(|cache| ("KRB5CCNAME", cache))).kill_on_drop(true);
                // A ticket that cannot be renewed is reported by the login that misses it.
                let _ = timeout(LATEST, kinit.stdin(Stdio::null()).output()).await;
            }
            sleep(left.map_or(LATEST, |left| (left / 2).clamp(SOONEST, LATEST))).await;
        }
    }

    /// The library blocks while it asks the KDC.
    async fn with_credential<T: Send + 'static>(
        &self,
        mechanism: Mechanism,
        work: impl FnOnce(Credential) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let source = self.0.clone();
        let task = spawn_blocking(move || {
            let Source { principal, keytab, cache, turn, .. } = &*source;
            let _turn = lock(turn);
            let credential = Credential::acquire(principal.as_deref(), keytab.as_deref(), cache.as_deref(), mechanism);
            let credential = credential.map_err(|error| match keytab {
                Some(keytab) => anyhow!(
                    "cannot log in to Kerberos with the keytab {keytab}: {error}; \
                     check that it holds the principal's current key, and that the KDC answers"
                ),
                None => anyhow!("the gateway has no Kerberos ticket: {error}; {REMEDY}"),
            })?;
            // The library hands out expired tickets, and only their use fails.
            work(credential).map_err(|error| match keytab {
                None if error.to_string().contains("expired") => anyhow!("{error}; {REMEDY}"),
                _ => error,
            })
        });
        task.await?
    }
}

impl Route {
    /// Returns the context, its first token, and the service's principal with the host filled in.
    pub(super) async fn start_kerberos(
        &self,
        service: &str,
        mechanism: Mechanism,
    ) -> Result<(Context, Vec<u8>, String)> {
        let (account, host, service) = (&self.server.account, self.endpoint.address.host.clone(), service.to_owned());
        let is_literal = account.url.client.is("kerberosEnableCanonicalHostnameCheck", "false");
        let start = move |credential| {
            let service = match service.contains("/_HOST") {
                true if is_literal => service.replace("_HOST", &host.to_lowercase()),
                true => service.replace("_HOST", &canonical(&host).unwrap_or(host).to_lowercase()),
                false => service,
            };
            match Context::start(credential, &service, mechanism) {
                Ok((context, token)) => Ok((context, token, service)),
                Err(error) => Err(anyhow!("cannot get a Kerberos ticket for {service}: {error}")),
            }
        };
        account.kerberos.keep_fresh();
        account.kerberos.with_credential(mechanism, start).await
    }
}

/// The name of the host's address, which is what beeline puts for `_HOST`.
fn canonical(host: &str) -> Option<String> {
    dns_lookup::lookup_addr(&dns_lookup::lookup_host(host).ok()?.next()?).ok()
}
