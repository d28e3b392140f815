//! One HiveServer2, and the way to speak to it.

use std::fmt;

use anyhow::{Result, bail};

use super::url::{Address, Host, Pairs};

const PORT: u16 = 10_000;

#[derive(Clone)]
pub struct Endpoint {
    pub address: Address,
    pub has_tls: bool,
    /// Without one, the transport is binary.
    pub http_path: Option<String>,
    pub login: Login,
}

#[derive(Clone, PartialEq)]
pub enum Login {
    /// `NOSASL`
    Nothing,
    /// `NONE`, `LDAP`, `PAM` and `CUSTOM` look the same to a client.
    Password,
    Kerberos {
        service: String,
        least: Protection,
    },
}

/// What Kerberos does for each message after the login. The numbers are SASL's.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Protection {
    Nothing = 1,
    Integrity = 2,
    Privacy = 4,
}

impl Endpoint {
    pub fn new(host: &Host, client: &Pairs) -> Result<Self> {
        let choice = |key: &str, words: &[&'static str]| match client.get(key) {
            Some(given) if !words.iter().any(|word| client.is(key, word)) => {
                bail!("the gateway does not take {key}={given}, only {}", words.join(" or "))
            }
            _ => Ok(words.iter().copied().find(|word| client.is(key, word))),
        };
        let qop = choice("saslQop", &Protection::ALL.map(Protection::name))?;
        let least = Protection::ALL.into_iter().find(|it| Some(it.name()) == qop).unwrap_or(Protection::Nothing);
        let login = match (choice("auth", &["noSasl", "none", "ldap", "kerberos"])?, client.get("principal")) {
            (Some("noSasl"), _) => Login::Nothing,
            (_, Some(service)) => Login::Kerberos { service: service.to_owned(), least },
            (Some("kerberos"), None) => bail!("Kerberos needs Hive's principal, such as principal=hive/_HOST@REALM"),
            _ => Login::Password,
        };
        let is_http = choice("transportMode", &["binary", "http"])? == Some("http");
        let path = client.get("httpPath").unwrap_or("cliservice").trim_start_matches('/');
        Ok(Self {
            address: host.or_port(PORT),
            has_tls: choice("ssl", &["true", "false"])? == Some("true"),
            http_path: is_http.then(|| format!("/{path}")),
            login,
        })
    }
}

impl Protection {
    pub const ALL: [Self; 3] = [Self::Nothing, Self::Integrity, Self::Privacy];

    pub fn name(self) -> &'static str {
        match self {
            Self::Nothing => "auth",
            Self::Integrity => "auth-int",
            Self::Privacy => "auth-conf",
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let transport = match (&self.http_path, self.has_tls) {
            (None, false) => "binary",
            (None, true) => "binary over TLS",
            (Some(_), false) => "HTTP",
            (Some(_), true) => "HTTPS",
        };
        let login = match self.login {
            Login::Nothing => "no SASL",
            Login::Password => "password",
            Login::Kerberos { .. } => "Kerberos",
        };
        write!(f, "{} ({transport}, {login})", self.address)
    }
}
