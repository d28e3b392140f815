//! The order of a job's steps. All Stores are staged before any is published, unless a Read must wait for one.

use drover_protocol::Role;
use ecow::EcoString;
use foldhash::HashMap;

use super::builder::{Builder, Statement};
use super::files::Scratch;
use super::files::write::Staged;
use crate::Goal;
use crate::diagnostic::Problem;
use crate::plan::usage::Usage;
use crate::plan::{Location, NodeId, Op, OperatorId, Plan};
use crate::publishing::{Command, Publication};

#[derive(Clone)]
pub struct Step {
    pub title: String,
    pub node: Option<NodeId>,
    pub role: Role,
    pub statements: Vec<Statement>,
    /// The names of the cells that it prints.
    pub columns: Vec<String>,
    /// Where the rows that it publishes were stored.
    pub staged: Option<String>,
}

impl Step {
    fn new(title: String, node: Option<NodeId>, role: Role, statements: Vec<Statement>) -> Self {
        Self { title, node, role, statements, columns: Vec::new(), staged: None }
    }
}

#[derive(Clone)]
pub struct Program {
    /// What each step that computes rows must begin with.
    pub preamble: Vec<Statement>,
    pub steps: Vec<Step>,
    /// What a gateway does last, even after a failure. A script ends without it, and leaves that to the next run.
    pub clean_up: Vec<Statement>,
    pub problems: Vec<(NodeId, Problem)>,
}

/// For each node, how many rounds must be over before its work can begin. A round runs its Scripts, computes and checks
/// its rows, and publishes its Stores.
fn rounds(plan: &Plan) -> Vec<usize> {
    let (mut waits, mut ends) = (vec![false; plan.nodes.len()], vec![false; plan.nodes.len()]);
    for operator in plan.operators.iter().skip(1) {
        waits[operator.node] |= matches!(operator.op, Op::Scan(_) | Op::Script(_));
        waits[operator.node] |= operator.op.target().is_some_and(|target| target.storage.address().is_some());
        ends[operator.node] |= operator.op.target().is_some() || matches!(operator.op, Op::Check { .. });
    }
    let (mut rounds, mut finished) = (vec![0; plan.nodes.len()], vec![0; plan.nodes.len()]);
    for &node in &plan.order {
        let latest = |of: &[usize]| plan.nodes[node].needs.iter().map(|&need| of[need]).max().unwrap_or(0);
        rounds[node] = latest(if waits[node] { &finished } else { &rounds });
        finished[node] = latest(&finished).max(rounds[node] + usize::from(ends[node]));
    }
    rounds
}

fn statements_of(node: NodeId, commands: Vec<Command>) -> Vec<Statement> {
    let statement = |Command { text, why, on_failure }| Statement { on_failure, ..Statement::of(node, text).why(why) };
    commands.into_iter().map(statement).collect()
}

fn builder<'a>(plan: &'a Plan, usage: &'a Usage) -> Builder<'a> {
    let first_folder =
        plan.targets().filter(|(id, _)| usage.is_live(*id)).find_map(|(_, target)| target.storage.folder());
    let draft_folder = || Location { root: "".into(), segments: vec!["tmp".into(), "draft".into()] };
    Builder::new(plan, usage, Scratch::beside(&first_folder.unwrap_or_else(draft_folder)))
}

/// Only the checks of sources and targets.
pub fn preflight(plan: &Plan) -> Program {
    let usage = Usage::of(plan, false);
    let (mut builder, mut tests, mut publications) = (builder(plan, &usage), Vec::new(), Vec::new());
    let checks = Vec::from_iter(plan.early_checks(&usage).map(|(id, _)| id));
    for &id in &checks {
        builder.node = plan.operators[id].node;
        match &plan.operators[id].op {
            Op::Scan(source) => tests.extend(builder.source_test(id, source)),
            op => publications.extend(op.target().and_then(|target| builder.try_target(target))),
        }
    }
    let steps = if checks.is_empty() { Vec::new() } else { stage(&mut builder, tests, "Check the targets").into() };
    finish(builder, steps, &publications)
}

