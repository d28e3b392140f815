//! `drover import`: the workflow for a script.

use std::path::{Path, PathBuf};
use std::{fs, io};

use drover_import::{File, Language, Level, Request};
use serde_json::json;

use crate::arguments::{Json, assignment};
use crate::note;
use crate::output::{FAULT, Outcome, WRONG_CALL, fail, print, print_json};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .hql, .sql or .pig script; `-` for standard input
    script: PathBuf,
    /// The script's language, where its name does not tell
    #[arg(long, value_parser = ["hive", "pig"])]
    language: Option<String>,
    /// A file with the DDL of tables, or one that the script imports; may be repeated
    #[arg(long = "with", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Give a parameter its default; may be repeated
    #[arg(short, long = "parameter", value_name = "NAME=VALUE", value_parser = assignment)]
    parameters: Vec<(String, String)>,
    #[command(flatten)]
    json: Json,
}

pub fn import(arguments: &Arguments) -> Outcome {
    let paths = [&arguments.script].into_iter().chain(&arguments.files);
    let texts = paths.map(|path| read(path)).collect::<Outcome<Vec<_>>>()?;
    let files: Vec<File> = texts.iter().map(|(name, text)| File { name, text }).collect();
    let language = match arguments.language.as_deref() {
        Some("pig") => Language::Pig,
        Some(_) => Language::Hive,
        None => Language::of_file(files[0].name)
            .ok_or_else(|| fail(WRONG_CALL, "the script's name does not tell its language: add --language"))?,
    };
    let request = Request { script: files[0], language, files: &files[1..], parameters: &arguments.parameters };
    let imported = drover_import::import(&request);
    if arguments.json.on {
        let workflow = imported.document.root();
        print_json(&json!({ "script": files[0].name, "workflow": workflow, "remarks": imported.remarks }))?;
    } else {
        imported.remarks.iter().for_each(note);
        print(&imported.document.to_json())?;
    }
    if imported.count(Level::Error) > 0 { Err(FAULT.into()) } else { Ok(()) }
}

/// A file's name and text.
fn read(path: &Path) -> Outcome<(String, String)> {
    let text = if path == "-" { io::read_to_string(io::stdin()) } else { fs::read_to_string(path) };
    let name = path.to_string_lossy().into_owned();
    let text = text.map_err(|cause| fail(WRONG_CALL, format_args!("cannot read {name}: {cause}")))?;
    Ok((name, text))
}
