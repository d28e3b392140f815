//! Each protection level, SPNEGO, and tickets that expire.

use std::process::Command;
use std::time::{Duration, Instant};

use super::*;

const KEYTAB: &str = "keytab = 'alice.keytab'";
const HTTP: &str = "localhost:10014/;transportMode=http";

/// Gives a new cache the user's tickets, and returns its line for a section.
fn kinit(user: &str, options: &[&str]) -> String {
    let cache = file("").keep().unwrap().1;
    let mut kinit = Command::new("kinit");
    kinit.args(options).arg("-kt").arg(folder().join(format!("{user}.keytab"))).arg("-c").arg(&cache).arg(user);
    assert!(kinit.status().unwrap().success());
    format!("ticket-cache = {cache:?}")
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn each_protection_level_takes_a_login() {
    for server in ["localhost:10011/", "localhost:10012/", "localhost:10013/;saslQop=auth-conf", HTTP] {
        assert_logs_in(&format!("{server};{KERBEROS}\n{KEYTAB}"), "alice").await;
    }
    for cluster in [
        format!("127.0.0.1:10013/;{KERBEROS}\n{}", kinit("bob", &[])),
        format!("localhost:10012/;{KERBEROS};hive.server2.proxy.user=bob\n{KEYTAB}\nprincipal = 'alice@EXAMPLE.TEST'"),
        format!("{HTTP};principal=HTTP/localhost@EXAMPLE.TEST;cookieAuth=false;hive.server2.proxy.user=bob\n{KEYTAB}"),
    ] {
        assert_eq!(who(&gateway(&cluster)).await.unwrap(), "bob");
    }
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn a_wrong_login_is_named() {
    let with = |url: &str| format!("{url}\n{KEYTAB}");
    assert_refused(&[
        ("localhost:10011", "add principal="),
        (HTTP, "add principal="),
        (&format!("localhost:10011/;{KERBEROS}"), "no Kerberos ticket"),
        (&format!("{HTTP};{KERBEROS}"), "run kinit"),
        (&format!("localhost:10011/;{KERBEROS}\n{KEYTAB}\nprincipal = 'bob'"), "with the keytab"),
        (&with("localhost:10011/;principal=hive/elsewhere@EXAMPLE.TEST"), "not found in Kerberos database"),
        (&with("localhost:10011/;principal=other/localhost@EXAMPLE.TEST"), "refused the Kerberos ticket for other/"),
        (&with(&format!("{HTTP};principal=other/localhost@EXAMPLE.TEST")), "refused the Kerberos ticket for other/"),
        (&with(&format!("localhost:10012/;{KERBEROS};saslQop=auth-conf")), "offers only auth-int"),
        (&with(&format!("localhost:10002/;{KERBEROS}")), "does not use Kerberos"),
        (&with(&format!("localhost:10013/;{KERBEROS};hive.server2.proxy.user=carol")), "hadoop.proxyuser."),
    ])
    .await;
}

/// Time itself is under test: the tickets of `brief` last `LIFE`.
#[tokio::test]
#[ignore = "./x test secure"]
async fn tickets_are_renewed_while_no_job_runs() {
    const LIFE: Duration = Duration::from_secs(20);
    let cluster = |source: &str| gateway(&format!("localhost:10013/;{KERBEROS}\n{source}"));
    let expiring = cluster(&kinit("brief", &["-l", "20s"]));
    let lasting = [cluster(&kinit("brief", &["-r", "1h"])), cluster("keytab = 'brief.keytab'")];
    assert_eq!(who(&lasting[1]).await.unwrap(), "brief");
    tokio::time::sleep_until((Instant::now() + LIFE + Duration::from_secs(2)).into()).await;
    for gateway in &lasting {
        assert_eq!(who(gateway).await.unwrap(), "brief");
    }
    let reason = who(&expiring).await.unwrap_err();
    assert!(reason.contains("expired") && reason.contains("run kinit"), "{reason}");
}
