//! How the preview of each Store differs from what Hive stored.

use drover_compiler::plan::{Location, NULL_PARTITION};
use drover_preview::{File, Files, Preview, Reason, Rows, Setup, Source};

use crate::case::{Case, Node, items};
use crate::compare;
use crate::files::Format;
use crate::outcome::{Outcome, Row};

const NULL: &str = "\0null";

pub fn difference(case: &Case, hive: &Outcome) -> Option<String> {
    let files = |source: &Source| {
        let own = |(path, content): (String, String)| {
            Some(File::new(path.strip_prefix(&format!("{}/", source.node))?, content))
        };
        Ok(Files { files: case.files().into_iter().filter_map(own).collect(), ..Files::default() })
    };
    let mut preview = Preview::new(&case.check(), Setup::default(), files);
    // A preview does not look at what a Store's folder holds.
    if let Some((node, message)) = hive.guard.as_ref().filter(|(_, message)| !message.contains("already data")) {
        let stops = Vec::from_iter(
            case.of_kind("store").map(|it| &it.name).chain([node]).filter_map(|it| preview.count(it).err()),
        );
        if !stops.iter().any(|stop| stop.reason == Reason::Fails && stop.node == *node) {
            return Some(format!("Hive stops at {node}: {message}\nThe preview stops at {stops:?}"));
        }
    }
    let of_store = |store: &Node| match preview.rows(&store.name).and_then(Rows::complete) {
        Ok(rows) => compare::of_rows(case, store, &stored(store, &rows, hive), &previewed(store, &rows), "the preview"),
        Err(stop) => Some(format!("The preview stops at {stop}")),
    };
    case.of_kind("store").filter(|store| hive.published.contains(&store.name)).find_map(of_store)
}

fn width(store: &Node, rows: &Rows) -> usize {
    rows.columns.len() - items(&store.fields["partitionKeys"]).len()
}

/// The values in the run's own lines.
fn stored(store: &Node, rows: &Rows, hive: &Outcome) -> Vec<Row> {
    let (format, width) = (Format::of(&store.fields), width(store, rows));
    let is_own = |row: &&Row| {
        row[0] != "earlier" && (store.fields["format"]["header"] != true || row[0] != rows.columns[0].name)
    };
    let value = |(index, field): (usize, &String)| {
        if index < width { format.value(field).unwrap_or(NULL.into()) } else { field.clone() }
    };
    hive.rows[&store.name].iter().filter(is_own).map(|row| row.iter().enumerate().map(value).collect()).collect()
}

fn previewed(store: &Node, rows: &Rows) -> Vec<Row> {
    let value = |row: usize, column: usize| match rows.cell(row, column).unwrap().text() {
        text if column < width(store, rows) => text.unwrap_or(NULL.into()),
        key => {
            let folder = Location::parse("/")
                .unwrap()
                .partition(&rows.columns[column].name, key.as_deref().unwrap_or(NULL_PARTITION));
            folder.segments[0].to_string()
        }
    };
    let row = |row: usize| Row::from_iter((0..rows.columns.len()).map(|column| value(row, column)));
    let mut all = Vec::from_iter((0..rows.count.rows).map(row));
    // Stored rows have their order within each folder.
    all.sort_by_key(|row| row[width(store, rows)..].to_vec());
    all
}
