//! The configuration file, in TOML: the clusters, by name. The options may describe one more.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::hive::{Credentials, Kerberos, Server, Url};
use crate::options::Options;
use crate::serve::PASSWORD_VARIABLE;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    default_cluster: Option<String>,
    pub clusters: BTreeMap<String, Section>,
    /// Absolute.
    #[serde(skip)]
    file: PathBuf,
}

/// `[clusters.NAME]`
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Section {
    hive: Option<String>,
    user: Option<String>,
    password_file: Option<PathBuf>,
    ca_file: Option<PathBuf>,
    keytab: Option<PathBuf>,
    principal: Option<String>,
    ticket_cache: Option<String>,
    hive_timeout: Option<NonZeroU16>,
    pig: Option<PathBuf>,
    pig_exec_type: Option<String>,
    pig_conf: BTreeMap<String, String>,
    hadoop: Option<PathBuf>,
    hadoop_conf: BTreeMap<String, String>,
    java_release: Option<u32>,
    staging: Option<PathBuf>,
}

/// One cluster: the options as they would be for it alone, and its Hive.
pub struct Plan {
    pub options: Options,
    pub hive: Option<Server>,
}

impl Config {
    /// Empty without `--config`.
    pub fn load(options: &Options) -> Result<Self> {
        let Some(file) = &options.config else { return Ok(Self::default()) };
        let config: Self = read_toml(file)?;
        Ok(Self { file: std::path::absolute(file)?, ..config })
    }

    /// The default one comes first.
    pub fn cluster_names(&self, options: &Options) -> Result<Vec<&str>> {
        let is_site = options.hive.is_some() || options.pig.is_some() || options.hadoop.is_some();
        let own = if options.sandbox { Some("sandbox") } else { is_site.then_some("default") };
        for name in self.clusters.keys() {
            let is_plain = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
            ensure!(is_plain, "the name of the cluster `{name}` may hold only letters, digits, - and _");
            ensure!(own != Some(name), "`{name}` is the name of the cluster that the options describe");
        }
        let mut names: Vec<_> = own.into_iter().chain(self.clusters.keys().map(String::as_str)).collect();
        ensure!(!names.is_empty(), "{} has no section [clusters.NAME]", self.file.display());
        // The order of the alphabet must not decide where a job runs.
        let default = self.default_cluster.as_deref().or(own).or((names.len() == 1).then(|| names[0]));
        let at = names.iter().position(|&name| Some(name) == default);
        let at = at.with_context(|| format!("default-cluster must be one of {}", names.join(", ")))?;
        names[..=at].rotate_right(1);
        Ok(names)
    }

    pub fn plan(&self, name: &str, options: &Options) -> Result<Plan> {
        let Some(section) = self.clusters.get(name) else { return plan_of_options(options.clone()) };
        ensure!(
            section.hive.is_some() || section.pig.is_some() || section.hadoop.is_some(),
            "it needs hive, pig or hadoop"
        );
        let url = section.hive.as_deref().map(Url::parse).transpose()?;
        let in_url = |key| url.as_ref().and_then(|url| url.client.get(key)).map(str::to_owned);
        // A bare name is looked for on the path.
        let program = |path: &PathBuf| if path.components().count() == 1 { path.clone() } else { self.path(path) };
        let with =
            |all: &[(String, String)], own: &BTreeMap<String, String>| all.iter().cloned().chain(own.clone()).collect();
        let options = Options {
            sandbox: false,
            hive: section.hive.clone(),
            user: section.user.clone().or(in_url("user")).unwrap_or(options.user.clone()),
            hive_timeout: section.hive_timeout.map_or(options.hive_timeout, |seconds| seconds.get().into()),
            pig: section.pig.as_ref().map(program),
            pig_exec_type: section.pig_exec_type.clone().unwrap_or(options.pig_exec_type.clone()),
            pig_conf: with(&options.pig_conf, &section.pig_conf),
            hadoop: section.hadoop.as_ref().map(program),
            hadoop_conf: with(&options.hadoop_conf, &section.hadoop_conf),
            java_release: section.java_release.or(options.java_release),
            staging: section.staging.clone().or(options.staging.clone()),
            ..options.clone()
        };
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| self.path(path));
        let keytab = path(&section.keytab);
        if let Some(keytab) = &keytab {
            fs::File::open(keytab).with_context(|| format!("cannot read {}", keytab.display()))?;
        }
        // The environment's password is that of another cluster, and must not be sent to this one.
        let credentials = Credentials {
            user: options.user.clone(),
            password: path(&section.password_file).as_deref().map(read_secret).transpose()?.or(in_url("password")),
            ca_file: path(&section.ca_file),
            kerberos: Kerberos::new(section.principal.clone(), keytab, section.ticket_cache.clone()),
            folder: self.path(""),
        };
        // Pig and Hadoop may read this cache before Hive is first called.
        if section.ticket_cache.is_some() {
            credentials.kerberos.keep_fresh();
        }
        Plan::new(options, url, credentials)
    }

    /// What users' code must not read: this file, the passwords, the keytabs, the key stores and the ticket caches.
    pub fn secret_files(&self) -> Vec<PathBuf> {
        let of_section = |section: &Section| {
            let url = section.hive.as_deref().and_then(|text| Url::parse(text).ok());
            let store = url.and_then(|url| url.client.get("sslKeyStore").map(PathBuf::from));
            let cache = section.ticket_cache.as_deref().map(|name| name.split_once(':').map_or(name, |(_, path)| path));
            [section.password_file.clone(), section.keytab.clone(), store, cache.map(PathBuf::from)]
        };
        let files = self.clusters.values().flat_map(of_section).flatten().map(|file| self.path(file));
        files.chain([self.file.clone()]).filter(|file| file.is_absolute()).collect()
    }

    /// A relative path is taken from the file's own folder.
    fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.file.with_file_name("").join(path)
    }
}

impl Plan {
    fn new(options: Options, url: Option<Url>, credentials: Credentials) -> Result<Self> {
        let hive = url.map(|url| Server::new(url, credentials, Duration::from_secs(options.hive_timeout)));
        Ok(Self { hive: hive.transpose()?, options })
    }
}

fn plan_of_options(mut options: Options) -> Result<Plan> {
    let url = options.hive.as_deref().map(Url::parse).transpose().context("--hive")?;
    if let Some(url) = &url {
        ensure!(
            !url.holds_secret(),
            "--hive: anyone can list a process's arguments, so put the password in {PASSWORD_VARIABLE}, or the URL in --config"
        );
        options.user = url.client.get("user").map_or(options.user, str::to_owned);
    }
    let password = env::var(PASSWORD_VARIABLE).ok().filter(|password| !password.is_empty());
    let credentials = Credentials { user: options.user.clone(), password, ..Credentials::default() };
    Plan::new(options, url, credentials)
}

pub fn read_toml<T: DeserializeOwned>(file: &Path) -> Result<T> {
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    // The parser's own report quotes the line, and a pasted URL may hold a password.
    toml::from_str(&text).map_err(|error| {
        let before = &text.as_bytes()[..error.span().map_or(0, |span| span.start)];
        let line = before.iter().filter(|&&byte| byte == b'\n').count() + 1;
        let message = error.message().split(" \"").next().unwrap_or_default();
        anyhow!("{}, line {line}: {message}", file.display())
    })
}

/// The first line of a file that holds a password.
pub fn read_secret(file: &Path) -> Result<String> {
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    let secret = text.lines().next().unwrap_or_default();
    ensure!(!secret.is_empty(), "the first line of {} is empty", file.display());
    Ok(secret.to_owned())
}
