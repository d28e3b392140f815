//! `drover sample` and `drover explain`: jobs that look at one node.

use drover_compiler::catalog::{self, SAMPLE_ROWS, Sampling};
use serde_json::json;

use crate::arguments::{Binding, FLOW, Json};
use crate::output::{FAULT, Outcome, fail, harmless, print, print_json};
use crate::run::{RunOptions, rows_of};
use crate::{add_offered, load, note};

#[derive(clap::Args)]
#[command(mut_arg("counters", |it| it.hide(true)))]
pub struct Sample {
    #[arg(help = FLOW)]
    flow: String,
    /// The Read
    #[arg(long)]
    node: String,
    /// At most this many
    #[arg(long, default_value_t = SAMPLE_ROWS[0], value_parser = clap::value_parser!(u32).range(1..=SAMPLE_ROWS[1].into()))]
    rows: u32,
    /// Only of this partition
    #[arg(long, value_name = "KEY=VALUE/...")]
    partition: Option<String>,
    #[command(flatten)]
    binding: Binding,
    #[command(flatten)]
    gateway: RunOptions,
}

#[derive(clap::Args)]
#[command(mut_arg("counters", |it| it.hide(true)))]
pub struct Explain {
    #[arg(help = FLOW)]
    flow: String,
    /// Any node that gives rows
    #[arg(long)]
    node: String,
    #[command(flatten)]
    binding: Binding,
    #[command(flatten)]
    gateway: RunOptions,
    #[command(flatten)]
    json: Json,
}

pub fn sample(Sample { flow, node, rows, partition, binding, gateway }: &Sample) -> Outcome {
    let (flow, mut options) = load(flow, binding, false)?;
    add_offered(&flow, &mut options, gateway)?;
    let sampling = Sampling::new(&flow.document, &options, node, *rows, partition.as_deref());
    let sampling = sampling.map_err(|why| fail(FAULT, why))?;
    let rows = rows_of(&sampling.job, flow.folder(), gateway)?.pop().map(|(_, rows)| rows);
    let sample = sampling.sample(&rows.unwrap_or_default()).map_err(|why| fail(FAULT, why))?;
    sample.notes.iter().for_each(|text| note(format_args!("note: {text}")));
    print(&sample.text)
}

pub fn explain(Explain { flow, node, binding, gateway, json }: &Explain) -> Outcome {
    let (flow, mut options) = load(flow, binding, json.on)?;
    add_offered(&flow, &mut options, gateway)?;
    let job = catalog::explain(&flow.document, &options, node).map_err(|why| fail(FAULT, why))?;
    for (step, rows) in rows_of(&job, flow.folder(), gateway)? {
        let (step, lines) = (&job.steps[step], Vec::from_iter(rows.into_iter().flatten().flatten()));
        if json.on {
            print_json(&json!({ "node": step.node, "plan": lines.join("\n") }))?;
        } else {
            let lines = lines.iter().flat_map(|it| it.lines()).map(|line| harmless(&line.replace('\t', "    ")) + "\n");
            print(&format!("-- {}\n{}\n", harmless(&step.title), lines.collect::<String>()))?;
        }
    }
    Ok(())
}
