//! The order of a job's steps, and what each needs.

use std::borrow::Cow;

use drover_protocol::{Expectation, Purpose, Role};
use ecow::EcoString;

use super::Hive;
use super::layout::Layout;
use super::names::Names;
use super::settings::{self, Setting, Settings};
use super::{formats, moves, older, read, store};
use crate::Goal;
use crate::plan::{FileKind, Format, NodeId, Op, OperatorId, Plan, Target};
use crate::text::Code;
use crate::types::Family;

pub struct Statement {
    pub sql: Code,
    /// The comment before it in a script.
    pub why: Cow<'static, str>,
    pub node: Option<NodeId>,
    pub purpose: Purpose,
    pub on_failure: Option<String>,
    /// Only a gateway can test these, so a script leaves such a statement out.
    pub expects: Vec<Expectation>,
    /// The file of the user's that it ends with.
    pub upload: Option<String>,
    /// Once its node is published, a resumed run leaves it out.
    pub is_for_store: bool,
}

impl Statement {
    pub fn new(sql: impl Into<Code>) -> Self {
        Self {
            sql: sql.into(),
            why: "".into(),
            node: None,
            purpose: Purpose::Work,
            on_failure: None,
            expects: Vec::new(),
            upload: None,
            is_for_store: false,
        }
    }

    pub fn why(self, why: &'static str) -> Self {
        Self { why: why.into(), ..self }
    }

    pub fn purpose(self, purpose: Purpose) -> Self {
        Self { purpose, ..self }
    }

    pub fn on_failure(self, message: String) -> Self {
        Self { on_failure: Some(message), ..self }
    }
}

pub struct Step {
    pub title: String,
    pub node: Option<NodeId>,
    pub role: Role,
    pub needs: Vec<usize>,
    pub statements: Vec<Statement>,
    /// For a clean-up.
    pub when: Option<When>,
}

/// A table to drop when the run ends.
pub struct Leftover {
    pub node: NodeId,
    pub statements: Vec<Statement>,
    pub when: When,
}

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Always,
    /// Dropping a table that the run has not filled, or not used up, would lose its rows.
    After(usize),
    AfterAllStores,
}

pub struct Builder<'a> {
    pub plan: &'a Plan,
    pub layout: &'a Layout<'a>,
    pub names: Names<'a>,
    /// Those that are sound.
    pub targets: Vec<(OperatorId, &'a Target)>,
    /// What FROM calls each operator that is a table or a step, quoted if need be.
    pub from_names: Vec<EcoString>,
    /// The table that each Scan reads.
    pub scans: foldhash::HashMap<OperatorId, read::Scan>,
    pub settings: Settings,
    pub leftovers: Vec<Leftover>,
    /// The nodes whose note is in the script.
    pub is_noted: Vec<bool>,
    /// An empty table, for statements that need one.
    pub scratch: Option<EcoString>,
    steps: Vec<Step>,
    /// For each node, the last steps that it takes to finish it.
    frontiers: Vec<Vec<usize>>,
}

