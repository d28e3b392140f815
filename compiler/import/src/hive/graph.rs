//! The nodes in the making. A join lists only the columns that later nodes ask of it, so no table's columns need be
//! known beforehand.

use std::rc::Rc;

use drover_compiler::plan::Schema;
use drover_compiler::{Value, quote_name};
use ecow::{EcoString, eco_format};
use foldhash::{HashMap, HashSet};

use super::syntax::{Name, TableName};
use super::term::Term;
use crate::Builder;
use crate::builder::{record, text, texts};
use crate::report::Finding;

pub type StepId = usize;
pub type SourceId = usize;
pub type Fields = Vec<(&'static str, Value)>;

#[derive(Default)]
pub struct Step {
    /// The name that it would like, and whether the script gave that.
    pub wish: EcoString,
    pub is_named: bool,
    pub kind: &'static str,
    pub inputs: Vec<StepId>,
    pub after: Vec<StepId>,
    pub fields: Fields,
    pub note: String,
    /// The text of a `script` node.
    pub script: String,
    /// Expressions and their names. A `*` has none.
    pub columns: Vec<(String, Name)>,
    pub names: HashSet<Name>,
    /// A join's qualifiers.
    aliases: Option<[EcoString; 2]>,
    carried: HashMap<Column, Name>,
}

/// The rows of a table or a query.
#[derive(Clone, Default)]
pub struct Rows {
    pub step: StepId,
    /// The columns that are known, by their names in the script.
    pub schema: Schema,
    /// What the node calls them, if that differs.
    pub stored: Option<Rc<[Name]>>,
    pub rest: Option<Rest>,
    /// The node has more columns than these, or lacks some of the rest.
    pub is_loose: bool,
    /// The node lists just these columns, and nothing reads it yet.
    pub is_fresh: bool,
    /// There is exactly one row.
    pub is_single: bool,
}

/// Where the columns come from that are not known.
#[derive(Clone)]
pub enum Rest {
    Table(TableName),
    /// See [`Source::either`].
    Either,
    /// A `*` covers these sources. Unless the node has that `*` too, it lists their columns as they are asked for.
    Sources {
        sources: Rc<[SourceId]>,
        list: Option<List>,
        weight: usize,
    },
}

/// An item of a FROM.
pub struct Source {
    pub alias: Option<Name>,
    pub rows: Rows,
    /// For the left one of two tables whose columns are not known: a source that stands for either. Their join leaves
    /// its names to Hive.
    pub either: Option<SourceId>,
}

/// A column of a source, as the source's node calls it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Column {
    pub source: SourceId,
    pub name: Name,
}

/// A node, and the way that the sources' columns take to it.
#[derive(Clone)]
pub struct Stream {
    pub head: StepId,
    pub flow: Rc<Flow>,
    /// Its qualifier in a join.
    pub label: EcoString,
    /// How many joins and explodes lie on the longest way.
    pub joins: usize,
}

pub enum Flow {
    Source(SourceId),
    Join(StepId, [Rc<Flow>; 2]),
    /// The columns of a source, after those of the Explode's input.
    Explode(SourceId, Rc<Flow>),
}

/// The `columns` of a node, and the rows that they are computed from: its input's, or a join's own.
#[derive(Clone)]
pub struct List {
    pub step: StepId,
    pub input: Stream,
}

#[derive(Default)]
pub struct Graph {
    pub steps: Vec<Step>,
    pub sources: Vec<Source>,
    /// Columns whose fields are read. A node of the same name would hide one.
    structs: HashSet<Name>,
    /// The column that could not be spelled, because an Explode gives another of its name.
    hidden: Option<Name>,
}

impl Rows {
    pub fn stored(&self, index: usize) -> &Name {
        self.stored.as_ref().map_or(&self.schema[index].name, |names| &names[index])
    }

    /// The same columns after a node that passes them on.
    pub fn at(self, step: StepId) -> Self {
        Self { step, is_fresh: false, is_single: false, ..self }
    }
}

impl Stream {
    pub fn at(&self, head: StepId) -> Self {
        Self { head, ..self.clone() }
    }
}

