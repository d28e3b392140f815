//! Turns statements into nodes. Each waits for the one before it, since a parameter or a view may hide that they share
//! a table.

mod expressions;
mod from;
mod names;
mod notes;
mod output;
mod query;
mod select;
mod session;
mod subqueries;
mod views;

use std::collections::BTreeSet;

use drover_compiler::plan::Schema;
use drover_compiler::syntax::strings::{Piece, pieces};
use drover_compiler::{Span, Value};
use ecow::EcoString;
use foldhash::{HashMap, HashSet};

use super::graph::{Fields, Graph, Rest, Rows, StepId};
use super::script::{Chunk, Parameters, Variable};
use super::syntax::{Effect, Name, Outcome, Refusal, Statement, TableName, Target, refuse};
use super::tables::Tables;
use super::term::Term;
use crate::Builder;
use crate::builder::{record, text};
use crate::report::{Finding, Level};
use names::Evidence;
use session::Session;

pub struct Lowering<'a, 'b> {
    builder: &'a mut Builder<'b>,
    tables: &'a Tables,
    parameters: &'a Parameters,
    graph: Graph,
    session: Session,
    /// The columns of the tables that the script has defined or changed.
    defined: HashMap<TableName, Option<Schema>>,
    /// The tables whose rows a node gives, as long as nothing else writes them.
    wired: HashMap<TableName, Rows>,
    /// The `script` nodes that define a table over files. Each becomes a Read once a query reads its table.
    over_files: HashMap<TableName, (StepId, Fields)>,
    evidence: HashMap<TableName, Evidence>,
    /// The parameters that stand for a value.
    values: HashSet<EcoString>,
    /// The last node of the statement before.
    last: Option<StepId>,
    /// By node, its statement.
    owners: Vec<usize>,
    remarks: Vec<(usize, Option<StepId>, Finding)>,
    own: Own<'a>,
}

/// What lasts for one statement.
#[derive(Default)]
struct Own<'a> {
    text: &'a str,
    /// Those inside it that no node has taken, by their byte.
    comments: Vec<(usize, &'a str)>,
    /// `None` for one that comes later in its WITH.
    ctes: HashMap<Name, Vec<Option<Rows>>>,
    reads: HashMap<TableName, Rows>,
    /// By Read that declares no columns: where it stands, and those that it is asked for.
    guesses: HashMap<StepId, Guesses>,
    /// What stands for each subquery, by its first byte.
    answers: HashMap<u32, Term>,
    depth: usize,
    is_view: bool,
}

struct Guesses {
    at: usize,
    table: TableName,
    columns: BTreeSet<Name>,
    /// Those that might be another table's.
    unsure: BTreeSet<Name>,
}

impl<'a, 'b> Lowering<'a, 'b> {
    pub fn new(builder: &'a mut Builder<'b>, tables: &'a Tables, parameters: &'a Parameters) -> Self {
        Self {
            builder,
            tables,
            parameters,
            graph: Graph::default(),
            session: Session::default(),
            defined: HashMap::default(),
            wired: HashMap::default(),
            over_files: HashMap::default(),
            evidence: HashMap::default(),
            values: HashSet::default(),
            last: None,
            owners: Vec::new(),
            remarks: Vec::new(),
            own: Own::default(),
        }
    }

