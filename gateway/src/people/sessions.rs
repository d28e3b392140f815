//! The sessions of those who signed in with a password. They are in memory only.

use std::sync::Mutex;
use std::time::Instant;

use crate::limits::{SESSION_TIME, USER_SESSIONS};
use crate::lock;

/// Oldest first.
#[derive(Default)]
pub struct Sessions(Mutex<Vec<Session>>);

struct Session {
    digest: String,
    name: String,
    end: Instant,
}

impl Sessions {
    pub fn begin(&self, digest: String, name: &str, now: Instant) {
        let mut sessions = lock(&self.0);
        sessions.retain(|session| session.end > now);
        let own: Vec<_> = (0..sessions.len()).filter(|&index| sessions[index].name == name).collect();
        if own.len() >= USER_SESSIONS {
            sessions.remove(own[0]);
        }
        sessions.push(Session { digest, name: name.to_owned(), end: now + SESSION_TIME });
    }

    /// Whose session it is.
    pub fn find(&self, digest: &str, now: Instant) -> Option<String> {
        lock(&self.0).iter().find(|it| it.digest == digest && it.end > now).map(|it| it.name.clone())
    }

    pub fn end(&self, digest: &str) {
        lock(&self.0).retain(|session| session.digest != digest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_ends_with_its_time_or_makes_room_for_its_own_users_next() {
        let (sessions, now) = (Sessions::default(), Instant::now());
        sessions.begin("bob's".to_owned(), "bob", now);
        (0..=USER_SESSIONS).for_each(|number| sessions.begin(number.to_string(), "alice", now));
        let found = ["bob's", "0", "1"].map(|digest| sessions.find(digest, now + SESSION_TIME / 2));
        assert_eq!(found, [Some("bob".to_owned()), None, Some("alice".to_owned())]);
        assert_eq!(sessions.find("1", now + SESSION_TIME), None);
    }
}
