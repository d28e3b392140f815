//! Questions about the metastore and the file system.

use drover_protocol::catalog::{Answer, DESCRIBED, Question, Table};

use super::cluster::on_chosen;
use super::gateway::{Body, Fault, call, json};

/// Asks until Hive has started. Meanwhile `waits` hears why not, and says whether to go on.
pub async fn ask(question: &Question, waits: &dyn Fn(String) -> bool) -> Result<Answer, Fault> {
    loop {
        let body = serde_json::to_string(question).ok().map(Body::Question);
        match json(&call("POST", &on_chosen("catalog"), body).await?).await? {
            Answer::Waiting { reason } if waits(reason.clone()) => {}
            answer => return Ok(answer),
        }
    }
}

/// Any number of tables. One that does not exist is `None`.
pub async fn describe(names: &[String], waits: &dyn Fn(String) -> bool) -> Result<Vec<Option<Table>>, Fault> {
    let mut all = Vec::new();
    for some in names.chunks(DESCRIBED) {
        match ask(&Question::Describe { tables: some.to_vec() }, waits).await? {
            Answer::Described { tables } => all.extend(tables),
            _ => return Err(Fault::Unreachable),
        }
    }
    Ok(all)
}
