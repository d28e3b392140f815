//! The user's own code: a partitioner, functions, and a loader and a storer that reach no files.

use drover_engine_tests::flow::Flow;
use drover_engine_tests::sandbox::build_jar;
use serde_json::json;

use crate::ENGINE;

const PARTITIONER: &str = "
public class ByTens extends org.apache.hadoop.mapreduce.Partitioner<org.apache.pig.impl.io.PigNullableWritable, Object> {
    public int getPartition(org.apache.pig.impl.io.PigNullableWritable key, Object value, int count) {
        return key.isNull() ? 0 : (Integer) key.getValueAsPigType() / 10 % count;
    }
}";
const FUNCTION: &str = "
public class Twice extends org.apache.pig.EvalFunc<Long> {
    public Long exec(org.apache.pig.data.Tuple row) throws java.io.IOException {
        return row.get(0) == null ? null : 2L * (Integer) row.get(0);
    }
}";

fn with_jar() -> Flow {
    let mut flow = Flow::on(ENGINE);
    build_jar(ENGINE, &flow.path("shop.jar"), &[("ByTens", PARTITIONER), ("Twice", FUNCTION)]);
    let functions = json!([{ "name": "twice", "class": "shop.Twice", "returns": "bigint" }]);
    flow.node("own", "set", json!({ "engine": "pig", "resources": ["${root}/shop.jar"], "functions": functions }));
    flow.read("a", "k int", "21\n1\n12\n2\n22\n11\n\\N\n");
    flow
}

fn files(flow: &Flow) -> Vec<String> {
    (0..3)
        .map(|part| {
            std::fs::read_to_string(flow.path(&format!("out/part-r-0000{part}")))
                .unwrap()
                .replace('\n', " ")
                .replace('\t', ":")
        })
        .collect()
}

#[test]
fn a_partitioner_chooses_the_files_and_a_function_is_called() {
    let mut flow = with_jar();
    let spread = json!({ "partitioner": "shop.ByTens", "parallel": 3 });
    flow.node("grouped", "group", json!({ "keys": ["k"] }))
        .with(spread.clone())
        .select("kept", &["twice(k) AS n"])
        .store("out")
        .run();
    assert_eq!(files(&flow), [r"2 4 \N ", "22 24 ", "42 44 "]);

    flow.read("b", "k int", "\\N\n13\n");
    flow.node("grouped", "coGroup", json!({ "inputs": ["a", "b"], "keys": [["k"], ["k"]], "inner": [false, true] }))
        .with(spread);
    flow.select("kept", &["k", "size(a) AS n"]).run();
    assert_eq!(files(&flow), [r"\N:1 ", "13:0 ", ""]);

    flow.json["nodes"]["grouped"]["partitioner"] = "shop.Missing".into();
    assert!(flow.attempt().failure.unwrap().1.contains("shop.Missing"));
}

#[test]
fn a_function_in_python_is_that_of_its_own_file() {
    let mut flow = Flow::on(ENGINE);
    flow.read("a", "k int", "21\n1\n");
    flow.select("scaled", &["scale(k) AS n", "same(k) AS k"]).store("out");
    for (factor, wanted) in [(2, ["2|1", "42|21"]), (3, ["3|1", "63|21"])] {
        let define = |name, factor| format!("@outputSchema('n:long')\ndef {name}(k):\n  return long(k * {factor})\n");
        std::fs::write(flow.path("sums.py"), define("byFactor", factor) + &define("same", 1)).unwrap();
        let function =
            |name, class| json!({ "name": name, "class": class, "file": "${root}/sums.py", "returns": "bigint" });
        flow.json["nodes"]["own"] =
            json!({ "kind": "set", "functions": [function("scale", "byFactor"), function("same", "same")] });
        flow.run();
        assert_eq!(flow.sorted("out"), wanted);
    }
}

/// Its addresses are `shelf:/FOLDER`, which is no path that Hadoop knows.
const SHELF: &str = r#"
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
public class Shelf extends org.apache.pig.builtin.PigStorage {
    public Shelf() { super("\t", "-noschema"); }
    public String relativeToAbsolutePath(String address, Path folder) { return address; }
    public String relToAbsPathForStoreLocation(String address, Path folder) { return address; }
    public void setLocation(String address, Job job) throws IOException { super.setLocation(address.substring(6), job); }
    public void setStoreLocation(String address, Job job) throws IOException { super.setStoreLocation(address.substring(6), job); }
    public org.apache.pig.ResourceStatistics getStatistics(String address, Job job) { return null; }
    public void storeSchema(org.apache.pig.ResourceSchema schema, String address, Job job) {}
}"#;

#[test]
fn rows_come_from_an_address_and_go_to_others_unless_an_assert_fails() {
    let mut flow = Flow::on(ENGINE);
    build_jar(ENGINE, &flow.path("shelf.jar"), &[("Shelf", SHELF)]);
    std::fs::write(flow.path("rows.txt"), "1\n2\n").unwrap();
    let at = |name: &str| json!({ "kind": "custom", "pigFunction": "shop.Shelf", "pigAddress": format!("shelf:${{root}}/{name}") });
    flow.json["nodes"] = json!({
        "own": { "kind": "set", "resources": ["${root}/shelf.jar"] },
        "rows": { "kind": "read", "format": at("rows.txt"), "columns": [{ "name": "k", "type": "int" }] },
        "small": { "kind": "assert", "inputs": ["rows"], "condition": "k < 2" },
        "first": { "kind": "store", "inputs": ["small"], "format": at("first") },
        "second": { "kind": "store", "inputs": ["small"], "format": at("second") },
    });
    assert_eq!(flow.attempt().failure.unwrap().0, "small");
    assert!(!flow.path("first").exists());

    flow.json["nodes"]["small"]["condition"] = "k < 3".into();
    let run = flow.attempt();
    assert_eq!((run.failure, run.published), (None, vec!["first".into(), "second".into()]));
    assert_eq!([flow.sorted("first"), flow.sorted("second")], [["1", "2"]; 2]);
}
