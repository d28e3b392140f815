//! Signing in to a gateway.

use serde::{Deserialize, Serialize};

/// Begins each token that stands for a user, so that the editor can refuse one in a link, and scanners can find it.
pub const USER_TOKEN_PREFIX: &str = "drover_";

/// What a gateway takes. It tells anyone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SignInWays {
    /// Whether it has users, rather than the one token that it printed.
    pub users: bool,
    pub password: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Credentials {
    pub user: String,
    pub password: String,
}

#[derive(Serialize, Deserialize)]
pub struct SignedIn {
    pub token: String,
    pub user: User,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct User {
    /// There is none on a gateway without users.
    pub name: Option<String>,
    pub may_run_code: bool,
}