pub fn build(plan: &Plan, goal: Goal) -> Program {
    let usage = Usage::of(plan, goal == Goal::Draft);
    let (mut builder, rounds) = (builder(plan, &usage), rounds(plan));
    let mut operators: Vec<OperatorId> = (0..plan.operators.len()).filter(|&id| usage.is_live(id)).collect();
    let round_of = |id: OperatorId| rounds[plan.operators[id].node];
    operators.sort_by_key(|&id| round_of(id));
    let mut is_carried = vec![false; plan.operators.len()];
    for &id in &operators {
        plan.operators[id].inputs.iter().for_each(|&input| is_carried[input] |= round_of(input) < round_of(id));
    }

    let (mut steps, mut publications, mut loads) = (Vec::new(), Vec::<Publication>::new(), HashMap::default());
    let mut turns = HashMap::<Option<String>, usize>::default();
    for round in operators.chunk_by(|&a, &b| round_of(a) == round_of(b)) {
        let (mut tests, mut ends, mut loaded) = (Vec::new(), Vec::new(), foldhash::HashSet::default());
        let mut addressed = Vec::new();
        for &id in round {
            let operator = &plan.operators[id];
            builder.node = operator.node;
            for input in operator.inputs.iter().filter(|&&input| round_of(input) < round_of(id) && loaded.insert(input))
            {
                builder.push(String::clone(&loads[input]));
            }
            match &operator.op {
                Op::Output { target: Some(target), .. }
                    if target.storage.is_staging || target.storage.address().is_some() =>
                {
                    addressed.extend(target.storage.address().map(|_| operator.node));
                    builder.write_directly(id, &target.storage)
                }
                Op::Output { target: Some(target), .. } => {
                    let turn = turns
                        .entry(target.storage.folder().map(|it| it.to_string()))
                        .and_modify(|turn| *turn += 1)
                        .or_default();
                    ends.extend(builder.write(id, target, *turn).map(|staged| (staged, target)));
                }
                Op::Script(texts) => {
                    let statement = |(comment, text): &(EcoString, EcoString)| Statement {
                        why: comment.to_string().into(),
                        ..Statement::of(operator.node, text.into())
                    };
                    let title = format!("Run {}", plan.nodes[operator.node].name);
                    steps.push(Step::new(
                        title,
                        Some(operator.node),
                        Role::Publish,
                        texts.iter().map(statement).collect(),
                    ));
                }
                Op::Output { .. } => {
                    let rows = builder.compute(id);
                    builder.push(format!("DUMP {}", rows.alias));
                    builder.explain("Not stored yet.");
                }
                op => {
                    if let Op::Scan(source) = op {
                        tests.extend(builder.source_test(id, source));
                    }
                    builder.relations[id] = builder.compute(id);
                }
            }
        }
        loads.extend(round.iter().filter(|&&id| is_carried[id]).map(|&id| (id, builder.carry(id))));
        steps.extend(stage(&mut builder, tests, "Compute the rows"));
        // Rows reach an address while they are computed, so that step publishes. Any after it only say so.
        let mut computing = if addressed.is_empty() { None } else { steps.pop().map(|step| step.statements) };
        steps.extend(addressed.into_iter().map(|node| store_step(plan, node, computing.take().unwrap_or_default())));
        for (Staged { publication, path, commands }, target) in ends {
            let (node, name) = (publication.node, &plan.nodes[publication.node].name);
            steps.push(Step { staged: Some(path), ..store_step(plan, node, statements_of(node, commands)) });
            if let Some(rows) = goal.rows() {
                builder.node = node;
                let (columns, statements) = builder.show(&target.storage, rows);
                steps.push(Step {
                    columns,
                    ..Step::new(format!("First rows of {name}"), Some(node), Role::Show, statements)
                });
            }
            publications.push(publication);
        }
    }
    finish(builder, steps, &publications)
}

fn store_step(plan: &Plan, node: NodeId, statements: Vec<Statement>) -> Step {
    let name = &plan.nodes[node].name;
    Step::new(format!("Store {name}"), Some(node), Role::Publish, statements)
}

/// The tests of a round's sources, and then all that the builder has gathered.
fn stage(builder: &mut Builder, tests: Vec<Statement>, title: &str) -> [Step; 2] {
    let mut statements = std::mem::take(&mut builder.statements);
    statements.append(&mut builder.afterwards);
    [
        Step::new("Find the sources".into(), None, Role::Prepare, tests),
        Step::new(title.into(), None, Role::Stage, statements),
    ]
}

fn finish(mut builder: Builder, mut steps: Vec<Step>, publications: &[Publication]) -> Program {
    let preamble = if steps.is_empty() { Vec::new() } else { builder.preamble() };
    // A source must be there before anything makes its folder.
    if let Some(first) = steps.iter_mut().find(|step| step.role == Role::Prepare) {
        first.title = "Prepare the folders".into();
        first.statements.extend(
            publications.iter().flat_map(|it| statements_of(it.node, it.mend())).chain(builder.scratch.set_up()),
        );
    }
    steps.push(Step::new("Clean up".into(), None, Role::CleanUp, Vec::from_iter(builder.scratch.removal())));
    Program {
        preamble,
        steps,
        clean_up: publications.iter().flat_map(|it| statements_of(it.node, it.clean_up())).collect(),
        problems: builder.problems,
    }
}
