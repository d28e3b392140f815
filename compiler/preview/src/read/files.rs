//! The files that the caller hands over.

use std::io::{self, Cursor, Read};
use std::rc::Rc;

use drover_compiler::catalog::SAMPLE_ENDING;
use drover_compiler::plan::Location;

use crate::stop::{Outcome, Stop, fails, lacks};

/// What a node reads.
#[derive(Clone, Default)]
pub struct Files {
    /// What stands before each path in messages, and in the `file` of a rejected line.
    pub folder: String,
    /// In the order in which they are read.
    pub files: Vec<File>,
    /// Whether they stand in for the node's real source.
    pub is_sample: bool,
}

#[derive(Clone)]
pub struct File {
    /// Below the folder, with `/` between its parts. It tells the partition and the compression.
    pub path: String,
    open: Rc<dyn Fn() -> io::Result<Box<dyn Read>>>,
}

impl Files {
    pub fn sample(file: File) -> Self {
        Self { folder: String::new(), files: vec![file], is_sample: true }
    }

    pub(crate) fn visible(&self) -> impl Iterator<Item = &File> {
        let is_chosen = self.is_sample && self.files.len() == 1;
        self.files
            .iter()
            .filter(move |file| is_chosen || !file.path.split('/').any(|name| name.starts_with(['_', '.'])))
    }
}

impl File {
    pub fn new(path: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        let bytes: Rc<[u8]> = bytes.into().into();
        Self::lazy(path, move || Ok(Box::new(Cursor::new(bytes.clone()))))
    }

    /// A file that is opened when its rows are needed, and again for further columns. It is never held whole.
    pub fn lazy(path: impl Into<String>, open: impl Fn() -> io::Result<Box<dyn Read>> + 'static) -> Self {
        Self { path: path.into(), open: Rc::new(open) }
    }

    /// Whether it holds rows as a cluster gave them, and not as the Read's own files do.
    pub(crate) fn holds_rows(&self) -> bool {
        self.path.ends_with(SAMPLE_ENDING)
    }

    pub(crate) fn unreadable(&self, cause: io::Error) -> Stop {
        fails(format_args!("{} cannot be read: {cause}", self.path))
    }

    /// As in Hadoop, its name tells how it is packed.
    pub(crate) fn unpacked(&self) -> Outcome<Box<dyn Read>> {
        let bytes = (self.open)().map_err(|cause| self.unreadable(cause))?;
        Ok(match self.path.rsplit_once('.').map_or("", |(_, ending)| ending) {
            "gz" => Box::new(flate2::read::MultiGzDecoder::new(bytes)),
            "bz2" => Box::new(bzip2::read::MultiBzDecoder::new(bytes)),
            "deflate" => Box::new(flate2::read::ZlibDecoder::new(bytes)),
            ending @ ("zst" | "snappy" | "lz4" | "lzo") => return Err(lacks(format_args!("a .{ending} file"))),
            _ => bytes,
        })
    }

    /// The values in the names of its folders, unless it lies outside the partitions.
    pub(crate) fn partition(&self, keys: &[drover_compiler::Column]) -> Option<Vec<String>> {
        let mut folders = self.path.rsplit_once('/').map_or("", |(folders, _)| folders).split('/');
        let value = |key: &drover_compiler::Column| {
            let (name, value) = folders.next()?.split_once('=')?;
            (name.to_lowercase() == key.name.to_lowercase() && !value.is_empty())
                .then(|| Location::partition_value(value))
        };
        keys.iter().map(value).collect()
    }
}
