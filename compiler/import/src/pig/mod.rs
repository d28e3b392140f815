//! Pig Latin. `script` reads it, `lower` drafts nodes for its statements, and `assemble` makes the workflow of those
//! that are needed, with `script` nodes for the rest.

mod assemble;
mod lower;
mod script;

use drover_compiler::{Options, Severity, check};

use crate::builder::Builder;
use crate::report::Finding;
use crate::source::Sources;
use assemble::{Assembly, Setback};
use lower::{Lessons, Lowering};
use script::Script;

/// A script is lowered anew for what it learns late, and for each round of nodes that the check refuses.
const PASSES: usize = 12;

pub fn import(sources: &Sources, builder: &mut Builder) {
    let script = match script::read(sources, builder.all_given()) {
        Ok(script) => script,
        Err((place, finding)) => return builder.remark(place, finding),
    };
    let mut lessons = Lessons::default();
    let mut reason = (0, Finding::too_intricate());
    for _ in 0..PASSES {
        let mut trial = builder.clone();
        match attempt(&script, &mut lessons, &mut trial) {
            Ok(()) => return *builder = trial,
            Err(Setback::Again) => {}
            Err(Setback::KeepAll(statement, finding)) => {
                reason = (statement, finding);
                break;
            }
        }
    }
    assemble::keep_all(&script, reason, builder);
}

fn attempt(script: &Script, lessons: &mut Lessons, builder: &mut Builder) -> Result<(), Setback> {
    let mut names = builder.clone();
    let lowering = Lowering::of(script, lessons.clone(), &mut names);
    if lessons.learn(&lowering) {
        return Err(Setback::Again);
    }
    let assembly = Assembly::of(script, &lowering, lessons)?;
    *builder = lowering.names().clone();
    let origins = assembly.build(builder);

    let checked = check(&builder.document(), &Options::default());
    let mut outcome = Ok(());
    for diagnostic in checked.diagnostics.iter().filter(|it| it.severity() == Severity::Error) {
        let finding = Finding::refused(diagnostic.message());
        match diagnostic.node.as_ref().map_or(Some(&None), |node| origins.get(node)) {
            Some(Some(statement)) => _ = lessons.refused.entry(*statement).or_insert(finding),
            Some(None) => return Err(Setback::KeepAll(0, finding)),
            // A `script` node can only be as it is written.
            None => continue,
        }
        outcome = Err(Setback::Again);
    }
    outcome
}
