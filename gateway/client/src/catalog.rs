//! Questions about the metastore and the file system.

use anyhow::{Result, bail};
use drover_protocol::catalog::{Answer, DESCRIBED, Question, Table};
use reqwest::Method;

use crate::Client;

impl Client {
    /// Asks until Hive has started. Meanwhile `waiting` hears why not.
    pub async fn ask(&self, question: &Question, waiting: &mut impl FnMut(&str)) -> Result<Answer> {
        loop {
            let request = self.request(Method::POST, "api/catalog")?.header("content-type", "application/json");
            let request = request.query(&[("cluster", &self.cluster)]);
            match self.read(request.body(serde_json::to_vec(question)?)).await? {
                Answer::Waiting { reason } => waiting(&reason),
                answer => return Ok(answer),
            }
        }
    }

    /// Any number of tables. One that does not exist is `None`.
    pub async fn describe(&self, names: &[String], waiting: &mut impl FnMut(&str)) -> Result<Vec<Option<Table>>> {
        let mut all = Vec::new();
        for some in names.chunks(DESCRIBED) {
            match self.ask(&Question::Describe { tables: some.to_vec() }, waiting).await? {
                Answer::Described { tables } if tables.len() == some.len() => all.extend(tables),
                _ => bail!("the gateway answered another question"),
            }
        }
        Ok(all)
    }
}
