//! Logins to a real HiveServer2 in each mode. `./x test secure` starts those of `tests/engines/secure/*.servers`.

mod authorization;
mod catalog;
mod discovery;
mod doctor;
mod kerberos;
mod passwords;
mod people;
mod proxy;
mod tls;

use std::path::PathBuf;
use std::{env, fs};

use drover_protocol::{Outcome, Role};
use drover_testkit::Gateway;
use tempfile::NamedTempFile;

use crate::support::*;

const ALICE: &str = "user=alice;password=alice-secret";
const WEB: &str = "localhost:10006/;transportMode=http;httpPath=gateway/default/hive;ssl=true;sslTrustStore=ca.pem";
const KERBEROS: &str = "principal=hive/_HOST@EXAMPLE.TEST";

/// Of the keys, keytabs and logs.
fn folder() -> PathBuf {
    env::var_os("DROVER_SECURE").expect("run this with ./x test secure").into()
}

/// It lies beside the keys, so relative paths name them.
fn file(text: &str) -> NamedTempFile {
    let file = NamedTempFile::new_in(folder()).unwrap();
    fs::write(&file, text).unwrap();
    file
}

/// A cluster: its URL after the scheme, and then any more lines of its section.
fn section(name: &str, cluster: &str) -> String {
    let (url, rest) = cluster.split_once('\n').unwrap_or((cluster, ""));
    format!("[clusters.{name}]\nhive = 'jdbc:hive2://{url}'\n{rest}\n")
}

fn gateway(cluster: &str) -> Gateway {
    Gateway::start(PROGRAM, ["--config", file(&section("test", cluster)).path().to_str().unwrap()])
}

/// The rows of a query, or why the job failed.
async fn ask(gateway: &Gateway, query: &str) -> Result<String, String> {
    let run = run(gateway, [step(Role::Check, "login", [work("SET user")]), show(query)]).await;
    match run.outcome() {
        Outcome::Failed(failure) => Err(failure.message.clone()),
        _ => Ok(run.rows().join("\n")),
    }
}

async fn who(gateway: &Gateway) -> Result<String, String> {
    ask(gateway, "SELECT logged_in_user()").await
}

/// The call and its answer are each far larger than a packet, a TLS record, or the buffer that SASL agrees on.
async fn assert_logs_in(cluster: &str, user: &str) {
    let long = "é".repeat(100_000);
    let query = format!("SELECT logged_in_user(), length('{long}'), if(n < 150, repeat('x', 1900), 'end')");
    let query = format!("{query} FROM (SELECT posexplode(split(space(150), ' ')) AS (n, s)) t");
    let rows = ask(&gateway(cluster), &query).await.unwrap_or_else(|reason| panic!("{cluster}: {reason}"));
    assert_eq!(
        (rows.lines().count(), rows.lines().last()),
        (151, Some(format!("{user}|100000|end").as_str())),
        "{cluster}"
    );
}

async fn assert_refused(cases: &[(&str, &str)]) {
    let mut wrong = Vec::new();
    for (cluster, words) in cases {
        match who(&gateway(cluster)).await {
            Err(reason) if reason.contains(words) && !reason.contains("-secret") => println!("{reason}"),
            other => wrong.push(format!("{cluster}\n  expected: {words}\n  got: {other:?}")),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
