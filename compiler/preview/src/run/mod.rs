//! Runs operators. Each settles its rows once, and computes a column when something first needs it, so that a later
//! request adds to the work of the earlier ones.

mod explode;
mod groups;
mod guards;
mod index;
mod join;
pub mod order;
mod window;

use std::rc::Rc;

use drover_compiler::plan::usage::Usage;
use drover_compiler::plan::{Op, Operator, OperatorId, Plan};

pub use index::Index;
pub use join::JoinCounts;

use crate::expr::{At, Scope};
use crate::session::Session;
use crate::stop::{Note, NoteKind, Outcome, Reason, Stop, lacks};
use crate::table::{Column, Held, Table};

/// What an operator works on.
pub struct Inputs<'a> {
    session: &'a Rc<Session>,
    tables: Vec<&'a Table>,
}

impl Inputs<'_> {
    fn scope(&self, side: usize) -> Scope<'_> {
        Scope::of(self.session, self.tables[side])
    }
}

type Recipe = Box<dyn Fn(&Inputs, usize) -> Outcome<Column>>;

/// How many rows an operator has, and how it gets each column.
struct Shape {
    len: usize,
    column: Recipe,
    join: Option<JoinCounts>,
}

impl Shape {
    fn new(len: usize, column: impl Fn(&Inputs, usize) -> Outcome<Column> + 'static) -> Self {
        Self { len, column: Box::new(column), join: None }
    }

    /// Those rows of the input.
    fn picking(rows: Held<u32>) -> Self {
        let rows = Rc::new(rows);
        Self::new(rows.len(), move |inputs, column| inputs.tables[0].column(column)?.pick(&rows))
    }
}

pub struct Done {
    pub table: Table,
    pub join: Option<JoinCounts>,
    /// A Scan has none.
    recipe: Option<Recipe>,
}

/// Gives a Scan's table with at least these columns.
pub type Scanner<'a> = &'a dyn Fn(OperatorId, &[usize]) -> Outcome<Table>;

pub struct Runner {
    session: Rc<Session>,
    done: Vec<Option<Outcome<Done>>>,
    notes: Vec<Vec<Note>>,
}

impl Runner {
    pub fn new(session: &Rc<Session>, plan: &Plan) -> Self {
        let count = plan.operators.len();
        Self { session: session.clone(), done: (0..count).map(|_| None).collect(), notes: vec![Vec::new(); count] }
    }

    pub fn get(&self, id: OperatorId) -> Outcome<&Done> {
        match self.done.get(id) {
            Some(Some(done)) => done.as_ref().map_err(Stop::clone),
            _ => Err(Stop::new(Reason::Broken, "It has no rows")),
        }
    }

    /// Those of the roots, and of all operators before them.
    pub fn notes(&self, plan: &Plan, roots: &[OperatorId]) -> Vec<Note> {
        before(plan, roots, |_| true).into_iter().flat_map(|id| self.notes[id].iter().cloned()).collect()
    }

    fn missing(&self, usage: &Usage, id: OperatorId) -> Vec<usize> {
        let done = self.get(id);
        usage
            .columns(id)
            .filter(|&it| done.as_ref().map_or(true, |done| matches!(done.table.columns[it], Column::Absent)))
            .collect()
    }

    /// Computes the columns of the roots that are in use. Only a limit stops it: any other fault stays with its
    /// operator or its column.
    pub fn run(&mut self, plan: &Plan, usage: &Usage, roots: &[OperatorId], scan: Scanner) -> Outcome {
        // A fault may have come from a column that this request does not need.
        let pending = before(plan, roots, |id| self.get(id).is_err() || !self.missing(usage, id).is_empty());
        let mut readers = vec![0_usize; self.done.len()];
        pending.iter().flat_map(|&id| &plan.operators[id].inputs).chain(roots).for_each(|&id| readers[id] += 1);
        for id in pending {
            let (operator, columns) = (&plan.operators[id], self.missing(usage, id));
            let name = &plan.nodes[operator.node].name;
            let earlier = self.done[id].take().and_then(Result::ok);
            let done = match operator.op {
                Op::Scan(_) => scan(id, &columns).map(|table| with_earlier_columns(table, earlier)),
                _ => self.step(id, operator, name, &columns, earlier),
            };
            for note in self.session.notes.take().into_iter().map(|note| Note { node: name.clone(), ..note }) {
                if !self.notes[id].contains(&note) {
                    self.notes[id].push(note);
                }
            }
            match done.map_err(|stop| stop.at(name)) {
                Err(stop) if stop.reason == Reason::TooLarge => return Err(stop),
                done => self.done[id] = Some(done),
            }
            for &input in &operator.inputs {
                readers[input] -= 1;
                self.done[input].take_if(|_| readers[input] == 0 && self.session.memory.is_tight());
            }
        }
        Ok(())
    }

