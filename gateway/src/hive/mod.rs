//! A client for HiveServer2's Thrift interface. It knows nothing of jobs.

mod connection;
mod rows;
mod session;
mod thrift;

use std::fmt;
use std::time::Duration;

pub use rows::Row;
pub use session::{Operation, Session, State};

/// Where a HiveServer2 listens, and how to log in.
#[derive(Clone)]
pub struct Server {
    /// `HOST:PORT`
    pub address: String,
    pub user: String,
    pub password: String,
    /// How long the server may stay silent before it counts as stalled.
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// The server answered no, in these words. The session lives on.
    Refused(String),
    /// There is no usable connection, for this reason. The session is gone.
    Lost(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (Self::Refused(text) | Self::Lost(text)) = self;
        f.write_str(text)
    }
}

impl From<thrift::Malformed> for Error {
    fn from(thrift::Malformed(what): thrift::Malformed) -> Self {
        Self::Lost(format!("Hive's answer cannot be read: {what}"))
    }
}

pub type Result<T> = std::result::Result<T, Error>;
