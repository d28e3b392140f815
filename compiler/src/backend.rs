//! A plan as a back end has taken it.

use drover_protocol::Step;

use crate::hive::Hive;
use crate::pig::Pig;
use crate::plan::{Engine, Plan};
use crate::{Diagnostic, Goal, Script};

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
pub fn of_engine(plan: Plan, diagnostics: &mut Vec<Diagnostic>) -> Box<dyn Backend> {
    match plan.engine {
        Engine::Hive => Box::new(Hive::new(plan, diagnostics)),
        Engine::Pig => Box::new(Pig::new(plan, diagnostics)),
    }
}
