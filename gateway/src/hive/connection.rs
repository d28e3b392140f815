//! One TCP connection to HiveServer2: the SASL PLAIN login, then framed calls.

use std::io;
use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

use super::thrift::{CALL, Malformed, Message, REPLY, Value};
use super::{Error, Result, Server};

const MAX_FRAME_BYTES: u32 = 64 << 20;
/// The longest that a call may take on a server that still answers others.
const MAX_CALL_TIME: Duration = Duration::from_secs(3600);

const SASL_START: u8 = 1;
const SASL_OK: u8 = 2;
const SASL_BAD: u8 = 3;
const SASL_ERROR: u8 = 4;
const SASL_COMPLETE: u8 = 5;

pub struct Connection {
    server: Server,
    stream: BufReader<TcpStream>,
    sequence: i32,
}

impl Connection {
    pub async fn open(server: &Server) -> Result<Self> {
        let reason = match timeout(server.timeout, log_in(server)).await {
            Ok(Ok(stream)) => return Ok(Self { server: server.clone(), stream, sequence: 0 }),
            Ok(Err(error)) => describe(&error),
            Err(_) => silent(server),
        };
        Err(Error::Lost(format!("cannot connect to Hive at {}: {reason}", server.address)))
    }

    /// Returns the response, whose status was a success. A call that is dropped midway spoils the connection.
    pub async fn call(&mut self, method: &str, request: Vec<(i16, Value)>) -> Result<Value> {
        self.sequence = self.sequence.wrapping_add(1);
        let body = Value::Struct(vec![(1, Value::Struct(request))]);
        let call = Message { kind: CALL, method: method.to_owned(), sequence: self.sequence, body };
        let frame = tokio::select! {
            frame = exchange(&mut self.stream, call.encode()) => frame.map_err(|error| describe(&error)),
            reason = stalled(&self.server) => Err(reason),
        };
        let lost = |reason| Error::Lost(format!("lost the connection to Hive at {}: {reason}", self.server.address));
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

async fn log_in(server: &Server) -> io::Result<BufReader<TcpStream>> {
    let stream = TcpStream::connect(&server.address).await?;
    stream.set_nodelay(true)?;
    let mut stream = BufReader::new(stream);
    let credentials = format!("\0{}\0{}", server.user, server.password);
    let greeting = [vec![SASL_START], framed(b"PLAIN"), vec![SASL_OK], framed(credentials.as_bytes())].concat();
    stream.write_all(&greeting).await?;
    match stream.read_u8().await? {
        SASL_COMPLETE => read_frame(&mut stream).await.map(|_| stream),
        SASL_BAD | SASL_ERROR => {
            let reason = String::from_utf8_lossy(&read_frame(&mut stream).await?).into_owned();
            Err(io::Error::other(format!("it refused the login of `{}`: {reason}", server.user)))
        }
        _ => Err(io::Error::other("it does not speak HiveServer2's binary transport with SASL PLAIN")),
    }
}

fn framed(payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as u32).to_be_bytes(), payload].concat()
}

async fn read_frame(stream: &mut BufReader<TcpStream>) -> io::Result<Vec<u8>> {
    let length = stream.read_u32().await?;
    if length > MAX_FRAME_BYTES {
        return Err(io::Error::other(format!("its answer is larger than {} MiB", MAX_FRAME_BYTES >> 20)));
    }
    let mut frame = vec![0; length as usize];
    stream.read_exact(&mut frame).await?;
    Ok(frame)
}

async fn exchange(stream: &mut BufReader<TcpStream>, call: Vec<u8>) -> io::Result<Vec<u8>> {
    stream.write_all(&framed(&call)).await?;
    read_frame(stream).await
}

/// Ends when a call is not worth waiting for. Compiling can rightly take minutes, so silence alone proves nothing:
/// the server is stalled only if it takes no new login either.
async fn stalled(server: &Server) -> String {
    let start = Instant::now();
    while start.elapsed() < MAX_CALL_TIME {
        sleep(server.timeout / 2).await;
        if timeout(server.timeout / 2, log_in(server)).await.is_err() {
            return silent(server);
        }
    }
    format!("one call has had no answer for {} minutes", MAX_CALL_TIME.as_secs() / 60)
}

fn silent(server: &Server) -> String {
    format!("it has not answered for {} s", server.timeout.as_secs())
}

fn describe(error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => "it closed the connection".to_owned(),
        _ => error.to_string(),
    }
}
