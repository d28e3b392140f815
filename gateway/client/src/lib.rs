//! Finds and calls a Drover gateway. The command line, the tests and the gateway itself share this.

mod catalog;
mod client;
mod home;
mod logins;
mod people;
mod runs;
mod upload;

pub use client::{Client, Events, base_of};
pub use home::{ALREADY_RUNNING, Home, RunningSandbox, write_secret};
pub use logins::Logins;
pub use upload::Upload;

/// The environment variable that holds a gateway's token.
pub const TOKEN_VARIABLE: &str = "DROVER_TOKEN";
/// The one that holds a gateway's whole address, with its token.
pub const GATEWAY_VARIABLE: &str = "DROVER_GATEWAY";
