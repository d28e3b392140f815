//! A cluster's Hive: which servers it has, and who logs in to them.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::endpoint::Endpoint;
use super::link::{Kerberos, Store, Tls, zookeeper};
use super::url::{Host, Pairs, Url};

const PROXY_USER: &str = "hive.server2.proxy.user";
/// A server that checks no password still refuses an empty one.
const NO_PASSWORD: &str = "none";
const ZOOKEEPER_PORT: u16 = 2181;
/// To ignore one of these would be to connect less safely than the URL asks, or to another effect.
const UNSUPPORTED: [&str; 4] = ["initFile", "jwt", "storePasswordPath", "passwordFile"];

#[derive(Clone)]
pub struct Server {
    pub(super) account: Arc<Account>,
    pub(super) proxy_user: Option<String>,
    /// How long the server may stay silent before it counts as stalled.
    pub(super) timeout: Duration,
}

pub(super) struct Account {
    pub url: Url,
    pub user: String,
    pub password: String,
    pub tls: Tls,
    pub kerberos: Kerberos,
}

/// What goes with a URL.
#[derive(Default)]
pub struct Credentials {
    pub user: String,
    pub password: Option<String>,
    /// In place of the URL's trust store.
    pub ca_file: Option<PathBuf>,
    pub kerberos: Kerberos,
    /// Where the URL's relative paths begin.
    pub folder: PathBuf,
}

impl Server {
    pub fn new(url: Url, credentials: Credentials, timeout: Duration) -> Result<Self> {
        let (Credentials { user, password, ca_file, kerberos, folder }, client) = (credentials, &url.client);
        if let Some(key) = UNSUPPORTED.iter().find(|key| client.get(key).is_some()) {
            bail!("the gateway does not take `{key}` in a URL");
        }
        ensure!(!client.is("zooKeeperSSLEnable", "true"), "the gateway cannot reach ZooKeeper over TLS");
        if let Some(mode) = client.get("serviceDiscoveryMode").filter(|mode| !mode.eq_ignore_ascii_case("zooKeeper")) {
            bail!("the gateway does not take serviceDiscoveryMode={mode}, only zooKeeper");
        }
        let has_tls = Endpoint::new(&url.hosts[0], client)?.has_tls || client.get("serviceDiscoveryMode").is_some();
        ensure!(has_tls || ca_file.is_none(), "ca-file is of no use without ssl=true in the URL");
        let store = |path, password| {
            let password = client.get(password).map(str::to_owned);
            Some(Store { file: folder.join(client.get(path)?), password })
        };
        let trusted = ca_file.map(|file| Store { file, password: None });
        let own = store("sslKeyStore", "keyStorePassword");
        ensure!(own.is_some() || !client.is("twoWay", "true"), "twoWay=true needs sslKeyStore");
        let tls = Tls::new(trusted.or_else(|| store("sslTrustStore", "trustStorePassword")), own)?;
        let password = password.unwrap_or_else(|| NO_PASSWORD.to_owned());
        let proxy_user = client.get(PROXY_USER).map(str::to_owned);
        Ok(Self { account: Arc::new(Account { url, user, password, tls, kerberos }), proxy_user, timeout })
    }

    /// Binary transport and a password, at an address of the gateway's own making.
    pub fn plain(address: String, user: String, password: String, timeout: Duration) -> Self {
        let credentials = Credentials { user, password: Some(password), ..Credentials::default() };
        Url::parse(&address).and_then(|url| Self::new(url, credentials, timeout)).expect("a host and a port")
    }

    /// Its sessions are that user's, if Hive lets the gateway's own account act for others.
    pub fn acting_for(self, user: Option<&str>) -> Self {
        Self { proxy_user: user.map(str::to_owned).or(self.proxy_user), ..self }
    }

    pub fn is_discovered(&self) -> bool {
        self.account.url.client.get("serviceDiscoveryMode").is_some()
    }

    pub fn has_password(&self) -> bool {
        self.account.password != NO_PASSWORD
    }

    pub fn kerberos(&self) -> &Kerberos {
        &self.account.kerberos
    }

    /// The servers to try, in order.
    pub async fn endpoints(&self) -> Result<Vec<Endpoint>> {
        let Url { hosts, client, .. } = &self.account.url;
        if !self.is_discovered() {
            return hosts.iter().map(|host| Endpoint::new(host, client)).collect();
        }
        let quorum: Vec<_> = hosts.iter().map(|host| host.or_port(ZOOKEEPER_PORT)).collect();
        let folder = format!("/{}", client.get("zooKeeperNamespace").unwrap_or("hiveserver2").trim_matches('/'));
        let records = zookeeper::records(&quorum, &folder, self.timeout).await?;
        // Ranger and Hive's own elections keep other nodes there.
        let mut endpoints: Vec<_> =
            records.iter().filter_map(|record| registered(record, client, self.has_password()).ok()).collect();
        ensure!(!endpoints.is_empty(), "no HiveServer2 is registered in ZooKeeper under {folder}: is one running?");
        endpoints.sort_by_cached_key(|_| getrandom::u32().ok());
        Ok(endpoints)
    }

    /// What a new session is told.
    pub(super) fn session_settings(&self) -> Vec<(String, &str)> {
        let Url { database, settings, variables, .. } = &self.account.url;
        let lists = [("set:hiveconf:", settings), ("set:hivevar:", variables)];
        let lists =
            lists.map(|(prefix, list)| list.under("").map(move |(key, value)| (format!("{prefix}{key}"), value)));
        let own = [("use:database", database), (PROXY_USER, &self.proxy_user)];
        let own = own.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value.as_deref()?)));
        lists.into_iter().flatten().chain(own).collect()
    }
}

/// The server that a record in ZooKeeper describes. The URL wins over it.
fn registered(record: &str, client: &Pairs, has_password: bool) -> Result<Endpoint> {
    if !record.contains('=') {
        return Endpoint::new(&Host::parse(record)?, client);
    }
    let record = Pairs::parse(record)?;
    let said = |key: &str| record.get(&format!("hive.server2.{key}"));
    let methods = said("authentication").unwrap_or_default().to_ascii_uppercase();
    // Hive 4 can offer several, and then a password chooses among them.
    let is_kerberos = methods == "KERBEROS" || methods.contains("KERBEROS") && !has_password;
    let mut client = client.clone();
    for (key, value) in [
        ("transportMode", said("transport.mode")),
        ("httpPath", said("thrift.http.path")),
        ("ssl", said("use.SSL")),
        ("auth", (methods == "NOSASL").then_some("noSasl")),
        ("principal", said("authentication.kerberos.principal").filter(|_| is_kerberos)),
    ] {
        client.0.entry(key.to_owned()).or_insert(value.unwrap_or_default().to_owned());
    }
    let port = said("thrift.http.port").or(said("thrift.port")).unwrap_or_default();
    Endpoint::new(&Host::parse(&format!("{}:{port}", said("thrift.bind.host").unwrap_or_default()))?, &client)
}
