//! Checks a password by binding to an LDAP directory as its user.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use hyper::Uri;
use ldap3::{LdapConnAsync, LdapConnSettings, Scope};
use serde::Deserialize;
use tokio::time::timeout;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};

use super::Denial;
use super::caller::{NAME_RULE, is_name};

const USER: &str = "{user}";
const ANSWER_TIME: Duration = Duration::from_secs(15);
/// Result codes that say no to this user: there is no such entry, or the credentials are invalid.
const REFUSALS: [u32; 2] = [32, 49];

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Directory {
    url: String,
    user_dn: String,
    /// What a search from `base` must find, for the user to be let in.
    filter: Option<String>,
    base: Option<String>,
    ca: Option<PathBuf>,
    #[serde(skip)]
    settings: LdapConnSettings,
}

impl Directory {
    pub fn prepare(&mut self, folder: &Path) -> Result<()> {
        let url = self.url.parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("ldap" | "ldaps")));
        let url = url.filter(|_| !self.url.contains('@')).context("`url` must be like ldaps://ldap.example.org")?;
        ensure!(self.user_dn.contains(USER), "`user-dn` must hold {USER}, where the user's name goes");
        if let Some(filter) = &self.filter {
            ensure!(ldap3::parse_filter(filter.replace(USER, "user")).is_ok(), "`filter` is not an LDAP filter");
            ensure!(self.base.is_none() || filter.contains(USER), "with a `base`, `filter` must hold {USER}");
        }
        let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback = host == "localhost" || host.parse().is_ok_and(|host: IpAddr| host.is_loopback());
        // A password leaves this machine only inside TLS.
        let upgrades = url.scheme_str() == Some("ldap") && (!is_loopback || self.ca.is_some());
        self.settings = LdapConnSettings::new().set_starttls(upgrades);
        if let Some(ca) = &self.ca {
            let trust = trusting(&folder.join(ca)).with_context(|| format!("cannot use {}", ca.display()))?;
            self.settings = self.settings.clone().set_config(Arc::new(trust));
        }
        Ok(())
    }

    pub async fn check(&self, name: &str, password: &str) -> Result<(), Denial> {
        // Such a name needs no escaping, in a DN or in a filter.
        if !is_name(name) {
            return Err(Denial::Refused(NAME_RULE.to_owned()));
        }
        // A directory takes a bind with no password for an anonymous one, and says yes.
        if password.is_empty() {
            return Err(Denial::Refused("the password is empty".to_owned()));
        }
        let reason = match timeout(ANSWER_TIME, self.objection(name, password)).await {
            Ok(Ok(objection)) => return objection.map_or(Ok(()), |reason| Err(Denial::Refused(reason.to_owned()))),
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("it has not answered for {} s", ANSWER_TIME.as_secs()),
        };
        Err(Denial::Unavailable(format!("cannot ask the directory at {}: {reason}", self.url)))
    }

    async fn objection(&self, name: &str, password: &str) -> ldap3::result::Result<Option<&'static str>> {
        let (connection, mut ldap) = LdapConnAsync::with_settings(self.settings.clone(), &self.url).await?;
        // It ends when `ldap` is dropped.
        tokio::spawn(connection.drive());
        let own = self.user_dn.replace(USER, name);
        let bound = ldap.simple_bind(&own, password).await?;
        if REFUSALS.contains(&bound.rc) {
            return Ok(Some("the name or the password is wrong"));
        }
        bound.success()?;
        let Some(filter) = &self.filter else { return Ok(None) };
        let (base, scope) = self.base.as_ref().map_or((&own, Scope::Base), |base| (base, Scope::Subtree));
        let (found, _) = ldap.search(base, scope, &filter.replace(USER, name), ["1.1"]).await?.success()?;
        Ok(found.is_empty().then_some("the password is right, but the directory does not list you for this gateway"))
    }
}

fn trusting(file: &Path) -> Result<ClientConfig> {
    let mut roots = RootCertStore::empty();
    for certificate in CertificateDer::pem_file_iter(file)? {
        roots.add(certificate?)?;
    }
    ensure!(!roots.is_empty(), "it holds no certificate in PEM");
    let config = ClientConfig::builder_with_provider(crate::cryptography()).with_safe_default_protocol_versions()?;
    Ok(config.with_root_certificates(roots).with_no_client_auth())
}
