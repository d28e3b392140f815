//! `drover test`: previews a workflow on saved samples, and compares the rows with those that are expected.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use drover_compiler::{Options, check};
use drover_preview::{NoteKind, Preview, Reason, Rows, Setup};
use serde_json::{Value, json};

use super::{counted, files, show_notes};
use crate::arguments::Json;
use crate::flow::Flow;
use crate::output::{FAULT, Outcome, WRONG_CALL, fail, harmless, print, print_json};

const ROWS: &str = "jsonl";
const FAILURE: &str = "fails";
const SHOWN_LINES: usize = 20;
/// 2000-01-01 12:00 UTC.
const NOW: i64 = 946_728_000_000;

#[derive(clap::Args)]
pub struct Arguments {
    /// A workflow file. The tests of NAME.drover.json are the folders in NAME.tests
    #[arg(value_name = "FLOW", required = true)]
    flows: Vec<String>,
    /// Run only the test in this folder
    #[arg(long, value_name = "NAME")]
    only: Option<String>,
    /// Save the rows as the expected ones
    #[arg(long)]
    record: bool,
    /// Record this node too; may be repeated [default: those that have a file, or else each Store]
    #[arg(long = "node", value_name = "NODE", requires = "record")]
    nodes: Vec<String>,
    #[command(flatten)]
    json: Json,
}

pub fn test(arguments: &Arguments) -> Outcome {
    crate::each(&arguments.flows, |flow| test_flow(&Flow::load(flow, arguments.json.on)?, arguments))
}

/// What is in a folder, if it exists, by name.
fn entries(folder: &Path) -> BTreeMap<String, PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten();
    all.map(|it| (it.file_name().to_string_lossy().into_owned(), it.path()))
        .filter(|(name, _)| !name.starts_with('.'))
        .collect()
}

fn test_flow(flow: &Flow, arguments: &Arguments) -> Outcome {
    if flow.folder().is_none() {
        return Err(fail(WRONG_CALL, format_args!("{}: only a workflow file has tests", flow.name)));
    }
    let folder = format!("{}.tests", flow.name.trim_end_matches(".json").trim_end_matches(".drover"));
    let mut tests = entries(folder.as_ref());
    tests.retain(|name, path| path.is_dir() && arguments.only.as_ref().is_none_or(|only| only == name));
    if tests.is_empty() {
        let example = format!("{folder}/{}/samples", arguments.only.as_deref().unwrap_or("basic"));
        return Err(fail(
            FAULT,
            format_args!("there is no test: put a file named after each Read in {example}, and run with --record"),
        ));
    }
    let mut outcome = Ok(());
    for folder in tests.values() {
        let problems = Test { flow, folder, arguments }.run().unwrap_or_else(|error| vec![format!("{error:#}")]);
        let verdict = match (problems.is_empty(), arguments.record) {
            (true, false) => "ok",
            (true, true) => "recorded",
            (false, _) => "FAILED",
        };
        if arguments.json.on {
            print_json(
                &json!({ "flow": flow.name, "test": folder, "passed": problems.is_empty(), "problems": problems }),
            )?;
        } else {
            let details: String =
                problems.iter().flat_map(|it| it.lines()).map(|it| format!("  {}\n", harmless(it))).collect();
            print(&format!("{verdict} {}\n{details}", harmless(&folder.to_string_lossy())))?;
        }
        outcome = outcome.and(if problems.is_empty() { Ok(()) } else { Err(FAULT.into()) });
    }
    outcome
}

struct Test<'a> {
    flow: &'a Flow,
    folder: &'a Path,
    arguments: &'a Arguments,
}

impl Test<'_> {
    /// Gives what is wrong.
    fn run(&self) -> Result<Vec<String>> {
        let (mut preview, folder) = (self.preview()?, self.folder.join("expected"));
        let mut expected = BTreeMap::new();
        for (name, path) in entries(&folder) {
            match name.rsplit_once('.') {
                Some((node, ROWS | FAILURE)) if !expected.contains_key(node) => {
                    _ = expected.insert(node.to_owned(), Some(path))
                }
                _ => bail!("expected/{name}: a node has one file there, either NODE.{ROWS} or NODE.{FAILURE}"),
            }
        }
        if self.arguments.record {
            let stores =
                self.flow.document.nodes().iter().filter(|(_, node)| node.get("kind").as_str() == Some("store"));
            let stores = stores
                .map(|(name, _)| name.to_string())
                .filter(|_| expected.is_empty() && self.arguments.nodes.is_empty());
            for node in Vec::from_iter(stores.chain(self.arguments.nodes.iter().cloned())) {
                expected.entry(node).or_default();
            }
        }
        if expected.is_empty() {
            bail!("Nothing is expected yet. Run with --record, or with --record --node NODE");
        }
        let judge = |(node, path): (&String, &Option<PathBuf>)| {
            let result = match preview.rows(node).and_then(Rows::complete) {
                Err(stop) if stop.reason != Reason::Fails => bail!(stop),
                // So that the words do not depend on the working folder.
                result => result.map_err(|stop| stop.to_string().replace(&*self.folder.join("").to_string_lossy(), "")),
            };
            result.iter().for_each(|rows| show_notes(rows, |kind| kind != NoteKind::Sampled));
            match path {
                Some(path) if !self.arguments.record => compare(&result, path).with_context(|| node.clone()),
                _ => record(&result, &folder, node, path.as_deref()),
            }
        };
        Ok(expected.iter().map(judge).filter_map(|it| Some(format!("{:#}", it.err()?))).collect())
    }

    fn preview(&self) -> Result<Preview> {
        let path = self.folder.join("parameters.json");
        let given = path.exists().then(|| anyhow::Ok(serde_json::from_str(&fs::read_to_string(&path)?)?));
        let given: BTreeMap<String, Value> = given.transpose().context("parameters.json")?.unwrap_or_default();
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let parameters = given.into_iter().map(|(name, value)| (name, text(value))).collect();
        let checked = check(&self.flow.document, &Options { parameters, ..Options::default() });
        if checked.has_errors() {
            crate::diagnostics::show(anstream::stderr(), self.flow, &checked.diagnostics);
            bail!("The workflow has errors");
        }
        let mut samples = entries(&self.folder.join("samples"));
        let preview = Preview::new(&checked, Setup { now: NOW, ..Setup::default() }, |source| {
            let name = samples.keys().find(|name| name.split('.').next() == Some(source.node)).cloned();
            let path = name.and_then(|name| samples.remove(&name));
            files::sample(&path.ok_or_else(|| format!("It needs a sample, such as samples/{}.csv", source.node))?)
        });
        match samples.keys().next() {
            Some(name) => bail!("samples/{name} is not the one sample of a Read or a program"),
            None => Ok(preview),
        }
    }
}

