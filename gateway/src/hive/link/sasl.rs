//! The binary transport with SASL: a login by password or by Kerberos, and then a frame for each message.

use anyhow::{Context, Result, anyhow, bail, ensure};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::super::endpoint::{Login, Protection};
use super::gssapi::{self, Mechanism};
use super::{Route, Stream, framed, if_closed, other_protocol, read_frame};

const START: u8 = 1;
const OK: u8 = 2;
const BAD: u8 = 3;
const ERROR: u8 = 4;
const COMPLETE: u8 = 5;

const UNKNOWN_MECHANISM: &str = "Unsupported mechanism type";

pub struct Channel {
    stream: Stream,
    /// What signs each frame, and whether it encrypts it too.
    seal: Option<(gssapi::Context, bool)>,
}

/// The server's answer to a step of the login, or its words of refusal.
type Answer = std::result::Result<Vec<u8>, String>;

impl Channel {
    pub async fn log_in(stream: Stream, route: &Route) -> Result<Self> {
        let mut channel = Self { stream, seal: None };
        let login = match &route.endpoint.login {
            Login::Kerberos { service, least } => channel.with_kerberos(route, service, *least).await,
            _ => channel.with_password(route).await,
        };
        login.map_err(|error| if_closed(error, "if it has no SASL, add auth=noSasl to the URL"))?;
        Ok(channel)
    }

    pub async fn exchange(&mut self, mut call: Vec<u8>) -> Result<Vec<u8>> {
        if let Some((context, encrypts)) = &mut self.seal {
            call = context.wrap(&call, *encrypts)?;
        }
        self.send(&framed(&call)).await?;
        let frame = read_frame(&mut self.stream).await?;
        match &mut self.seal {
            Some((context, encrypts)) => context.unwrap(&frame, *encrypts),
            None => Ok(frame),
        }
    }

    async fn with_password(&mut self, route: &Route) -> Result<()> {
        let account = &route.server.account;
        match self.step(Some("PLAIN"), format!("\0{}\0{}", account.user, account.password).as_bytes()).await? {
            Ok(_) => Ok(()),
            Err(said) if said.contains(UNKNOWN_MECHANISM) => {
                bail!("it takes no password, only Kerberos: add principal=hive/_HOST@REALM to the URL")
            }
            Err(said) => Err(route.wrong_password(said)),
        }
    }

    /// As RFC 4752 has it.
    async fn with_kerberos(&mut self, route: &Route, service: &str, least: Protection) -> Result<()> {
        let (mut context, token, service) = route.start_kerberos(service, Mechanism::Kerberos).await?;
        let refused = |said: String| match said.contains(UNKNOWN_MECHANISM) {
            true => anyhow!("it does not use Kerberos: remove principal from the URL"),
            false => anyhow!("it refused the Kerberos ticket for {service}: {said}; check that this is its principal"),
        };
        let proof = self.step(Some("GSSAPI"), &token).await?.map_err(refused)?;
        let token = context.finish(&proof)?;
        let offer = context.unwrap(&self.step(None, &token).await?.map_err(refused)?, false)?;
        let offered = |protection: &Protection| offer.first().is_some_and(|mask| mask & *protection as u8 != 0);
        let best = Protection::ALL.into_iter().rfind(offered).context("it offers no known protection")?;
        ensure!(
            best >= least,
            "the URL asks for saslQop={}, and its hive.server2.thrift.sasl.qop offers only {}",
            least.name(),
            best.name()
        );
        // The largest frame that this side takes. Hive never looks at it.
        let size = if best == Protection::Nothing { 0 } else { u8::MAX };
        let choice = context.wrap(&[best as u8, size, size, size], false)?;
        self.step(None, &choice).await?.map_err(refused)?;
        self.seal = (best != Protection::Nothing).then_some((context, best == Protection::Privacy));
        Ok(())
    }

    async fn step(&mut self, mechanism: Option<&str>, payload: &[u8]) -> Result<Answer> {
        let start = mechanism.map(|name| [vec![START], framed(name.as_bytes())].concat());
        self.send(&[start.unwrap_or_default(), vec![OK], framed(payload)].concat()).await?;
        match self.stream.read_u8().await? {
            OK | COMPLETE => Ok(Ok(read_frame(&mut self.stream).await?)),
            BAD | ERROR => Ok(Err(String::from_utf8_lossy(&read_frame(&mut self.stream).await?).into_owned())),
            other => Err(other_protocol(other)),
        }
    }

    async fn send(&mut self, bytes: &[u8]) -> Result<()> {
        self.stream.write_all(bytes).await?;
        Ok(self.stream.flush().await?)
    }
}
