//! A Hive session and the calls on its statements. Field numbers are those of Hive's `TCLIService.thrift`.

use super::connection::{Connection, cannot_connect};
use super::rows::{self, Row};
use super::thrift::{Malformed, Value};
use super::{Error, Result};

const FETCH_NEXT: i32 = 0;
const FETCH_ROWS: i16 = 0;
const FETCH_LOG: i16 = 1;
const ROWS_PER_FETCH: i64 = 200;
const LOG_LINES_PER_FETCH: i64 = 10_000;

/// Has a connection to itself, and ends on the server when that is dropped.
pub struct Session {
    pub(super) connection: Connection,
    pub(super) handle: Value,
}

/// A statement that the server has taken.
pub struct Operation(pub(super) Value);

pub enum State {
    Running { fraction: Option<f64> },
    Finished { has_rows: bool, written: Option<u64> },
    Failed(String),
    Cancelled,
}

impl Session {
    /// The same session on a second connection, for when the first is busy with a call.
    pub fn second_line(&self) -> impl Future<Output = Result<Self>> + use<> {
        let (route, handle) = (self.connection.route.clone(), self.handle.clone());
        async move {
            let connection = Connection::open(route.clone()).await.map_err(|error| cannot_connect(&route, &error))?;
            Ok(Self { connection, handle })
        }
    }

    /// Compiles and starts a statement, with `settings` for it alone.
    pub async fn execute(&mut self, text: &str, settings: &[(&str, &str)]) -> Result<Operation> {
        let settings = Value::Map(settings.iter().map(|&(key, value)| (key.into(), value.into())).collect());
        let request = vec![(1, self.handle.clone()), (2, text.into()), (3, settings), (4, Value::Bool(true))];
        let response = self.connection.call("ExecuteStatement", request).await?;
        Ok(Operation(response.field(2).ok_or(Malformed("it names no operation"))?.clone()))
    }

    /// Waits a little for the statement to end. Asking for progress before a DAG runs holds the call until one does.
    pub async fn poll(&mut self, operation: &Operation, with_progress: bool) -> Result<State> {
        let request = vec![(1, operation.0.clone()), (2, Value::Bool(with_progress))];
        let response = self.connection.call("GetOperationStatus", request).await?;
        Ok(match response.field(2).and_then(Value::integer) {
            Some(2) => State::Finished {
                has_rows: response.field(9).or(operation.0.field(3)) == Some(&Value::Bool(true)),
                written: response.field(11).and_then(Value::integer).and_then(|rows| rows.try_into().ok()),
            },
            Some(3 | 4) => State::Cancelled,
            Some(5) => State::Failed(response.field(5).map(Value::text).unwrap_or_default()),
            Some(8) => State::Failed("the statement ran longer than hive.query.timeout.seconds allows".to_owned()),
            _ => match response.field(10).and_then(|progress| progress.field(3)) {
                Some(&Value::Double(fraction)) if (0.0..=1.0).contains(&fraction) => {
                    State::Running { fraction: Some(fraction) }
                }
                _ => State::Running { fraction: None },
            },
        })
    }

    pub async fn columns(&mut self, operation: &Operation) -> Result<Vec<String>> {
        let response = self.connection.call("GetResultSetMetadata", vec![(1, operation.0.clone())]).await?;
        let columns = response.field(2).and_then(|schema| schema.field(1)).map_or(&[][..], Value::items);
        Ok(columns.iter().map(|column| column.field(1).map(Value::text).unwrap_or_default()).collect())
    }

    /// The next rows of a finished statement. Only an empty batch is the end.
    pub async fn rows(&mut self, operation: &Operation) -> Result<Vec<Row>> {
        self.fetch(operation, FETCH_ROWS, ROWS_PER_FETCH).await
    }

    pub async fn rows_up_to(&mut self, operation: &Operation, count: usize) -> Result<Vec<Row>> {
        self.fetch(operation, FETCH_ROWS, count as i64).await
    }

    /// The lines logged since the last call. A server may keep no log.
    pub async fn log(&mut self, operation: &Operation) -> Result<Vec<String>> {
        match self.fetch(operation, FETCH_LOG, LOG_LINES_PER_FETCH).await {
            Ok(rows) => Ok(rows.into_iter().flatten().flatten().collect()),
            Err(Error::Refused(_)) => Ok(Vec::new()),
            Err(lost) => Err(lost),
        }
    }

    /// Returns once the statement's DAG has stopped.
    pub async fn cancel(&mut self, operation: &Operation) -> Result<()> {
        self.connection.call("CancelOperation", vec![(1, operation.0.clone())]).await.map(drop)
    }

    pub async fn release(&mut self, operation: Operation) -> Result<()> {
        self.connection.call("CloseOperation", vec![(1, operation.0)]).await.map(drop)
    }

    pub async fn close(mut self) -> Result<()> {
        self.connection.call("CloseSession", vec![(1, self.handle)]).await?;
        self.connection.session = None;
        Ok(())
    }

    async fn fetch(&mut self, operation: &Operation, kind: i16, count: i64) -> Result<Vec<Row>> {
        let request =
            vec![(1, operation.0.clone()), (2, Value::I32(FETCH_NEXT)), (3, Value::I64(count)), (4, Value::I16(kind))];
        let response = self.connection.call("FetchResults", request).await?;
        Ok(rows::decode(response.field(3).ok_or(Malformed("it holds no rows"))?)?)
    }
}
