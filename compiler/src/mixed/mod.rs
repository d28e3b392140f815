//! A workflow of several engines, or with MapReduce programs. It is cut into parts that each have one engine, and that
//! hand their rows over in files.

mod cut;
mod handover;
mod job;
mod script;
mod sessions;
mod split;

pub use job::builds;
pub use sessions::is_lasting;

use crate::backend::{Backend, Lane};
use crate::plan::{OperatorId, Plan};
use crate::{Diagnostic, Goal, Path, Script};
use cut::Cut;
use split::Splitter;

pub const MAP_REDUCE: &str = "mapreduce";

pub struct Mixed {
    plan: Plan,
    /// With the loose ends.
    draft: Vec<Part>,
}

struct Part {
    /// The earlier parts that must have finished.
    needs: Vec<usize>,
    work: Work,
}

enum Work {
    Engine(Box<dyn Backend>),
    /// An operator of the whole plan.
    Program(OperatorId),
}

impl Mixed {
    pub fn new(mut plan: Plan, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut found = Vec::new();
        // Leaving a node out may move the others to other parts, and so refuse more.
        let draft = loop {
            plan.spread_faults();
            let splitter = Splitter::new(&plan, Cut::of(&plan), true);
            let refusals = splitter.refusals();
            if refusals.is_empty() {
                break splitter.parts(&mut found);
            }
            for (node, problem) in refusals {
                plan.nodes[node].is_sound = false;
                let (node, field) = (Some(plan.nodes[node].name.clone()), Path::default().then("inputs"));
                found.push(Diagnostic { problem, node, field, span: None, fix: None });
            }
        };
        // Each part finds the faults of a Set anew.
        let mut seen = foldhash::HashSet::default();
        diagnostics.extend(found.into_iter().filter(|it| seen.insert((it.node.clone(), it.message()))));
        Self { plan, draft }
    }

    /// The parts of a draft serve for a job too, unless it has loose ends, whose rows they would hand over.
    fn with_parts<T>(&self, goal: Goal, take: impl FnOnce(&[Part]) -> T) -> T {
        if goal == Goal::Draft || !self.plan.has_loose_ends() {
            return take(&self.draft);
        }
        take(&Splitter::new(&self.plan, Cut::of(&self.plan), false).parts(&mut Vec::new()))
    }
}

impl Backend for Mixed {
    fn plan(&self) -> &Plan {
        &self.plan
    }

    fn script(&self, goal: Goal) -> Script {
        self.parts_as_script(goal)
    }

    fn lane(&self, goal: Goal) -> Lane {
        Lane { steps: self.steps(goal), drops: Vec::new() }
    }
}
