//! Under SQL-standard authorisation, a refusal says what to allow.

use drover_protocol::Purpose;

use super::*;

#[tokio::test]
#[ignore = "./x test secure"]
async fn a_refusal_names_the_setting() {
    let (gateway, needed) = (gateway("localhost:10009/;user=carol"), |text| statement(Purpose::NeededSetting, text));
    let meant = |text| drover_protocol::Statement { on_failure: Some("The folder is missing.".into()), ..work(text) };
    let files = Files::new();
    let create = format!("CREATE EXTERNAL TABLE others (n int) LOCATION '{}'", files.path(""));
    for (statement, words) in [
        (
            needed("SET hive.msck.path.validation=ignore"),
            "add hive.msck.path.validation to hive.security.authorization.",
        ),
        (work("SET mapreduce.job.name=x"), "sqlstd.confwhitelist.append"),
        (meant("DFS -test -e /"), "hive.users.in.admin.role"),
        (work("ADD FILE /etc/hosts"), "hive.users.in.admin.role"),
        (work("SELECT reflect('java.lang.Math', 'abs', 1)"), "hive.server2.builtin.udf.blacklist"),
        (meant(&create), "the user must own it"),
    ] {
        let run = run(&gateway, [step(Role::Prepare, "node", [statement])]).await;
        assert!(run.failure().1.contains(words), "{:?}", run.failure());
    }
    let restricted = ask(&super::gateway("localhost:10002?hive.users.in.admin.role=carol"), "SELECT 1").await;
    assert!(restricted.as_ref().unwrap_err().contains("hive.conf.restricted.list"), "{restricted:?}");
}
