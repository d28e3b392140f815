//! Reads scripts, and gives each the other files that it needs.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use drover_import::limits::SCRIPT_BYTES;
use drover_import::{File, Imported, Language, Request, Shelf};
use encoding_rs::Encoding;
use walkdir::WalkDir;

use super::Arguments;

#[derive(Clone)]
pub struct Text {
    /// Its path.
    pub name: String,
    pub text: String,
}

impl Text {
    /// A BOM wins over `encoding`.
    pub fn read(path: &Path, encoding: &'static Encoding) -> Result<Self, String> {
        let (name, mut bytes, most) = (path.display().to_string(), Vec::new(), SCRIPT_BYTES as u64 + 1);
        let read = match path == "-" {
            true => io::stdin().take(most).read_to_end(&mut bytes),
            false => fs::File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)),
        };
        if read.map_err(|cause| format!("cannot read {name}: {cause}"))? > SCRIPT_BYTES {
            return Err(format!("{name} is larger than {} MB", SCRIPT_BYTES >> 20));
        }
        match encoding.decode(&bytes) {
            (text, _, false) => Ok(Self { text: text.into_owned(), name }),
            (_, tried, true) => Err(format!("{name} is not {} text: name its encoding with --encoding", tried.name())),
        }
    }

    fn file(&self) -> File<'_> {
        File { name: &self.name, text: &self.text }
    }
}

/// The scripts at any depth below `folder`, in the order of their names. Hidden files and folders are left out.
pub fn below(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let shown = entries.filter_entry(|it| it.depth() == 0 || !it.file_name().as_encoded_bytes().starts_with(b"."));
    let paths: Result<Vec<_>, _> = shown.map(|entry| entry.map(walkdir::DirEntry::into_path)).collect();
    let is_script = |path: &PathBuf| Language::of_file(&path.to_string_lossy()).is_some() && path.is_file();
    Ok(paths.map_err(|cause| cause.to_string())?.into_iter().filter(is_script).collect())
}

pub struct Scripts<'a> {
    arguments: &'a Arguments,
    /// Every script gets these.
    named: Vec<Text>,
    /// A script gets those of these that it needs.
    shelved: Vec<Text>,
}

impl<'a> Scripts<'a> {
    pub fn new(arguments: &'a Arguments, mut shelved: Vec<Text>) -> Result<Self, String> {
        let mut named = Vec::new();
        for path in &arguments.companions {
            let (texts, paths) =
                if path.is_dir() { (&mut shelved, below(path)?) } else { (&mut named, vec![path.clone()]) };
            for path in paths {
                texts.push(Text::read(&path, arguments.encoding)?);
            }
        }
        Ok(Self { arguments, named, shelved })
    }

    /// What imports a script and lays it out.
    pub fn importer(&self) -> impl Fn(&Text) -> Result<Imported, String> {
        let shelf = Shelf::new(self.shelved.iter().map(Text::file).collect());
        move |script| {
            let imports = self.imports_on_disk(script)?;
            let needed = shelf.needed_by(script.file());
            let found = imports.iter().map(Text::file);
            // Of two files with one name, the one that the script's own path leads to is meant.
            let is_found = |file: &File| {
                imports.iter().any(|it| Path::new(&it.name).file_name() == Path::new(file.name).file_name())
            };
            let others = needed.into_iter().filter(|file| !is_found(file));
            let files = Vec::from_iter(self.named.iter().map(Text::file).chain(found).chain(others));
            let (language, parameters) = (self.arguments.language_of(script)?, &self.arguments.parameters);
            Ok(drover_import::import(&Request { script: script.file(), language, files: &files, parameters })
                .laid_out())
        }
    }

    /// An IMPORT is looked for beside the file that has it, and then from the working folder, as Pig does.
    fn imports_on_disk(&self, script: &Text) -> Result<Vec<Text>, String> {
        let (mut texts, mut seen, mut next) = (vec![script.clone()], Vec::new(), 0);
        while let Some(Text { name, text }) = texts.get(next).cloned() {
            for path in drover_import::imports(&text) {
                let places = [Path::new(&name).with_file_name(path), path.into()];
                let Some(place) = places.into_iter().find(|place| place.is_file()) else { continue };
                let whole = place.canonicalize().ok();
                if !seen.contains(&whole) {
                    seen.push(whole);
                    texts.push(Text::read(&place, self.arguments.encoding)?);
                }
            }
            next += 1;
        }
        Ok(texts.split_off(1))
    }
}
