//! The JDBC URL that beeline takes: `jdbc:hive2://HOSTS/DATABASE;CLIENT_VARIABLES?SETTINGS#HIVE_VARIABLES`.
//!
//! No error quotes a value, which may be a password.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::percent_decode_str;

const SCHEME: &str = "jdbc:hive2://";
const OLD_SPELLINGS: [(&str, &str); 3] = [
    ("hive.server2.transport.mode", "transportMode"),
    ("hive.server2.thrift.http.path", "httpPath"),
    ("sasl.qop", "saslQop"),
];

#[derive(Clone, Default, PartialEq)]
#[cfg_attr(test, derive(Debug))]
pub struct Pairs(pub BTreeMap<String, String>);

#[derive(Clone, Default, PartialEq)]
#[cfg_attr(test, derive(Debug))]
pub struct Url {
    /// Those of ZooKeeper, with discovery.
    pub hosts: Vec<Host>,
    pub database: Option<String>,
    /// How to connect and log in.
    pub client: Pairs,
    pub settings: Pairs,
    pub variables: Pairs,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Host {
    pub name: String,
    pub port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl Url {
    /// Also takes a bare `HOST:PORT`.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        let Some(rest) = text.strip_prefix(SCHEME) else {
            let host = Host::parse(text).ok().filter(|host| host.port.is_some());
            let host = host.with_context(|| format!("expected HOST:PORT, or a URL that begins with {SCHEME}"))?;
            return Ok(Self { hosts: vec![host], ..Self::default() });
        };
        let (rest, variables) = cut(rest, '#');
        let (rest, settings) = cut(rest, '?');
        let (rest, client) = cut(rest, ';');
        let (hosts, database) = cut(rest, '/');
        ensure!(!hosts.is_empty(), "the URL names no host, which means a Hive inside beeline: give a server's");
        // The first variable may stand where the database would.
        let (database, first) = if database.contains('=') { ("", database) } else { (database, "") };
        let (mut client, mut settings) = (Pairs::parse(&format!("{first};{client}"))?, Pairs::parse(settings)?);
        for (old, new) in OLD_SPELLINGS {
            if let Some(value) = client.0.remove(old).or(settings.0.remove(old)) {
                client.0.entry(new.to_owned()).or_insert(value);
            }
        }
        Ok(Self {
            hosts: hosts.split(',').map(Host::parse).collect::<Result<_>>()?,
            database: Some(decode(database)).filter(|name| !name.is_empty()),
            client,
            settings,
            variables: Pairs::parse(variables)?,
        })
    }

    /// A trust store's password only guards it against change, so it does not count.
    pub fn holds_secret(&self) -> bool {
        let is_secret = |key: &String| {
            matches!(key.as_str(), "password" | "keyStorePassword" | "jwt")
                || key.eq_ignore_ascii_case("http.header.Authorization")
                || key.starts_with("http.cookie.")
        };
        self.client.0.keys().any(is_secret)
    }
}

impl Pairs {
    pub fn parse(text: &str) -> Result<Self> {
        let mut pairs = BTreeMap::new();
        for pair in text.split(';').filter(|pair| !pair.is_empty()) {
            let (key, value) = pair.split_once('=').context("a part of the URL between two `;` is not KEY=VALUE")?;
            ensure!(pairs.insert(decode(key), decode(value)).is_none(), "the URL has `{key}` twice");
        }
        Ok(Self(pairs))
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn is(&self, key: &str, word: &str) -> bool {
        self.get(key).is_some_and(|value| value.eq_ignore_ascii_case(word))
    }

    /// The rest of each key that begins so, with its value.
    pub fn under<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.0.iter().filter_map(move |(key, value)| Some((key.strip_prefix(prefix)?, value.as_str())))
    }
}

impl Host {
    pub fn parse(text: &str) -> Result<Self> {
        let (name, port) = match text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((name, rest)) => (name, rest.strip_prefix(':').unwrap_or(rest)),
            None => cut(text, ':'),
        };
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || "-._:".contains(c)) {
            bail!("a host's name may hold only letters, digits and - . _");
        }
        let port = (!port.is_empty()).then(|| port.parse()).transpose();
        Ok(Self { name: name.to_owned(), port: port.ok().context("a port must be a number up to 65535")? })
    }

    pub fn or_port(&self, default: u16) -> Address {
        Address { host: self.name.clone(), port: self.port.unwrap_or(default) }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}

fn cut(text: &str, at: char) -> (&str, &str) {
    text.split_once(at).unwrap_or((text, ""))
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
    use proptest::collection::btree_map;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn spell(pairs: &Pairs) -> String {
        let pairs =
            pairs.0.iter().map(|(key, value)| format!("{key}={}", utf8_percent_encode(value, NON_ALPHANUMERIC)));
        pairs.collect::<Vec<_>>().join(";")
    }

    fn pairs() -> impl Strategy<Value = Pairs> {
        btree_map("[a-z.]{1,6}", ".{0,8}", 0..4).prop_map(Pairs)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn each_list_reads_back(client in pairs(), settings in pairs(), variables in pairs()) {
            let text = format!("{SCHEME}h:1/db;{}?{}#{}", spell(&client), spell(&settings), spell(&variables));
            let hosts = vec![Host { name: "h".into(), port: Some(1) }];
            prop_assert_eq!(Url::parse(&text).unwrap(), Url { hosts, database: Some("db".into()), client, settings, variables });
        }

        #[test]
        fn no_error_quotes_a_password(before in "[a:/;=?#,@\\[\\]%]{0,8}", after in "[a:/;=?#,@]{0,8}") {
            if let Err(error) = Url::parse(&format!("{SCHEME}{before};password=hunter2;{after}")) {
                prop_assert!(!error.to_string().contains("hunter2"));
            }
        }
    }

    #[test]
    fn beelines_shorter_and_older_forms_are_read() {
        let url = Url::parse("jdbc:hive2://a,[::1]:2181/ssl=true?hive.server2.transport.mode=http;x=a=b").unwrap();
        let hosts: Vec<_> = url.hosts.iter().map(|host| host.or_port(7).to_string()).collect();
        assert_eq!((hosts, url.database), (vec!["a:7".to_owned(), "[::1]:2181".to_owned()], None));
        assert_eq!(
            (spell(&url.client), spell(&url.settings)),
            ("ssl=true;transportMode=http".into(), "x=a%3Db".into())
        );
        assert_eq!(Url::parse("jdbc:hive2://a;ssl=true").unwrap(), Url::parse("jdbc:hive2://a/;ssl=true;").unwrap());
    }

    #[test]
    fn a_wrong_url_is_explained() {
        for (text, words) in [
            ("jdbc:hive2://", "names no host"),
            ("jdbc:hive://a:1", "begins with jdbc:hive2://"),
            ("jdbc:hive2://a:99999", "up to 65535"),
            ("jdbc:hive2://me@a", "only letters"),
            ("jdbc:hive2://a/;ssl", "not KEY=VALUE"),
            ("jdbc:hive2://a/;ssl=true;ssl=false", "`ssl` twice"),
        ] {
            assert!(Url::parse(text).unwrap_err().to_string().contains(words), "{text}");
        }
    }
}
