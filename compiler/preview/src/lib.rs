//! Computes the rows of any node of a workflow from files, as Hive 4.0 does row by row. It does no I/O, and reads no
//! clock: the caller hands over the files and the time. What it cannot compute exactly, it names.
//!
//! ```
//! use drover_compiler::{Document, Options, check};
//! use drover_preview::{File, Files, Preview, Setup};
//!
//! let document = Document::parse(r#"{"drover": 1, "nodes": {
//!     "sales": {"kind": "read", "table": "sales", "columns": [{"name": "amount", "type": "int"}]},
//!     "large": {"kind": "where", "inputs": ["sales"], "condition": "amount > 100"}
//! }}"#)?;
//! let checked = check(&document, &Options::default());
//! let sample = Files::sample(File::new("sales.csv", "amount\n5\n500\n"));
//! let mut preview = Preview::new(&checked, Setup::default(), |_source| Ok(sample.clone()));
//! assert_eq!(preview.count("sales")?.rows, 2);
//! assert_eq!(preview.rows("large")?.json(0), r#"{"amount":500}"#);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod expr;
mod functions;
mod java;
mod prepare;
mod profile;
mod read;
mod rows;
mod run;
mod session;
mod stop;
mod table;
mod values;

use std::rc::Rc;

use drover_compiler::Checked;
use drover_compiler::components::split_input;
use drover_compiler::plan::usage::Usage;
use drover_compiler::plan::{Arrangement, Expr, Location, NodeId, Op, OperatorId, Plan, Relation, Rest, pruning};
use ecow::{EcoString, eco_format};
use foldhash::HashMap;

pub use profile::{Bar, Profile};
pub use read::{File, Files};
pub use rows::{Cell, Count, Rows};
pub use run::JoinCounts;
pub use stop::{Note, NoteKind, Reason, Stop};

use run::Runner;
use session::Session;
use stop::Outcome;
use table::{Column, Table};

#[derive(Clone, Copy, Debug, Default)]
pub struct Setup {
    /// Milliseconds since 1970.
    pub now: i64,
    /// For `rand`, `uuid` and a Sample with no seed.
    pub seed: u64,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The bytes that rows may hold.
    pub memory: usize,
    /// The most lines that each Read takes.
    pub lines: Option<usize>,
    /// For one request, the pairs that joins try, and the rows that frames and queries over bags visit.
    pub steps: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory: 400_000_000, lines: None, steps: 1_000_000_000 }
    }
}

/// A node that takes its rows from outside the workflow.
pub struct Source<'a> {
    pub node: &'a str,
    /// Where its files are. Only a sample can serve a table, a program, or a Read of what this workflow stores.
    pub location: Option<&'a Location>,
}

/// One workflow over one set of files. Requests share their work.
pub struct Preview {
    plan: Plan,
    session: Rc<Session>,
    runner: Runner,
    files: HashMap<NodeId, Outcome<Files>>,
    guards: Vec<OperatorId>,
    notes: Vec<Note>,
    unbound: Vec<EcoString>,
    /// The partitions that each Scan has been read for.
    filters: HashMap<OperatorId, Option<Expr>>,
}

