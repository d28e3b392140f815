//! From Pig's statements to drafts of nodes that give the same rows. What is not sure to is refused, with the reason.

mod bags;
mod casts;
mod expr;
mod foreach;
mod functions;
mod groups;
mod joins;
mod load;
mod relations;
mod store;
mod term;
mod texts;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use drover_compiler::Value;
use ecow::{EcoString, eco_format};
use foldhash::{HashMap, HashSet};

use super::script::ast::{Function, Name, Step};
use super::script::parameters::template;
use super::script::{Script, Statement};
use crate::builder::{Builder, record, text, texts};
use crate::limits;
use crate::report::Finding;
use groups::Grouping;
use term::{Field, Names, Row, Term, Ty, in_columns, leaves};

/// Why a statement has no components. Without a finding, the reason is an earlier statement's.
pub struct Refusal(pub Option<Finding>);

impl From<Finding> for Refusal {
    fn from(finding: Finding) -> Self {
        Self(Some(finding))
    }
}

type Lowered<T> = Result<T, Refusal>;

fn no_component<T>(what: impl std::fmt::Display) -> Lowered<T> {
    Err(Finding::no_component(what).into())
}

/// What only shows later in a script, and changes how its start is lowered. It is lowered anew until this is settled.
#[derive(Clone, Default, PartialEq)]
pub struct Lessons {
    /// A field without a type reaches a function of the user's, which must get Pig's own bytes.
    pub keeps_bytes: bool,
    /// A datetime is used in a way that depends on Pig's time zone.
    pub keeps_datetimes: bool,
    /// For each LOAD that declares no fields, what is used of it.
    pub uses: BTreeMap<usize, Use>,
    /// Whether the `uses` are complete, so that they can become columns.
    pub knows_uses: bool,
    /// By statement.
    pub refused: BTreeMap<usize, Finding>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Use {
    is_whole: bool,
    /// One more than the last position.
    width: usize,
    names: BTreeSet<Name>,
}

pub struct Draft {
    pub name: EcoString,
    pub node: Value,
    pub inputs: Vec<usize>,
    /// The Stores that it waits for.
    pub after: Vec<usize>,
    pub statement: usize,
}

/// What became of a statement.
#[derive(Default)]
pub struct Outcome {
    pub refusal: Option<Refusal>,
    /// The drafts of its Stores, and of the relations that it makes and nothing reads.
    pub ends: Vec<usize>,
    /// Whether it may give other rows each time.
    pub is_by_chance: bool,
    /// The statement of the Store that makes this `rmf` needless.
    pub replaced_by: Option<usize>,
    pub remarks: Vec<Finding>,
}

/// A node's output, and what is known of its rows.
#[derive(Clone)]
struct Relation {
    draft: usize,
    /// As `inputs` spells it.
    wire: EcoString,
    /// Their terms are the node's columns, in order.
    fields: Rc<[Field]>,
    /// Any columns of the node that are not among them.
    extra: Vec<EcoString>,
    /// Whether Pig's rows may have more or fewer fields than these.
    is_ragged: bool,
    has_one_row_at_most: bool,
    order: Order,
}

/// The order that Pig's rows have.
#[derive(Clone, Default, PartialEq)]
enum Order {
    #[default]
    None,
    /// The node's rows have it too. With keys, those follow ORDER BY.
    Kept(Option<EcoString>),
    /// The node's rows do not, so nothing may depend on it.
    Lost,
}

impl Order {
    /// After a node that has no order.
    fn lost(&self) -> Self {
        if *self == Self::None { Self::None } else { Self::Lost }
    }
}

impl Relation {
    /// What qualifies its columns in the next node.
    fn qualifier(&self) -> &str {
        self.wire.rsplit('.').next().unwrap_or_default()
    }