pub fn build(hive: &Hive, goal: Goal) -> Vec<Step> {
    let plan = &hive.plan;
    let layout = &Layout::of(hive, goal == Goal::Draft);
    let mut builder = Builder {
        plan,
        layout,
        names: Names::new(plan),
        targets: plan.targets().filter(|(id, _)| layout.usage.is_live(*id)).collect(),
        from_names: vec![EcoString::new(); plan.operators.len()],
        scans: Default::default(),
        settings: Settings::default(),
        leftovers: Vec::new(),
        is_noted: vec![false; plan.nodes.len()],
        scratch: None,
        steps: Vec::new(),
        frontiers: vec![Vec::new(); plan.nodes.len()],
    };
    let mut operators_of = vec![smallvec::SmallVec::<[OperatorId; 4]>::new(); plan.nodes.len()];
    for (id, operator) in plan.operators.iter().enumerate().skip(1) {
        operators_of[operator.node].push(id);
    }
    for (id, target) in builder.targets.clone() {
        moves::mend(&mut builder, plan.operators[id].node, target);
    }
    if goal == Goal::Preflight {
        return builder.preflight();
    }
    let (mut destinations, last_scripts) = (foldhash::HashMap::default(), last_scripts(plan));
    // The number of scripts that have run, now and when targets were last checked.
    let (mut scripts, mut scripts_when_checked) = (0, None);
    for &node in plan.order.iter().filter(|&&node| plan.nodes[node].is_sound) {
        builder.inherit_frontier(node);
        for &id in &operators_of[node] {
            let op = &plan.operators[id].op;
            match op {
                Op::Scan(source) => read::open(&mut builder, id, source),
                Op::Check { .. } => builder.check(id),
                Op::Script(statements) => {
                    scripts = last_scripts[node];
                    builder.script(node, statements);
                }
                _ => {}
            }
            let writes = layout.is_staged[id] || layout.usage.is_live(id) && matches!(op, Op::Output { .. });
            if !writes {
                continue;
            }
            // Every target is checked before the first row is written anywhere, unless it waits for a script.
            let earlier = scripts_when_checked.replace(scripts);
            if earlier != Some(scripts) {
                for (output, target) in builder.targets.clone() {
                    let awaited = last_scripts[plan.operators[output].node];
                    if awaited <= scripts && earlier < Some(awaited) {
                        destinations.insert(output, store::prepare(&mut builder, output, target));
                    }
                }
            }
            match (op.target(), op) {
                (Some(target), _) => store::publish(&mut builder, id, target, &destinations[&id], goal.rows()),
                (_, Op::Output { .. }) if let Some(plain) = &plan.nodes[node].statement => {
                    store::write_plainly(&mut builder, id, plain)
                }
                (_, Op::Output { .. }) => builder.query_step(id, "Not stored yet: ", Role::Show, "", ""),
                _ => builder.stage(id),
            }
        }
    }
    builder.finish()
}

/// For each node, the number from 1 of the last Script that it is or needs, or else 0.
fn last_scripts(plan: &Plan) -> Vec<usize> {
    let mut numbers = vec![0; plan.nodes.len()];
    let scripts = plan.operators.iter().filter(|operator| matches!(operator.op, Op::Script(_)));
    scripts.zip(1..).for_each(|(script, number)| numbers[script.node] = number);
    for &node in &plan.order {
        numbers[node] = plan.nodes[node].needs.iter().map(|&need| numbers[need]).fold(numbers[node], usize::max);
    }
    numbers
}

