//! Imports HiveQL. `syntax/` reads each statement, and `lower/` turns it into the nodes of a `graph`. What the compiler
//! then refuses is imported again, as a `script` node.

mod graph;
mod lower;
mod script;
mod syntax;
mod tables;
mod term;

use drover_compiler::{Options, Severity, check};

use crate::report::{Finding, Level};
use crate::source::Sources;
use crate::{Builder, limits};
use lower::Lowering;
use script::Chunk;
use syntax::{Outcome, Refusal, Statement};
use tables::Tables;

/// A mistake can hide others after it. After this many tries, all statements stay as they are.
const MOST_TRIES: usize = 8;

pub fn import(sources: &Sources, builder: &mut Builder) {
    let mut chunks = script::split(sources.script());
    let Some(parameters) = script::parameters(&mut chunks) else {
        return builder.remark(0, Finding::too_large(limits::SCRIPT_BYTES >> 20));
    };
    let statements: Vec<_> = chunks.iter().map(parse).collect();
    let tables = Tables::of_files(&sources.files[1..]);
    let mut refused: Vec<Option<Finding>> = vec![None; chunks.len()];
    for tries in 1.. {
        let mut trial = builder.clone();
        let mut lowering = Lowering::new(&mut trial, &tables, &parameters);
        for (index, (chunk, statement)) in chunks.iter().zip(&statements).enumerate() {
            lowering.statement(index, chunk, statement, refused[index].as_ref());
        }
        let owners = lowering.finish();
        let mut errors = match owners.is_empty() {
            true => Vec::new(),
            false => check(&trial.document(), &Options::default()).diagnostics,
        };
        errors.retain(|error| error.severity() == Severity::Error);
        let mut is_done = true;
        for error in &errors {
            let blamed = error.node.as_ref().and_then(|node| owners.get(node)).into_iter().flatten().copied();
            let blames_all = is_done && (tries >= MOST_TRIES || error.node.is_none());
            for index in blamed.chain(0..if blames_all { chunks.len() } else { 0 }) {
                is_done &= refused[index].is_some();
                refused[index].get_or_insert_with(|| Finding::refused(error.message()));
            }
        }
        if is_done {
            return *builder = trial;
        }
    }
}

fn parse(chunk: &Chunk) -> Option<Outcome<Statement>> {
    let statement = (!chunk.text.is_empty()).then(|| syntax::parse_statement(&chunk.text))?;
    Some(statement.map_err(|refusal| excused(&chunk.text, refusal)))
}

/// A parameter may stand for any part of a statement, so one near a mistake may be all that is wrong.
fn excused(text: &str, refusal: Box<Refusal>) -> Box<Refusal> {
    let (before, after) = text.split_at_checked(refusal.at).unwrap_or((text, ""));
    let parameter = match before.trim_end() {
        _ if refusal.why.entry().level != Level::Error => None,
        _ if after.starts_with("${") => Some(refusal.at),
        before => before.rfind("${").filter(|_| before.ends_with('}')),
    };
    let Some(at) = parameter else { return refusal };
    let name = text[at..].split_inclusive('}').next().unwrap_or_default();
    Box::new(Refusal { at, why: Finding::parameter_is_syntax(name) })
}