    /// The names that a new column cannot have.
    fn names(&self) -> Names {
        let mut names = Names::default();
        let own = leaves(&self.fields).into_iter().map(|field| field.term.column_name());
        own.chain(self.extra.iter().map(EcoString::as_str)).for_each(|name| _ = names.claim(name));
        names
    }
}

/// What an alias stands for.
#[derive(Clone)]
struct Binding {
    /// Or why it has no node.
    rows: Result<Relation, Option<Finding>>,
    /// A FOREACH may make a Group By of it instead.
    grouping: Option<Rc<Grouping>>,
    /// Its place in [`Lowering::unread`].
    number: usize,
}

pub struct Lowering<'a, 'b> {
    script: &'a Script,
    builder: &'a mut Builder<'b>,
    pub lessons: Lessons,
    pub drafts: Vec<Draft>,
    pub outcomes: Vec<Outcome>,
    pub settings: BTreeMap<String, String>,
    pub jars: Vec<String>,
    /// The user's functions that expressions call, by their names there.
    pub functions: BTreeMap<EcoString, Value>,
    pub parameter_types: HashMap<Name, &'static str>,
    /// Those whose defaults cannot serve.
    pub required_parameters: HashSet<Name>,
    /// The names of the DEFINEs that a node stands on.
    pub used_definitions: HashSet<Name>,
    pub has_relative_paths: bool,

    aliases: HashMap<Name, Binding>,
    /// For each macro that is open, what its own aliases stood for before.
    frames: Vec<Vec<(Name, Option<Binding>)>>,
    /// For each binding that nothing has read so far, its statement and its draft.
    unread: Vec<Option<(usize, usize)>>,
    definitions: HashMap<Name, Function>,
    /// By namespace, the file and the language of its functions, if they are known.
    script_files: HashMap<Name, Option<(String, &'static str)>>,
    function_names: (HashMap<Function, EcoString>, Names),
    /// The fields of other relations that the expressions of this statement read.
    scalars: Vec<foreach::Scalar>,
    /// The columns of the input of this statement.
    columns: Option<Names>,
    /// Those of the script's strings, which may thus be in a value that is stored.
    written_characters: HashSet<char>,
    files: store::Files,
    loads: usize,
    /// How much more the statements may make.
    room: usize,
}

impl<'a, 'b> Lowering<'a, 'b> {
    pub fn of(script: &'a Script, lessons: Lessons, builder: &'a mut Builder<'b>) -> Self {
        let mut lowering = Self {
            script,
            builder,
            lessons,
            drafts: Vec::new(),
            outcomes: Vec::new(),
            settings: BTreeMap::new(),
            jars: Vec::new(),
            functions: BTreeMap::new(),
            parameter_types: HashMap::default(),
            required_parameters: HashSet::default(),
            used_definitions: HashSet::default(),
            has_relative_paths: false,
            aliases: HashMap::default(),
            frames: Vec::new(),
            unread: Vec::new(),
            definitions: HashMap::default(),
            script_files: HashMap::default(),
            function_names: Default::default(),
            scalars: Vec::new(),
            columns: None,
            written_characters: HashSet::default(),
            files: store::Files::default(),
            loads: 0,
            room: limits::WORKFLOW_BYTES,
        };
        script.statements.iter().for_each(|statement| lowering.statement(statement));
        for (statement, draft) in std::mem::take(&mut lowering.unread).into_iter().flatten() {
            lowering.outcomes[statement].ends.push(draft);
        }
        lowering
    }

    /// The builder, which has reserved the drafts' names.
    pub fn names(&self) -> &Builder<'b> {
        self.builder
    }

    fn statement(&mut self, statement: &Statement) {
        let (index, loads) = (self.outcomes.len(), self.loads);
        self.outcomes.push(Outcome::default());
        // A command is always refused, and must still be seen.
        let is_command = matches!(statement.steps[..], [Step::Shell(..)]);
        let refused = self.lessons.refused.get(&index).filter(|_| !is_command);
        let known = statement.fault.as_ref().map(|(_, finding)| finding).or(refused);
        let lowered = match known {
            Some(finding) => Err(finding.clone().into()),
            None => statement.steps.iter().try_for_each(|step| self.step(step)),
        };
        self.loads = loads + statement.steps.iter().filter(|step| load::is_load(step)).count();
        if let Err(refusal) = lowered {
            while !self.frames.is_empty() {
                self.leave(&[]);
            }
            for name in &statement.defines {
                self.bind(name, Err(None), None);
            }
            self.outcome().refusal = Some(refusal);
        }
    }