impl Preview {
    /// `files` is asked once for each source. Its error says why it has none, and stops only those who need them.
    pub fn new(checked: &Checked, setup: Setup, mut files: impl FnMut(&Source) -> Result<Files, String>) -> Self {
        let mut plan = checked.plan();
        plan.switch_to(drover_compiler::plan::Engine::Hive);
        let (mut given, mut notes) = (HashMap::<NodeId, Outcome<Files>>::default(), Vec::new());
        for scan in Vec::from_iter(plan.sources().map(|(id, _)| id)) {
            let (node, Op::Scan(source)) = (plan.operators[scan].node, &plan.operators[scan].op) else { continue };
            let writers = prepare::writers(&plan, scan, source);
            let location =
                source.storage.location.as_ref().filter(|_| writers.is_empty() && !source.storage.is_staging);
            let found = given.entry(node).or_insert_with(|| {
                files(&Source { node: &plan.nodes[node].name, location })
                    .map_err(|why| Stop::new(Reason::NoSample, why))
            });
            if let (Err(stop), true) = (&mut *found, source.storage.is_staging) {
                *stop = Stop::new(
                    Reason::Unsupported,
                    format_args!("The preview cannot run a MapReduce program. {}", stop.message),
                );
            } else if let (Err(_), [output]) = (found, &writers[..]) {
                prepare::read_back(&mut plan, scan, *output, &mut notes);
            }
        }
        let (guards, session) = (prepare::guards(&mut plan), Rc::new(Session::new(&plan.session, setup)));
        let (runner, unbound) = (Runner::new(&session, &plan), prepare::unbound(&plan));
        Self { runner, unbound, plan, session, files: given, guards, notes, filters: HashMap::default() }
    }

    /// How many rows a node has, or with `node.port` one of its outputs. It computes no more columns than a run would.
    pub fn count(&mut self, output: &str) -> Result<Count, Stop> {
        let (node, mut relation) = self.find(output)?;
        (relation.width, relation.pending) = (0, Arrangement::default());
        Ok(self.compute(node, &relation)?.count)
    }

    /// The rows of a node, or with `node.port` of one of its outputs. A column that cannot be computed is marked.
    pub fn rows(&mut self, output: &str) -> Result<Rows, Stop> {
        let (node, relation) = self.find(output)?;
        if relation.rest != Rest::None {
            return Err(
                Stop::new(Reason::Broken, "Not all of its columns are declared").at(&self.plan.nodes[node].name)
            );
        }
        let rows = self.compute(node, &relation)?;
        let failure = (0..relation.width).filter_map(|it| rows.unknown(it)).find(|stop| stop.reason == Reason::Fails);
        failure.cloned().map_or(Ok(rows), Err)
    }

    fn find(&self, output: &str) -> Outcome<(NodeId, Relation)> {
        let (name, port) = split_input(output);
        let broken = |words: &str| Stop::new(Reason::Broken, words).at(&output.into());
        let node = self.plan.find(name).ok_or_else(|| broken("There is no such node"))?;
        let info = &self.plan.nodes[node];
        let ports = Vec::from_iter(info.ports.iter().map(|(port, _)| format!("{name}.{port}"))).join(", ");
        // The first operator stands for rows that are missing.
        match port.map_or(Some(&info.rows), |port| info.port(port)).filter(|relation| relation.operator > 0) {
            _ if !info.is_sound => Err(broken("It has an error, or a node before it has")),
            _ if !self.unbound.is_empty() => {
                Err(broken(&format!("These parameters need a value: {}", self.unbound.join(", "))))
            }
            Some(relation) => Ok((node, relation.clone())),
            None if ports.is_empty() => Err(broken("It gives no such rows")),
            None => Err(broken(&format!("Its outputs are {ports}"))),
        }
    }

    fn compute(&mut self, node: NodeId, relation: &Relation) -> Outcome<Rows> {
        let attempt =
            |this: &mut Self| this.attempt(node, relation).map_err(|stop| stop.at(&this.plan.nodes[node].name));
        let holds_earlier_work = !self.filters.is_empty();
        match attempt(self) {
            Err(stop) if stop.reason == Reason::TooLarge && holds_earlier_work => {
                self.forget();
                attempt(self)
            }
            outcome => outcome,
        }
    }

    fn forget(&mut self) {
        self.filters.clear();
        self.runner = Runner::new(&self.session, &self.plan);
    }