impl Step {
    /// Adds a column under a name like `wish`, and gives that.
    pub fn add(&mut self, expr: String, wish: &str) -> Name {
        let (mut name, mut number) = (Name::from(wish), 1);
        while !self.names.insert(name.clone()) {
            number = if number < 9 { number + 1 } else { number.max(self.names.len()) + 1 };
            name = eco_format!("{wish}_{number}");
        }
        self.columns.push((expr, name.clone()));
        name
    }
}

impl Graph {
    pub fn add(&mut self, kind: &'static str, wish: impl Into<EcoString>, inputs: &[StepId], fields: Fields) -> StepId {
        self.steps.push(Step { kind, wish: wish.into(), inputs: inputs.into(), fields, ..Step::default() });
        self.steps.len() - 1
    }

    pub fn source(&mut self, rows: Rows, alias: Option<Name>) -> (SourceId, Stream) {
        let label = plain(alias.as_ref().unwrap_or(&self.steps[rows.step].wish));
        let (id, head) = (self.sources.len(), rows.step);
        self.sources.push(Source { alias, rows, either: None });
        (id, Stream { head, flow: Rc::new(Flow::Source(id)), label, joins: 0 })
    }

    /// `None` if the condition reads other sources than those of the two sides.
    pub fn join(&mut self, kind: &'static str, left: &Stream, right: &Stream, on: Option<&Term>) -> Option<Stream> {
        let is_filter = matches!(kind, "semi" | "anti");
        let word = ["with", "in", "not_in"][usize::from(is_filter) + usize::from(kind == "anti")];
        let wish = eco_format!("{word}_{}", right.label);
        let kind = if kind == "inner" && on.is_none() { "cross" } else { kind };
        let step = self.add("join", wish.clone(), &[left.head, right.head], vec![]);
        let other = if left.label == right.label { eco_format!("{}_2", right.label) } else { right.label.clone() };
        self.steps[step].aliases = Some([left.label.clone(), other]);
        let flow = Rc::new(Flow::Join(step, [left.flow.clone(), right.flow.clone()]));
        let joined = Stream { head: step, flow, label: wish, joins: left.joins.max(right.joins) + 1 };
        let on = match on {
            Some(on) => text(self.spell_in(on, &List { step, input: joined.clone() })?),
            None if kind == "cross" => Value::Null,
            None => "true".into(),
        };
        self.steps[step].fields = vec![("type", if kind == "inner" { Value::Null } else { kind.into() }), ("on", on)];
        Some(if is_filter { left.at(step) } else { joined })
    }

    /// What the head of the flow calls a column. The joins on the way list it from now on.
    fn name_in(&mut self, flow: &Flow, column: &Column) -> Option<Name> {
        match flow {
            Flow::Source(source) => (*source == column.source).then(|| column.name.clone()),
            Flow::Explode(source, _) if *source == column.source => Some(column.name.clone()),
            Flow::Explode(source, input) => {
                let name = self.name_in(input, column)?;
                let is_hidden = self.sources[*source].rows.stored.as_ref()?.contains(&name);
                self.hidden = is_hidden.then(|| name.clone());
                (!is_hidden).then_some(name)
            }
            Flow::Join(step, sides) => {
                if let Some(name) = self.steps[*step].carried.get(column) {
                    return Some(name.clone());
                }
                let (alias, own) = self.side_of(*step, sides, column)?;
                let join = &mut self.steps[*step];
                let wish = if join.names.contains(&own) && !alias.is_empty() {
                    eco_format!("{alias}_{own}")
                } else {
                    own.clone()
                };
                let name = join.add(qualified(&alias, &own), &wish);
                join.carried.insert(column.clone(), name.clone());
                Some(name)
            }
        }
    }

    fn side_of(&mut self, join: StepId, sides: &[Rc<Flow>; 2], column: &Column) -> Option<(EcoString, Name)> {
        if matches!(*sides[0], Flow::Source(left) if self.sources[left].either == Some(column.source)) {
            return Some((EcoString::new(), column.name.clone()));
        }
        let (side, name) = [1, 0].into_iter().find_map(|side| Some((side, self.name_in(&sides[side], column)?)))?;
        Some((self.steps[join].aliases.as_ref()?[side].clone(), name))
    }

    /// The term for a node that reads the stream. `None` if it has a column from elsewhere.
    pub fn spell(&mut self, term: &Term, stream: &Stream) -> Option<String> {
        term.spell(|column, has_field, out| {
            let name = self.name_in(&stream.flow, column)?;
            out.push_str(&quote_name(&name));
            self.structs.extend(has_field.then_some(name));
            Some(())
        })
    }