    fn step(&mut self, step: &Step) -> Lowered<()> {
        (self.scalars, self.columns) = (Vec::new(), None);
        match step {
            Step::Assign(alias, operation) => self.assign(alias, operation)?,
            Step::Split { input, outputs, takes_nulls } => self.split(input, outputs, *takes_nulls)?,
            Step::Assert { input, condition, message } => self.assert(input, condition, message.as_deref())?,
            Step::Store { input, path, using } => self.store(input, path, using.as_ref())?,
            Step::Dump(input) => self.dump(input)?,
            Step::Shell(word, rest) => self.shell(word, rest)?,
            Step::Exec => self.files.exec(),
            Step::Define(name, function) => _ = self.definitions.insert(name.clone(), function.clone()),
            Step::Functions(name, file) => {
                // Of two files under one name, either may have a function.
                let is_only = self.script_files.get(name).is_none_or(|earlier| earlier == file);
                self.script_files.insert(name.clone(), file.clone().filter(|_| is_only));
            }
            Step::Jar(path) => self.jars.push(template(path)),
            Step::Set(key, value) => {
                if self.settings.insert(key.clone(), template(value)).is_some_and(|old| old != template(value)) {
                    self.remark(Finding::set_again(key));
                }
            }
            Step::Enter => self.frames.push(Vec::new()),
            Step::Leave(returned) => self.leave(returned),
            Step::Look => {}
            Step::Import(_) | Step::Macro { .. } => return no_component("IMPORT"),
        }
        Ok(())
    }

    fn leave(&mut self, returned: &[Name]) {
        for (name, earlier) in self.frames.pop().unwrap_or_default().into_iter().rev() {
            match (earlier, self.frames.last_mut()) {
                (earlier, Some(outer)) if returned.contains(&name) => outer.push((name, earlier)),
                _ if returned.contains(&name) => {}
                (Some(earlier), _) => _ = self.aliases.insert(name, earlier),
                (None, _) => _ = self.aliases.remove(&name),
            }
        }
    }

    fn outcome(&mut self) -> &mut Outcome {
        let last = self.outcomes.len() - 1;
        &mut self.outcomes[last]
    }

    fn remark(&mut self, finding: Finding) {
        self.outcome().remarks.push(finding);
    }

    fn spend(&mut self, cost: usize) -> Lowered<()> {
        self.room = self.room.saturating_sub(cost);
        if self.room == 0 { Err(Finding::too_intricate().into()) } else { Ok(()) }
    }

    fn bind(&mut self, alias: &Name, rows: Result<Relation, Option<Finding>>, grouping: Option<Rc<Grouping>>) {
        let draft = rows.as_ref().ok().or(grouping.as_ref().map(|it| &it.input)).map(|rows| rows.draft);
        self.unread.push(draft.map(|draft| (self.outcomes.len() - 1, draft)));
        let earlier = self.aliases.insert(alias.clone(), Binding { rows, grouping, number: self.unread.len() - 1 });
        self.frames.last_mut().into_iter().for_each(|frame| frame.push((alias.clone(), earlier.clone())));
    }

    fn binding(&mut self, alias: &str) -> Lowered<Binding> {
        let binding = self.aliases.get(alias).ok_or_else(|| Finding::not_defined(alias))?;
        self.unread[binding.number] = None;
        Ok(binding.clone())
    }

    fn relation(&mut self, alias: &str) -> Lowered<Relation> {
        self.binding(alias)?.rows.map_err(Refusal)
    }

    /// Drafts a node, and gives its output as that of its first input.
    fn add<'f>(
        &mut self,
        wanted: &str,
        kind: &str,
        inputs: &[&Relation],
        fields: impl IntoIterator<Item = (&'f str, Value)>,
    ) -> Relation {
        let own = [("kind", text(kind)), ("inputs", texts(inputs.iter().map(|input| &input.wire)))];
        let (name, node) = (self.builder.name(wanted), record(own.into_iter().chain(fields)));
        let (draft, statement) = (self.drafts.len(), self.outcomes.len() - 1);
        let wire = name.clone();
        self.drafts.push(Draft {
            name,
            node,
            inputs: inputs.iter().map(|it| it.draft).collect(),
            after: Vec::new(),
            statement,
        });
        match inputs.first() {
            Some(first) => Relation { draft, wire, ..(*first).clone() },
            None => Relation {
                draft,
                wire,
                fields: [].into(),
                extra: Vec::new(),
                is_ragged: false,
                has_one_row_at_most: false,
                order: Order::None,
            },
        }
    }

