//! A random workflow stores Hive's rows whichever engine each node has, and with a program that changes nothing.

use drover_engine_tests::Engine;
use drover_engine_tests::flow::Flow;
use drover_engine_tests::sandbox::{is_thorough, number_in, seed};
use serde_json::json;

use crate::case::Case;
use crate::{compare, generate, memory, outcome};

const COPY: &str = "import org.apache.hadoop.io.*;
public class Copy extends org.apache.hadoop.mapreduce.Mapper<LongWritable, Text, Text, NullWritable> {
  protected void map(LongWritable at, Text line, Context context) throws java.io.IOException, InterruptedException {
    context.write(line, NullWritable.get());
  }
}";

fn mixed(case: &Case, random: &mut fastrand::Rng) -> Flow {
    let mut flow = case.flow(Engine::Hive);
    for node in &case.nodes {
        flow.json["nodes"][&node.name]["engine"] = json!(if random.bool() { "hive" } else { "pig" });
    }
    let store = case.of_kind("store").find(|store| !case.is_ordered(&store.inputs[0]));
    if let Some(store) = store.filter(|_| random.bool()) {
        let columns = case.check().columns(&store.inputs[0]);
        let mut copy = json!({ "kind": "mapReduceJava", "inputs": store.inputs, "columns": columns, "mapper": "Copy" });
        copy["sources"] = json!({ "Copy.java": COPY });
        // A program's lines cannot hold every complex value.
        if columns.iter().all(|column| !column.data_type.to_string().contains('<')) {
            flow.json["nodes"]["copy"] = copy;
            flow.json["nodes"][&store.name]["inputs"] = json!(["copy"]);
        }
    }
    flow
}

#[test]
fn any_mixture_stores_hives_rows() {
    let count = number_in("DROVER_COUNT").unwrap_or(if is_thorough() { 200 } else { 4 });
    let (mut compared, mut faulty) = (0, Vec::new());
    for seed in seed()..seed() + count {
        let (case, mut random) = (generate::case(seed), fastrand::Rng::with_seed(seed));
        let flow = (0..10).map(|_| mixed(&case, &mut random)).find(|flow| !flow.check().has_errors());
        let (Some(flow), Ok(hive)) = (flow, memory::hive_outcome(&case)) else { continue };
        let fault = match outcome::run_flow(&case, &flow) {
            Ok(mixed) => compare::difference(&case, &hive, &mixed),
            Err(verdict) => Some(verdict.details),
        };
        compared += 1;
        println!("Seed {seed}: {}", fault.as_ref().map_or("the same".into(), |it| format!("{it}\n{}", flow.json)));
        faulty.extend(fault.map(|_| seed));
    }
    assert!(faulty.is_empty() && compared > count / 2, "of {compared} workflows, the seeds {faulty:?} show faults");
}
