//! Notes on the gateway's own disk of the staging folders that exist, so that a killed gateway's can be found.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use tempfile::NamedTempFile;

const EXTENSION: &str = "note";

pub struct Ledger {
    folder: Option<PathBuf>,
    /// Where the folders lie. Gateways for several clusters may share the ledger.
    site: String,
}

/// It is locked for as long as its folder is in use.
pub struct Note {
    path: PathBuf,
    _lock: File,
}

impl Ledger {
    pub fn new(folder: Option<PathBuf>, site: String) -> Self {
        Self { folder, site }
    }

    /// A gateway with nowhere to write still runs jobs.
    pub fn note(&self, name: &str) -> Option<Note> {
        let folder = self.folder.as_ref()?;
        DirBuilder::new().recursive(true).mode(0o700).create(folder).ok()?;
        // It gets its name once it is locked, or another gateway might take it for abandoned.
        let mut file = NamedTempFile::new_in(folder).ok()?;
        file.as_file().lock().and_then(|()| file.write_all(self.site.as_bytes())).ok()?;
        let path = folder.join(name).with_extension(EXTENSION);
        Some(Note { _lock: file.persist(&path).ok()?, path })
    }

    /// The folders that no run uses, by names that are `prefix` and a number.
    pub fn abandoned(&self, prefix: &str) -> Vec<(String, Note)> {
        let take = |path: PathBuf| {
            let name = path.file_name()?.to_str()?.strip_suffix(EXTENSION)?.strip_suffix('.')?.to_owned();
            u64::from_str_radix(name.strip_prefix(prefix)?, 16).ok()?;
            let file = File::options().read(true).write(true).open(&path).ok()?;
            file.try_lock().ok()?;
            (io::read_to_string(&file).ok()? == self.site).then_some((name, Note { path, _lock: file }))
        };
        let entries = self.folder.iter().flat_map(fs::read_dir).flatten().flatten();
        entries.filter_map(|entry| take(entry.path())).collect()
    }
}

impl Note {
    pub fn remove(self) {
        let _ = fs::remove_file(self.path);
    }
}
