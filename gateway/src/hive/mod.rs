//! A client for HiveServer2's Thrift interface. It knows nothing of jobs.

mod authorization;
mod connection;
mod endpoint;
mod extent;
mod link;
mod opening;
mod rows;
mod server;
mod session;
mod tables;
mod thrift;
mod url;

use std::fmt;

pub use authorization::{ALLOWED_SETTINGS, remedy};
pub use endpoint::{Endpoint, Login};
pub use link::Kerberos;
pub use rows::Row;
pub use server::{Credentials, Server};
pub use session::{Operation, Session, State};
pub use url::Url;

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
