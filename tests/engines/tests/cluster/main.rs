//! Workflows on real HDFS and YARN, with Hive on Tez and Pig on MapReduce. `./x test cluster` starts them.

mod doctor;
mod failures;
mod people;
mod programs;
mod site;
mod stopping;

use std::path::Path;

use drover_engine_tests::Engine;
use drover_engine_tests::flow::{Flow, declared, outputs};
use drover_engine_tests::sandbox::build_jar;
use drover_protocol::{ApplicationState, Outcome};
use serde_json::json;

use programs::{jar, java};
use site::{Run, applications, gateway, hdfs};

const LABEL: &str = "@SuppressWarnings(\"deprecation\")
public class Label extends org.apache.hadoop.hive.ql.exec.UDF {
  public String evaluate(Integer id) { return \"no. \" + id; }
}";

/// Hive, a mapper that does this with each `line`, Pig, a jar on HDFS, and Hive with an uploaded function.
fn chain(mapper: &str) -> Flow {
    let escaped = || json!({ "format": { "escape": "\\" } });
    let rows =
        ["1|a\\\tb|1.50", r"2|one\ntwo\r\n|\N", r"3|\N|-0.25", "4||7.00", r"5|\\N é 数据|0.01", "6|dropped|9.00"];
    let columns = "id int, note string, amount decimal(7,2)";
    let mut flow = Flow::new();
    build_jar(Engine::Hive, &flow.path("label.jar"), &[("Label", LABEL)]);
    let function = json!({ "name": "label", "class": "shop.Label", "returns": "string" });
    flow.node(
        "label",
        "set",
        json!({ "engine": "hive", "resources": [flow.path("label.jar")], "functions": [function] }),
    );
    flow.read("rows", columns, &rows.map(|row| row.replace('|', "\t") + "\n").concat()).with(escaped());
    flow.filter("kept", "id < 6");
    java(&mut flow, "mapped", columns, mapper);
    let totals = outputs(&["id", "note", "sum(amount) AS total", "count(*) AS n"]);
    flow.node("totals", "groupBy", json!({ "engine": "pig", "keys": ["id", "note"], "columns": totals }));
    let declared = declared("id int, note string, total decimal(9,2), n bigint");
    jar(&mut flow, "copied", "copy").with(json!({ "jar": "hdfs://${root}/in/driver.jar", "columns": declared }));
    flow.select("labelled", &["label(id) AS label", "note", "length(note) AS size", "total", "n"]);
    flow.store("out").with(escaped());
    flow
}

#[tokio::test]
#[ignore = "./x test cluster"]
async fn rows_pass_from_hive_through_java_pig_and_a_jar_to_hive() {
    let _turn = crate::site::DEFAULT_STAGING.lock().await;
    let flow = chain(&"context.write(line, NullWritable.get());".repeat(2));
    let (gateway, staging) = (gateway(&[]), Path::new("/tmp/drover-alice"));
    let mut run = Run::start(&gateway, &flow).await;
    run.until(|run| !run.applications().is_empty()).await;
    let outer = staging.join(&hdfs::names(staging).await[0]);
    let inner = outer.join(&hdfs::names(&outer).await[0]);
    assert!(hdfs::may_list("hive", &inner).await && !hdfs::may_list("bob", &inner).await);
    let run = run.finish().await;
    assert_eq!((run.outcome(), run.warnings()), (&Outcome::Succeeded, Vec::new()));
    let expected = [
        r"no. 1|a\|b|3|3.00|2",
        r"no. 2|one\ntwo\r\n|9|\N|2",
        r"no. 3|\N|\N|-0.50|2",
        "no. 4||0|14.00|2",
        r"no. 5|\\N é 数据|7|0.02|2",
    ];
    assert_eq!(hdfs::rows(&flow.path("out")).await, expected);
    assert_eq!(hdfs::names(staging).await, [""; 0]);
    let trash = format!("/user/alice/.Trash/Current{}", staging.display());
    assert_eq!(hdfs::names(trash.as_ref()).await, [""; 0]);

    let shown = run.applications();
    let mut engines: Vec<_> = shown.keys().map(|(step, _)| run.engine_of(*step)).collect();
    engines.dedup();
    assert_eq!(engines, ["hive", "mapReduce", "pig", "mapReduce", "hive"]);
    assert!(shown.values().all(|it| it.state == ApplicationState::Succeeded && it.fraction == 1.0), "{shown:#?}");
    let on_yarn = applications(&run.tag()).await;
    assert!(on_yarn.keys().all(|id| shown.values().any(|it| it.id == *id)) && on_yarn.len() >= 5, "{on_yarn:?}");
}
