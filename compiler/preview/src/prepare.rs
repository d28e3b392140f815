//! Makes the compiler's plan one that needs no engine.

use drover_compiler::plan::rewriter::Rewriter;
use drover_compiler::plan::{Expr, FileKind, Mode, NodeId, Op, OperatorId, Plan, Source, Storage, Target};

use drover_compiler::{Document, check};
use ecow::EcoString;

use crate::stop::{Note, NoteKind};

/// By node, whether it is `node` or one that it waits for. The search ends at those that `is_cut_off`.
pub fn needs(plan: &Plan, node: NodeId, is_cut_off: impl Fn(NodeId) -> bool) -> Vec<bool> {
    let (mut is_needed, mut open) = (vec![false; plan.nodes.len()], vec![node]);
    while let Some(node) = open.pop() {
        if !std::mem::replace(&mut is_needed[node], true) && !is_cut_off(node) {
            open.extend(&plan.nodes[node].needs);
        }
    }
    is_needed
}

/// The parameters that have no value and may shape rows. A sample makes up for those in a source's name.
pub fn unbound(plan: &Plan) -> Vec<EcoString> {
    const PLACES: [&str; 6] = ["location", "table", "resources", "jar", "jars", "args"];
    if plan.unbound.is_empty() {
        return Vec::new();
    }
    let mut workflow: serde_json::Value = serde_json::from_str(&plan.origin.document.to_json()).unwrap_or_default();
    let nodes =
        workflow.get_mut("nodes").and_then(|nodes| nodes.as_object_mut()).into_iter().flat_map(|it| it.values_mut());
    nodes
        .filter_map(|node| node.as_object_mut())
        .for_each(|node| node.retain(|field, _| !PLACES.contains(&field.as_str())));
    Document::parse(&workflow.to_string()).map_or(plan.unbound.clone(), |it| check(&it, &plan.origin.options).unbound)
}

/// The Outputs that write where a Scan reads, before it does.
pub fn writers(plan: &Plan, scan: OperatorId, source: &Source) -> Vec<OperatorId> {
    let (node, theirs) = (plan.operators[scan].node, &source.storage);
    if plan.nodes[node].needs.is_empty() || theirs.is_staging {
        return Vec::new();
    }
    let is_needed = needs(plan, node, |_| false);
    let is_writer = |(id, target): &(OperatorId, &Target)| {
        let own = &target.storage;
        let is_met = own.table.as_ref().zip(theirs.table.as_ref()).is_some_and(|(a, b)| a.may_be(b))
            || own.location.as_ref().zip(theirs.location.as_ref()).is_some_and(|(a, b)| a.overlaps(b));
        is_met && *id < scan && is_needed[plan.operators[*id].node]
    };
    plan.targets().filter(is_writer).map(|(id, _)| id).collect()
}

/// Makes a Scan take the rows that an Output stores, if it would read just those, unchanged. Gives whether it does.
pub fn read_back(plan: &mut Plan, scan: OperatorId, output: OperatorId, notes: &mut Vec<Note>) -> bool {
    let (Op::Scan(source), Some(target)) = (&plan.operators[scan].op, plan.operators[output].op.target()) else {
        return false;
    };
    let (read, stored) = (&source.storage, &target.storage);
    let is_by_name = read.location.is_none() || read.format.is_columnar() || read.format.kind == FileKind::Json;
    let column = |(index, column): (usize, &drover_compiler::Column)| {
        let place = if is_by_name || index >= read.width() { stored.schema.find(&column.name)? } else { index };
        stored
            .schema
            .get(place)
            .filter(|it| it.data_type == column.data_type)
            .map(|it| Expr::column(place, &it.data_type))
    };
    let is_plain =
        source.parsing.as_ref().is_none_or(|it| !it.rejects && it.dates.is_empty() && it.numbers == Default::default());
    let is_alike = read.location.is_none()
        || is_same_layout(read, stored) && is_plain && (is_by_name || read.width() == stored.width());
    let Some(exprs) = read.schema.iter().enumerate().map(column).collect::<Option<_>>().filter(|_| is_alike) else {
        return false;
    };
    if target.mode == Mode::Append || target.mode != Mode::Replace && !stored.partitions.is_empty() {
        let node = plan.nodes[plan.operators[scan].node].name.clone();
        notes.push(Note {
            kind: NoteKind::Cut,
            node,
            message: "It has only the rows that this workflow stores, and no earlier ones".into(),
        });
    }
    (plan.operators[scan].op, plan.operators[scan].inputs) = (Op::Project(exprs), [output][..].into());
    true
}

fn is_same_layout(read: &Storage, stored: &Storage) -> bool {
    let bare =
        |it: &Storage| drover_compiler::plan::Format { compression: None, may_be_default: false, ..it.format.clone() };
    read.location == stored.location && bare(read) == bare(stored) && read.partitions.len() == stored.partitions.len()
}

/// The operators that stop a run, with those that guard the Stores whose lines the plan itself puts together.
pub fn guards(plan: &mut Plan) -> Vec<OperatorId> {
    let mut guards = Vec::new();
    for id in 0..plan.operators.len() {
        let operator = plan.operators[id].clone();
        let mut rewriter = Rewriter { node: operator.node, plan };
        match operator.op {
            _ if !rewriter.plan.nodes[operator.node].is_sound => {}
            Op::Check { .. } => guards.push(id),
            Op::Output { target: Some(mut target), arrangement } if !target.storage.is_staging => {
                let mut input = operator.inputs[0];
                if target.is_printed() {
                    // Its own check would take the file for plain text.
                    let unchecked = Target {
                        storage: Storage { format: target.storage.format.as_lines(), ..target.storage.clone() },
                        ..*target
                    };
                    rewriter.plan.operators[id].op = Op::Output { target: Some(Box::new(unchecked)), arrangement };
                    (target.storage.format.header, target.is_file) = (false, false);
                    guards.extend([id, rewriter.print(input, *target, Default::default())]);
                } else if target.storage.format.is_columnar() {
                    input = rewriter.guard_calendar(input, &target.storage);
                    guards.push(rewriter.push(
                        Op::Output { target: Some(target), arrangement },
                        &[input],
                        operator.schema,
                    ));
                } else {
                    guards.push(id);
                }
            }
            _ => {}
        }
    }
    guards
}
