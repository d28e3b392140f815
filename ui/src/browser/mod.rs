//! The browser's services. Only `gateway` uses the network.

pub mod address;
pub mod dom;
pub mod files;
pub mod gateway;
pub mod language;
pub mod samples;
pub mod storage;
