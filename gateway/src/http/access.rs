//! Which pages may call. A job is code, so a web page that the user happens to visit must not get to submit one.

use hyper::StatusCode;
use hyper::header::{self, HeaderMap, HeaderValue};
use hyper::http::uri::Authority;

use super::reply::{Refused, refuse};

/// The editor may call a gateway at any address, but runs only its own code.
const CONTENT_POLICY: &str = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; \
    style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; connect-src 'self' http: https: blob:; \
    object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

pub struct Access {
    pub has_tls: bool,
    /// Origins of editors that are served from elsewhere.
    pub guests: Vec<String>,
}

impl Access {
    /// A foreign Host is a site that has pointed its name at this machine. Any port will do, for tunnels.
    /// Under TLS, the certificate keeps such a site out.
    pub(super) fn check_source(&self, headers: &HeaderMap) -> Result<(), Refused> {
        let host = headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        let is_loopback = |host: Authority| matches!(host.host(), "127.0.0.1" | "localhost" | "[::1]");
        if !self.has_tls && !host.to_ascii_lowercase().parse().is_ok_and(is_loopback) {
            return Err(refuse(StatusCode::FORBIDDEN, "the Host must be 127.0.0.1 or localhost"));
        }
        let own = format!("{}://{host}", if self.has_tls { "https" } else { "http" });
        match headers.get(header::ORIGIN) {
            Some(origin) if *origin != own && self.guest_origin(headers).is_none() => {
                Err(refuse(StatusCode::FORBIDDEN, "a page of this Origin may not call: see --allow-origin"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn guest_origin(&self, headers: &HeaderMap) -> Option<HeaderValue> {
        headers.get(header::ORIGIN).filter(|&origin| self.guests.iter().any(|guest| origin == guest)).cloned()
    }
}

/// Adds the headers that every answer has, and those that let a guest's page read it.
pub fn secure(headers: &mut HeaderMap, guest: Option<HeaderValue>) {
    let mut set = |name, value| headers.insert(name, HeaderValue::from_static(value));
    set(header::CONTENT_SECURITY_POLICY, CONTENT_POLICY);
    set(header::X_CONTENT_TYPE_OPTIONS, "nosniff");
    set(header::REFERRER_POLICY, "same-origin");
    set(header::CACHE_CONTROL, "no-store");
    if let Some(origin) = guest {
        set(header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type, idempotency-key");
        set(header::ACCESS_CONTROL_MAX_AGE, "600");
        headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    }
}
