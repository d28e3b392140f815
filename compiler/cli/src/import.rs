//! `drover import`: the workflow for a script, or for each script of a folder.

mod batch;
mod scripts;

use std::path::PathBuf;

use drover_import::{Imported, Language, Level};
use encoding_rs::Encoding;
use serde_json::{Value, json};

use crate::arguments::{Json, assignment};
use crate::note;
use crate::output::{FAULT, Outcome, WRONG_CALL, fail, print, print_json};
use scripts::{Scripts, Text};

#[derive(clap::Args)]
pub struct Arguments {
    /// A .hql, .sql or .pig script, `-` for standard input, or a folder of scripts
    script: PathBuf,
    /// The scripts' language [default: what a script's name tells, or else its text]
    #[arg(long, value_parser = ["hive", "pig"])]
    language: Option<String>,
    /// A file with the DDL of tables or with macros, or a folder to look for them in; may be repeated
    #[arg(long = "with", value_name = "PATH")]
    companions: Vec<PathBuf>,
    /// Give a parameter its default; may be repeated
    #[arg(short, long = "parameter", value_name = "NAME=VALUE", value_parser = assignment)]
    parameters: Vec<(String, String)>,
    /// The encoding of the scripts, such as GBK
    #[arg(long, default_value = "UTF-8", value_parser = encoding)]
    encoding: &'static Encoding,
    /// Write the workflows below this folder [default: beside a folder's scripts, or to standard output]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Replace workflow files that exist
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    json: Json,
}

impl Arguments {
    fn language_of(&self, script: &Text) -> Result<Language, String> {
        let given = self.language.as_deref().map(|name| if name == "pig" { Language::Pig } else { Language::Hive });
        let language = given.or(Language::of_file(&script.name)).or_else(|| Language::of_text(&script.text));
        language.ok_or_else(|| format!("the language of {} is not clear: add --language", script.name))
    }
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(name.as_bytes()).ok_or("give a name such as GBK or windows-1252")
}

pub fn import(arguments: &Arguments) -> Outcome {
    let wrong_call = |cause| fail(WRONG_CALL, cause);
    if arguments.script.is_dir() || arguments.out.is_some() {
        return batch::import(arguments);
    }
    let script = Text::read(&arguments.script, arguments.encoding).map_err(wrong_call)?;
    let scripts = Scripts::new(arguments, Vec::new()).map_err(wrong_call)?;
    let imported = scripts.importer()(&script).map_err(wrong_call)?;
    if arguments.json.on {
        print_json(&line(&script.name, &imported))?;
    } else {
        imported.remarks.iter().for_each(note);
        if !imported.is_refused() {
            print(&imported.document.to_json())?;
        }
    }
    if imported.count(Level::Error) > 0 { Err(FAULT.into()) } else { Ok(()) }
}

fn line(script: &str, imported: &Imported) -> Value {
    let workflow = (!imported.is_refused()).then(|| imported.document.root());
    json!({ "script": script, "workflow": workflow, "remarks": imported.remarks })
}
