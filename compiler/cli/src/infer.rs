//! `drover infer`: the Read for a sample file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{self, Path, PathBuf};

use clap::builder::{BoolishValueParser, NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use drover_infer::{DateOrder, Options, SAMPLE_BYTES, Sample};
use serde_json::json;

use crate::arguments::Json;
use crate::output::{FAULT, Outcome, WRONG_CALL, fail, harmless, print, print_json};

#[derive(clap::Args)]
pub struct Infer {
    /// A sample: delimited text, CSV, JSON lines, ORC or Parquet; `-` for standard input
    file: PathBuf,
    /// Print a whole workflow with the Read
    #[arg(long)]
    workflow: bool,
    /// The order of day, month and year in dates such as 01/02/2024
    #[arg(long, value_name = "ORDER", value_parser = date_order())]
    dates: Option<DateOrder>,
    /// The decimal separator in numbers such as 1.234
    #[arg(long, value_name = "MARK", value_parser = PossibleValuesParser::new([".", ","]).try_map(|it| it.parse::<char>()))]
    decimal: Option<char>,
    /// The field separator; `\t` is a tab
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    separator: Option<String>,
    /// Whether the first line below the titles names the columns
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    header: Option<bool>,
    /// The number of lines above the table
    #[arg(long, value_name = "COUNT")]
    title_rows: Option<usize>,
    /// The text that stands for null
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    null: Option<String>,
    /// The file's encoding, such as GBK or windows-1252
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    #[command(flatten)]
    json: Json,
}

fn date_order() -> impl TypedValueParser<Value = DateOrder> {
    PossibleValuesParser::new(DateOrder::ALL.map(DateOrder::letters))
        .try_map(|letters| DateOrder::ALL.into_iter().find(|order| order.letters() == letters).ok_or("no such order"))
}

pub fn infer(arguments: &Infer) -> Outcome {
    let file = Some(arguments.file.as_path()).filter(|file| *file != "-");
    let label = file.map_or("standard input".into(), Path::to_string_lossy);
    let refuse = |code: u8, message: String| {
        if arguments.json.on {
            let _ = print_json(&json!({ "file": label, "error": message }));
        }
        fail(code, format_args!("{label}: {message}"))
    };
    let (head, tail) = read(file).map_err(|cause| refuse(WRONG_CALL, format!("This cannot be read: {cause}.")))?;
    let inferred = drover_infer::infer(Sample { head: &head, tail: tail.as_deref() }, &arguments.options(file))
        .map_err(|refusal| refuse(FAULT, refusal.0))?;

    let name = drover_infer::node_name(&file.and_then(Path::file_name).unwrap_or_default().to_string_lossy());
    let workflow = drover_infer::workflow(&name, inferred.node.clone());
    if arguments.json.on {
        let mut line =
            json!({ "file": label, "node": inferred.node, "notes": inferred.notes, "whole": inferred.is_whole });
        if arguments.workflow {
            line["workflow"] = json!(workflow.root());
        }
        return print_json(&line);
    }
    let text = workflow.to_json();
    print(&if arguments.workflow { text } else { only_node(&text) })?;
    for note in &inferred.notes {
        let _ = writeln!(io::stderr(), "{}", harmless(&note.to_string()));
    }
    Ok(())
}

impl Infer {
    fn options(&self, file: Option<&Path>) -> Options {
        // A pipe's name is no place to read from.
        let path = file.filter(|file| file.is_file()).and_then(|file| path::absolute(file).ok());
        Options {
            path: path.map(|path| path.to_string_lossy().into_owned()),
            encoding: self.encoding.clone(),
            separator: self.separator.as_ref().map(|separator| separator.replace("\\t", "\t")),
            title_rows: self.title_rows,
            header: self.header,
            null: self.null.clone(),
            decimal: self.decimal,
            dates: self.dates,
        }
    }
}

/// The first bytes, and the last ones if there are more. A stream may never end, so it has no last bytes.
fn read(file: Option<&Path>) -> io::Result<(Vec<u8>, Option<Vec<u8>>)> {
    let start = |source: &mut dyn Read| {
        let mut bytes = Vec::new();
        source.take(SAMPLE_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
    };
    let mut file = file.map(File::open).transpose()?;
    let head = match &mut file {
        Some(file) => start(file)?,
        None => start(&mut io::stdin())?,
    };
    if head.len() <= SAMPLE_BYTES {
        return Ok((head, None));
    }
    let end = file.and_then(|mut file| file.seek(SeekFrom::End(-(SAMPLE_BYTES as i64))).ok().map(|_| file));
    Ok((head, Some(end.map_or(Ok(Vec::new()), |mut file| start(&mut file))?)))
}

/// The node of a canonical workflow that has only one.
fn only_node(workflow: &str) -> String {
    let inner = workflow.lines().filter_map(|line| line.strip_prefix("    ")).skip(1);
    ["{"].into_iter().chain(inner).flat_map(|line| [line, "\n"]).collect()
}
