//! The users' files that jobs need, each kept under the digest of its bytes, and apart for each user.

mod folder;
mod statements;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, io};

use anyhow::{Context, Result, ensure};
use drover_client::Home;
use sha2::{Digest, Sha256};
use tempfile::TempPath;
use tokio::io::AsyncWriteExt;

pub use folder::Folder;
use folder::{PASSABLE, PRIVATE};
pub use statements::{PLAIN, attach, can_name};

use crate::limits;
use crate::people::Caller;

const PREFIX: &str = "drover-uploads-";
const CONTENT: &str = "content";
const NAMES: &str = "as";

pub struct Uploads {
    parent: PathBuf,
    mode: u32,
    room: Room,
    shelf: Mutex<Shelf>,
}

struct Room {
    bytes: u64,
    files: usize,
    time: Duration,
}

#[derive(Default)]
struct Shelf {
    /// Made for the first upload, so a gateway that gets none needs no place to write.
    folder: Option<Folder>,
    /// The least recently used first.
    entries: Vec<Entry>,
}

struct Entry {
    owner: Caller,
    /// The digest and its folder, once the file has arrived.
    stored: Option<(String, PathBuf)>,
    bytes: u64,
    used: Instant,
    lease: Lease,
}

/// A file is not removed while anyone but its entry holds one of these.
#[derive(Clone, Default)]
pub struct Lease(Arc<()>);

/// A file on its way in. Dropping it leaves nothing behind.
pub struct Arrival<'a> {
    uploads: &'a Uploads,
    owner: &'a Caller,
    file: tokio::fs::File,
    path: TempPath,
    digest: Sha256,
    lease: Lease,
}

impl Uploads {
    /// `shared` is a folder that HiveServer2 sees too, perhaps as another user.
    pub fn new(shared: Option<&Path>) -> Result<Self> {
        let room = Room { bytes: limits::UPLOAD_BYTES, files: limits::UPLOAD_FILES, time: limits::UPLOAD_TIME };
        let Some(shared) = shared else {
            return Ok(Self { parent: private_parent(), mode: PRIVATE, room, shelf: Mutex::default() });
        };
        let parent = std::path::absolute(shared)?;
        ensure!(parent.is_dir(), "--uploads: there is no folder {}", parent.display());
        ensure!(statements::can_name(&parent), "--uploads: the path {}", statements::PLAIN);
        let uploads = Self { parent, mode: PASSABLE, room, shelf: Mutex::default() };
        uploads.folder(&mut uploads.shelf())?;
        Ok(uploads)
    }

    /// Asking counts as a use, since a job is about to follow.
    pub fn has(&self, owner: &Caller, id: &str) -> bool {
        self.shelf().find(owner, id).is_some()
    }

    /// Sets room aside for a file of this size.
    pub fn expect<'a>(&'a self, owner: &'a Caller, bytes: u64) -> Result<Arrival<'a>> {
        let mut shelf = self.shelf();
        ensure!(shelf.make_room(bytes, &self.room), "unfinished jobs take all the room for uploads: try again later");
        let own = own_folder(self.folder(&mut shelf)?, owner);
        if !own.is_dir() {
            folder::create_with_mode(&own, PASSABLE)?;
        }
        let (file, path) = tempfile::NamedTempFile::new_in(own)?.into_parts();
        let lease = Lease::default();
        shelf.entries.push(Entry {
            owner: owner.clone(),
            stored: None,
            bytes,
            used: Instant::now(),
            lease: lease.clone(),
        });
        Ok(Arrival { uploads: self, owner, file: file.into(), path, digest: Sha256::new(), lease })
    }

    /// Where all of a user's files are, and nobody else's.
    pub fn folder_of(&self, owner: &Caller) -> Option<PathBuf> {
        Some(own_folder(self.shelf().folder.as_ref()?.path.clone(), owner))
    }

    pub fn remove_all(&self) {
        self.shelf().folder.take().inspect(Folder::remove);
    }

    /// A path to the file that ends in `name`, unless there is no such file.
    fn lend(&self, owner: &Caller, id: &str, name: &str) -> io::Result<Option<(PathBuf, Lease)>> {
        let Some((folder, lease)) = self.shelf().find(owner, id) else { return Ok(None) };
        let path = folder.join(NAMES).join(name);
        if !path.exists() {
            fs::hard_link(folder.join(CONTENT), &path)?;
        }
        Ok(Some((path, lease)))
    }

    fn folder(&self, shelf: &mut Shelf) -> Result<PathBuf> {
        // Whatever tidies temporary folders may have removed it.
        let folder = match shelf.folder.take().filter(|folder| folder.path.is_dir()) {
            Some(folder) => folder,
            None => Folder::create(&self.parent, PREFIX, self.mode).with_context(|| {
                format!("cannot keep uploads in {} (--uploads chooses the folder)", self.parent.display())
            })?,
        };
        Ok(shelf.folder.insert(folder).path.clone())
    }

