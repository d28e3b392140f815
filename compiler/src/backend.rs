//! A plan for one engine, as that engine's back end has taken it.

use drover_protocol::Step;

use crate::plan::{self, Engine, FileKind, Op, Plan};
use crate::{Diagnostic, Goal, Script, hive, pig};

pub struct Backend {
    pub plan: Plan,
    /// Pig's steps, with a DUMP for each loose end. Only building them shows what Pig refuses.
    pig: Option<pig::Program>,
}

/// The steps of one engine, which need only each other.
#[derive(Default)]
pub struct Lane {
    pub steps: Vec<Step>,
    /// Those that drop a table when the whole job ends, each with whether every Store must have succeeded.
    pub drops: Vec<(Step, bool)>,
}

impl Backend {
    /// Leaves only operators that the engine gets right, and reports what it refuses.
    pub fn new(mut plan: Plan, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let has_json = plan.sources().any(|(_, source)| source.storage.format.kind == FileKind::Json);
        plan::files::rewrite(&mut plan);
        if plan.engine == Engine::Pig {
            return Self { pig: Some(pig::check(&mut plan, diagnostics)), plan };
        }
        hive::read_back(&mut plan);
        let has_bags = || plan.operators.iter().any(|it| matches!(it.op, Op::Group(_) | Op::Explode { .. }));
        if has_json || plan.has_bag_queries || has_bags() {
            hive::bags::rewrite(&mut plan);
        }
        hive::keys::unify(&mut plan);
        if hive::older::is_older(&plan) {
            hive::older::rewrite(&mut plan, diagnostics);
        }
        Self { plan, pig: None }
    }

    pub fn script(&self, goal: Goal) -> Script {
        match &self.pig {
            Some(program) => program.for_goal(&self.plan, goal).script(&self.plan),
            None => hive::script(&self.plan, goal),
        }
    }

    pub fn lane(&self, goal: Goal) -> Lane {
        match &self.pig {
            Some(program) => program.for_goal(&self.plan, goal).lane(&self.plan),
            None => hive::lane(&self.plan, goal),
        }
    }
}
