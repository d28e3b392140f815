//! Tokens, grants, what each user sees, and the limits on them. No Hive is needed.

use std::fs;
use std::net::TcpListener;

use drover_client::{Client, Upload};
use drover_protocol::{Credentials, Outcome, Role, SignInWays, User};
use reqwest::Method;
use serde_json::Value;

use super::*;
use crate::http::{assert_refused, request};
use crate::programs::{stages, steps_of};
use crate::uploads::{adding, with_files};

/// Its Hive never answers, so a job runs until it is cancelled.
fn company(options: &[&str]) -> (Company, TcpListener) {
    let hive = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = hive.local_addr().unwrap().to_string();
    (Company::start(Files::new(), &[&["--hive", &address, "--hive-timeout", "600"], options].concat()), hive)
}

#[tokio::test]
async fn a_user_sees_and_cancels_only_their_own_jobs() {
    let (company, _hive) = company(&[]);
    let secret = job([show("SELECT 'a literal'")]);
    let run = company.submit("alice", &secret).await;
    let own = format!("/api/jobs/{}", run.id);
    for (method, rest) in [("GET", ""), ("GET", "/job"), ("GET", "/events"), ("POST", "/cancel"), ("POST", "/resume")] {
        assert_refused(company.call("bob", method.parse().unwrap(), &format!("{own}{rest}")), 404, "no such job").await;
    }
    for rest in ["/results/0", "/results/0/csv"] {
        assert_refused(company.call("bob", Method::GET, &format!("{own}{rest}")), 404, "no such job").await;
    }
    let history = async |user| company.call(user, Method::GET, "/api/jobs").send().await.unwrap().text().await.unwrap();
    assert!(history("alice").await.contains(&run.id));
    assert_eq!(history("bob").await, "[]");
    // The same job from another user is no repetition.
    assert_ne!(company.submit("bob", &secret).await.id, run.id);

    company.client("alice").cancel(&run.id).await.unwrap();
    assert_eq!(run.finish().await.outcome(), &Outcome::Cancelled);
    let audited = company.audited();
    assert_eq!(audited[..4], ["- start", "alice submit", "bob submit", "alice cancel"]);
    assert!(!company.audit_log().contains("a literal") && !company.audit_log().contains(company.token("alice")));
}

#[tokio::test]
async fn code_needs_a_grant_and_an_upload_is_its_senders_alone() {
    let company = Company::start(Files::new(), &["--hive", "127.0.0.1:0", "--pig", "true", "--hadoop", "true"]);
    let [alice, bob, carol] = ["alice", "bob", "carol"].map(|user| company.client(user));
    let upload = Upload::read(company.files.write("mine.jar", "bytes").as_ref()).unwrap();
    let with_jar =
        with_files([step(Role::Prepare, "own", [adding("ADD JAR", "mine.jar")])], &[("mine.jar", &upload.id)]);
    let script = job([pig_script(Role::Stage, &["fs -ls"])]);
    for code in [&with_jar, &script, &job(steps_of(stages(["Words", "", ""]), None))] {
        assert_says(bob.submit(code).await, "is code, which `bob` may not run");
    }
    assert_says(bob.upload(&upload).await, "`code = true`");

    alice.upload(&upload).await.unwrap();
    assert!(alice.has(&upload).await.unwrap() && !carol.has(&upload).await.unwrap());
    assert_says(carol.submit(&with_jar).await, "has not been uploaded");
    assert_eq!(company.audited(), [&["- start"][..], &["bob forbidden"; 4], &["alice upload"]].concat());

    company.edit_users("code = false", "code = true # Granted");
    bob.upload(&upload).await.unwrap();
}