    pub fn spell_in(&mut self, term: &Term, list: &List) -> Option<String> {
        match &*list.input.flow {
            Flow::Join(step, sides) if *step == list.step => term.spell(|column, _, out| {
                let (alias, name) = self.side_of(*step, sides, column)?;
                out.push_str(&qualified(&alias, &name));
                Some(())
            }),
            _ => self.spell(term, &list.input),
        }
    }

    /// Why a term could not be spelled.
    pub fn obstacle(&mut self) -> Finding {
        self.hidden.take().map_or_else(Finding::odd_subquery, Finding::hidden_column)
    }

    /// The `*` that stands for just this source's columns in the list, if there is one.
    pub fn star(&self, source: SourceId, list: &List) -> Option<String> {
        let is_source = |flow: &Flow| matches!(flow, Flow::Source(own) if *own == source);
        match &*list.input.flow {
            Flow::Join(step, sides) if *step == list.step => {
                let side = sides.iter().position(|side| is_source(side))?;
                Some(format!("{}.*", quote_name(&self.steps[*step].aliases.as_ref()?[side])))
            }
            flow => is_source(flow).then(|| "*".into()),
        }
    }

    /// Puts the nodes into the workflow, and gives their names.
    pub fn build(self, builder: &mut Builder) -> Vec<EcoString> {
        let mut names = vec![EcoString::new(); self.steps.len()];
        for is_named in [true, false] {
            for (step, name) in self.steps.iter().zip(&mut names).filter(|(step, _)| step.is_named == is_named) {
                let wish = plain(&step.wish);
                *name = builder.name(&wish);
                while self.structs.contains(name) {
                    *name = builder.name(&[&wish, "_rows"].concat());
                }
            }
        }
        for (mut step, name) in self.steps.into_iter().zip(&names) {
            let is_filter = step.fields.iter().any(|(_, value)| matches!(value.as_str(), Some("semi" | "anti")));
            // With no list, a join would give all columns of both sides.
            if step.columns.is_empty() && (step.kind == "groupBy" || step.kind == "join" && !is_filter) {
                step.add(if step.kind == "join" { "1" } else { "count(*)" }.into(), "present");
            }
            let inputs = || step.inputs.iter().map(|&input| &names[input]);
            let aliases = step.aliases.as_ref().filter(|aliases| !inputs().eq(*aliases));
            let columns = step.columns.iter().filter(|(expr, _)| step.columns.len() > 1 || expr != "*");
            let own = [
                ("kind", step.kind.into()),
                ("inputs", texts(inputs())),
                ("after", texts(step.after.iter().map(|&earlier| &names[earlier]))),
                ("aliases", texts(aliases.into_iter().flatten())),
                ("text", if step.kind == "script" { text(step.script.trim_end()) } else { Value::Null }),
                ("note", if step.note.trim().is_empty() { Value::Null } else { text(step.note.trim()) }),
            ];
            // The check loses track of a `*` beside a column that has no name until it is guessed.
            let has_star = step.columns.iter().any(|(_, name)| name.is_empty());
            let columns = Value::list(columns.map(|(expr, name)| output(expr, name, !has_star)));
            builder.insert(name, record(own.into_iter().chain(step.fields).chain([("columns", columns)])));
        }
        names
    }
}

fn qualified(alias: &str, name: &str) -> String {
    if alias.is_empty() { quote_name(name).into() } else { [&quote_name(alias), ".", &quote_name(name)].concat() }
}

fn output(expr: &str, name: &str, may_imply: bool) -> Value {
    let is_plain = |word: &str| drover_compiler::syntax::is_plain_word(word) && !word.starts_with(char::is_numeric);
    let own = expr.split_once('.').filter(|(qualifier, _)| is_plain(qualifier)).map_or(expr, |(_, own)| own);
    let is_implied = name.is_empty() || may_imply && own == quote_name(name).as_str();
    record([("expr", text(expr)), ("name", if is_implied { Value::Null } else { text(name) })])
}

/// A name without the marks of its parameters.
pub fn plain(name: &EcoString) -> EcoString {
    if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') && !name.is_empty() {
        return name.clone();
    }
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "rows".into() } else { words.join("_").to_lowercase().into() }
}
