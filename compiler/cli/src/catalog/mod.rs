//! `drover catalog`: the cluster's databases, tables, partitions and folders.

pub mod drift;
pub mod look;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use drover_compiler::catalog::{Way, read_of};
use drover_compiler::plan::Engine;
use drover_compiler::{Document, Path};
use drover_protocol::catalog::{Answer, Entry, Question, Table};
use serde_json::json;

use crate::arguments::Json;
use crate::flow::Flow;
use crate::note;
use crate::output::{FAULT, Outcome, fail, harmless, print, print_json};
use crate::run::table::table;
use crate::run::{RunOptions, call};

const SEARCH: &str = "Only the names that hold this, in any letter case";
const TABLE: &str = "NAME or DATABASE.NAME";

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the databases
    Databases {
        #[arg(default_value = "", hide_default_value = true, help = SEARCH)]
        search: String,
        #[command(flatten)]
        common: Common,
    },
    /// List the tables and views of all databases, or of one
    Tables {
        #[arg(default_value = "", hide_default_value = true, help = SEARCH)]
        search: String,
        /// Only those of this database
        #[arg(long, value_name = "NAME")]
        database: Option<String>,
        #[command(flatten)]
        common: Common,
    },
    /// List a table's partitions, the last first
    Partitions {
        #[arg(help = TABLE)]
        table: String,
        #[arg(default_value = "", hide_default_value = true, help = SEARCH)]
        search: String,
        #[command(flatten)]
        common: Common,
    },
    /// List a folder of the cluster's file system
    Ls {
        /// Such as /data or hdfs://cluster/data
        path: String,
        #[arg(default_value = "", hide_default_value = true, help = SEARCH)]
        search: String,
        #[command(flatten)]
        common: Common,
    },
    /// Print a table's columns, comments, format and location
    Describe {
        #[arg(help = TABLE)]
        table: String,
        #[command(flatten)]
        common: Common,
    },
    /// Print a workflow with the Read for a table, or add that Read to one
    Read(Read),
}

#[derive(clap::Args)]
pub struct Read {
    #[arg(help = TABLE)]
    table: String,
    /// Add the Read to this workflow file
    #[arg(long, value_name = "FILE")]
    into: Option<String>,
    /// The engine that it is for [default: the workflow's, or hive]
    #[arg(long, value_parser = ["hive", "pig"])]
    engine: Option<String>,
    /// Read the table by its name, or the files at its location [default: files for Pig where that is exact]
    #[arg(long, value_parser = way())]
    by: Option<Way>,
    #[command(flatten)]
    common: Common,
}

fn way() -> impl TypedValueParser<Value = Way> {
    PossibleValuesParser::new(["name", "files"]).map(|word| if word == "name" { Way::Name } else { Way::Files })
}

#[derive(clap::Args)]
#[command(mut_arg("counters", |it| it.hide(true)), mut_arg("log", |it| it.hide(true)))]
pub struct Common {
    #[command(flatten)]
    gateway: RunOptions,
    #[command(flatten)]
    json: Json,
}

pub fn perform(command: Command) -> Outcome {
    match command {
        Command::Databases { search, common } => list(&Question::Databases { search }, &common),
        Command::Tables { search, database, common } => list(&Question::Tables { database, search }, &common),
        Command::Partitions { table, search, common } => list(&Question::Partitions { table, search }, &common),
        Command::Ls { path, search, common } => list(&Question::Folder { path, search }, &common),
        Command::Describe { table, common } => show(&describe(table, &common)?, common.json.on),
        Command::Read(arguments) => read(arguments),
    }
}

/// Says each reason for waiting once.
fn waiting() -> impl FnMut(&str) {
    let mut said = String::new();
    move |reason| {
        if std::mem::replace(&mut said, reason.to_owned()) != reason {
            note(reason);
        }
    }
}

fn list(question: &Question, common: &Common) -> Outcome {
    let answer = call(&common.gateway, async |client| client.ask(question, &mut waiting()).await)?;
    let Answer::List { entries, total } = answer else { return Err(fail(FAULT, "the gateway answered with no list")) };
    let line = |entry: &Entry| {
        let kind = json!(entry.kind).as_str().unwrap_or_default().to_owned();
        let more = entry.bytes.map(|bytes| bytes.to_string()).or(entry.comment.clone());
        let cells = [entry.name.clone(), kind].into_iter().chain(more).map(|cell| harmless(&cell));
        if common.json.on { json!(entry).to_string() + "\n" } else { Vec::from_iter(cells).join("\t") + "\n" }
    };
    print(&entries.iter().map(line).collect::<String>())?;
    if total > entries.len() {
        note(format_args!("These are {} of {total}. A search finds the others.", entries.len()));
    }
    Ok(())
}

fn describe(name: String, common: &Common) -> Outcome<Table> {
    let names = [name];
    let mut found = call(&common.gateway, async |client| client.describe(&names, &mut waiting()).await)?;
    found.pop().flatten().ok_or_else(|| fail(FAULT, format_args!("there is no table {}", names[0])))
}

fn show(found: &Table, json: bool) -> Outcome {
    if json {
        return print_json(&json!(found));
    }
    let facts = [
        ("Name", Some(&found.full_name())),
        ("Kind", Some(&found.kind)),
        ("Comment", found.comment.as_ref()),
        ("Location", found.location.as_ref()),
        ("SerDe", found.serde.as_ref()),
    ]
    .map(|(label, value)| value.map(|value| format!("{label:9} {}\n", harmless(value))).unwrap_or_default());
    let lists = [(&found.columns, ""), (&found.partition_keys, "yes")];
    let rows = lists.iter().flat_map(|(list, is_key)| {
        list.iter().map(|it| [&it.name, &it.data_type, *is_key, it.comment.as_deref().unwrap_or("")])
    });
    let rows = Vec::from_iter(rows.map(|cells| cells.map(|cell| Some(cell.to_owned())).into()));
    print(&(facts.concat() + "\n" + &table(&["column", "type", "partition key", "comment"].map(Into::into), &rows)))
}

fn read(Read { table, into, engine, by, common }: Read) -> Outcome {
    let flow = into.map(|file| Flow::load(&file, common.json.on)).transpose()?;
    let mut document = flow.as_ref().map_or_else(Document::default, |flow| flow.document.clone());
    if let Some(engine) = engine.as_deref().filter(|_| flow.is_none()) {
        document.set(&["engine".into()], engine.into());
    }
    let engine =
        engine.as_deref().or(document.root().get("engine").as_str()).and_then(Engine::named).unwrap_or_default();
    let found = describe(table, &common)?;
    let read = read_of(&found, by.unwrap_or_else(|| Way::best(&found, engine)), engine)
        .map_err(|why| fail(FAULT, format_args!("{} can be read only by its name. {why}", found.full_name())))?;
    let is_free = |name: &String| document.nodes().iter().all(|(other, _)| !other.eq_ignore_ascii_case(name));
    let numbered = (2..).map(|number| format!("{}{number}", read.name));
    let name = std::iter::once(read.name.to_string()).chain(numbered).find(is_free).unwrap_or_default();
    document.set(&Path::node(&name), read.node.clone());
    flow.iter().try_for_each(|flow| flow.rewrite(&document.to_json()))?;
    if common.json.on {
        return print_json(&json!({ "name": name, "node": read.node, "notes": read.notes }));
    }
    read.notes.iter().for_each(|text| note(format_args!("note: {text}")));
    match flow {
        Some(flow) => note(format_args!("Added the Read {name} to {}", flow.name)),
        None => print(&document.to_json())?,
    }
    Ok(())
}
