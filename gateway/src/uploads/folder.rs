//! A folder that holds one gateway's files for as long as it runs.

use std::fs::{self, DirBuilder, File, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

const LOCK: &str = "lock";

/// Others may pass through, but not list. The way to a file is the digest of its bytes, which they cannot guess.
pub const PASSABLE: u32 = 0o711;
pub const PRIVATE: u32 = 0o700;

pub struct Folder {
    pub path: PathBuf,
    _lock: File,
}

impl Folder {
    /// Several gateways may share `parent`. What killed ones have left there is removed.
    pub fn create(parent: &Path, prefix: &str, mode: u32) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(PRIVATE).create(parent)?;
        for other in fs::read_dir(parent)?.flatten().filter(|entry| is_abandoned(entry, prefix)) {
            let _ = fs::remove_dir_all(other.path());
        }
        let path = parent.join(format!("{prefix}{}", crate::random_hex::<8>()));
        create_with_mode(&path, mode)?;
        // It gets its name once it is locked, or another gateway might take the folder for abandoned.
        let lock = tempfile::NamedTempFile::new_in(&path)?;
        lock.as_file().lock()?;
        Ok(Self { _lock: lock.persist(path.join(LOCK))?, path })
    }

    pub fn remove(&self) {
        let _ = fs::remove_dir_all(&self.path);
    }
}

fn is_abandoned(entry: &fs::DirEntry, prefix: &str) -> bool {
    entry.file_name().to_string_lossy().starts_with(prefix)
        && File::options().write(true).open(entry.path().join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok())
}

/// Whatever the umask.
pub fn create_with_mode(path: &Path, mode: u32) -> io::Result<()> {
    DirBuilder::new().mode(PRIVATE).create(path)?;
    fs::set_permissions(path, Permissions::from_mode(mode))
}
