//! `NOSASL`, `NONE` and `LDAP`, on both transports, and the rest of a URL.

use super::*;

#[tokio::test]
#[ignore = "./x test secure"]
async fn each_mode_takes_a_login() {
    assert_logs_in("localhost:10001/;auth=noSasl;user=carol", "carol").await;
    assert_logs_in("localhost:10002", "drover").await;
    assert_logs_in("localhost:10007/default;transportMode=http;httpPath=cliservice;user=carol", "carol").await;
    assert_logs_in(&format!("localhost:10005/;{ALICE}"), "alice").await;
    let password = file("bob-secret\n");
    assert_logs_in(&format!("{WEB}\nuser = 'bob'\npassword-file = {:?}", password.path()), "bob").await;
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn a_wrong_login_is_named() {
    let wrong = "user=alice;password=wrong-secret";
    assert_refused(&[
        (&format!("localhost:10005/;{wrong}"), "refused the login of `alice`"),
        ("localhost:10005/;user=nobody;password=alice-secret", "refused the login of `nobody`"),
        (&format!("{WEB};{wrong}"), "refused the login of `alice`: 401"),
        (&format!("localhost:10005/nowhere;{ALICE}"), "nowhere"),
        (&format!("localhost:10005/;{ALICE};hive.server2.proxy.user=carol"), "hadoop.proxyuser."),
        (&format!("{WEB};user=bob;password=bob-secret;hive.server2.proxy.user=alice"), "hadoop.proxyuser."),
    ])
    .await;
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn a_url_for_another_mode_is_put_right() {
    assert_refused(&[
        ("localhost:10001", "add auth=noSasl"),
        ("localhost:10002/;auth=noSasl", "remove auth=noSasl"),
        ("localhost:10007", "add transportMode=http"),
        ("localhost:10007/;auth=noSasl", "add transportMode=http"),
        ("localhost:10002/;transportMode=http", "check transportMode"),
        ("localhost:10007/;transportMode=http;httpPath=elsewhere", "check httpPath"),
        ("localhost:10004", "Connection refused"),
    ])
    .await;
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn an_account_acts_for_another() {
    for cluster in ["localhost:10005/", WEB] {
        assert_eq!(who(&gateway(&format!("{cluster};{ALICE};hive.server2.proxy.user=bob"))).await.unwrap(), "bob");
    }
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn the_database_settings_and_variables_of_a_url_reach_the_session() {
    let plain = Gateway::start(PROGRAM, ["--hive", "localhost:10002"]);
    let created = run(&plain, [step(Role::Prepare, "it", [work("CREATE DATABASE IF NOT EXISTS sales")])]).await;
    assert_eq!(created.outcome(), &Outcome::Succeeded);
    let url = "jdbc:hive2://localhost:10002/sales;user=carol?tez.queue.name=etl#day=a%3Bb";
    let queries = ["SELECT current_database(), logged_in_user()", "SET tez.queue.name", "SET hivevar:day"];
    let run = run(&Gateway::start(PROGRAM, ["--hive", url]), queries.map(show)).await;
    assert_eq!(run.rows(), ["sales|carol", "tez.queue.name=etl", "hivevar:day=a;b"]);
}

#[tokio::test]
#[ignore = "./x test secure"]
async fn a_job_runs_on_the_cluster_that_it_names() {
    let clusters = [section("a", "localhost:10002/;user=ann"), section("b", &format!("{WEB};{ALICE}"))].concat();
    let config = file(&format!("default-cluster = 'b'\n{clusters}"));
    let gateway = Gateway::start(PROGRAM, ["--config", config.path().to_str().unwrap()]);
    assert_eq!(gateway.client().status().await.unwrap().clusters, ["b", "a"]);
    assert_eq!(who(&gateway).await.unwrap(), "alice");

    let (on, job) =
        (|name: &str| gateway.client().on_cluster(Some(name.to_owned())), job([show("SELECT logged_in_user()")]));
    assert_eq!(Run::submit_by(&on("a"), &job).await.finish().await.rows(), ["ann"]);
    let refusal = on("c").submit(&job).await.unwrap_err().to_string();
    assert!(refusal.contains("`c`") && refusal.contains("b, a"), "{refusal}");
}