    /// What a run needs, and these rows too. The inputs of a join count as wanted, so that none of them is left out.
    fn usage(&mut self, node: NodeId, relation: &Relation, join: Option<OperatorId>) -> (Usage, Vec<Option<Expr>>) {
        let size = self.plan.operators.len();
        let width = if relation.pending.order.is_some() { relation.schema.len() } else { relation.width };
        let root = || Op::Check { has_warnings: false };
        self.plan.push(node, root(), &[relation.operator], relation.schema[..width].iter().cloned().collect());
        for input in join.map(|join| self.plan.operators[join].inputs.clone()).unwrap_or_default() {
            self.plan.push(node, root(), &[input], Default::default());
        }
        let usage = Usage::of(&self.plan, false);
        let filters = pruning::partition_filters(&self.plan, &usage);
        self.plan.operators.truncate(size);
        (usage, filters)
    }

    fn attempt(&mut self, node: NodeId, relation: &Relation) -> Outcome<Rows> {
        let join = self.plan.operators.iter().position(|it| it.node == node && matches!(it.op, Op::Join { .. }));
        let (usage, filters) = self.usage(node, relation, join);
        if self.filters.iter().any(|(&scan, earlier)| usage.is_live(scan) && filters[scan] != *earlier) {
            self.forget();
        }
        self.filters
            .extend(self.plan.sources().filter(|(id, _)| usage.is_live(*id)).map(|(id, _)| (id, filters[id].clone())));
        self.session.steps.set(0);

        let Self { plan, session, files, runner, .. } = self;
        let has_sample = |node| files.get(&node).is_some_and(|it| it.as_ref().is_ok_and(|files| files.is_sample));
        let is_needed = prepare::needs(plan, node, has_sample);
        let guards = Vec::from_iter(self.guards.iter().copied().filter(|&id| is_needed[plan.operators[id].node]));
        let roots = Vec::from_iter(guards.iter().copied().chain(join).chain([relation.operator]));
        runner.run(plan, &usage, &roots, &|id, needed| {
            let operator = &plan.operators[id];
            let (Op::Scan(source), Some(files)) = (&operator.op, files.get(&operator.node)) else {
                return Ok(Table::default());
            };
            let scan = read::Scan { session, source, schema: &operator.schema, needed, filter: filters[id].as_ref() };
            scan.read(files.as_ref().map_err(Stop::clone)?)
        })?;

        let mut notes = runner.notes(plan, &roots);
        notes.extend(self.notes.iter().filter(|note| plan.find(&note.node).is_some_and(|it| is_needed[it])).cloned());
        let skipped =
            |node: NodeId, message| Note { kind: NoteKind::Skipped, node: plan.nodes[node].name.clone(), message };
        let scripts = plan.operators.iter().filter(|it| matches!(it.op, Op::Script(_)));
        let scripts = scripts.filter(|it| is_needed[it.node] || plan.nodes[it.node].needs.is_empty());
        notes.extend(scripts.map(|it| skipped(it.node, "The script was not run".into())));
        let done = runner.get(relation.operator)?;
        for guard in guards {
            match runner.get(guard) {
                Err(stop) if stop.reason == Reason::Fails => return Err(stop),
                Err(stop) => notes.push(skipped(plan.operators[guard].node, eco_format!("It was not checked. {stop}"))),
                Ok(_) => {}
            }
        }
        notes.dedup();

        let mut table = Table { len: done.table.len, columns: done.table.columns[..relation.width].to_vec() };
        if relation.pending.order.is_some() {
            let order = Arrangement { limit: None, ..relation.pending.clone() };
            let rows = Rc::new(run::order::arranged(session, &done.table, &order)?);
            table.columns = table.columns.iter().map(|column| column.pick(&rows)).collect::<Outcome<Vec<Column>>>()?;
        }
        Ok(Rows {
            columns: relation.columns().to_vec(),
            count: Count { rows: table.len, join: join.and_then(|id| runner.get(id).ok()?.join), notes },
            is_ordered: relation.pending.order.as_ref().is_some_and(|order| order.is_total),
            table,
            memory: session.memory.clone(),
        })
    }
}