    /// `refused` is what the compiler said of its nodes in an earlier try.
    pub fn statement(
        &mut self,
        index: usize,
        chunk: &'a Chunk,
        statement: &Option<Outcome<Statement>>,
        refused: Option<&Finding>,
    ) {
        self.own = Own { text: &chunk.text, ..Own::default() };
        let comments = if index == 0 || statement.is_none() || chunk.variable.is_some() {
            chunk
                .comments
                .iter()
                .for_each(|comment| self.builder.comment(if comment.is_empty() { "\n" } else { comment }));
            &[]
        } else {
            &chunk.comments[..]
        };
        match (statement, &chunk.variable) {
            (None, _) | (_, Some(Variable::Parameter)) => {}
            (_, Some(Variable::WrittenOut(name))) => self.remarks.push((chunk.start, None, Finding::written_out(name))),
            (Some(Err(refusal)), _) => {
                self.affect(&Effect::Any);
                self.keep(chunk, comments, refusal);
            }
            (Some(Ok(statement @ (Statement::Query(..) | Statement::Inserts { .. }))), _) => {
                let (steps, sources) = (self.graph.steps.len(), self.graph.sources.len());
                let lowered = match refused.or(self.session.obstacle.as_ref()) {
                    Some(why) => refuse(Span::default(), why.clone()),
                    None => self.writing(statement, chunk.start, comments),
                };
                if let Err(refusal) = lowered {
                    self.graph.steps.truncate(steps);
                    self.graph.sources.truncate(sources);
                    targets(statement).for_each(|target| self.written(target));
                    self.keep(chunk, comments, &super::excused(&chunk.text, refusal));
                }
                self.session.has_begun = true;
            }
            (Some(Ok(statement)), _) => self.other(index, chunk, comments, statement, refused.is_some()),
        }
        self.owners.resize(self.graph.steps.len(), index);
    }

    fn writing(&mut self, statement: &Statement, start: usize, comments: &[&str]) -> Outcome<()> {
        self.own.comments = notes::comments(self.own.text);
        let (first, mut stores) = (self.graph.steps.len(), Vec::new());
        match statement {
            Statement::Query(query, target) => {
                self.own.is_view = target.as_ref().is_some_and(|target| target.words.contains("VIEW"));
                let rows = self.query(query, None)?;
                stores.push(self.store(rows, target.as_deref())?);
            }
            Statement::Inserts { with, from, branches } => {
                self.with(with, None)?;
                let (shared, _) = self.from(from, None, None)?;
                for (index, (target, select, tail)) in branches.iter().enumerate() {
                    let mut input = shared.clone();
                    input.is_shared = true;
                    self.filter(&mut input, select.condition.as_ref(), None)?;
                    let rows = self.select_from(input, select, tail, None)?;
                    // Hive reads the source once for all branches, and here each Store reads it anew.
                    let is_source = |table: &TableName| self.own.reads.keys().any(|read| read.may_be(&self.key(table)));
                    if index + 1 < branches.len() && target.table.as_ref().is_some_and(is_source) {
                        return refuse(select.span, Finding::no_component("FROM ... INSERT"));
                    }
                    stores.push(self.store(rows, Some(target))?);
                }
            }
            _ => {}
        }
        self.follow_last(first, &stores);
        self.note(stores[0].step, comments);
        self.take_comments(stores[0].step, 0..usize::MAX);
        self.report_guesses(start);
        for (target, rows) in targets(statement).zip(stores) {
            self.written(target);
            if let Some(table) = target.table.as_ref().filter(|_| target.keeps_columns) {
                self.wired.insert(self.key(table), rows);
            }
        }
        Ok(())
    }

    /// Puts the nodes from `first` on after the last statement, and the Stores among them in order.
    fn follow_last(&mut self, first: StepId, stores: &[Rows]) {
        for step in &mut self.graph.steps[first..] {
            let is_start = step.inputs.iter().all(|&input| input < first);
            step.after.extend(self.last.filter(|last| is_start && !step.inputs.contains(last)));
        }
        stores.windows(2).for_each(|pair| self.graph.steps[pair[1].step].after.push(pair[0].step));
        self.last = stores.last().map(|store| store.step);
    }

