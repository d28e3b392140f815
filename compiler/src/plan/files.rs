//! Gives the back ends only Scans and Outputs that their engines' own readers and writers get right.

use super::usage::Usage;
use super::{Engine, Op, Operator, Plan, Source, Target, pruning, rewriter};

fn is_sampled(engine: Engine, source: &Source) -> bool {
    engine == Engine::Hive && source.storage.format.is_columnar() && source.strict
}

fn is_guarded(engine: Engine, target: &Target) -> bool {
    engine == Engine::Hive && target.storage.format.is_columnar()
}

pub fn needs_rewrite(plan: &Plan) -> bool {
    plan.sources().any(|(_, it)| it.parsing.is_some() || is_sampled(plan.engine, it))
        || plan.targets().any(|(_, it)| it.is_printed() || is_guarded(plan.engine, it))
}

/// Afterwards no sound node has a Scan with a `parsing`, or an Output that is printed.
pub fn rewrite(plan: &mut Plan) {
    if !needs_rewrite(plan) {
        return;
    }
    let engine = plan.engine;
    let usage = Usage::of(plan, false);
    let filters = pruning::partition_filters(plan, &usage);
    rewriter::rewrite(plan, |rewriter, id, mut operator| match operator {
        Operator { op: Op::Scan(source), schema, .. } if source.parsing.is_some() => {
            let needed = usage.is_live(id).then(|| usage.columns(id).collect::<Vec<_>>());
            rewriter.parse(*source, schema, needed.as_deref(), filters[id].as_ref())
        }
        Operator { op: Op::Scan(ref source), .. } if is_sampled(engine, source) => {
            let (width, scan) = (source.storage.width(), rewriter.keep(operator));
            rewriter.warn_of_empty_columns(scan, usage.columns(id).filter(|&column| column < width));
            scan
        }
        Operator { op: Op::Output { target: Some(target), arrangement }, inputs, .. } if target.is_printed() => {
            rewriter.print(inputs[0], *target, arrangement)
        }
        _ => {
            if let Some(target) = operator.op.target().filter(|target| is_guarded(engine, target)) {
                operator.inputs[0] = rewriter.guard_calendar(operator.inputs[0], &target.storage);
            }
            rewriter.keep(operator)
        }
    });
}
