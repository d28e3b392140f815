//! The Hive back end: from a plan to steps of HiveQL, which are both the script and the gateway's job.

mod backend;
pub mod bags;
mod expr;
mod faults;
mod fields;
mod fit;
mod formats;
mod glob;
mod hazards;
pub mod keys;
mod lateral;
mod layout;
mod moves;
mod names;
pub mod older;
mod query;
mod read;
mod read_check;
mod select;
mod settings;
mod sql;
mod staging;
mod steps;
mod store;
mod substitutes;
mod table_checks;
mod tables;
mod window;

use drover_protocol::{self as protocol, Action, Origin};

pub use backend::Hive;
pub use hazards::can_guard;
pub use names::is_safe_name;
pub use sql::Text;
pub use staging::is_half_done;

use crate::backend::Lane;
use crate::text::{self, Code};
use crate::{Goal, Script};
use steps::When;

/// Each level of a complex type takes a separator of its own, a map two, and Hive has seven for them.
pub const DEEPEST_TEXT_TYPE: usize = 3;

fn script(hive: &Hive, goal: Goal) -> Script {
    let (plan, steps) = (&hive.plan, steps::build(hive, goal));
    let size: usize =
        steps.iter().flat_map(|step| &step.statements).map(|statement| statement.sql.text.len() + 200).sum();
    let mut all = Code::with_capacity(size);
    all.comment(&plan.name, "");
    all.comment(&plan.note, "");
    let has_run_hole =
        || steps.iter().flat_map(|step| &step.statements).any(|it| it.sql.text.contains(names::RUN_HOLE));
    all.comment(&text::holes(plan, !plan.origin.options.kept.is_empty() && has_run_hole()), "");
    for step in steps {
        if !all.text.is_empty() {
            all.origin(None).push("\n");
        }
        all.origin(step.node).comment(&step.title, "");
        for statement in step.statements.into_iter().filter(|statement| statement.expects.is_empty()) {
            all.origin(statement.node).comment(&statement.why, "");
            all.append(&statement.sql).push(";\n");
        }
    }
    let script = text::script(plan, all);
    // Values are escaped so that Hive leaves them alone. An unbound parameter is meant for it.
    let open = |text: String, name| {
        let hole = format!("${{{name}}}");
        text.replace(&format!("$\\{{{name}}}"), &hole)
            .replace(&text::verbatim(&hole).replace('\\', "\\\\"), &hole)
            .replace(&format!("$%7B{name}}}"), &hole)
            .replace(&format!("$ {{{name}}}"), &hole)
    };
    Script { text: plan.unbound.iter().fold(script.text, open), ..script }
}

fn lane(hive: &Hive, goal: Goal) -> Lane {
    let name = |node: usize| hive.plan.nodes[node].name.to_string();
    let statement = |statement: steps::Statement| {
        let mut located = Code::default();
        located.origin(statement.node).append(&statement.sql);
        let origins =
            located.line_origins().into_iter().filter_map(|(line, node)| Some(Origin { line, node: name(node?) }));
        let origins = origins.collect();
        let only_for = statement.node.filter(|_| statement.is_for_store).map(name);
        let steps::Statement { purpose, on_failure, expects, upload, .. } = statement;
        protocol::Statement { text: located.text, purpose, on_failure, expects, origins, upload, only_for }
    };
    let step = |step: steps::Step| protocol::Step {
        title: step.title,
        node: step.node.map(name),
        role: step.role,
        lane: 0,
        needs: step.needs,
        action: Action::Hive { connection: 0, statements: step.statements.into_iter().map(statement).collect() },
    };
    let mut lane = Lane::default();
    for own in steps::build(hive, goal) {
        match own.when {
            None | Some(When::Always) => lane.steps.push(step(own)),
            Some(when) => lane.drops.push((step(own), when == When::AfterAllStores)),
        }
    }
    lane
}
