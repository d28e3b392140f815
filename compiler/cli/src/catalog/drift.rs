//! `drover drift`, and the same comparison before a run.

use drover_client::Client;
use drover_compiler::Checked;
use drover_compiler::catalog::{Drift, Tables};
use serde_json::json;

use super::{Common, waiting};
use crate::arguments::{Binding, FLOW};
use crate::flow::Flow;
use crate::output::{FAULT, Outcome, WRONG_CALL, fail, harmless, print, print_json};
use crate::run::{RunOptions, call};
use crate::{add_offered, ensure_sound, load, note};

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = FLOW)]
    flow: String,
    /// Rewrite the file with the columns that the tables have now
    #[arg(long)]
    fix: bool,
    #[command(flatten)]
    binding: Binding,
    #[command(flatten)]
    common: Common,
}

pub fn drift(Arguments { flow, fix, binding, common: Common { gateway, json } }: &Arguments) -> Outcome {
    let (flow, mut options) = load(flow, binding, json.on)?;
    let tables = Tables::of(&add_offered(&flow, &mut options, gateway)?);
    if let Some(table) = tables.open.first() {
        return Err(fail(
            WRONG_CALL,
            format_args!("the name {table} needs a parameter's value: give it with -p or --date"),
        ));
    }
    let names = tables.names();
    let found = if names.is_empty() { Vec::new() } else { call(gateway, async |client| ask(client, &tables).await)? };
    match json.on {
        true => print_json(&json!({ "flow": flow.name, "tables": names, "drift": found }))?,
        false => print(&found.iter().flat_map(lines).map(|line| harmless(&line) + "\n").collect::<String>())?,
    }
    if *fix && found.iter().any(Drift::has_fix) {
        let mut document = flow.document.clone();
        found.iter().for_each(|drift| drift.fix(&mut document));
        flow.rewrite(&document.to_json())?;
        note(format_args!("Rewrote {}", flow.name));
        // Later nodes may use a column that is gone.
        ensure_sound(&Flow::load(&flow.name, false)?, &options, false)?;
    }
    if found.iter().all(|drift| *fix && drift.has_fix()) { Ok(()) } else { Err(FAULT.into()) }
}

/// The run goes on in any case: its own checks stop it where a difference would matter, and say why Hive cannot be asked.
pub fn warn(checked: &Checked, gateway: &RunOptions) -> Outcome {
    let tables = Tables::of(checked);
    if tables.names().is_empty() {
        return Ok(());
    }
    let found = call(gateway, async |client| Ok(ask(client, &tables).await.unwrap_or_default()))?;
    found.iter().flat_map(lines).for_each(|line| note(format_args!("warning: {line}")));
    if found.iter().any(Drift::has_fix) {
        note("note: `drover drift --fix` updates the workflow");
    }
    Ok(())
}

async fn ask(client: &Client, tables: &Tables) -> anyhow::Result<Vec<Drift>> {
    Ok(tables.drift(&client.describe(&tables.names(), &mut waiting()).await?))
}

fn lines(drift: &Drift) -> impl Iterator<Item = String> {
    drift.changes.iter().map(|change| format!("{} ({}): {change}", drift.node, drift.table))
}
