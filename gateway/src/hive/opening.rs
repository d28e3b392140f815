//! Opens a session on the first of a cluster's servers that gives one.

use super::connection::{Connection, cannot_connect};
use super::endpoint::Endpoint;
use super::link::WrongPassword;
use super::thrift::{Malformed, Value};
use super::{Error, Result, Server, Session, State};

/// V8. From V9 on, a server may serialise rows in its tasks, in a form of their own.
const PROTOCOL: i32 = 7;
const FIRST_COLUMNAR_PROTOCOL: i64 = 5;

impl Session {
    pub async fn open(server: &Server) -> Result<Self> {
        let endpoints = server.endpoints().await.map_err(|error| Error::Lost(format!("{error:#}")))?;
        let mut errors = Vec::new();
        for endpoint in endpoints {
            match Self::open_at(server, endpoint).await {
                Ok(session) => return Ok(session),
                Err(Refusal { error, is_final: true }) => return Err(error),
                Err(Refusal { error, .. }) => errors.push(error),
            }
        }
        // A server that answered knows more than those that did not.
        let answer = errors.iter().find(|error| matches!(error, Error::Refused(_))).cloned();
        Err(answer.unwrap_or_else(|| Error::Lost(errors.iter().map(Error::to_string).collect::<Vec<_>>().join("; "))))
    }

    pub async fn open_at(server: &Server, endpoint: Endpoint) -> std::result::Result<Self, Refusal> {
        let route = Connection::route(server, endpoint);
        let connection = Connection::open(route.clone()).await;
        let refusal = |error| Refusal { error: cannot_connect(&route, &error), is_final: error.is::<WrongPassword>() };
        Self::begin(server, connection.map_err(refusal)?).await.map_err(|error| Refusal { error, is_final: false })
    }

    /// The first value of a query's first row.
    pub async fn ask(&mut self, query: &str) -> Result<Option<String>> {
        let operation = self.execute(query, &[]).await?;
        let rows = loop {
            match self.poll(&operation, false).await? {
                State::Running { .. } => tokio::time::sleep(std::time::Duration::from_millis(10)).await,
                State::Finished { has_rows: true, .. } => break self.rows(&operation).await?,
                State::Finished { .. } => break Vec::new(),
                State::Failed(said) => return Err(Error::Refused(said)),
                State::Cancelled => return Err(Error::Refused("the statement was cancelled on the server".into())),
            }
        };
        self.release(operation).await?;
        Ok(rows.into_iter().flatten().next().flatten())
    }

    async fn begin(server: &Server, mut connection: Connection) -> Result<Self> {
        let settings = server.session_settings().into_iter().map(|(key, value)| (key.as_str().into(), value.into()));
        let user = server.account.user.as_str().into();
        let request = vec![(1, Value::I32(PROTOCOL)), (2, user), (4, Value::Map(settings.collect()))];
        let response = connection.call("OpenSession", request).await.map_err(advise)?;
        let Endpoint { address, http_path, .. } = &connection.route.endpoint;
        if response.field(2).and_then(Value::integer) < Some(FIRST_COLUMNAR_PROTOCOL) {
            return Err(Error::Lost(format!("the server at {address} is older than Hive 0.13")));
        }
        let (handle, is_http) =
            (response.field(3).ok_or(Malformed("it names no session"))?.clone(), http_path.is_some());
        connection.session = is_http.then(|| handle.clone());
        let mut session = Self { connection, handle };
        // Knox names the user of its own login in each request, and Hive prefers that name without a word.
        if let Some(wanted) = server.proxy_user.as_ref().filter(|_| is_http) {
            let actual = session.ask("SELECT logged_in_user()").await?.unwrap_or_default();
            if !actual.eq_ignore_ascii_case(wanted) {
                return Err(Error::Refused(format!(
                    "the session would be that of `{actual}` and not of `{wanted}`; \
                     a proxy in front of Hive must let the gateway's account act for others"
                )));
            }
        }
        Ok(session)
    }
}

pub struct Refusal {
    pub error: Error,
    /// The same wrong password at each server would soon lock the account.
    pub is_final: bool,
}

fn advise(error: Error) -> Error {
    match error {
        Error::Refused(said) if said.contains("Failed to validate proxy privilege") => {
            let said = said.lines().next().unwrap_or_default();
            Error::Refused(format!("{said}; allow it with hadoop.proxyuser.ACCOUNT.hosts and .users in core-site.xml"))
        }
        other => other,
    }
}
