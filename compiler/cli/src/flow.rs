//! Reads a FLOW argument: a file, standard input, or a share link.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;

use drover_compiler::{Diagnostic, Document, LoadError, limits};
use serde_json::json;

use crate::{Outcome, WRONG_CALL, fail, print};

pub struct Flow {
    /// What messages call it.
    pub name: String,
    pub text: String,
    pub document: Document,
    file: Option<PathBuf>,
}

impl Flow {
    pub fn load(argument: &str, json: bool) -> Outcome<Self> {
        let is_link = argument.contains("://") || argument.contains('#') && !fs::exists(argument).unwrap_or(false);
        let (name, file, text) = match argument {
            _ if is_link => ("the link", None, Ok(argument.to_owned())),
            "-" => ("standard input", None, read(io::stdin())),
            path => (path, Some(path.into()), File::open(path).and_then(read)),
        };
        let text = text.map_err(|error| {
            let code = if error.kind() == io::ErrorKind::InvalidData { 1 } else { WRONG_CALL };
            fail(code, format_args!("cannot read {name}: {error}"))
        })?;
        // A long link does not fit on a command line, so it may come in place of the file's text.
        let holds_link = is_link || text.starts_with("http") || text.starts_with('#');
        match if holds_link { Document::from_link(&text) } else { Document::parse(&text) } {
            Ok(document) => Ok(Self { name: name.into(), file: file.filter(|_| !holds_link), text, document }),
            Err(error) => Err(refuse(name, error, json)),
        }
    }

    /// Replaces the file in one step, so that a full disk leaves the old text.
    pub fn rewrite(&self, text: &str) -> Outcome {
        let path =
            self.file.as_ref().ok_or_else(|| fail(WRONG_CALL, format_args!("{} is not a workflow file", self.name)))?;
        let replace = || -> io::Result<()> {
            let path = fs::canonicalize(path)?;
            let mut new = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
            new.write_all(text.as_bytes())?;
            new.as_file().set_permissions(fs::metadata(&path)?.permissions())?;
            new.persist(&path).map(drop).map_err(Into::into)
        };
        replace().map_err(|error| fail(1, format_args!("cannot write {}: {error}", self.name)))
    }
}

/// Stops just past the limit, which the compiler then names.
fn read(source: impl Read) -> io::Result<String> {
    io::read_to_string(source.take(limits::FILE_BYTES as u64 + 4))
}

fn refuse(name: &str, error: LoadError, json: bool) -> std::process::ExitCode {
    if json {
        let _ = print(&format!("{}\n", json!({ "flow": name, "diagnostics": [Diagnostic::from(error.clone())] })));
    }
    fail(1, format_args!("{name}: {error}"))
}