impl Builder<'_> {
    fn preflight(mut self) -> Vec<Step> {
        let plan = self.plan;
        for (id, op) in plan.early_checks(&self.layout.usage) {
            match op {
                Op::Scan(source) => read::find(&mut self, id, source),
                _ => op.target().into_iter().for_each(|target| _ = store::prepare(&mut self, id, target)),
            }
        }
        self.finish()
    }

    fn inherit_frontier(&mut self, node: NodeId) {
        let mut frontier = std::mem::take(&mut self.frontiers[node]);
        frontier.extend(self.plan.nodes[node].needs.iter().flat_map(|&need| &self.frontiers[need]));
        frontier.sort_unstable();
        frontier.dedup();
        self.frontiers[node] = frontier;
    }

    /// Adds a step of `node` that follows its earlier ones, unless there is nothing to do.
    pub fn step(&mut self, node: NodeId, verb: &str, role: Role, mut statements: Vec<Statement>) -> Option<usize> {
        if statements.is_empty() {
            return None;
        }
        if let Some([lift, restore]) = settings::lenient(self.plan).filter(|_| matches!(role, Role::Check | Role::Show))
        {
            statements.insert(0, lift);
            statements.push(restore);
        }
        statements.iter_mut().for_each(|statement| statement.node = Some(node));
        self.add_note(node, &mut statements[0]);
        let needs = match role {
            Role::Show => self.frontiers[node].clone(),
            _ => std::mem::replace(&mut self.frontiers[node], vec![self.steps.len()]),
        };
        self.steps.push(Step {
            title: [verb, &self.plan.nodes[node].name].concat(),
            node: Some(node),
            role,
            needs,
            statements,
            when: None,
        });
        Some(self.steps.len() - 1)
    }

    fn add_note(&mut self, node: NodeId, statement: &mut Statement) {
        let note = &self.plan.nodes[node].note;
        if !note.is_empty() && !std::mem::replace(&mut self.is_noted[node], true) {
            statement.why = format!("{}\n{}", note.trim_end(), statement.why).into();
        }
    }

    /// The statement that computes an operator, between those that it needs around it.
    pub fn query_statements(&mut self, id: OperatorId, before_steps: &str, before_select: &str) -> Vec<Statement> {
        let query = Statement::new(self.query(id, before_steps, before_select));
        match self.settings.take(Setting::RowByRow).then(|| settings::row_by_row(self.plan)).flatten() {
            Some([set, undo]) => vec![set, query, undo],
            None => vec![query],
        }
    }

    fn query_step(&mut self, id: OperatorId, verb: &str, role: Role, before_steps: &str, before_select: &str) {
        let statements = self.query_statements(id, before_steps, before_select);
        self.step(self.plan.operators[id].node, verb, role, statements);
    }

    fn check(&mut self, id: OperatorId) {
        let mut statements = self.query_statements(id, "", "");
        let query = statements.len() / 2;
        statements[query].purpose = Purpose::Warnings;
        statements[query].why = "A pattern that cannot compile stops the run with its words.".into();
        self.step(self.plan.operators[id].node, "Check ", Role::Check, statements);
    }

    fn script(&mut self, node: NodeId, statements: &[(EcoString, EcoString)]) {
        let statement = |(comment, text): &(EcoString, EcoString)| Statement {
            why: comment.to_string().into(),
            ..Statement::new(text.to_string())
        };
        // After a USE, the table would be out of sight.
        self.scratch = None;
        let (verb, role) = if self.plan.nodes[node].is_guest {
            ("Repeat the settings of ", Role::Prepare)
        } else {
            ("Run ", Role::Publish)
        };
        self.step(node, verb, role, statements.iter().map(statement).collect());
    }

    fn stage(&mut self, id: OperatorId) {
        let table = self.names.temporary(self.plan.operators[id].node, "");
        let schema = &self.plan.operators[id].schema;
        // ORC reads a time in the last second of 1969 back as one of 1970.
        // That of an older Hive cannot read a list of floats where every row's is empty.
        let misread = if older::is_older(self.plan) { Family::TIMESTAMP | Family::COMPLEX } else { Family::TIMESTAMP };
        let is_misread = |column: usize| schema[column].data_type.holds(&mut |part| part.is(misread));
        let kind = if self.layout.usage.columns(id).any(is_misread) { FileKind::Native } else { FileKind::Orc };
        let mut format = Code::default();
        formats::print(&mut format, &Format { kind, ..Format::default() });
        let create = ["CREATE TEMPORARY TABLE ", &table, " ", format.text.trim_start(), " AS\n"].concat();
        self.query_step(id, "Compute once: ", Role::Stage, &create, "");
        self.from_names[id] = table;
    }

    fn finish(mut self) -> Vec<Step> {
        let stores: Vec<usize> = (0..self.steps.len()).filter(|&step| self.steps[step].role == Role::Publish).collect();
        for Leftover { node, mut statements, when } in std::mem::take(&mut self.leftovers) {
            let needs = match when {
                When::Always => Vec::new(),
                When::After(step) => vec![step],
                When::AfterAllStores => stores.iter().chain(&self.frontiers[node]).copied().collect(),
            };
            statements.iter_mut().for_each(|statement| statement.node = Some(node));
            let title = format!("Clean up after {}", self.plan.nodes[node].name);
            self.steps.push(Step { title, node: Some(node), role: Role::CleanUp, needs, statements, when: Some(when) });
        }
        let mut statements = if self.steps.is_empty() { Vec::new() } else { older::checks::of_server(self.plan) };
        statements.extend(settings::opening(self.plan, self.settings));
        for statement in &mut statements {
            statement.node.into_iter().for_each(|node| self.add_note(node, statement));
        }
        if !statements.is_empty() {
            for step in &mut self.steps {
                step.needs.iter_mut().for_each(|need| *need += 1);
                if step.needs.is_empty() {
                    step.needs.push(0);
                }
            }
            self.steps.insert(
                0,
                Step {
                    title: "Open the session".into(),
                    node: None,
                    role: Role::Prepare,
                    needs: Vec::new(),
                    statements,
                    when: None,
                },
            );
        }
        self.steps
    }
}