    fn step(
        &self,
        id: OperatorId,
        operator: &Operator,
        name: &ecow::EcoString,
        columns: &[usize],
        earlier: Option<Done>,
    ) -> Outcome<Done> {
        let tables = operator.inputs.iter().map(|&input| Ok(&self.get(input)?.table)).collect::<Outcome<_>>()?;
        let inputs = Inputs { session: &self.session, tables };
        // Work that is done again draws the same random numbers.
        let reseed = |part: usize| {
            self.session
                .random
                .borrow_mut()
                .seed(self.session.seed ^ fastrand::Rng::with_seed((id as u64) << 32 | part as u64).u64(..))
        };
        let mut done = match earlier {
            Some(done) => done,
            None => {
                reseed(operator.schema.len());
                let Shape { len, column, join } = shape(operator, &inputs)?;
                let table = Table { len, columns: vec![Column::Absent; operator.schema.len()] };
                Done { table, join, recipe: Some(column) }
            }
        };
        for &index in columns {
            let (Some(recipe), column @ Column::Absent) = (&done.recipe, &mut done.table.columns[index]) else {
                continue;
            };
            reseed(index);
            *column = match recipe(&inputs, index) {
                Err(stop) if stop.reason == Reason::TooLarge => return Err(stop),
                made => made.unwrap_or_else(|stop| Column::Unknown(stop.at(name))),
            };
        }
        Ok(done)
    }
}

/// The roots and the operators before them, inputs first, up to those that are not `wanted`.
fn before(plan: &Plan, roots: &[OperatorId], wanted: impl Fn(OperatorId) -> bool) -> Vec<OperatorId> {
    let (mut open, mut found) = (std::collections::BTreeSet::from_iter(roots.iter().copied()), Vec::new());
    while let Some(id) = open.pop_last() {
        if wanted(id) {
            open.extend(&plan.operators[id].inputs);
            found.push(id);
        }
    }
    found.reverse();
    found
}

fn with_earlier_columns(mut table: Table, earlier: Option<Done>) -> Done {
    for (column, known) in table.columns.iter_mut().zip(earlier.into_iter().flat_map(|it| it.table.columns)) {
        if !matches!(known, Column::Absent) {
            *column = known;
        }
    }
    Done { table, join: None, recipe: None }
}

fn shape(operator: &Operator, inputs: &Inputs) -> Outcome<Shape> {
    let memory = &inputs.session.memory;
    let unchanged = || Shape::new(inputs.tables[0].len, |inputs, column| inputs.tables[0].column(column).cloned());
    Ok(match &operator.op {
        Op::OneRow => Shape::new(1, |_, _| Ok(Column::Absent)),
        Op::Filter(condition) => {
            let (condition, mut rows) = (inputs.scope(0).term(condition)?, Held::new(memory));
            for row in inputs.tables[0].rows() {
                if condition.holds(At::row(row))? {
                    rows.push(row)?;
                }
            }
            if rows.len() == inputs.tables[0].len { unchanged() } else { Shape::picking(rows) }
        }
        Op::Project(exprs) => {
            let exprs = exprs.clone();
            Shape::new(inputs.tables[0].len, move |inputs, column| inputs.scope(0).column(&exprs[column]))
        }
        Op::Window(exprs) => window::shape(exprs, inputs)?,
        Op::Aggregate { keys, aggregates, sets } => groups::aggregate(keys, aggregates, sets, inputs)?,
        Op::Distinct => groups::distinct(inputs)?,
        Op::Group(grouping) => groups::bags(grouping, &operator.schema, inputs)?,
        Op::Join { kind, on, .. } => join::shape(*kind, on.as_ref(), inputs)?,
        Op::Explode { expr, outer, position } => explode::shape(expr, *outer, *position, inputs)?,
        Op::Union => Shape::new(row_count(inputs.tables.iter().map(|table| table.len))?, |inputs, column| {
            let parts = inputs.tables.iter().map(|table| Ok((table.column(column)?.clone(), table.len)));
            concatenated(inputs.session, &parts.collect::<Outcome<Vec<_>>>()?)
        }),
        Op::Arrange(arrangement) => Shape::picking(order::arranged(inputs.session, inputs.tables[0], arrangement)?),
        Op::Output { target, .. } => {
            target.iter().try_for_each(|target| guards::check(&target.storage, inputs.tables[0]))?;
            unchanged()
        }
        Op::Check { .. } => {
            let (warnings, rows) = (inputs.tables[0].column(0)?, 0..inputs.tables[0].len);
            rows.for_each(|row| inputs.session.note(NoteKind::Warning, warnings.get(row)));
            unchanged()
        }
        Op::Scan(_) | Op::Script(_) | Op::MapReduce(_) => return Err(lacks("a script or a program")),
    })
}

/// A column of constants takes no memory, so the limit on that does not bound the rows.
pub fn row_count(parts: impl Iterator<Item = usize>) -> Outcome<usize> {
    let count = parts.fold(0, usize::saturating_add);
    if count < 1 << 30 { Ok(count) } else { Err(Stop::new(Reason::TooLarge, "There are over a billion rows")) }
}

/// Each part is a column and its length.
fn concatenated(session: &Session, parts: &[(Column, usize)]) -> Outcome<Column> {
    if let [(only, _)] = parts {
        return Ok(only.clone());
    }
    let values = parts.iter().flat_map(|(column, len)| (0..*len).map(|row| Ok(column.get(row).clone())));
    Column::of(&session.memory, values)
}
