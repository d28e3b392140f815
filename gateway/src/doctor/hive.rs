//! ZooKeeper, Kerberos, a session on each HiveServer2, and what that lets a workflow do.

use drover_protocol::{HIVE_SETTINGS, OLDER_HIVE_SETTINGS};

use super::Report;
use crate::hive::{ALLOWED_SETTINGS, Endpoint, Error, Login, Result, Server, Session};

pub async fn examine(report: &mut Report, server: &Server) {
    let endpoints = match server.endpoints().await {
        Ok(endpoints) => endpoints,
        Err(error) => return report.fail("ZooKeeper", error),
    };
    if server.is_discovered() {
        let addresses: Vec<_> = endpoints.iter().map(|endpoint| endpoint.address.to_string()).collect();
        report.pass("ZooKeeper", format!("it names {}", addresses.join(", ")));
    }
    if endpoints.iter().any(|endpoint| matches!(endpoint.login, Login::Kerberos { .. })) {
        let tickets = server.kerberos().tickets().await;
        let finding = tickets.map(|(who, left)| format!("{who} has a ticket for {} minutes", left.as_secs() / 60));
        if !report.judge("Kerberos", finding) {
            return;
        }
    }
    let mut usable = None;
    for endpoint in endpoints {
        let mut session = match Session::open_at(server, endpoint.clone()).await {
            Ok(session) => session,
            Err(refusal) => {
                report.fail("Hive", refusal.error);
                if refusal.is_final { break } else { continue }
            }
        };
        let finding = describe(&mut session, &endpoint).await;
        if report.judge("Hive", finding.map_err(|error| anyhow::anyhow!("{endpoint} runs no query: {error}"))) {
            usable = Some(session);
        }
        if server.has_password() && endpoint.login == Login::Password && !endpoint.has_tls {
            report.warn("Hive", "the password travels in clear text: turn on hive.server2.use.SSL, and add ssl=true");
        }
    }
    let Some(mut session) = usable else { return };
    if let Err(error) = freedoms(report, &mut session).await {
        report.fail("Hive", error);
    }
    let _ = session.close().await;
}

async fn describe(session: &mut Session, endpoint: &Endpoint) -> Result<String> {
    let version = version(session).await?;
    let user = session.ask("SELECT logged_in_user()").await?.unwrap_or_default();
    Ok(format!("{endpoint} is Hive {version}, and runs queries as {user}"))
}

async fn version(session: &mut Session) -> Result<String> {
    let with_revision = session.ask("SELECT version()").await?.unwrap_or_default();
    Ok(with_revision.split(' ').next().unwrap_or_default().to_owned())
}

/// Each setting is given the value that it has.
async fn freedoms(report: &mut Report, session: &mut Session) -> Result<()> {
    let mut refused = Vec::new();
    let is_older = version(session).await?.starts_with(['2', '3']);
    for key in HIVE_SETTINGS.iter().chain(OLDER_HIVE_SETTINGS.iter().filter(|_| is_older)) {
        let current = session.ask(&format!("SET {key}")).await?.unwrap_or_default();
        let value = current.split_once('=').map_or("", |(_, value)| value);
        if refusal(session, &format!("SET {key}={value}")).await?.is_some_and(|said| said.contains("Cannot modify")) {
            refused.push(key.replace('.', r"\."));
        }
    }
    match refused.join("|").as_str() {
        "" => report.pass("Settings", "Hive takes all that Drover's scripts set"),
        keys => {
            report.warn("Settings", format!("some workflows will stop; to allow them, set {ALLOWED_SETTINGS}={keys}"))
        }
    }
    if refusal(session, "DFS -test -e /").await?.is_some_and(|said| said.contains("Permission denied")) {
        report.warn("Commands", "Hive refuses DFS, which a Store needs to write one file or replace all partitions");
    }
    Ok(())
}

async fn refusal(session: &mut Session, statement: &str) -> Result<Option<String>> {
    match session.ask(statement).await {
        Err(Error::Refused(said)) => Ok(Some(said)),
        other => other.map(|_| None),
    }
}
