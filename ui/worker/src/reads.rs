//! The Reads for files that were dropped, chosen or pasted.

use std::io::{self, Read};

use drover_compiler::Value;
use drover_infer::{Inferred, Level, Options, SAMPLE_BYTES, Sample, node_name};
use web_sys::File;

use crate::answers::{Found, Note};
use crate::files::Reader;

/// A browser does not tell where a file lies.
const FOLDER: &str = "/path/to";

/// The first of the files that have the same column names decides the format and the types.
pub fn find(files: &[File]) -> Vec<Result<Found, String>> {
    let mut reads = Vec::<Result<Found, String>>::new();
    for (place, file) in files.iter().enumerate() {
        let inferred = match infer(file) {
            Ok(inferred) => inferred,
            Err(cause) => {
                reads.push(Err(format!("No Read can take {}. {cause}", file.name())));
                continue;
            }
        };
        match reads.iter_mut().flatten().find(|read| column_names(&read.node).eq(column_names(&inferred.node))) {
            Some(read) => {
                read.files.push(place);
                read.node.set(&["location".into()], format!("{FOLDER}/{}", read.name).as_str().into());
            }
            None => reads.push(Ok(found(file, place, inferred))),
        }
    }
    for read in reads.iter_mut().flatten() {
        if matches!(read.node.get("format").get("kind").as_str(), Some("orc" | "parquet")) {
            read.files.clear();
            let text = "Only the columns were taken. To see rows, give it a sample of CSV or JSON lines.".into();
            read.notes.push(Note { is_warning: true, text });
        }
    }
    reads
}

fn column_names(node: &Value) -> impl Iterator<Item = &Value> {
    node.get("columns").items().iter().map(|column| column.get("name"))
}

fn infer(file: &File) -> Result<Inferred, String> {
    let (size, limit) = (file.size(), SAMPLE_BYTES as f64);
    let piece = |start: f64| {
        let mut bytes = vec![0; size.min(limit) as usize];
        Reader::new(file, start).read_exact(&mut bytes).map(|()| bytes)
    };
    let unreadable = |cause: io::Error| format!("It cannot be read: {cause}.");
    let head = piece(0.0).map_err(unreadable)?;
    let tail = (size > limit).then(|| piece(size - limit)).transpose().map_err(unreadable)?;
    let options = Options { path: Some(format!("{FOLDER}/{}", file.name())), ..Options::default() };
    drover_infer::infer(Sample { head: &head, tail: tail.as_deref() }, &options).map_err(|refusal| refusal.0)
}

fn found(file: &File, place: usize, inferred: Inferred) -> Found {
    let note = |note: drover_infer::Note| Note {
        is_warning: note.level == Level::Warning,
        text: note.line.map(|line| format!("Line {line}: ")).unwrap_or_default() + &for_the_form(&note.message),
    };
    let notes = inferred.notes.into_iter().map(note).collect();
    Found { name: node_name(&file.name()), node: inferred.node, files: vec![place], notes }
}

/// A note may end with a sentence on an option of `drover infer`, whose place the Read's form takes here.
fn for_the_form(message: &str) -> String {
    let is_option = |(at, mark): &(usize, &str)| message[at + mark.len()..].starts_with(char::is_lowercase);
    match message.rmatch_indices("`--").find(is_option).and_then(|(at, _)| message[..at].rsplit_once(". ")) {
        Some((finding, _)) => format!("{finding}. You can change that below."),
        None => message.into(),
    }
}
