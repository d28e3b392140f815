//! A gateway that is `alice` to the cluster, and may act for `bob` alone.

use std::process::Command;
use std::{env, fs};

use drover_engine_tests::flow::Flow;
use drover_protocol::catalog::{Answer, Entry, Kind, Question};
use drover_protocol::{Action, Outcome, Role, Statement, Step};
use drover_testkit::Gateway;
use serde_json::json;
use tempfile::NamedTempFile;

use crate::programs::jar;
use crate::site::{Run, gateway, hdfs, user_of};

/// The digests of the tokens `bob` and `carol`.
const USERS: &str = "
users.bob = { code = true, tokens = ['sha256:81b637d8fcd2c6da6359e6963113a1170de795e4b725b84d1e0b4cfd9ec58ce9'] }
users.carol = { code = true, tokens = ['sha256:4c26d9074c27d89ede59270c0ac14b71e071b15239519f75474b2f3ba63481f5'] }";

/// Pig, a jar, and Pig again. None of their jobs has a reducer.
fn chain() -> Flow {
    let mut flow = Flow::new();
    flow.read("rows", "n int", "1\n2\n").with(json!({ "engine": "pig" }));
    jar(&mut flow, "copied", "copy");
    flow.store("out").with(json!({ "engine": "pig" }));
    flow
}

/// Calls it as `bob`.
fn shared_gateway(users: &NamedTempFile) -> Gateway {
    fs::write(users, USERS).unwrap();
    let variables = ["CLUSTER_HADOOP", "CLUSTER_PIG", "CLUSTER_ROARING", "CLUSTER_JVM"].map(|it| ["--pass-env", it]);
    let mut gateway = gateway(&[&["--users", users.path().to_str().unwrap()], variables.as_flattened()].concat());
    gateway.token = "bob".to_owned();
    gateway
}

async fn assert_carol_is_refused(mut gateway: Gateway, flow: &Flow) {
    gateway.token = "carol".to_owned();
    let run = Run::submit(&gateway, flow.checked().job(false).unwrap()).await.finish().await;
    assert!(run.failure().1.contains("not allowed to impersonate carol"), "{:?}", run.failure());
}

#[tokio::test]
#[ignore = "./x test cluster"]
async fn pig_and_a_jar_run_as_their_user() {
    let _turn = crate::site::DEFAULT_STAGING.lock().await;
    let (flow, users) = (chain(), NamedTempFile::new().unwrap());
    let gateway = shared_gateway(&users);
    let run = Run::start(&gateway, &flow).await.finish().await;
    assert_eq!((run.outcome(), run.warnings()), (&Outcome::Succeeded, Vec::new()));
    assert_eq!(hdfs::rows(&flow.path("out")).await, ["1", "2"]);
    assert_eq!(hdfs::owner(&flow.path("out")).await, "bob");
    assert!(run.applications().len() >= 2);
    for (_, id) in run.applications().keys() {
        assert_eq!(user_of(id).await, "bob");
    }
    assert_carol_is_refused(gateway, &flow).await;
}

#[tokio::test]
#[ignore = "./x test cluster"]
async fn folders_are_listed_with_their_users_rights() {
    let (flow, users) = (Flow::new(), NamedTempFile::new().unwrap());
    fs::create_dir_all(flow.path("a [folder]/inner")).unwrap();
    fs::write(flow.path("a [folder]/Rows.txt"), "12345").unwrap();
    hdfs::copy(&flow.path("")).await;
    let (mut gateway, folder) = (shared_gateway(&users), flow.path("a [folder]").display().to_string());
    let list = async |gateway: &Gateway, path: &str, search: &str| {
        let question = Question::Folder { path: path.into(), search: search.into() };
        gateway.client().ask(&question, &mut |_| ()).await.map_err(|error| error.to_string())
    };
    let file = Entry { bytes: Some(5), ..Entry::new(format!("{folder}/Rows.txt"), Kind::File) };
    let entries = vec![file.clone(), Entry::new(format!("{folder}/inner"), Kind::Folder)];
    assert_eq!(list(&gateway, &folder, "").await, Ok(Answer::List { entries, total: 2 }));
    assert_eq!(list(&gateway, &folder, "rOW").await, Ok(Answer::List { entries: vec![file], total: 1 }));
    assert!(list(&gateway, &format!("{folder}/none"), "").await.unwrap_err().contains("does not exist"));
    assert!(list(&gateway, &format!("file:{folder}"), "").await.unwrap_err().contains("only the folders of HDFS"));

    gateway.token = "carol".to_owned();
    assert!(list(&gateway, &folder, "").await.unwrap_err().contains("not allowed to impersonate carol"));
}

/// As `hadoop fs`, with the tickets that the gateway has too.
fn shell(arguments: &[&str]) -> String {
    let launcher = format!("{}/hadoop.sh", env::var("DROVER_CLUSTER").unwrap());
    let output = Command::new(launcher).arg("fs").args(arguments).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[tokio::test]
#[ignore = "./x test kerberos"]
async fn under_kerberos_code_gets_its_users_tokens_and_not_the_gateways_tickets() {
    let (flow, users) = (chain(), NamedTempFile::new().unwrap());
    let (gateway, [root, out]) = (shared_gateway(&users), ["", "out"].map(|it| flow.path(it).display().to_string()));
    shell(&["-Dfs.permissions.umask-mode=000", "-put", &root, "/tmp"]);
    shell(&["-chmod", "-R", "777", &root]);
    let run = Run::submit(&gateway, flow.checked().job(false).unwrap()).await.finish().await;
    assert_eq!((run.outcome(), run.warnings()), (&Outcome::Succeeded, Vec::new()));
    assert_eq!(
        (shell(&["-stat", "%u", &out]), shell(&["-cat", &format!("{out}/p*")])),
        ("bob\n".into(), "1\n2\n".into())
    );

    let mut job = flow.checked().job(false).unwrap();
    let script = [
        format!("a = LOAD '{out}'"),
        format!("STORE a INTO '{root}/first'"),
        "exec".to_owned(),
        format!("STORE a INTO '{root}/second'"),
        "exec".to_owned(),
        format!("fs -cat {}", env::var("KRB5CCNAME").unwrap().replace("FILE:", "file://")),
    ];
    let statements = script.map(|text| Statement { text, ..Statement::default() }).into();
    let action = Action::Pig { statements, columns: Vec::new(), staged: None };
    job.steps =
        vec![Step { title: "Script".into(), node: None, role: Role::Stage, lane: 0, needs: Vec::new(), action }];
    let run = Run::submit(&gateway, job).await.finish().await;
    assert!(run.failure().1.contains("Permission denied"), "{:?}", run.failure());
    assert_eq!(shell(&["-cat", &format!("{root}/second/p*")]), "1\n2\n");
    assert_carol_is_refused(gateway, &flow).await;
}
