//! Turns a HiveQL or Pig Latin script into a workflow. It does no I/O, and panics on no input.

mod builder;
mod hive;
pub mod limits;
mod pig;
pub mod report;
mod shelf;
mod source;

use drover_compiler::Document;

pub use report::{Level, Remark};
pub use shelf::{Shelf, imports};

use builder::Builder;
use report::Finding;
use source::{Place, Sources};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Hive,
    Pig,
}

impl Language {
    /// The language that a file's name stands for, if any.
    pub fn of_file(name: &str) -> Option<Self> {
        match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
            "hql" | "sql" | "q" | "ddl" | "hive" => Some(Self::Hive),
            "pig" | "macro" => Some(Self::Pig),
            _ => None,
        }
    }

    /// As a workflow's `engine` spells it.
    pub fn engine(self) -> &'static str {
        match self {
            Self::Hive => "hive",
            Self::Pig => "pig",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct File<'a> {
    pub name: &'a str,
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug)]
pub struct Request<'a> {
    pub script: File<'a>,
    pub language: Language,
    /// What is given alongside: the DDL of tables, and the files that a Pig script imports.
    pub files: &'a [File<'a>],
    /// Names and values, as the engine would be given them. They become the parameters' defaults.
    pub parameters: &'a [(String, String)],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Imported {
    pub document: Document,
    /// In the order of the script.
    pub remarks: Vec<Remark>,
}

impl Imported {
    /// With a place on the canvas for each node.
    pub fn laid_out(mut self) -> Self {
        drover_canvas::layers::lay_out(&mut self.document);
        self
    }

    /// Whether the script is past a limit, so that the workflow has nothing of it.
    pub fn is_refused(&self) -> bool {
        self.document.nodes().is_empty() && self.count(Level::Error) > 0
    }

    pub fn count(&self, level: Level) -> usize {
        self.remarks.iter().filter(|remark| remark.level() == level).count()
    }
}

/// There is always a workflow. What cannot be read is in it as `script` nodes, unless the script is past a limit.
pub fn import(request: &Request) -> Imported {
    let sources = Sources::new(request);
    let mut builder = Builder::new(request);
    match request.language {
        _ if sources.bytes() > limits::SCRIPT_BYTES => {
            builder.remark(Place::default(), Finding::too_large(limits::SCRIPT_BYTES >> 20))
        }
        Language::Hive => hive::import(&sources, &mut builder),
        Language::Pig => pig::import(&sources, &mut builder),
    }
    builder.finish(&sources)
}
