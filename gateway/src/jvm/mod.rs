//! The JDK of the gateway's machine, and what is built with it.

mod cache;
mod classes;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};

pub use cache::{cached, run_logged};
pub use classes::Classes;

/// Hears why something takes time.
pub type Report<'a> = &'a (dyn Fn(&str) + Sync);

/// A program of the JDK at `JAVA_HOME`, or else on the path.
pub fn tool(name: &str) -> PathBuf {
    match env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
        Some(home) => PathBuf::from(home).join("bin").join(name),
        None => name.into(),
    }
}

pub fn join(class_path: &[PathBuf]) -> Result<OsString> {
    env::join_paths(class_path).context("Java cannot load classes from a folder whose name has a colon")
}
