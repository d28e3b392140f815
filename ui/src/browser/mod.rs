//! The browser's services. Only `gateway` uses the network.

pub mod account;
pub mod address;
pub mod catalog;
pub mod cluster;
pub mod dom;
pub mod files;
pub mod gateway;
pub mod language;
pub mod runs;
pub mod samples;
pub mod storage;
