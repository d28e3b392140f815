//! The Pig back end: from a plan to steps of Pig Latin that give Hive's rows, or to the reasons why there are none.

mod builder;
mod expr;
mod files;
mod latin;
mod operators;
mod preamble;
mod row;
mod steps;
pub mod support;
mod term;

use std::borrow::Cow;

use drover_protocol::{self as protocol, Action, Origin, Role};

pub use latin::{can_hold, is_field, is_flat, stand_in};

use crate::backend::{Backend, Lane};
use crate::plan::Plan;
use crate::text::{self, Code};
use crate::{Diagnostic, Goal, Path, Script, Severity};
use builder::Statement;
use steps::Program;

pub struct Pig {
    plan: Plan,
    /// With a DUMP for each loose end. Only building the steps shows what Pig refuses.
    draft: Program,
}

impl Pig {
    pub fn new(mut plan: Plan, diagnostics: &mut Vec<Diagnostic>) -> Self {
        crate::plan::files::rewrite(&mut plan);
        Self { draft: check(&mut plan, diagnostics), plan }
    }

    /// The steps of a draft serve for a script too, unless it has loose ends.
    fn program(&self, goal: Goal) -> Cow<'_, Program> {
        match goal {
            Goal::Preflight => Cow::Owned(steps::preflight(&self.plan)),
            Goal::Draft => Cow::Borrowed(&self.draft),
            Goal::Script if !self.plan.has_loose_ends() => Cow::Borrowed(&self.draft),
            Goal::Script | Goal::Show(_) => Cow::Owned(steps::build(&self.plan, goal)),
        }
    }
}

impl Backend for Pig {
    fn plan(&self) -> &Plan {
        &self.plan
    }

    fn script(&self, goal: Goal) -> Script {
        self.program(goal).script(&self.plan)
    }

    fn lane(&self, goal: Goal) -> Lane {
        self.program(goal).lane(&self.plan)
    }
}

/// Builds the steps, and reports what Pig refuses. The nodes where it does are no longer sound.
fn check(plan: &mut Plan, diagnostics: &mut Vec<Diagnostic>) -> Program {
    let mut program = steps::build(plan, Goal::Draft);
    let mut is_refused = false;
    for (node, problem) in std::mem::take(&mut program.problems) {
        let is_error = problem.entry().severity == Severity::Error;
        let field = if is_error { Path::default() } else { Path::default().then("strategy") };
        diagnostics.push(Diagnostic {
            problem,
            node: Some(plan.nodes[node].name.clone()),
            field,
            span: None,
            fix: None,
        });
        plan.nodes[node].is_sound &= !is_error;
        is_refused |= is_error;
    }
    if !is_refused {
        return program;
    }
    plan.spread_faults();
    steps::build(plan, Goal::Draft)
}

/// Pig reads `\u` as the start of a character even in a comment.
fn comment(code: &mut Code, words: &str) {
    if words.contains("\\u") {
        code.comment(&words.replace("\\u", "\\ u"), "")
    } else {
        code.comment(words, "")
    };
}

impl Program {
    fn script(&self, plan: &Plan) -> Script {
        let statements = self.steps.iter().flat_map(|step| &step.statements);
        let mut code = Code::with_capacity(statements.map(|statement| statement.text.len() + 40).sum::<usize>() + 2000);
        comment(&mut code, &plan.name);
        comment(&mut code, &plan.note);
        comment(&mut code, &text::holes(plan, false));
        let mut is_noted = vec![false; plan.nodes.len()];
        let sections = self.steps.iter().map(|step| (step.title.as_str(), step.node, step.role, &step.statements));
        for (title, node, role, statements) in [("", None, Role::Stage, &self.preamble)]
            .into_iter()
            .chain(sections)
            .filter(|(.., statements)| !statements.is_empty())
        {
            if !code.text.is_empty() {
                code.origin(None).push("\n");
            }
            comment(code.origin(node), title);
            let mut last_node = statements.first().and_then(|statement| statement.node);
            for statement in statements {
                if role == Role::Stage && std::mem::replace(&mut last_node, statement.node) != statement.node {
                    code.origin(None).push("\n");
                }
                code.origin(statement.node);
                if let Some(node) =
                    statement.node.filter(|&node| role == Role::Stage && !std::mem::replace(&mut is_noted[node], true))
                {
                    comment(&mut code, &plan.nodes[node].note);
                }
                comment(&mut code, &statement.why);
                code.push(&statement.text).push(";\n");
            }
        }
        // Values are escaped so that Pig leaves them alone. An unbound parameter is meant for it.
        let open = |text: String, name| {
            let hole = format!("${{{name}}}");
            text.replace(&format!("\\{hole}"), &hole).replace(&format!("\\$%7B{name}}}"), &hole)
        };
        let script = text::script(plan, code);
        Script { text: plan.unbound.iter().fold(script.text, open), ..script }
    }

    fn lane(&self, plan: &Plan) -> Lane {
        let name = |node: usize| plan.nodes[node].name.to_string();
        let statement = |statement: &Statement| protocol::Statement {
            text: statement.text.clone(),
            purpose: Default::default(),
            on_failure: statement.on_failure.clone(),
            expects: Vec::new(),
            upload: statement.upload.clone(),
            only_for: statement.node.filter(|_| statement.is_for_store).map(name),
            origins: Vec::from_iter(statement.node.map(|node| Origin { line: 1, node: name(node) })),
        };
        let mut steps = Vec::new();
        for step in &self.steps {
            let before = match step.role {
                Role::Stage | Role::Show if !step.statements.is_empty() => &self.preamble[..],
                // A Script may use the workflow's jars and functions.
                Role::Publish if step.staged.is_none() => &self.preamble,
                Role::CleanUp => &self.clean_up,
                _ => &[],
            };
            let statements: Vec<_> = before.iter().chain(&step.statements).map(statement).collect();
            if statements.is_empty() {
                continue;
            }
            // The first failure skips the rest. Only clean-up would still run, and it has no cause to before any folder is made.
            let first = steps.iter().position(|step: &protocol::Step| step.role == Role::Prepare);
            let needs = Vec::from_iter(first.filter(|_| step.role == Role::CleanUp));
            let action = Action::Pig { statements, columns: step.columns.clone(), staged: step.staged.clone() };
            steps.push(protocol::Step {
                title: step.title.clone(),
                node: step.node.map(name),
                role: step.role,
                lane: 0,
                needs,
                action,
            });
        }
        Lane { steps, drops: Vec::new() }
    }
}
