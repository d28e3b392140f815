//! A script in the making: its statements, the relation that stands for each operator, and what Pig refuses.

use std::borrow::Cow;
use std::fmt::Display;
use std::rc::Rc;

use ecow::{EcoString, eco_format};
use foldhash::HashMap;

use super::files::Scratch;
use super::latin;
use super::preamble::Needs;
use crate::Type;
use crate::diagnostic::Problem;
use crate::plan::usage::Usage;
use crate::plan::{Expr, NodeId, OperatorId, Plan, pruning};

#[derive(Clone)]
pub struct Statement {
    pub node: Option<NodeId>,
    pub text: String,
    /// The comment before it in a script.
    pub why: Cow<'static, str>,
    pub on_failure: Option<String>,
    /// The file of the user's that it ends with.
    pub upload: Option<String>,
    /// Once its node is published, a resumed run leaves it out.
    pub is_for_store: bool,
}

impl Statement {
    pub fn new(node: Option<NodeId>, text: String) -> Self {
        Self { node, text, why: "".into(), on_failure: None, upload: None, is_for_store: false }
    }

    pub fn of(node: NodeId, text: String) -> Self {
        Self::new(Some(node), text)
    }

    pub fn why(self, why: &'static str) -> Self {
        Self { why: why.into(), ..self }
    }

    pub fn on_failure(self, message: String) -> Self {
        Self { on_failure: Some(message), ..self }
    }
}

#[derive(Clone, Default)]
pub struct Relation {
    pub alias: EcoString,
    /// The field that holds each of the operator's columns that is in use.
    pub columns: Rc<[EcoString]>,
    /// All of its fields in their order, or none if it has others besides.
    pub fields: Rc<[EcoString]>,
}

pub struct Builder<'a> {
    pub plan: &'a Plan,
    pub usage: &'a Usage,
    pub partition_filters: Vec<Option<Expr>>,
    /// By operator.
    pub relations: Vec<Relation>,
    /// Those that compute rows, since the last ones were taken.
    pub statements: Vec<Statement>,
    /// Those that must wait until the rows are stored.
    pub afterwards: Vec<Statement>,
    pub needs: Needs,
    pub scratch: Scratch,
    pub problems: Vec<(NodeId, Problem)>,
    /// Each is refused where it first appears, and not again.
    pub refused_types: Vec<Type>,
    /// The node whose statements are being written.
    pub node: NodeId,
    /// For each alias, the last number that told another from it.
    aliases: HashMap<EcoString, u32>,
    own_names: u32,
}

impl<'a> Builder<'a> {
    pub fn new(plan: &'a Plan, usage: &'a Usage, scratch: Scratch) -> Self {
        Self {
            plan,
            usage,
            partition_filters: pruning::partition_filters(plan, usage),
            relations: vec![Relation::default(); plan.operators.len()],
            statements: Vec::with_capacity(2 * plan.operators.len()),
            afterwards: Vec::new(),
            needs: Needs::default(),
            scratch,
            problems: Vec::new(),
            refused_types: Vec::new(),
            node: 0,
            aliases: HashMap::with_capacity_and_hasher(2 * plan.operators.len(), Default::default()),
            own_names: 0,
        }
    }

    pub fn report(&mut self, node: NodeId, problem: Problem) {
        let mut earlier = self.problems.iter().rev().take_while(|(other, _)| *other == node).take(100);
        if !earlier.any(|(_, known)| *known == problem) {
            self.problems.push((node, problem));
        }
    }

    pub fn refuse(&mut self, what: impl Display, why: &str) {
        self.report(self.node, Problem::pig_refuses(what, why));
    }

    /// A name for a field or a nested bag, which no column has.
    pub fn own_name(&mut self, hint: &str) -> EcoString {
        self.own_names += 1;
        eco_format!("{hint}__{}", self.own_names)
    }

    /// The node's name, and for a step on the way to its rows that step's purpose.
    fn alias(&mut self, purpose: &str) -> EcoString {
        let name = &self.plan.nodes[self.node].name;
        let mut wish = if latin::is_name(name) { name.clone() } else { latin::stand_in(name, "rows") };
        if !purpose.is_empty() {
            wish.push('_');
            wish.push_str(purpose);
        }
        let mut alias = wish.clone();
        while self.aliases.contains_key(&alias) {
            let number = self.aliases.entry(wish.clone()).and_modify(|number| *number += 1).or_default();
            alias = eco_format!("{wish}_{number}");
        }
        self.aliases.insert(alias.clone(), 1);
        alias
    }

    pub fn push(&mut self, text: String) {
        self.statements.push(Statement::of(self.node, text));
    }

    /// Adds `alias = PARTS`, and gives the alias.
    pub fn define(&mut self, purpose: &str, parts: &[&str]) -> EcoString {
        let alias = self.alias(purpose);
        let mut text = String::with_capacity(alias.len() + 3 + parts.iter().map(|part| part.len()).sum::<usize>());
        text.extend([alias.as_str(), " = "].into_iter().chain(parts.iter().copied()));
        self.push(text);
        alias
    }

    /// Gives the last statement a comment.
    pub fn explain(&mut self, why: &'static str) {
        self.statements.last_mut().into_iter().for_each(|statement| statement.why = why.into());
    }

    pub fn input(&self, id: OperatorId, side: usize) -> Relation {
        self.relations[self.plan.operators[id].inputs[side]].clone()
    }

    /// The operator's relation, whose fields are its columns that are in use.
    pub fn relation(&self, id: OperatorId, alias: EcoString) -> Relation {
        let schema = &self.plan.operators[id].schema;
        let name = |column| if self.usage.needs(id, column) { latin::field(schema, column) } else { EcoString::new() };
        let columns: Rc<[EcoString]> = (0..schema.len()).map(name).collect();
        let is_whole = columns.iter().all(|name| !name.is_empty());
        let fields =
            if is_whole { columns.clone() } else { columns.iter().filter(|it| !it.is_empty()).cloned().collect() };
        Relation { alias, columns, fields }
    }
}
