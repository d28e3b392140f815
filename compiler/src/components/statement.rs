//! A Store that writes with one plain statement of Hive's, as a script does. It needs to know neither the table nor the
//! types of the rows.

use ecow::eco_format;

use super::{script, storage, store};
use crate::check::{Node, Relation};
use crate::diagnostic::{Edit, Problem};
use crate::hive::{self, Text};
use crate::plan::{Engine, Op, Statement, whole_rows};
use crate::spec::{Field, Shape};
use crate::syntax::quote_name;
use crate::text::joined;

pub const STATEMENT: Field = Field::new(
    "statement",
    "Statement",
    Shape::Text,
    "Writes with this plain HiveQL and no checks: such as `INSERT OVERWRITE TABLE`, `CREATE TABLE`, `CREATE VIEW`, or `SELECT` to print the rows.",
)
.advanced();
pub const CLAUSES: Field = Field::new(
    "clauses",
    "Clauses",
    Shape::Text,
    "What the `statement` has before its query, such as `STORED AS ORC`.",
)
.advanced();

const WORDS: &str = "SELECT INSERT OVERWRITE INTO LOCAL DIRECTORY \
    CREATE OR REPLACE TEMPORARY TRANSACTIONAL MANAGED EXTERNAL TABLE VIEW IF NOT EXISTS";

pub fn lower(node: &mut Node) -> Relation {
    let (input, place) = (node.input(), node.field("statement"));
    let words = joined(place.text().unwrap_or_default().to_ascii_uppercase().split_ascii_whitespace(), " ");
    let (creates, prints) = (words.starts_with("CREATE "), words == "SELECT");
    let is_known = words.split(' ').all(|word| WORDS.split(' ').any(|known| known == word));
    if !is_known || !(creates || prints || words.starts_with("INSERT ")) {
        node.report().add(place, Problem::unknown_choice(&words, "`SELECT`, `INSERT ...`, `CREATE ...`"));
    } else if node.plan().engine == Engine::Pig {
        node.report().add(place, Problem::pig_refuses("`statement`", "it is HiveQL"));
    }
    let own = if words.ends_with("DIRECTORY") { "location" } else { "table" };
    let fields = ["table", "location", "clauses", "partitionKeys"];
    for field in fields.into_iter().chain(["mode", "format", "columns", "singleFile", "managed", "dropAtEnd"]) {
        let (place, is_used) = (node.field(field), !prints && [own, "clauses", "partitionKeys"].contains(&field));
        if place.is_set() && !is_used {
            node.report().add_fixable(place, Problem::cannot_go_together(field, "`statement`"), Some(Edit::Remove));
        } else if !place.is_set() && is_used && field == own {
            node.report().add(place, Problem::missing_field(own));
        }
    }
    if let Some(odd) = input.columns().iter().find(|column| creates && !hive::is_safe_name(&column.name)) {
        node.report().add(place, Problem::bad_table_column(&odd.name));
    }

    let table = storage::table_name(node, node.field("table"));
    let mut head = words.clone() + &table.as_ref().map_or_else(|| directory(node), |table| format!(" {table}"));
    head += &partition(node);
    let clauses = script::fragment(node, node.field("clauses"));
    head.extend([if clauses.is_empty() { "" } else { "\n" }, &clauses]);
    let id = node.id;
    node.plan().nodes[id].statement = Some(Statement {
        head: if prints { "".into() } else { eco_format!("{head}{}\n", if creates { " AS" } else { "" }) },
        created: table.filter(|_| creates),
        is_view: words.contains("VIEW"),
    });
    node.output(input, None);
    let output = node.plan().operators.len() - 1;
    whole_rows::require(node, output, input.rest);
    if !creates {
        return input.clone();
    }
    let exprs = (0..input.width).map(|index| input.column(index)).collect();
    let stored = node.push(Op::Project(exprs), &[input.operator], input.columns().iter().cloned().collect());
    Relation { rest: input.rest, ..stored }
}

fn directory(node: &mut Node) -> String {
    let place = node.field("location");
    let Some(location) = storage::place_on_disk(node, place) else { return String::new() };
    let plan = node.plan();
    let source = plan.sources().find(|(_, it)| it.storage.location.as_ref().is_some_and(|it| it.overlaps(&location)));
    if let Some(source) = source.map(|(id, _)| plan.nodes[plan.operators[id].node].name.clone()) {
        node.report().add(place, Problem::store_overlaps_source(&location, source));
    }
    format!(" {}", Text(location))
}

fn partition(node: &mut Node) -> String {
    let mut keys = Vec::new();
    for key in node.field("partitionKeys").items() {
        let (name, data_type) = (quote_name(key.get("name").text().unwrap_or_default().trim()), key.get("type"));
        let data_type = node.data_type(data_type);
        keys.push(match store::static_value(node, key.get("value"), &data_type) {
            Some(value) => eco_format!("{name} = {}", Text(value)),
            None => name,
        });
    }
    if keys.is_empty() { String::new() } else { format!(" PARTITION ({})", joined(keys, ", ")) }
}
