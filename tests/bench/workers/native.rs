//! Times Drover's native compiler, or with the argument `import` its importer. `timers.py` describes what a worker does.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;
use std::{env, fs, io};

use anyhow::{Context, Result, bail};
use drover_compiler::{Document, Options, check};
use drover_import::{File, Language, Level, Request};

/// That of the `drover` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn compile(file: File) -> Result<String> {
    let checked = check(&Document::parse(file.text)?, &Options::default());
    Ok(checked.script().with_context(|| checked.diagnostics[0].message())?.text)
}

fn import(script: File) -> Result<String> {
    let language = Language::of_file(script.name).context("not a script")?;
    let imported = drover_import::import(&Request { script, language, files: &[], parameters: &[] }).laid_out();
    // Keeping a query as text would be a short cut, so the benchmark's own scripts must not need it.
    let is_own = !script.name.starts_with(char::is_numeric);
    match imported.remarks.iter().find(|it| it.level() == Level::Error || is_own && it.level() == Level::Kept) {
        Some(remark) => bail!("{remark}"),
        None => Ok(imported.document.to_json()),
    }
}

/// The name and the text of a file, or of each file in a folder.
fn read(path: &Path) -> Result<Vec<(String, String)>> {
    let paths = match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?,
        Err(_) => vec![path.to_owned()],
    };
    paths
        .iter()
        .map(|it| Ok((it.file_name().unwrap_or_default().display().to_string(), fs::read_to_string(it)?)))
        .collect()
}

fn main() -> Result<()> {
    let work = if env::args().any(|it| it == "import") { import } else { compile };
    for request in io::stdin().lines() {
        let request = request?;
        let (budget, path) = request.split_once(' ').context("expected SECONDS PATH")?;
        let (budget, files) = (budget.parse::<f64>()?, read(path.as_ref())?);
        let (mut best, mut spent) = (f64::INFINITY, 0.0);
        while spent < budget {
            let start = Instant::now();
            for (name, text) in &files {
                black_box(work(black_box(File { name, text }))?);
            }
            let seconds = start.elapsed().as_secs_f64();
            (best, spent) = (best.min(seconds), spent + seconds);
        }
        println!("{best}");
    }
    Ok(())
}
