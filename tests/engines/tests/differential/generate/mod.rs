//! Random workflows that are valid on Hive, and whose rows are well defined.

mod bags;
mod dice;
mod forms;
mod joins;
mod queries;
mod reads;
mod scope;
mod stores;
mod values;
mod windows;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::case::{Case, Node};
use crate::domain::Domain;
use crate::expr::Expr;
use dice::Dice;
use scope::Scope;

/// A node, and the most rows that it can give.
#[derive(Clone)]
struct Table {
    name: String,
    rows: usize,
}

/// Adds nodes that read a table, unless it does not suit them.
type Step = fn(&mut Builder, &mut Rng, &Table) -> Option<Table>;

/// With their weights.
const STEPS: [(usize, Step); 16] = [
    (3, queries::filter),
    (2, queries::select),
    (1, queries::distinct),
    (4, queries::group_by),
    (3, queries::sort),
    (2, queries::union),
    (6, joins::join),
    (3, bags::group),
    (2, bags::co_group),
    (1, bags::explode_text),
    (1, stores::passing_store),
    (5, windows::window),
    (2, windows::dedupe),
    (1, windows::split),
    (1, windows::sample),
    (1, windows::assert),
];

pub fn case(seed: u64) -> Case {
    let random = &mut Rng::with_seed(seed);
    let mut builder = Builder::default();
    builder.case.time_zone = random.percent(5).then(|| random.text(["Asia/Kolkata", "America/New_York"]));
    let mut table = reads::read(&mut builder, &mut random.fork());
    let steps: Vec<Step> = STEPS.iter().flat_map(|&(weight, step)| vec![step; weight]).collect();
    for _ in 0..random.one_of(&[0, 1, 1, 1, 1, 2, 2, 2, 2, 3]) {
        let step = random.one_of(&steps);
        if builder.case.nodes.len() < 5 {
            table = builder.attempt(&mut random.fork(), step, &table).unwrap_or(table);
        }
    }
    builder.attempt(random, stores::last_store, &table).expect("a store that compiles");
    builder.case
}

#[derive(Clone, Default)]
struct Builder {
    case: Case,
    /// Where the steps began, and so what a join or a union may read once more.
    tables: Vec<Table>,
    columns: usize,
}

impl Builder {
    /// Repeats a step until the compiler takes its nodes.
    fn attempt(&mut self, random: &mut Rng, step: Step, input: &Table) -> Option<Table> {
        (0..20).find_map(|_| {
            let mut next = self.clone();
            next.tables.push(input.clone());
            let table = step(&mut next, &mut random.fork(), input).filter(|_| next.case.is_valid())?;
            *self = next;
            Some(table)
        })
    }

    fn add(&mut self, kind: &'static str, inputs: &[&Table], rows: usize, fields: Value) -> Table {
        let name = format!("{}{}", kind.to_lowercase(), self.case.nodes.len() + 1);
        let inputs = inputs.iter().map(|input| input.name.clone()).collect();
        self.case.nodes.push(Node { name: name.clone(), kind, inputs, fields });
        Table { name, rows }
    }

    fn select(&mut self, input: &Table, columns: Vec<Value>) -> Table {
        self.add("select", &[input], input.rows, json!({ "columns": columns }))
    }

    /// A new source, or a table that is read already.
    fn other_input(&mut self, random: &mut Rng) -> Table {
        if random.percent(55) { reads::read(self, random) } else { random.one_of(&self.tables) }
    }

    fn scope(&self, table: &Table) -> Scope {
        self.qualified_scope(table, "")
    }

    fn qualified_scope(&self, table: &Table, prefix: &str) -> Scope {
        let columns = self.case.check().columns(&table.name);
        Scope(columns.iter().filter_map(|column| Expr::column(&format!("{prefix}{}", column.name))).collect())
    }

    /// Whether all its columns can be compared, as a sort or DISTINCT does.
    fn is_exact(&self, table: &Table) -> bool {
        self.scope(table).leaves(&[Domain::Approximate]).is_empty()
    }

    fn column_name(&mut self, word: &str) -> String {
        self.columns += 1;
        format!("{word}{}", self.columns)
    }

    fn outputs(&mut self, exprs: impl IntoIterator<Item = Expr>) -> Vec<Value> {
        exprs.into_iter().map(|expr| json!({ "name": self.column_name(expr.domain.name()), "expr": expr })).collect()
    }
}

#[test]
fn a_seed_always_gives_the_same_case() {
    assert!(case(7) == case(7) && case(7) != case(8));
}

/// A step whose nodes never compile would be left out without a word.
#[test]
fn every_component_with_rows_is_generated() {
    let cases: Vec<Case> = (1..=150).map(case).collect();
    // A program's rows come from its own code, so there is nothing to compare.
    for component in drover_compiler::components::ALL.iter().filter(|it| it.gives_rows && !it.is_map_reduce()) {
        assert!(cases.iter().any(|case| case.of_kind(component.kind).count() > 0), "{}", component.kind);
    }
}