#[tokio::test]
async fn a_change_to_the_file_of_users_counts_at_once() {
    let (company, _hive) = company(&[]);
    let (alice, health) = (company.client("alice"), || request(&company.gateway, Method::GET, "/health"));
    assert_eq!(company.gateway.token, "");
    assert_eq!(alice.user().await.unwrap(), User { name: Some("alice".to_owned()), may_run_code: true });
    assert_eq!(alice.sign_in_ways().await.unwrap(), SignInWays { users: true, password: false });
    let credentials = Credentials { user: "alice".to_owned(), password: company.token("alice").to_owned() };
    assert_says(alice.sign_in(&credentials).await, "takes a token and no password");
    let text = fs::read_to_string(company.files.path("users.toml")).unwrap();
    let digest = text.split('\'').nth(1).unwrap();
    for wrong in ["", digest, &company.token("alice")[1..]] {
        assert_says(Client::new(&company.gateway.url, Some(wrong)).unwrap().status().await, "administrator");
    }

    company.edit_users("code = true", "disabled = true");
    assert_says(alice.status().await, "`alice` is disabled");
    company.edit_users("disabled = true", "disabled = yes");
    assert_says(company.client("bob").status().await, "file of users is broken");
    assert_refused(health(), 503, "file of users is broken").await;
    company.edit_users("disabled = yes", "");
    alice.status().await.unwrap();
    assert_eq!(health().send().await.unwrap().text().await.unwrap(), r#"{"status":"ok"}"#);
    company.edit_users(&format!("'{digest}'"), "");
    assert_says(alice.status().await, "the token is wrong");
}

#[test]
fn a_mistake_in_the_set_up_is_named_and_no_token_is_quoted() {
    let (files, (token, digest)) = (Files::new(), new_token());
    let ldap = "[ldap]\nurl = 'ldaps://localhost'\nuser-dn";
    for (text, words) in [
        (format!("[users.alice]\ntokens = ['{token}']"), "a token of `alice` is not a digest"),
        (format!("[users.alice]\ntokens = '{token}'"), "line 2"),
        (format!("[users.a]\ntokens = ['{digest}']\n[users.b]\ntokens = ['{digest}']"), "`b` is listed twice"),
        ("[users.'../a']".to_owned(), "cannot be a user"),
        ("[users.'']".to_owned(), "cannot be a user"),
        ("[users.a]\njava = true".to_owned(), "unknown field `java`"),
        (format!("{ldap} = 'uid=alice'"), "must hold {user}"),
        (format!("{ldap} = '{{user}}'\nfilter = '(('"), "not an LDAP filter"),
        (format!("{ldap} = '{{user}}'\nfilter = '(cn=etl)'\nbase = 'dc=test'"), "`filter` must hold {user}"),
        (format!("{ldap} = '{{user}}'\nca = 'numbers'"), "no certificate"),
    ] {
        let said = refusal_to_start(&files, &["--pig", "true", "--users", &files.write("users.toml", &text)]);
        assert!(said.contains(words) && !said.contains(&token), "{said}");
    }
    let users = files.write("users.toml", "");
    assert!(refusal_to_start(&files, &["--sandbox", "--users", &users]).contains("cannot be used with"));
    let open = ["--pig", "true", "--users", &users, "--writable", &files.path("")];
    assert!(refusal_to_start(&files, &open).contains("would give away"));
}

#[tokio::test]
async fn one_who_calls_too_often_is_told_to_wait_and_others_are_not() {
    let (company, _hive) = company(&["--rate-limit", "1"]);
    company.client("alice").status().await.unwrap();
    let refusal = company.call("alice", Method::GET, "/api/status").send().await.unwrap();
    let wait: u32 = refusal.headers()["retry-after"].to_str().unwrap().parse().unwrap();
    assert!(refusal.status() == 429 && (1..=61).contains(&wait), "{refusal:?}");

    let sign_in = |body: String| request(&company.gateway, Method::POST, "/api/sign-in").body(body);
    assert_refused(sign_in("x".repeat(5000)), 413, "larger than 4 KiB").await;
    assert_refused(sign_in(r#"{"user": "a", "password": 1234}"#.to_owned()), 400, "expected JSON").await;
    let mut statuses = Vec::new();
    while statuses.last() != Some(&429) {
        let body = r#"{"user": "Alice", "password": "guess"}"#.to_owned();
        statuses.push(sign_in(body).send().await.unwrap().status().as_u16());
        assert!(statuses.len() < 20);
    }
    assert_eq!(statuses[..5], [401; 5]);

    assert_refused(request(&company.gateway, Method::GET, "/metrics"), 401, "token is missing").await;
    let metrics = company.call("bob", Method::GET, "/metrics").send().await.unwrap().text().await.unwrap();
    for line in [
        "drover_http_requests_total{status=\"429\"} 2",
        "drover_jobs_unfinished 0",
        "# TYPE drover_sign_ins_total counter",
    ] {
        assert!(metrics.lines().any(|own| own == line), "{line} in {metrics}");
    }
    let last: Value = serde_json::from_str(company.audit_log().lines().last().unwrap()).unwrap();
    assert_eq!([&last["action"], &last["address"]], ["failed-sign-in", "127.0.0.1"]);
    assert!(!company.audit_log().contains("guess"));
}
