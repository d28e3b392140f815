//! The job that has an engine say how it would compute a node.

use drover_protocol::{Action, Job, Purpose, Role, Statement};

use super::look;
use crate::{Document, Options, Path, spec};

/// Each plan comes as the rows of a step, a line each. The job reads no rows, and writes only temporary tables.
pub fn explain(document: &Document, options: &Options, node: &str) -> Result<Job, String> {
    let harmless = look::harmless_up_to(document, options, node)?;
    let fields = harmless.root().at(&Path::node(node));
    if spec::component_of(fields).is_some_and(|it| !it.gives_rows || it.is_map_reduce()) {
        return Err(format!("`{node}` is no query, so it has no plan."));
    }
    let mut job = look::job(&look::checked(&harmless, options)?, title(node));
    for step in &mut job.steps {
        match (&mut step.action, step.role) {
            (Action::Pig { statements, columns, .. }, _) => {
                on_pig(statements);
                (*columns, step.title, step.node) = (vec!["Explain".into()], title(node), Some(node.into()));
            }
            (Action::Hive { statements, .. }, Role::Stage) => {
                *statements = statements.drain(..).flat_map(staged).collect();
                step.title = title(step.node.as_deref().unwrap_or(node));
            }
            (Action::Hive { statements, .. }, Role::Show) => {
                let queries = statements.iter_mut().filter(|it| it.purpose == Purpose::Whole);
                queries.for_each(|query| query.text.insert_str(0, "EXPLAIN "));
                // The failure of a step that only shows rows would be a mere warning.
                (step.role, step.title) = (Role::Check, title(node));
            }
            _ => {}
        }
    }
    Ok(job)
}

fn title(node: &str) -> String {
    format!("Plan of {node}")
}

/// Rows that a run computes once have a plan of their own. Later queries need their table, which stays empty.
fn staged(statement: Statement) -> Vec<Statement> {
    let Some((head, query)) = statement.text.split_once(" AS\n").filter(|(head, _)| head.starts_with("CREATE ")) else {
        return vec![statement];
    };
    let unlimited = query.rsplit_once("\nLIMIT ").filter(|(_, count)| count.parse::<u64>().is_ok());
    let empty = format!("{head} AS\n{}\nLIMIT 0", unlimited.map_or(query, |(query, _)| query));
    // With the line break, errors still point at their lines.
    let plan = Statement { text: format!("EXPLAIN\n{query}"), purpose: Purpose::Whole, ..statement.clone() };
    vec![plan, Statement { text: empty, ..statement }]
}

/// Leaves the definitions, which run nothing.
fn on_pig(statements: &mut Vec<Statement>) {
    statements.retain(|it| !["STORE ", "fs "].iter().any(|start| it.text.starts_with(start)));
    for statement in statements {
        if let Some(alias) = statement.text.strip_prefix("DUMP ") {
            (statement.text, statement.purpose) = (format!("EXPLAIN -brief {alias}"), Purpose::Whole);
        }
    }
}
