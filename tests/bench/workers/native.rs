//! Times Drover's native compiler. `timers.py` describes what a worker does.

use std::hint::black_box;
use std::time::Instant;
use std::{fs, io};

use anyhow::{Context, Result};
use drover_compiler::{Document, Options, check};

fn compile(json: &str) -> Result<String> {
    let checked = check(&Document::parse(json)?, &Options::default());
    Ok(checked.script().with_context(|| checked.diagnostics[0].message())?.text)
}

fn main() -> Result<()> {
    for request in io::stdin().lines() {
        let request = request?;
        let (budget, path) = request.split_once(' ').context("expected SECONDS PATH")?;
        let (budget, json) = (budget.parse::<f64>()?, fs::read_to_string(path)?);
        let (mut best, mut spent) = (f64::INFINITY, 0.0);
        while spent < budget {
            let start = Instant::now();
            black_box(compile(black_box(&json))?);
            let seconds = start.elapsed().as_secs_f64();
            (best, spent) = (best.min(seconds), spent + seconds);
        }
        println!("{best}");
    }
    Ok(())
}
