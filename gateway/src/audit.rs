//! The audit log: who did what, one JSON object a line. It holds names and ids, and nothing of a job's text.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use crate::limits::shorten;
use crate::metrics;
use crate::people::Caller;

const VERSION: u32 = 1;
const VALUE_BYTES: usize = 300;

static PATH: OnceLock<PathBuf> = OnceLock::new();

/// Until this is called, nothing is recorded.
pub fn keep_in(path: &Path) -> Result<()> {
    open(path).with_context(|| format!("cannot write the audit log {}", path.display()))?;
    PATH.get_or_init(|| path.to_owned());
    Ok(())
}

pub fn record(caller: &Caller, action: &str, details: &[(&str, &str)]) {
    write(caller.proxy_user(), action, details);
}

/// For what the gateway does itself, or someone who is not signed in.
pub fn note(action: &str, details: &[(&str, &str)]) {
    write(None, action, details);
}

fn write(user: Option<&str>, action: &str, details: &[(&str, &str)]) {
    let Some(path) = PATH.get() else { return };
    let mut entry: Map<_, _> =
        details.iter().map(|&(key, value)| (key.to_owned(), shorten(value, VALUE_BYTES).into())).collect();
    let time = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
    let fixed = [("version", VERSION.into()), ("time", time.into()), ("user", user.into()), ("action", action.into())];
    entry.extend(fixed.map(|(key, value)| (key.to_owned(), value)));
    let line = format!("{}\n", Value::Object(entry));
    if let Err(error) = open(path).and_then(|mut file| file.write_all(line.as_bytes())) {
        metrics::AUDIT_FAILURES.add(1);
        // Standard error may be on the same full disk.
        let _ = write!(io::stderr(), "error: cannot write the audit log ({error}): {line}");
    }
}

/// For each entry anew, so that the file can be rotated by renaming it.
fn open(path: &Path) -> io::Result<File> {
    OpenOptions::new().append(true).create(true).mode(0o600).open(path)
}
