//! Reading and writing text files, and the hidden folders that a run works in.

mod custom;
mod fields;
mod native;
mod partitions;
mod read;
pub mod write;

use ecow::{EcoString, eco_format};

use super::builder::{Builder, Statement};
use super::latin;
use crate::plan::{FileKind, Location, Storage};
use crate::publishing::{hidden_name, inside, parent};
use crate::text::digest;

/// A folder for what a run needs only while it lasts, beside its first Store.
pub struct Scratch {
    root: EcoString,
    path: String,
    /// A file in Pig's working directory.
    local: EcoString,
    /// How many things it holds.
    count: usize,
    has_one_row: bool,
    has_empty_folder: bool,
}

impl Scratch {
    pub fn beside(folder: &Location) -> Self {
        let path = inside(&parent(folder), &hidden_name(folder, "work"));
        let local = eco_format!("drover_{:016x}.tmp", digest(path.as_bytes()));
        Self { root: folder.root.clone(), path, local, count: 0, has_one_row: false, has_empty_folder: false }
    }

    /// A path in it that nothing else has.
    pub fn fresh(&mut self, purpose: &str) -> String {
        self.count += 1;
        format!("{}/{purpose}{}", self.path, self.count)
    }

    /// The path of an empty folder, if the scratch folder lies on the same file system as `location`.
    fn empty_folder_beside(&mut self, location: &Location) -> Option<String> {
        let path = self.path.strip_prefix(location.root.as_str()).filter(|_| self.root == location.root)?;
        self.has_empty_folder = true;
        Some(inside(path, "empty"))
    }

    pub fn removal(&self) -> Option<Statement> {
        let is_used = self.count > 0 || self.has_one_row || self.has_empty_folder;
        is_used.then(|| Statement::new(None, format!("rmf {}", latin::word(&self.path))))
    }

    pub fn set_up(&self) -> Vec<Statement> {
        let (path, local) = (latin::word(&self.path), &self.local);
        let command = |text: String| Statement::new(None, text);
        let mut statements = Vec::from_iter(self.removal());
        if self.has_one_row || self.has_empty_folder {
            statements.push(command(format!("fs -mkdir -p {path}/empty")));
        }
        if self.has_one_row {
            statements.extend([
                command(format!("fs -touchz {path}/nothing"))
                    .why("Pig has no row that is written out, so this makes a file of one line."),
                command(format!("fs -getmerge -nl {path}/nothing {local}")),
                command(format!("fs -moveFromLocal {local} {path}/one")),
            ]);
        }
        statements
    }
}

impl Builder<'_> {
    /// A relation of one row.
    pub fn one_row(&mut self) -> EcoString {
        self.scratch.has_one_row = true;
        let path = latin::quoted(&inside(&self.scratch.path, "one"));
        self.define("one", &["LOAD ", &path, " USING TextLoader() AS (line__0:chararray)"])
    }

    /// Stores texts in the scratch folder. Those that are `shown` are printed, and a gateway takes them for warnings.
    pub fn store_aside(&mut self, texts: &str, are_shown: bool) {
        let path = self.scratch.fresh(if are_shown { "warnings" } else { "check" });
        self.push(format!("STORE {texts} INTO {}", latin::quoted(&path)));
        if are_shown {
            self.afterwards.push(Statement::new(None, format!("fs -cat {}/?*", latin::word(&path))));
        }
    }

    /// Where the files lie. Pig alone knows nothing of Hive's tables.
    fn location_of<'s>(&mut self, storage: &'s Storage) -> Option<&'s Location> {
        if let Some(table) = &storage.table {
            self.refuse(
                format_args!("the table {table}"),
                "one Pig script reaches only files. Where the workflow file itself names the engine `pig`, Hive does this for it",
            );
            self.refused_types.push(crate::Type::Unknown);
        }
        let format = &storage.format;
        let lack = match &format.kind {
            FileKind::Json => Some(("JSON", "its own functions go by position, and spell values in another way")),
            FileKind::Orc | FileKind::Parquet => {
                Some(("ORC and Parquet", "its own functions change dates, times and decimals"))
            }
            FileKind::Custom(custom) if custom.pig_function.is_none() => {
                Some(("a custom format", "it needs a `pigFunction`"))
            }
            FileKind::Custom(_) if format.header => {
                Some(("a header in a custom format", "only the function can skip it"))
            }
            _ if format.encoding.is_some() => Some(("this encoding", "it reads and writes only UTF-8")),
            _ => None,
        };
        lack.into_iter().for_each(|(what, why)| self.refuse(what, why));
        storage.location.as_ref().filter(|_| storage.table.is_none() && lack.is_none())
    }
}
