//! What jobs run on: a site's HiveServer2 or the sandbox.

use crate::hive::Server;
use crate::sandbox::Sandbox;

const JOBS_AT_ONCE_ON_A_SITE: usize = 4;

pub enum Engine {
    Site(Server),
    Sandbox(Sandbox),
}

impl Engine {
    pub fn sandbox(&self) -> Option<&Sandbox> {
        match self {
            Self::Site(_) => None,
            Self::Sandbox(sandbox) => Some(sandbox),
        }
    }

    pub fn jobs_at_once(&self) -> usize {
        match self {
            Self::Site(_) => JOBS_AT_ONCE_ON_A_SITE,
            // In local mode, Tez jobs share static state and read each other's input.
            Self::Sandbox(_) => 1,
        }
    }

    /// The server to connect to, once it is up. Until then, `waiting` hears why not.
    pub async fn server(&self, waiting: impl Fn(&str)) -> Result<Server, String> {
        match self {
            Self::Site(server) => Ok(server.clone()),
            Self::Sandbox(sandbox) => sandbox.ready(waiting).await,
        }
    }
}
