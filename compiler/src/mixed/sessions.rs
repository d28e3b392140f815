//! What a part's session must hold. Each part has its own, where a workflow of one engine has one for all.

use ecow::EcoString;

use super::cut::Share;
use crate::plan::usage::Usage;
use crate::plan::{Engine, Expr, Kind, NodeId, Op, OperatorId, Plan, Session};

/// How the statements of HiveQL begin that change only the session.
const LASTING: [&str; 6] = ["use", "set", "reset", "add", "create temporary function", "create temporary macro"];

/// A function's class is written for one engine, so a part declares only those that it may call.
pub fn of_sets(plan: &Plan, usage: &Usage, share: &Share, engine: Engine) -> Session {
    let mut session = if plan.engine == engine { &plan.session } else { &plan.other_session }.clone();
    let may_call = |id: OperatorId, function: &str| {
        let mut is_call = |part: &Expr| matches!(&part.kind, Kind::Opaque { name, .. } if name == function);
        matches!(plan.operators[id].op, Op::Script(_)) || usage.exprs(plan, id).any(|it| it.has(&mut is_call))
    };
    session.functions.retain(|(_, function)| share.operators.iter().any(|&id| may_call(id, &function.name)));
    session
}

/// The statements of a Script for Hive that hold for the steps after it, such as a `USE`.
pub struct Lasting {
    pub node: NodeId,
    /// Each with the comment before it.
    pub statements: Vec<(EcoString, EcoString)>,
}

pub fn is_lasting(statement: &str) -> bool {
    LASTING.iter().any(|start| {
        let mut words = statement.split_whitespace();
        start.split(' ').all(|word| words.next().is_some_and(|own| own.eq_ignore_ascii_case(word)))
    })
}

pub fn of_scripts(plan: &Plan) -> Vec<Lasting> {
    let mut all = Vec::new();
    for operator in &plan.operators {
        let info = &plan.nodes[operator.node];
        if let (Op::Script(statements), Some(Engine::Hive), true) = (&operator.op, info.engine, info.is_sound) {
            let statements = statements.iter().filter(|(_, text)| is_lasting(text)).cloned().collect();
            all.push(Lasting { node: operator.node, statements });
        }
    }
    all.retain(|script| !script.statements.is_empty());
    all
}
