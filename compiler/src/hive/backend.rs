//! The rewrites that leave Hive only what it gets right.

use super::{bags, keys, older, store};
use crate::backend::{Backend, Lane};
use crate::plan::{Engine, FileKind, Op, Plan, files};
use crate::{Diagnostic, Goal, Script};

pub struct Hive {
    pub plan: Plan,
    pub older_forms: Option<older::forms::Forms>,
}

impl Hive {
    pub fn new(mut plan: Plan, diagnostics: &mut Vec<Diagnostic>) -> Self {
        let had_bags = has_bags(&plan);
        files::rewrite(&mut plan);
        store::read_back(&mut plan);
        if had_bags || has_bags(&plan) {
            bags::rewrite(&mut plan);
        }
        keys::unify(&mut plan);
        if !older::is_older(&plan) {
            return Self { plan, older_forms: None };
        }
        older::rewrite(&mut plan, diagnostics);
        Self { plan, older_forms: Some(older::forms::of) }
    }

    /// Also says whether it may print the plan: one for Hive 4.0 alone, with no bags and no file that needs parsing.
    pub fn of_plain(mut plan: Plan) -> (Self, bool) {
        let is_for_hive = !plan.is_mixed && plan.engine == Engine::Hive && !older::is_older(&plan);
        let is_plain = is_for_hive && !files::needs_rewrite(&plan) && !has_bags(&plan);
        if is_plain {
            store::read_back(&mut plan);
            keys::unify(&mut plan);
        }
        (Self { plan, older_forms: None }, is_plain)
    }
}

fn has_bags(plan: &Plan) -> bool {
    plan.has_bag_queries
        || plan.sources().any(|(_, source)| source.storage.format.kind == FileKind::Json)
        || plan.operators.iter().any(|it| matches!(it.op, Op::Group(_) | Op::Explode { .. }))
}

impl Backend for Hive {
    fn plan(&self) -> &Plan {
        &self.plan
    }

    fn script(&self, goal: Goal) -> Script {
        super::script(self, goal)
    }

    fn lane(&self, goal: Goal) -> Lane {
        super::lane(self, goal)
    }
}