    fn store(&mut self, rows: Rows, target: Option<&Target>) -> Outcome<Rows> {
        let rows = self.exact(rows, target.is_some_and(|target| target.words.starts_with("CREATE")))?;
        let (wish, fields) = match target {
            None => ("result".into(), vec![("statement", "SELECT".into())]),
            Some(target) => {
                let mut clauses = Term::of("");
                clauses.push_source(self.source(target.clauses));
                let last_folder = || target.location.as_ref()?.rsplit('/').find(|it| !it.is_empty()).map(Name::from);
                let fields = vec![
                    ("statement", text(&target.words)),
                    ("table", target.table.as_ref().map_or(Value::Null, |table| text(table.to_string()))),
                    ("location", target.location.as_ref().map_or(Value::Null, text)),
                    ("partitionKeys", Value::list(target.partition_keys.clone())),
                    ("clauses", if clauses.text.is_empty() { Value::Null } else { text(clauses.text) }),
                ];
                (target.table.as_ref().map(|it| it.name.clone()).or_else(last_folder).unwrap_or_default(), fields)
            }
        };
        let step = self.graph.add("store", wish, &[rows.step], fields);
        self.graph.steps[step].is_named = true;
        Ok(Rows { is_single: false, ..rows.at(step) })
    }

    fn written(&mut self, target: &Target) {
        match &target.table {
            Some(table) if target.words.starts_with("CREATE") => self.affect(&Effect::Redefines(table.clone())),
            Some(table) => self.unwire(table),
            // It may fill a folder that a table lies on.
            None => self.over_files.clear(),
        }
    }

    fn affect(&mut self, effect: &Effect) {
        match effect {
            Effect::None => {}
            Effect::Redefines(table) => {
                self.unwire(table);
                self.defined.insert(self.key(table), None);
            }
            Effect::Any => (self.wired, self.over_files) = Default::default(),
        }
    }

    fn unwire(&mut self, table: &TableName) {
        let key = self.key(table);
        self.wired.remove(&key);
        self.over_files.remove(&key);
    }

    /// A table's name with the database in use.
    fn key(&self, table: &TableName) -> TableName {
        TableName { database: table.database.clone().or(self.session.database.clone()), name: table.name.clone() }
    }

    /// A table's name with the values of its parameters, as far as they have any.
    fn filled(&self, table: &TableName) -> TableName {
        let name = table.to_string();
        let piece = |piece| match piece {
            Piece::Parameter(parameter, range) => {
                self.value_of(parameter).map_or(name[range].into(), str::to_lowercase)
            }
            Piece::Text(text) => text.into(),
            Piece::Unclosed(_) => String::new(),
        };
        if name.contains("${") {
            TableName::of(pieces(&name).map(piece).collect::<String>().into())
        } else {
            table.clone()
        }
    }

    fn value_of(&self, parameter: &str) -> Option<&str> {
        self.builder.given(parameter).or(self.parameters.get(parameter)?.as_deref())
    }

    /// The rows of a table, from one node for the whole statement.
    fn read(&mut self, table: &TableName, span: Span) -> Rows {
        let key = self.key(table);
        if let Some(rows) = self.own.reads.get(&key) {
            return rows.clone();
        }
        let columns =
            self.defined.get(&key).map_or_else(|| self.tables.columns(&self.filled(&key)), Option::as_ref).cloned();
        // A view must name the table itself, and a Read of files reads them through another.
        if let Some((step, fields)) = self.over_files.remove(&key).filter(|_| !self.own.is_view) {
            let node = &mut self.graph.steps[step];
            (node.kind, node.wish, node.fields) = ("read", table.name.clone(), fields);
            let remark = self.remarks.iter_mut().rfind(|(_, node, _)| *node == Some(step));
            remark.into_iter().for_each(|(.., finding)| *finding = Finding::reads_files(table));
            self.wired
                .insert(key.clone(), Rows { step, schema: columns.clone().unwrap_or_default(), ..Rows::default() });
        }
        let is_usable = |rows: &&Rows| !self.own.is_view || self.graph.steps[rows.step].kind != "read";
        let rows = self.wired.get(&key).filter(is_usable).cloned().unwrap_or_else(|| {
            let declared = |column: &drover_compiler::Column| {
                record([("name", text(&column.name)), ("type", text(column.data_type.to_string()))])
            };
            let listed = Value::list(columns.iter().flat_map(|columns| columns.iter().map(declared)));
            let fields = vec![("table", text(table.to_string())), ("columns", listed)];
            let step = self.graph.add("read", table.name.clone(), &[], fields);
            let rest = columns.is_none().then(|| {
                let (at, columns, unsure) = (span.start as usize, BTreeSet::new(), BTreeSet::new());
                self.own.guesses.insert(step, Guesses { at, table: table.clone(), columns, unsure });
                Rest::Table(key.clone())
            });
            Rows { step, schema: columns.unwrap_or_default(), rest, ..Rows::default() }
        });
        self.own.reads.insert(key, rows.clone());
        rows
    }