    fn shelf(&self) -> MutexGuard<'_, Shelf> {
        self.shelf.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn own_folder(all: PathBuf, owner: &Caller) -> PathBuf {
    match owner.proxy_user() {
        // Not every name may stand in a statement.
        Some(name) => all.join(&format!("{:x}", Sha256::digest(name))[..32]),
        None => all,
    }
}

/// A folder for other files of this gateway's, where uploads are by default.
pub fn private_folder(prefix: &str) -> io::Result<Folder> {
    Folder::create(&private_parent(), prefix, PRIVATE)
}

fn private_parent() -> PathBuf {
    let home = Home::from_environment().ok().map(|home| home.path().to_owned());
    home.filter(|home| can_name(home)).unwrap_or_else(env::temp_dir)
}

impl Shelf {
    fn find(&mut self, owner: &Caller, id: &str) -> Option<(PathBuf, Lease)> {
        let index = self.entries.iter().position(|entry| {
            entry.owner.name() == owner.name() && entry.stored.as_ref().is_some_and(|it| it.0 == id)
        })?;
        let entry = self.entries.remove(index);
        let (_, folder) = entry.stored.clone()?;
        if !folder.join(CONTENT).is_file() {
            entry.remove_files();
            return None;
        }
        let lease = entry.lease.clone();
        self.entries.push(Entry { used: Instant::now(), ..entry });
        Some((folder, lease))
    }

    /// Removes old files that nobody needs, and says whether one more of this size fits.
    fn make_room(&mut self, bytes: u64, room: &Room) -> bool {
        self.entries.retain(|entry| entry.stored.is_some() || entry.is_needed());
        let mut total = bytes + self.entries.iter().map(|entry| entry.bytes).sum::<u64>();
        let mut files = 1 + self.entries.len();
        self.entries.retain(|entry| {
            let stays =
                entry.is_needed() || total <= room.bytes && files <= room.files && entry.used.elapsed() < room.time;
            if !stays {
                entry.remove_files();
                (total, files) = (total - entry.bytes, files - 1);
            }
            stays
        });
        total <= room.bytes && files <= room.files
    }
}

impl Entry {
    fn is_needed(&self) -> bool {
        Arc::strong_count(&self.lease.0) > 1
    }

    fn remove_files(&self) {
        if let Some((_, folder)) = &self.stored {
            let _ = fs::remove_dir_all(folder);
        }
    }
}

impl Arrival<'_> {
    pub async fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.digest.update(bytes);
        self.file.write_all(bytes).await
    }

    /// Returns the file's id.
    pub async fn finish(mut self) -> io::Result<String> {
        self.file.flush().await?;
        // A shared file system shows a file to other machines once it is closed.
        drop(self.file);
        let id = format!("{:x}", self.digest.finalize());
        let mut shelf = self.uploads.shelf();
        if shelf.find(self.owner, &id).is_none() {
            let folder = self.path.with_file_name(&id);
            let _ = fs::remove_dir_all(&folder);
            folder::create_with_mode(&folder, PASSABLE)?;
            folder::create_with_mode(&folder.join(NAMES), PASSABLE)?;
            fs::set_permissions(&self.path, Permissions::from_mode(0o644))?;
            self.path.persist(folder.join(CONTENT))?;
            let entry = shelf.entries.iter_mut().find(|entry| Arc::ptr_eq(&entry.lease.0, &self.lease.0));
            entry.expect("a leased entry stays").stored = Some((id.clone(), folder));
        }
        Ok(id)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::LazyLock;

    use super::*;

    static OWNER: LazyLock<Caller> = LazyLock::new(Caller::owner);

    async fn put(uploads: &Uploads, text: &str) -> Result<String> {
        let mut arrival = uploads.expect(&OWNER, text.len() as u64)?;
        arrival.write(text.as_bytes()).await?;
        Ok(arrival.finish().await?)
    }

    fn with_room(parent: &Path, room: Room) -> Uploads {
        Uploads { room, ..Uploads::new(Some(parent)).unwrap() }
    }

    #[tokio::test]
    async fn the_least_recently_used_file_makes_room_unless_a_job_needs_it() {
        let parent = tempfile::tempdir().unwrap();
        for (bytes, files) in [(9, 100), (100, 3)] {
            let uploads = with_room(parent.path(), Room { bytes, files, time: Duration::MAX });
            let needed = put(&uploads, "one").await.unwrap();
            let (path, lease) = uploads.lend(&OWNER, &needed, "a.txt").unwrap().unwrap();
            let (used, unused) = (put(&uploads, "two").await.unwrap(), put(&uploads, "six").await.unwrap());
            assert!(uploads.has(&OWNER, &used));
            put(&uploads, "ten").await.unwrap();
            assert_eq!([&used, &unused].map(|id| uploads.has(&OWNER, id)), [true, false]);

            let arriving = [uploads.expect(&OWNER, 3).unwrap(), uploads.expect(&OWNER, 3).unwrap()];
            assert!(put(&uploads, "new").await.unwrap_err().to_string().contains("all the room"));
            assert_eq!(fs::read_to_string(&path).unwrap(), "one");
            drop(lease);
            put(&uploads, "new").await.unwrap();
            assert!(!path.exists());
            drop(arriving);
        }
    }

    #[tokio::test]
    async fn old_files_go_and_so_do_those_of_a_gateway_that_is_gone() {
        let parent = tempfile::tempdir().unwrap();
        let folders = || fs::read_dir(parent.path()).unwrap().count();
        let first = with_room(parent.path(), Room { bytes: 100, files: 100, time: Duration::ZERO });
        let (old, new) = (put(&first, "old").await.unwrap(), put(&first, "new").await.unwrap());
        let second = Uploads::new(Some(parent.path())).unwrap();
        assert_eq!((first.has(&OWNER, &old), first.has(&OWNER, &new), folders()), (false, true, 2));
        drop(first);
        second.remove_all();
        Uploads::new(Some(parent.path())).unwrap().remove_all();
        assert_eq!(folders(), 0);
    }
}
