//! The job of a mixed workflow. What can fail at once comes first: the builds, then the checks of later parts' sources
//! and targets. Each part has a lane of its own.

use drover_protocol::{Action, Invocation, Role, Statement, Step};

use super::{Mixed, Work, sessions};
use crate::Goal;
use crate::plan::{NodeId, Op, Plan};

fn step_of(plan: &Plan, node: NodeId, verb: &str, role: Role, action: Action) -> Step {
    let name = &plan.nodes[node].name;
    Step { title: format!("{verb} {name}"), node: Some(name.into()), role, lane: 0, needs: Vec::new(), action }
}

/// A step for each program that is known.
pub fn builds(plan: &Plan) -> Vec<Step> {
    let programs = plan.programs().filter_map(|(node, it)| Some((node, it.program.clone()?)));
    programs.map(|(node, program)| step_of(plan, node, "Build", Role::Prepare, Action::Build(program))).collect()
}

/// Lets a step in a session of its own name tables as its node does, which a `USE` before that node decides.
fn repeat_scripts(plan: &Plan, step: &mut Step) {
    let rank = |node: NodeId| plan.order.iter().position(|&other| other == node);
    let own = step.node.as_deref().and_then(|name| rank(plan.find(name)?));
    let earlier = sessions::of_scripts(plan).into_iter().filter(|script| rank(script.node) < own);
    let texts = earlier.flat_map(|script| script.statements).map(|(_, text)| text.into());
    if let Action::Hive { statements, .. } = &mut step.action {
        statements.splice(..0, texts.map(|text| Statement { text, ..Statement::default() }));
    }
}

#[derive(Default)]
struct Lanes(Vec<Step>);

impl Lanes {
    fn next(&self) -> u32 {
        self.0.last().map_or(0, |step| step.lane + 1)
    }

    /// Adds a lane that begins once the steps `after` have succeeded. Gives those that mean that its work is done.
    fn add(&mut self, steps: Vec<Step>, after: Vec<usize>) -> Vec<usize> {
        let (start, lane) = (self.0.len(), self.next());
        // That includes its clean-up, since a later lane may use the same scratch table or hidden folder.
        let last = steps.iter().rposition(|step| step.role != Role::Show);
        for (index, mut step) in steps.into_iter().enumerate() {
            step.needs.iter_mut().for_each(|need| *need += start);
            match index {
                0 => step.needs.extend(&after),
                // There is nothing to clean up in a lane that never began.
                _ if step.role == Role::CleanUp && step.needs.is_empty() => step.needs.push(start),
                _ => {}
            }
            self.0.push(Step { lane, ..step });
        }
        last.map_or(after, |last| vec![start + last])
    }
}

impl Mixed {
    pub(super) fn steps(&self, goal: Goal) -> Vec<Step> {
        self.with_parts(goal, |parts| {
            let (plan, mut lanes) = (&self.plan, Lanes::default());
            let build_of: foldhash::HashMap<NodeId, usize> = plan.programs().map(|(node, _)| node).zip(0..).collect();
            let mut ready = lanes.add(builds(plan), Vec::new());
            for part in parts.iter().filter(|part| !part.needs.is_empty()) {
                if let Work::Engine(backend) = &part.work {
                    ready = lanes.add(backend.lane(Goal::Preflight).steps, ready);
                }
            }
            let (mut ends, mut drops) = (Vec::<Vec<usize>>::new(), Vec::new());
            for part in parts {
                let mut after: Vec<usize> = part.needs.iter().flat_map(|&need| &ends[need]).copied().collect();
                after.extend(ready.iter().filter(|_| part.needs.is_empty()));
                let steps = match part.work {
                    Work::Engine(ref backend) => {
                        let lane = backend.lane(goal);
                        drops.extend(lane.drops.into_iter().map(|drop| (lanes.0.len(), drop)));
                        lane.steps
                    }
                    Work::Program(id) => {
                        let (node, op) = (plan.operators[id].node, &plan.operators[id].op);
                        let Op::MapReduce(program) = op else { continue };
                        let invocation = Invocation { program: build_of[&node], ..program.invocation.clone() };
                        let role = if invocation.output.is_some() { Role::Stage } else { Role::Publish };
                        after.push(invocation.program);
                        vec![step_of(plan, node, "Run", role, Action::MapReduce(invocation))]
                    }
                };
                after.sort_unstable();
                after.dedup();
                ends.push(lanes.add(steps, after));
            }
            // A later part may still read a table that an earlier one drops at the end.
            for (start, (mut step, needs_all)) in drops {
                step.needs.iter_mut().for_each(|need| *need += start);
                step.needs.extend(ends.iter().flatten().filter(|_| needs_all));
                repeat_scripts(plan, &mut step);
                lanes.0.push(Step { lane: lanes.next(), ..step });
            }
            lanes.0
        })
    }
}
