//! People who sign in to the gateway with a real directory, and whom it acts for on Hive.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use drover_client::Client;
use drover_protocol::{Credentials, SignedIn};

use super::*;
use crate::people::{Company, assert_says};

const PLAIN: &str = "url = 'ldap://127.0.0.1:1389'";

/// The gateway is `alice` to Hive, who may act for `bob` alone.
fn company(directory: &str, options: &[&str]) -> Company {
    let files = Files::new();
    let config = files.write("gateway.toml", &section("test", &format!("localhost:10005/;{ALICE}")));
    fs::copy(folder().join("ca.pem"), files.path("ca.pem")).unwrap();
    let ldap = format!("[ldap]\nuser-dn = 'uid={{user}},dc=example,dc=test'\n{directory}\n");
    Company::start_by(PROGRAM, files, &ldap, &[&["--config", &config], options].concat())
}

async fn sign_in(company: &Company, user: &str, password: &str) -> anyhow::Result<Client> {
    let credentials = Credentials { user: user.to_owned(), password: password.to_owned() };
    let SignedIn { token, .. } = Client::new(&company.gateway.url, Some(""))?.sign_in(&credentials).await?;
    Client::new(&company.gateway.url, Some(&token))
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn a_password_opens_a_session_whose_jobs_run_as_its_user() {
    let (company, who) =
        (company(PLAIN, &[]), job([step(Role::Check, "login", [work("SET user")]), show("SELECT logged_in_user()")]));
    for (user, password, words) in [
        ("bob", "alice-secret", "the name or the password is wrong"),
        ("nobody", "bob-secret", "the name or the password is wrong"),
        ("bob", "", "the password is empty"),
        ("bob,dc=example", "bob-secret", "a name has up to 64"),
        ("", "bob-secret", "a name has up to 64"),
    ] {
        assert_says(sign_in(&company, user, password).await, words);
    }
    let (bob, again) =
        (sign_in(&company, " Bob", "bob-secret").await.unwrap(), sign_in(&company, "bob", "bob-secret").await.unwrap());
    assert_eq!(Run::submit_by(&bob, &who).await.finish().await.rows(), ["bob"]);
    let refused = company.submit("carol", &who).await.finish().await;
    assert!(refused.failure().1.contains("carol"), "{:?}", refused.failure());

    bob.sign_out().await.unwrap();
    assert_says(bob.status().await, "sign in");
    again.status().await.unwrap();
    company.edit_users("code = false", "disabled = true");
    assert_says(again.status().await, "is disabled");
    assert_says(sign_in(&company, "bob", "bob-secret").await, "is disabled");
    assert_eq!(company.audited()[5..8], ["- failed-sign-in", "bob sign-in", "bob sign-in"]);
    let mut grep = std::process::Command::new("grep");
    let found = grep
        .args(["-rlE", "(alice|bob)-secret|drover_[0-9a-f]{48}"])
        .arg(company.gateway.home().path())
        .output()
        .unwrap();
    assert_eq!((found.status.code(), String::from_utf8(found.stdout).unwrap()), (Some(1), String::new()));
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn the_directory_is_reached_over_tls_and_may_let_in_only_some() {
    for (directory, objection) in [
        ("url = 'ldaps://localhost:1636'\nca = 'ca.pem'", None),
        ("url = 'ldap://localhost:1389'\nca = 'ca.pem'", None),
        ("url = 'ldaps://localhost:1636'", Some("UnknownIssuer")),
        ("url = 'ldap://127.0.0.1:1389'\nca = 'ca.pem'", Some("certificate")),
        ("url = 'ldap://127.0.0.1:1'", Some("cannot ask the directory at ldap://127.0.0.1:1")),
        (&format!("{PLAIN}\nfilter = '(uid=bob)'"), None),
        (&format!("{PLAIN}\nfilter = '(uid=alice)'"), Some("does not list you")),
        (&format!("{PLAIN}\nbase = 'dc=example,dc=test'\nfilter = '(&(uid={{user}})(uid=b*))'"), None),
        (
            &format!("{PLAIN}\nbase = 'dc=example,dc=test'\nfilter = '(&(uid={{user}})(uid=a*))'"),
            Some("does not list you"),
        ),
    ] {
        let answer = sign_in(&company(directory, &[]), "bob", "bob-secret").await;
        match objection {
            None => assert_eq!(answer.map(drop).map_err(|error| error.to_string()), Ok(()), "{directory}"),
            Some(words) => assert_says(answer, words),
        }
    }
}

/// Only in this suite's own network may a test listen on every address.
#[test]
#[ignore = "./x test secure"]
fn the_command_line_signs_in_over_https() {
    let [certificate, key] = ["server.pem", "server.key"].map(|name| folder().join(name).display().to_string());
    let company = company(PLAIN, &["--listen", "0.0.0.0", "--tls-cert", &certificate, "--tls-key", &key]);
    let (url, files) = (company.gateway.url.replace("0.0.0.0", "localhost"), Files::new());
    let drover = |arguments: &[&str], input: &str| {
        let mut command = company.gateway.command(Path::new(PROGRAM).with_file_name("drover"));
        command.args(arguments).env("DROVER_GATEWAY", &url).env("DROVER_HOME", files.path("home"));
        command.env("SSL_CERT_FILE", folder().join("ca.pem"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // It may have ended without reading.
        let _ = process.stdin.take().unwrap().write_all(input.as_bytes());
        let output = process.wait_with_output().unwrap();
        (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    };
    let says = |arguments: &[&str], input: &str, succeeds: bool, words: &str| {
        let answer = drover(arguments, input);
        assert!(answer.0 == succeeds && answer.1.contains(words), "{arguments:?}: {answer:?}");
    };
    says(&["runs"], "", false, "drover login");
    says(&["login", "--user", "bob"], "guess\n", false, "the name or the password is wrong");
    says(&["login", "--user", "bob"], "bob-secret\n", true, "as bob, for Hive only");
    says(&["runs"], "", true, "");
    let kept = fs::metadata(files.path("home/logins.json")).unwrap();
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&kept) & 0o777, 0o600);
    says(&["logout"], "", true, "Signed out");
    says(&["runs"], "", false, "drover login");
    says(&["login"], "drover_0\n", false, "the token is wrong");
    says(&["login"], company.token("carol"), true, "as carol\n");
    assert!(company.audited().contains(&"bob sign-out".to_owned()));
}
