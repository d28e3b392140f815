//! The HTTP transport: a POST for each call, to HiveServer2 or to a proxy such as Knox.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, COOKIE, HOST, SET_COOKIE, WWW_AUTHENTICATE};
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio_util::task::AbortOnDropHandle;

use super::super::endpoint::Login;
use super::gssapi::Mechanism;
use super::{Route, Stream, check_size};
use crate::limits::shorten;
use crate::lock;

const MAX_COOKIES: usize = 50;
const REASON_BYTES: usize = 200;

pub struct Channel {
    route: Arc<Route>,
    path: String,
    sender: SendRequest<Full<Bytes>>,
    _socket: AbortOnDropHandle<hyper::Result<()>>,
}

impl Channel {
    pub async fn over(stream: Stream, route: &Arc<Route>, path: &str) -> Result<Self> {
        let (sender, socket) = handshake(TokioIo::new(stream)).await?;
        let _socket = AbortOnDropHandle::new(tokio::spawn(socket));
        Ok(Self { route: route.clone(), path: path.to_owned(), sender, _socket })
    }

    pub async fn exchange(&mut self, call: Vec<u8>) -> Result<Vec<u8>> {
        let request = self.request(call).await?;
        let response = self.send(request).await?;
        self.keep_cookies(&response);
        let (head, mut body) = response.into_parts();
        let mut bytes = Vec::new();
        while let Some(frame) = body.frame().await {
            bytes.extend(frame.map_err(|error| self.broken(error))?.into_data().unwrap_or_default());
            check_size(bytes.len())?;
        }
        let (status, path) = (head.status, &self.path);
        let wants_kerberos = || {
            let said = reason(&bytes);
            head.headers
                .get_all(WWW_AUTHENTICATE)
                .iter()
                .any(|challenge| challenge.as_bytes().starts_with(b"Negotiate"))
                || ["Not a valid authentication method", "Kerberos"].iter().any(|words| said.contains(words))
        };
        match (status, &self.route.endpoint.login) {
            (StatusCode::OK, _) => Ok(bytes),
            (StatusCode::UNAUTHORIZED, Login::Kerberos { service, .. }) => bail!(
                "it refused the Kerberos ticket for {service} ({status}); check that it uses Kerberos, with this principal"
            ),
            (StatusCode::UNAUTHORIZED, _) if wants_kerberos() => {
                bail!("it takes no password, only Kerberos: add principal=hive/_HOST@REALM to the URL")
            }
            (StatusCode::UNAUTHORIZED, _) => Err(self.route.wrong_password(format!("{status}{}", reason(&bytes)))),
            (StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED, _) => {
                bail!("it has no Hive at {path} ({status}): check httpPath in the URL")
            }
            _ => bail!("it answered {status}{}", reason(&bytes)),
        }
    }

    /// A server or a proxy may close a connection between calls. Only a request that has not left goes on a new one.
    async fn send(&mut self, mut request: Request<Full<Bytes>>) -> Result<Response<Incoming>> {
        if self.sender.ready().await.is_ok() {
            match self.sender.try_send_request(request).await {
                Ok(response) => return Ok(response),
                Err(mut error) => request = error.take_message().ok_or_else(|| self.broken(error.into_error()))?,
            }
        }
        *self = Self::over(self.route.connect().await?, &self.route, &self.path).await?;
        self.sender.send_request(request).await.map_err(|error| self.broken(error))
    }

    async fn request(&self, call: Vec<u8>) -> Result<Request<Full<Bytes>>> {
        let Route { server, endpoint, cookies } = &*self.route;
        let client = &server.account.url.client;
        let query =
            server.proxy_user.as_ref().map(|user| format!("?doAs={}", utf8_percent_encode(user, NON_ALPHANUMERIC)));
        let mut request = Request::post(format!("{}{}", self.path, query.unwrap_or_default()))
            .header(HOST, endpoint.address.to_string())
            .header(CONTENT_TYPE, "application/x-thrift")
            .header("x-xsrf-header", "true")
            .header("x-csrf-token", "true");
        for (name, value) in client.under("http.header.") {
            request = request.header(name, value);
        }
        let cookies = lock(cookies).clone();
        let has_own = request.headers_ref().is_some_and(|headers| headers.contains_key(AUTHORIZATION));
        // The login goes along each time, so a cookie that has expired costs no second try.
        match self.authorization().await {
            _ if has_own => (),
            Ok(value) => request = request.header(AUTHORIZATION, value),
            Err(error) if cookies.is_empty() => return Err(error),
            // The cookie may outlast the ticket.
            Err(_) => (),
        }
        let own = cookies.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let cookies: BTreeMap<_, _> = client.under("http.cookie.").chain(own).collect();
        if !cookies.is_empty() {
            let pairs: Vec<_> = cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
            request = request.header(COOKIE, pairs.join("; "));
        }
        request.body(call.into()).context("httpPath, an http.header or an http.cookie of the URL cannot be sent")
    }

    async fn authorization(&self) -> Result<String> {
        let account = &self.route.server.account;
        Ok(match &self.route.endpoint.login {
            // A token works only once.
            Login::Kerberos { service, .. } => {
                let (_, token, _) = self.route.start_kerberos(service, Mechanism::Spnego).await?;
                format!("Negotiate {}", BASE64_STANDARD.encode(token))
            }
            _ => format!("Basic {}", BASE64_STANDARD.encode(format!("{}:{}", account.user, account.password))),
        })
    }

    fn keep_cookies(&self, response: &Response<Incoming>) {
        if self.route.server.account.url.client.is("cookieAuth", "false") {
            return;
        }
        let mut cookies = lock(&self.route.cookies);
        let given = response.headers().get_all(SET_COOKIE).iter().filter_map(|value| value.to_str().ok());
        for (name, value) in given.filter_map(|cookie| cookie.split(';').next()?.split_once('=')) {
            if cookies.len() < MAX_COOKIES || cookies.contains_key(name) {
                cookies.insert(name.to_owned(), value.to_owned());
            }
        }
    }

    fn broken(&self, error: hyper::Error) -> anyhow::Error {
        let is_first = lock(&self.route.cookies).is_empty();
        let advice = "check transportMode and ssl in the URL";
        match () {
            () if error.is_parse() => anyhow!("it does not speak HTTP: {advice}"),
            () if error.is_incomplete_message() && is_first => anyhow!("it closed the connection; {advice}"),
            () if error.is_incomplete_message() => anyhow!("it closed the connection"),
            () => error.into(),
        }
    }
}

/// The first line of a body that is plain words, without Java's names, after a comma.
fn reason(body: &[u8]) -> String {
    let line =
        std::str::from_utf8(body).unwrap_or_default().trim().lines().next().filter(|line| !line.starts_with('<'));
    let words = line.and_then(|line| line.split(" [Caused by").next()?.rsplit("Exception: ").next());
    words.map(|words| format!(", {}", shorten(words, REASON_BYTES))).unwrap_or_default()
}