    /// The `columns` of a node that computes these fields, and the fields that it then has.
    fn outputs(&mut self, fields: &[Field]) -> Lowered<(Value, Rc<[Field]>)> {
        let placed = self.placed(fields)?;
        let output = |(value, column): (&Field, &Field)| {
            let (term, name) = (&value.term, column.term.column_name());
            let is_own = term.rank == term::Rank::Column && term.sql.rsplit('.').next() == Some(&column.term.sql);
            let sql = if term.sql == "NULL" { term.cast(&Ty::Text).sql } else { term.sql.clone() };
            record([("expr", text(sql)), ("name", if is_own { Value::Null } else { text(name) })])
        };
        Ok((Value::list(leaves(fields).into_iter().zip(leaves(&placed)).map(output)), placed))
    }

    /// [`in_columns`], within the limits.
    fn placed(&mut self, fields: &[Field]) -> Lowered<Rc<[Field]>> {
        let weight: usize = fields.iter().map(|field| field.term.ty.weight()).sum();
        self.spend(16 * weight + fields.iter().map(|field| field.name.len() + field.label.len()).sum::<usize>())?;
        if weight > drover_compiler::limits::COLUMNS || !fields.iter().all(|field| field.term.is_writable()) {
            return Err(Finding::too_intricate().into());
        }
        Ok(in_columns(fields))
    }

    /// The rows with just these fields. That takes no node if they are the input's columns.
    fn select(&mut self, wanted: &str, input: &Relation, fields: &[Field]) -> Lowered<Relation> {
        let (columns, placed) = self.outputs(fields)?;
        let texts = |fields: &[Field]| leaves(fields).into_iter().map(|it| it.term.sql.clone()).collect::<Vec<_>>();
        let is_same = input.extra.is_empty() && [fields, &placed].iter().all(|it| texts(it) == texts(&input.fields));
        let rows = if is_same { input.clone() } else { self.add(wanted, "select", &[input], [("columns", columns)]) };
        let order = if let Order::Kept(_) = rows.order { Order::Kept(None) } else { rows.order.clone() };
        Ok(Relation { fields: placed, extra: Vec::new(), is_ragged: false, order, ..rows })
    }

    /// The rows with no other columns than Pig's fields, for a node that takes all.
    fn tidy(&mut self, input: Relation) -> Lowered<Relation> {
        match input.extra.is_empty() {
            _ if input.is_ragged => Err(Finding::ragged_rows().into()),
            true => Ok(input),
            false => self.select(&eco_format!("{}_fields", input.qualifier()), &input, &input.fields),
        }
    }

    fn filtered(&mut self, wanted: &str, input: &Relation, condition: &Term) -> Lowered<Relation> {
        let condition = written(condition)?;
        Ok(self.add(wanted, "where", &[input], [("condition", condition)]))
    }

    /// Notes that all fields of a LOAD without a schema are needed, whatever they are.
    fn use_whole(&mut self, fields: &[Field]) {
        for field in fields {
            match &field.term.ty {
                Ty::Row(Row { load: Some(load), .. }) => self.lessons.uses.entry(*load).or_default().is_whole = true,
                other => self.use_whole(other.fields()),
            }
        }
    }
}

/// A term as a node's field.
fn written(term: &Term) -> Lowered<Value> {
    if term.is_writable() && !term.is_apart() { Ok(text(&term.sql)) } else { Err(Finding::too_intricate().into()) }
}

impl Lessons {
    /// Takes in what a pass has found, and gives whether that calls for another.
    pub fn learn(&mut self, pass: &Lowering) -> bool {
        let found = &pass.lessons;
        let has_new_names = |(load, used): (&usize, &Use)| {
            !used.names.is_empty() && self.uses.get(load).is_none_or(|known| known.names.is_empty())
        };
        let is_new = (found.keeps_bytes, found.keeps_datetimes) != (self.keeps_bytes, self.keeps_datetimes)
            || !self.knows_uses && found.uses.iter().any(has_new_names);
        if !self.knows_uses {
            self.uses = found.uses.clone();
        }
        (self.keeps_bytes, self.keeps_datetimes) = (found.keeps_bytes, found.keeps_datetimes);
        if is_new || self.knows_uses || self.uses.values().all(|used| used.is_whole) {
            return is_new;
        }
        // With columns in place of a row, a statement that needs its other fields would no longer notice.
        for (index, outcome) in pass.outcomes.iter().enumerate() {
            self.refused.extend(outcome.refusal.as_ref().and_then(|it| Some((index, it.0.clone()?))));
        }
        self.knows_uses = true;
        true
    }
}
