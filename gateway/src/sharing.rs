//! What changes when a gateway serves users, and not only whoever started it.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use drover_client::{Home, TOKEN_VARIABLE};

use crate::audit;
use crate::config::Config;
use crate::confine::Walls;
use crate::options::Options;
use crate::people::People;
use crate::uploads::{PLAIN, can_name};

/// Also opens the audit log, and raises the walls around users' code.
pub fn prepare(options: &Options, config: &Config) -> Result<People> {
    let Some(users) = &options.users else {
        options.audit_log.as_deref().map(audit::keep_in).transpose()?;
        return Ok(People::Owner { token: token()? });
    };
    let (people, home) = (People::listed_in(users)?, Home::from_environment()?);
    // Otherwise uploads and working folders would lie outside it, where nothing hides them.
    ensure!(can_name(home.path()), "with --users, the path of DROVER_HOME {PLAIN}");
    home.create()?;
    audit::keep_in(options.audit_log.as_ref().unwrap_or(&home.path().join("audit.log")))?;
    let named = [&options.users, &options.tls_key, &options.audit_log, &options.uploads, &options.history.history];
    let mut hidden: Vec<_> = named.into_iter().flatten().chain(&options.hide).cloned().collect();
    hidden.extend(config.secret_files().into_iter().chain([home.path().to_owned()]).chain(credentials()));
    Walls { hidden, writable: options.writable.clone(), variables: options.pass_env.clone(), ..Walls::default() }
        .raise()?;
    Ok(people)
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn token() -> Result<String> {
    let token = variable(TOKEN_VARIABLE).unwrap_or_else(crate::random_hex::<24>);
    ensure!(
        token.chars().all(|c| c.is_ascii_alphanumeric() || "-._~".contains(c)),
        "{TOKEN_VARIABLE} is part of an address, so it may hold only letters, digits and - . _ ~"
    );
    Ok(token)
}

/// Where Kerberos, Hadoop and systemd keep the account's own.
fn credentials() -> impl Iterator<Item = PathBuf> {
    let variables =
        ["KRB5CCNAME", "KRB5_KTNAME", "KRB5_CLIENT_KTNAME", "HADOOP_TOKEN_FILE_LOCATION", "CREDENTIALS_DIRECTORY"];
    let named = variables.into_iter().filter_map(variable).map(|value| match value.split_once(':') {
        Some(("FILE" | "WRFILE" | "DIR", path)) => path.trim_start_matches(':').to_owned(),
        _ => value,
    });
    let account = rustix::process::getuid().as_raw();
    let usual = [format!("/tmp/krb5cc_{account}"), format!("/run/user/{account}"), "/etc/krb5.keytab".to_owned()];
    named.chain(usual).map(PathBuf::from)
}