/// The rows, or the words of a failure.
type Previewed = Result<Rows, String>;

fn record(result: &Previewed, folder: &Path, node: &str, earlier: Option<&Path>) -> Result<()> {
    // A file that still holds may have been written by hand.
    if earlier.is_some_and(|path| compare(result, path).is_ok()) {
        return Ok(());
    }
    let (ending, text) = match result {
        Ok(rows) => {
            let mut lines = Vec::from_iter((0..rows.count.rows).map(|row| rows.json(row) + "\n"));
            if !rows.is_ordered {
                lines.sort();
            }
            (ROWS, lines.concat())
        }
        Err(words) if earlier.is_some_and(is_failure) => (FAILURE, format!("{words}\n")),
        Err(words) => bail!("{words}\nTo expect that, put some of its words in expected/{node}.{FAILURE}"),
    };
    let path = folder.join(format!("{node}.{ending}"));
    fs::create_dir_all(folder).and_then(|()| fs::write(&path, text)).with_context(|| path.display().to_string())?;
    Ok(earlier.filter(|earlier| *earlier != path).map_or(Ok(()), fs::remove_file)?)
}

fn is_failure(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending == FAILURE)
}

fn compare(result: &Previewed, path: &Path) -> Result<()> {
    let expected = fs::read_to_string(path).with_context(|| path.display().to_string())?;
    match (result, is_failure(path)) {
        (Ok(rows), false) => compare_rows(rows, &expected),
        (Ok(rows), true) => bail!("It should fail, but gives {}", counted(rows.count.rows, "row")),
        (Err(words), true) if words.contains(expected.trim()) => Ok(()),
        (Err(words), true) => bail!("It fails with other words\n- {}\n+ {words}", expected.trim()),
        (Err(words), false) => bail!("It fails at {words}"),
    }
}

/// The order of a row's keys and the spaces between them do not count.
fn compare_rows(rows: &Rows, expected: &str) -> Result<()> {
    let actual = Vec::from_iter((0..rows.count.rows).map(|row| rows.json(row)));
    let expected = Vec::from_iter(expected.lines().filter(|line| !line.trim().is_empty()));
    let plain = |line: &str| {
        serde_json::from_str::<Value>(line).map(|it| it.to_string()).with_context(|| format!("{line} is not JSON"))
    };
    let wanted = expected.iter().map(|line| plain(line)).collect::<Result<Vec<_>>>()?;
    let found = actual.iter().map(|line| plain(line)).collect::<Result<Vec<_>>>()?;
    let (missing, extra) = (unmatched(&wanted, &found), unmatched(&found, &wanted));
    if missing.is_empty() && extra.is_empty() {
        return match wanted.iter().zip(&found).position(|(a, b)| a != b).filter(|_| rows.is_ordered) {
            Some(row) => bail!("The order differs from row {} on\n- {}\n+ {}", row + 1, expected[row], actual[row]),
            None => Ok(()),
        };
    }
    let summary = format!("{} missing (-), {} not expected (+)", counted(missing.len(), "row"), extra.len());
    let missing = missing.into_iter().take(SHOWN_LINES).map(|row| format!("\n- {}", expected[row]));
    bail!(
        "{summary}{}",
        String::from_iter(missing.chain(extra.into_iter().take(SHOWN_LINES).map(|row| format!("\n+ {}", actual[row]))))
    )
}

/// The places of the lines that have no partner among the others.
fn unmatched(lines: &[String], others: &[String]) -> Vec<usize> {
    let mut left = BTreeMap::<&String, isize>::new();
    others.iter().for_each(|line| *left.entry(line).or_default() += 1);
    let is_alone =
        |place: &usize| left.entry(&lines[*place]).and_modify(|count| *count -= 1).or_insert(-1).is_negative();
    (0..lines.len()).filter(is_alone).collect()
}
