//! Calls on one HiveServer2, whatever carries them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::time::{sleep, timeout};

use super::endpoint::Endpoint;
use super::link::{Route, Transport, describe};
use super::thrift::{CALL, Malformed, Message, REPLY, Value};
use super::{Error, Result, Server};

/// The longest that a call may take on a server that still answers others.
const MAX_CALL_TIME: Duration = Duration::from_secs(3600);

pub struct Connection {
    pub route: Arc<Route>,
    transport: Transport,
    sequence: i32,
    /// A session to close when this is dropped. Over HTTP, the server does not do that by itself.
    pub session: Option<Value>,
}

impl Connection {
    pub fn route(server: &Server, endpoint: Endpoint) -> Arc<Route> {
        Arc::new(Route { server: server.clone(), endpoint, cookies: Default::default() })
    }

    pub async fn open(route: Arc<Route>) -> anyhow::Result<Self> {
        let transport = timeout(route.server.timeout, Transport::open(&route)).await;
        let transport = transport.map_err(|_| anyhow::anyhow!(silent(&route)))??;
        Ok(Self { route, transport, sequence: 0, session: None })
    }

    /// Returns the response, whose status was a success. A call that is dropped midway spoils the connection.
    pub async fn call(&mut self, method: &str, request: Vec<(i16, Value)>) -> Result<Value> {
        self.sequence = self.sequence.wrapping_add(1);
        let body = Value::Struct(vec![(1, Value::Struct(request))]);
        let call = Message { kind: CALL, method: method.to_owned(), sequence: self.sequence, body };
        let frame = tokio::select! {
            frame = self.transport.exchange(call.encode()) => frame.map_err(|error| describe(&error)),
            reason = stalled(&self.route) => Err(reason),
        };
        let address = &self.route.endpoint.address;
        let lost = |reason| Error::Lost(format!("lost the connection to Hive at {address}: {reason}"));
        let reply = Message::decode(&frame.map_err(lost)?)?;
        if reply.sequence != call.sequence {
            return Err(Malformed("it belongs to another call").into());
        }
        if reply.kind != REPLY {
            return Err(lost(reply.body.field(1).map(Value::text).unwrap_or_default()));
        }
        let Value::Struct(mut fields) = reply.body else { return Err(Malformed("it has no body").into()) };
        let (_, response) = fields.pop().ok_or(Malformed("it is empty"))?;
        let status = response.field(1).ok_or(Malformed("it has no status"))?;
        match status.field(1).and_then(Value::integer) {
            Some(0..=2) => Ok(response),
            _ => Err(Error::Refused(status.field(5).map(Value::text).unwrap_or_default())),
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let (Some(session), route) = (self.session.take(), self.route.clone()) else { return };
        tokio::spawn(async move {
            if let Ok(mut connection) = Self::open(route).await {
                let _ = connection.call("CloseSession", vec![(1, session)]).await;
            }
        });
    }
}

pub fn cannot_connect(route: &Route, error: &anyhow::Error) -> Error {
    Error::Lost(format!("cannot connect to Hive at {}: {}", route.endpoint.address, describe(error)))
}

/// Ends when a call is not worth waiting for. Compiling can rightly take minutes, so silence alone proves nothing:
/// the server is stalled only if it takes no new login either.
async fn stalled(route: &Arc<Route>) -> String {
    let (start, half) = (Instant::now(), route.server.timeout / 2);
    while start.elapsed() < MAX_CALL_TIME {
        sleep(half).await;
        if timeout(half, Transport::open(route)).await.is_err() {
            return silent(route);
        }
    }
    format!("one call has had no answer for {} minutes", MAX_CALL_TIME.as_secs() / 60)
}

fn silent(route: &Route) -> String {
    format!("it has not answered for {} s", route.server.timeout.as_secs())
}