    fn report_guesses(&mut self, start: usize) {
        let list = |names: BTreeSet<Name>| Vec::from_iter(names).join(", ");
        for (step, Guesses { at, table, columns, unsure }) in std::mem::take(&mut self.own.guesses) {
            let columns = (!columns.is_empty()).then(|| Finding::guessed_columns(&table, list(columns)));
            let unsure = (!unsure.is_empty()).then(|| Finding::guessed_table(&table, list(unsure)));
            self.remarks.extend(columns.into_iter().chain(unsure).map(|finding| (start + at, Some(step), finding)));
        }
    }

    /// Adds the statement to a `script` node. Housekeeping in a row shares one.
    fn keep(&mut self, chunk: &Chunk, comments: &[&str], refusal: &Refusal) -> StepId {
        let is_housekeeping = refusal.why.entry().level == Level::Housekeeping;
        let shared = self.last.filter(|_| is_housekeeping && self.session.open_script == self.last);
        let step = shared.unwrap_or_else(|| {
            let step = self.graph.add("script", session::title(&chunk.text), &[], vec![("engine", "hive".into())]);
            self.graph.steps[step].after.extend(self.last);
            self.note(step, comments);
            step
        });
        let script = &mut self.graph.steps[step].script;
        let lines = comments.iter().filter(|_| shared.is_some()).flat_map(|comment| comment.lines());
        lines.for_each(|line| script.extend(["-- ", line.trim(), "\n"]));
        script.extend([&chunk.text, ";\n"]);
        (self.last, self.session.open_script) = (Some(step), is_housekeeping.then_some(step));
        self.remarks.push((chunk.start + refusal.at, Some(step), refusal.why.clone()));
        step
    }

    fn source(&self, span: Span) -> &'a str {
        &self.own.text[span.range()]
    }

    /// Fills the builder, and gives the statements of each node that the compiler may refuse.
    pub fn finish(mut self) -> HashMap<EcoString, Vec<usize>> {
        let set = self.set_node();
        for (name, default) in self.parameters {
            let data_type = if self.values.contains(name) { "expression" } else { "string" };
            self.builder.parameter(name, data_type, default.as_deref());
        }
        let is_script: Vec<bool> = self.graph.steps.iter().map(|step| step.kind == "script").collect();
        let names = self.graph.build(self.builder);
        for (at, step, finding) in self.remarks {
            match step {
                Some(step) => self.builder.remark_on(&names[step], at, finding),
                None => self.builder.remark(at, finding),
            }
        }
        let owned = self.owners.iter().enumerate().filter(|(step, _)| !is_script[*step]);
        let owned = owned.map(|(step, &owner)| (names[step].clone(), vec![owner]));
        owned.chain(set.map(|set| (names[set].clone(), self.session.statements))).collect()
    }
}

fn targets(statement: &Statement) -> impl Iterator<Item = &Target> {
    let (one, many) = match statement {
        Statement::Query(_, target) => (target.as_deref(), &[][..]),
        Statement::Inserts { branches, .. } => (None, &branches[..]),
        _ => (None, &[][..]),
    };
    one.into_iter().chain(many.iter().map(|(target, ..)| target))
}
