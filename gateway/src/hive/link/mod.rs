//! What lies under Hive's calls: sockets, TLS, SASL, HTTP, Kerberos and ZooKeeper.
//!
//! An error here is a clause about the server, such as "it closed the connection", with what to change.

mod bare;
mod gssapi;
mod http;
mod kerberos;
mod sasl;
mod store;
mod tls;
pub mod zookeeper;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fmt, io};

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, BufReader};
use tokio::net::TcpStream;
use tokio::time::timeout;

pub use kerberos::Kerberos;
pub use store::Store;
pub use tls::Tls;

use super::Server;
use super::endpoint::{Endpoint, Login};
use super::thrift::{CALL, Message, Value};
use super::url::Address;

const MAX_ANSWER_BYTES: usize = 64 << 20;
/// A machine that is off answers nothing at all, and must not hold up the try at the next one.
const CONNECT_TIME: Duration = Duration::from_secs(20);

/// The way to a session's server. Every connection for that session takes it, and no other session does.
pub struct Route {
    pub server: Server,
    pub endpoint: Endpoint,
    /// One may stand for the login, and another tie the session to its server behind a proxy.
    pub cookies: Mutex<BTreeMap<String, String>>,
}

pub enum Transport {
    Bare(Stream),
    Sasl(sasl::Channel),
    Http(http::Channel),
}

pub trait Duplex: AsyncRead + AsyncWrite + Send + Sync + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin> Duplex for T {}

type Stream = BufReader<Box<dyn Duplex>>;

#[derive(Debug)]
pub struct WrongPassword {
    user: String,
    said: String,
}

impl Transport {
    /// Returns once the server has answered, and taken the login.
    pub async fn open(route: &Arc<Route>) -> Result<Self> {
        let stream = route.connect().await?;
        let mut transport = match &route.endpoint {
            Endpoint { http_path: Some(path), .. } => Self::Http(http::Channel::over(stream, route, path).await?),
            Endpoint { login: Login::Nothing, .. } => Self::Bare(stream),
            _ => return sasl::Channel::log_in(stream, route).await.map(Self::Sasl),
        };
        // These have no handshake. Thrift answers an unknown call at once, and Hive never sees it.
        let greeting = Message { kind: CALL, method: "Hello".to_owned(), sequence: 0, body: Value::Struct(Vec::new()) };
        let answer = transport.exchange(greeting.encode()).await;
        let answer = match transport {
            Self::Bare(_) => answer.map_err(|error| if_closed(error, "if it uses SASL, remove auth=noSasl"))?,
            _ => answer?,
        };
        ensure!(Message::decode(&answer).is_ok(), "its answer is not Hive's: check the port and httpPath");
        Ok(transport)
    }

    pub async fn exchange(&mut self, call: Vec<u8>) -> Result<Vec<u8>> {
        match self {
            Self::Bare(stream) => bare::exchange(stream, &call).await,
            Self::Sasl(channel) => channel.exchange(call).await,
            Self::Http(channel) => channel.exchange(call).await,
        }
    }
}

impl Route {
    async fn connect(&self) -> Result<Stream> {
        let Endpoint { address, has_tls, .. } = &self.endpoint;
        let socket = connect(address).await?;
        let stream: Box<dyn Duplex> = if *has_tls {
            Box::new(self.server.account.tls.connect(&address.host, socket).await?)
        } else {
            Box::new(socket)
        };
        Ok(BufReader::new(stream))
    }

    fn wrong_password(&self, said: String) -> anyhow::Error {
        anyhow::Error::new(WrongPassword { user: self.server.account.user.clone(), said })
    }
}

async fn connect(address: &Address) -> Result<TcpStream> {
    let socket = timeout(CONNECT_TIME, TcpStream::connect((address.host.as_str(), address.port))).await;
    let socket =
        socket.ok().context("nothing answers there: is the machine up, and the port open in the firewall?")??;
    socket.set_nodelay(true)?;
    Ok(socket)
}

fn framed(payload: &[u8]) -> Vec<u8> {
    [&(payload.len() as u32).to_be_bytes(), payload].concat()
}

async fn read_frame(stream: &mut (impl AsyncRead + Unpin)) -> Result<Vec<u8>> {
    let length = stream.read_u32().await? as usize;
    check_size(length)?;
    let mut frame = vec![0; length];
    stream.read_exact(&mut frame).await?;
    Ok(frame)
}

fn check_size(bytes: usize) -> Result<()> {
    ensure!(bytes <= MAX_ANSWER_BYTES, "its answer is larger than {} MiB", MAX_ANSWER_BYTES >> 20);
    Ok(())
}

/// What a server speaks instead, by the first byte of its answer.
fn other_protocol(first: u8) -> anyhow::Error {
    const TLS_ALERT: u8 = 0x15;
    let advice = match first {
        b'H' => ", but HTTP: add transportMode=http to the URL",
        TLS_ALERT => " in clear text: add ssl=true to the URL",
        _ => ": check the port",
    };
    anyhow::anyhow!("it does not speak HiveServer2's binary transport{advice}")
}

fn is_closed(error: &anyhow::Error) -> bool {
    use io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
    error.downcast_ref().is_some_and(|it: &io::Error| matches!(it.kind(), UnexpectedEof | ConnectionReset | BrokenPipe))
}

fn if_closed(error: anyhow::Error, advice: &str) -> anyhow::Error {
    if is_closed(&error) { anyhow::anyhow!("{}; {advice}", describe(&error)) } else { error }
}

pub fn describe(error: &anyhow::Error) -> String {
    match error.chain().find_map(tls::explain) {
        Some(words) => words,
        None if is_closed(error) => "it closed the connection".to_owned(),
        None => format!("{error:#}"),
    }
}

impl fmt::Display for WrongPassword {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "it refused the login of `{}`: {}; check the user and the password", self.user, self.said)
    }
}

impl std::error::Error for WrongPassword {}
