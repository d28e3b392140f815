//! A plan as a back end has taken it.

use drover_protocol::Step;

use crate::plan::{self, Engine, FileKind, Op, Plan};
use crate::{Diagnostic, Goal, Script, hive, pig};

/// Behind this trait, a program has the code of only those back ends that it makes. The page loads some later.
pub trait Backend: Send + Sync {
    fn plan(&self) -> &Plan;

    fn script(&self, goal: Goal) -> Script;

    fn lane(&self, goal: Goal) -> Lane;
}

/// Steps that need only each other.
#[derive(Default)]
pub struct Lane {
    pub steps: Vec<Step>,
    /// Those that drop a table when the whole job ends, each with whether every Store must have succeeded.
    pub drops: Vec<(Step, bool)>,
}

/// For a plan of one engine. Leaves only operators that the engine gets right, and reports what it refuses.
pub fn of_engine(mut plan: Plan, diagnostics: &mut Vec<Diagnostic>) -> Box<dyn Backend> {
    if plan.engine == Engine::Pig {
        plan::files::rewrite(&mut plan);
        return Box::new(pig::Pig::new(plan, diagnostics));
    }
    let mut hive = Hive::new(plan);
    if hive::older::is_older(&hive.0) {
        hive::older::rewrite(&mut hive.0, diagnostics);
    }
    Box::new(hive)
}

pub struct Hive(Plan);

impl Hive {
    fn new(mut plan: Plan) -> Self {
        let had_bags = has_bags(&plan);
        plan::files::rewrite(&mut plan);
        hive::read_back(&mut plan);
        if had_bags || has_bags(&plan) {
            hive::bags::rewrite(&mut plan);
        }
        hive::keys::unify(&mut plan);
        Self(plan)
    }

    /// Also says whether it may print the plan: one for Hive 4.0 alone, with no bags and no file that needs parsing.
    pub fn of_plain(mut plan: Plan) -> (Self, bool) {
        let is_for_hive = !plan.is_mixed && plan.engine == Engine::Hive && !hive::older::is_older(&plan);
        let is_plain = is_for_hive && !plan::files::needs_rewrite(&plan) && !has_bags(&plan);
        if is_plain {
            hive::read_back(&mut plan);
            hive::keys::unify(&mut plan);
        }
        (Self(plan), is_plain)
    }
}

fn has_bags(plan: &Plan) -> bool {
    plan.has_bag_queries
        || plan.sources().any(|(_, source)| source.storage.format.kind == FileKind::Json)
        || plan.operators.iter().any(|it| matches!(it.op, Op::Group(_) | Op::Explode { .. }))
}

impl Backend for Hive {
    fn plan(&self) -> &Plan {
        &self.0
    }

    fn script(&self, goal: Goal) -> Script {
        hive::script(&self.0, goal)
    }

    fn lane(&self, goal: Goal) -> Lane {
        hive::lane(&self.0, goal)
    }
}
