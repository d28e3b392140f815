//! The file of users. A change to it counts from the next call on.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::Denial;
use super::caller::{Caller, NAME_RULE, is_name};
use super::ldap::Directory;
use crate::{audit, config, lock};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Roster {
    users: BTreeMap<String, User>,
    pub ldap: Option<Directory>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct User {
    /// Their digests.
    tokens: Vec<String>,
    code: bool,
    disabled: bool,
}

impl Roster {
    fn read(file: &Path) -> Result<Self> {
        let mut roster: Self = config::read_toml(file)?;
        roster.check(file.parent().unwrap_or(file)).with_context(|| file.display().to_string())?;
        Ok(roster)
    }

    fn check(&mut self, folder: &Path) -> Result<()> {
        let mut seen = BTreeSet::new();
        for (name, user) in &self.users {
            ensure!(is_name(name), "{name:?} cannot be a user: {NAME_RULE}");
            for digest in &user.tokens {
                ensure!(is_digest(digest), "a token of `{name}` is not a digest, as `drover-gateway token` prints it");
                ensure!(seen.insert(digest), "a token of `{name}` is listed twice");
            }
        }
        self.ldap.as_mut().map_or(Ok(()), |directory| directory.prepare(folder).context("[ldap]"))
    }

    pub fn holder(&self, digest: &str) -> Option<String> {
        self.users.iter().find(|(_, user)| user.tokens.iter().any(|it| it == digest)).map(|(name, _)| name.clone())
    }

    /// One whom only the directory knows has no grant.
    pub fn caller(&self, name: &str) -> Result<Caller, Denial> {
        match self.users.get(name) {
            Some(User { disabled: true, .. }) => Err(Denial::Refused(format!("the user `{name}` is disabled"))),
            user => Ok(Caller::user(name, user.is_some_and(|user| user.code))),
        }
    }
}

fn is_digest(text: &str) -> bool {
    let is_hex = |digits: &str| digits.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
    text.strip_prefix("sha256:").is_some_and(|digits| digits.len() == 64 && is_hex(digits))
}

/// Differs after any change to a file.
type Stamp = Option<(u64, u64, i64, i64)>;

pub struct RosterFile {
    path: PathBuf,
    latest: Mutex<(Stamp, Option<Arc<Roster>>)>,
}

impl RosterFile {
    pub fn open(path: &Path) -> Result<Self> {
        let latest = (stamp(path), Some(Arc::new(Roster::read(path)?)));
        Ok(Self { path: path.to_owned(), latest: Mutex::new(latest) })
    }

    /// A broken file lets nobody in, since the change that broke it may have been meant to shut someone out.
    pub fn current(&self) -> Result<Arc<Roster>, Denial> {
        let (mut latest, stamp) = (lock(&self.latest), stamp(&self.path));
        let has_changed = latest.0 != stamp;
        if has_changed || latest.1.is_none() {
            let roster = Roster::read(&self.path);
            if has_changed {
                let _ = roster.as_ref().inspect_err(|error| eprintln!("error: {error:#}"));
                audit::note("read-users", &[("result", if roster.is_ok() { "read" } else { "broken" })]);
            }
            *latest = (stamp, roster.ok().map(Arc::new));
        }
        let broken = || Denial::Unavailable("the gateway's file of users is broken: its log says how".to_owned());
        latest.1.clone().ok_or_else(broken)
    }
}

fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).ok().map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}
