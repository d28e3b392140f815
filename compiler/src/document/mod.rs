//! The workflow as the user typed it, mistakes included. It loads and saves however broken its nodes are.

mod canonical;
mod link;
mod path;
mod value;

use std::fmt;

use ecow::EcoString;

pub use path::{Key, Path};
pub use value::Value;

use crate::diagnostic::{Diagnostic, Edit, Problem};
use crate::limits;

/// The version of the workflow file that this release writes.
pub const FORMAT_VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    root: Value,
}

/// Why a text or a link is no workflow at all.
#[derive(Clone, Debug, PartialEq)]
pub struct LoadError(pub Problem);

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.0.message(), self.0.help())
    }
}

impl std::error::Error for LoadError {}

impl From<LoadError> for Diagnostic {
    fn from(error: LoadError) -> Self {
        Self { problem: error.0, node: None, field: Path::default(), span: None, fix: None }
    }
}

impl Default for Document {
    fn default() -> Self {
        let nodes = Value::object::<&str>([]);
        Self { root: Value::object([("drover", i64::from(FORMAT_VERSION).into()), ("nodes", nodes)]) }
    }
}

impl Document {
    pub fn parse(json: &str) -> Result<Self, LoadError> {
        if json.len() > limits::FILE_BYTES {
            return Err(LoadError(Problem::file_too_large(limits::FILE_BYTES >> 20)));
        }
        let json = json.trim_start_matches('\u{feff}');
        Self::from_value(serde_json::from_str(json).map_err(|cause| LoadError(Problem::broken_json(cause)))?)
    }

    pub fn from_value(root: Value) -> Result<Self, LoadError> {
        match root.get("drover").as_f64() {
            Some(version) if version == f64::from(FORMAT_VERSION) => Ok(Self { root }),
            Some(version) if version > f64::from(FORMAT_VERSION) => {
                Err(LoadError(Problem::newer_file(version, FORMAT_VERSION)))
            }
            _ => Err(LoadError(Problem::not_a_workflow(FORMAT_VERSION))),
        }
    }

    /// Reads a whole share link, or only its fragment.
    pub fn from_link(link: &str) -> Result<Self, LoadError> {
        Self::parse(&link::unpack(link).map_err(LoadError)?)
    }

    /// The canonical file: the same workflow gives the same bytes.
    pub fn to_json(&self) -> String {
        canonical::print(&self.root)
    }

    /// What follows the `#` of a share link.
    pub fn to_fragment(&self) -> String {
        link::pack(&serde_json::to_string(&self.root).unwrap_or_default())
    }

    pub fn root(&self) -> &Value {
        &self.root
    }

    /// The nodes, sorted by name.
    pub fn nodes(&self) -> &[(EcoString, Value)] {
        self.root.get("nodes").entries()
    }

    /// See [`Value::set`].
    pub fn set(&mut self, path: &[Key], value: Value) {
        self.root.set(path, value);
    }

    /// See [`Value::remove`].
    pub fn remove(&mut self, path: &[Key]) -> Option<Value> {
        self.root.remove(path)
    }

    /// Makes the change that `diagnostic` proposes, if it has one and the text still reaches that far.
    pub fn apply_fix(&mut self, diagnostic: &Diagnostic) {
        let path = diagnostic.path();
        match (&diagnostic.fix, path.split_last()) {
            (Some(Edit::Replace(new)), _) => {
                let old = self.root.at(&path).text().unwrap_or_default();
                let span = diagnostic.span.map_or(0..old.len(), |span| span.range());
                if let (Some(before), Some(after)) = (old.get(..span.start), old.get(span.end..)) {
                    let mended = [before, new, after].concat();
                    self.set(&path, mended.as_str().into());
                }
            }
            (Some(Edit::RenameField(new)), Some((_, parent))) => {
                if let Some(value) = self.remove(&path) {
                    self.set(&Path(parent.to_vec()).then(new.as_str()), value);
                }
            }
            (Some(Edit::Remove), _) => drop(self.remove(&path)),
            _ => {}
        }
    }
}
