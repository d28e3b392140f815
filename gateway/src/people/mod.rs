//! Who may use the gateway, and what they may do. It knows nothing of HTTP.

mod caller;
mod ldap;
mod roster;
mod sessions;
mod throttle;

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use drover_protocol::USER_TOKEN_PREFIX;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

pub use caller::Caller;
use roster::RosterFile;
use sessions::Sessions;
pub use throttle::Throttle;

pub enum People {
    /// Only whoever started the gateway, and so has its token.
    Owner {
        token: String,
    },
    Users {
        roster: Box<RosterFile>,
        sessions: Sessions,
    },
}

pub enum Denial {
    /// The caller is not who they say, or is not let in.
    Refused(String),
    /// That cannot be found out now.
    Unavailable(String),
}

impl People {
    pub fn listed_in(file: &Path) -> Result<Self> {
        Ok(Self::Users { roster: Box::new(RosterFile::open(file)?), sessions: Sessions::default() })
    }

    /// Says how to get a token, to one who has none that counts.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::Owner { .. } => "use the address that the gateway printed when it started",
            Self::Users { .. } if self.takes_passwords() => "sign in, in the editor or with `drover login`",
            Self::Users { .. } => "ask the gateway's administrator for one",
        }
    }

    pub fn takes_passwords(&self) -> bool {
        matches!(self, Self::Users { roster, .. } if roster.current().is_ok_and(|it| it.ldap.is_some()))
    }

    pub fn health(&self) -> Result<(), Denial> {
        if let Self::Users { roster, .. } = self { roster.current().map(drop) } else { Ok(()) }
    }

    pub fn bearer(&self, given: &[u8]) -> Result<Caller, Denial> {
        let caller = match self {
            Self::Owner { token } => bool::from(given.ct_eq(token.as_bytes())).then(Caller::owner),
            Self::Users { roster, sessions } => {
                let (roster, digest) = (roster.current()?, digest(given));
                let signed_in = || sessions.find(&digest, Instant::now()).filter(|_| roster.ldap.is_some());
                roster.holder(&digest).or_else(signed_in).map(|name| roster.caller(&name)).transpose()?
            }
        };
        caller.ok_or_else(|| Denial::Refused(format!("the token is wrong: {}", self.advice())))
    }

    /// Asks the directory, and returns a token for a new session. The password is not kept.
    pub async fn sign_in(&self, name: &str, password: &str) -> Result<(Caller, String), Denial> {
        let no_passwords = || Denial::Refused(format!("this gateway takes a token and no password: {}", self.advice()));
        let Self::Users { roster, sessions } = self else { return Err(no_passwords()) };
        let roster = roster.current()?;
        roster.ldap.as_ref().ok_or_else(no_passwords)?.check(name, password).await?;
        let (caller, token) = (roster.caller(name)?, new_token());
        sessions.begin(digest(token.as_bytes()), name, Instant::now());
        Ok((caller, token))
    }

    /// A token from the file of users is no session, and stays.
    pub fn sign_out(&self, token: &[u8]) {
        if let Self::Users { sessions, .. } = self {
            sessions.end(&digest(token));
        }
    }
}

pub fn new_token() -> String {
    format!("{USER_TOKEN_PREFIX}{}", crate::random_hex::<24>())
}

/// All that is kept of a token. Tokens are random, so this need not be slow, nor its look-up constant in time.
pub fn digest(token: &[u8]) -> String {
    format!("sha256:{:x}", Sha256::digest(token))
}
