//! Writes a workflow file for each script, and sums up.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use drover_import::{Imported, Level};
use indicatif::{ProgressBar, ProgressFinish};
use serde_json::json;

use super::scripts::{self, Scripts, Text};
use super::{Arguments, line};
use crate::note;
use crate::output::{FAULT, Outcome, WRONG_CALL, fail, print, print_json};
use crate::run::table::table;

struct Done {
    script: String,
    imported: Option<Imported>,
    /// Where its workflow is, or why that is nowhere.
    file: Result<PathBuf, String>,
}

impl Done {
    fn count(&self, level: Level) -> usize {
        self.imported.as_ref().map_or(0, |imported| imported.count(level))
    }

    fn has_failed(&self) -> bool {
        self.file.is_err() || self.count(Level::Error) > 0
    }
}

pub fn import(arguments: &Arguments) -> Outcome {
    let wrong_call = |cause| fail(WRONG_CALL, cause);
    let (folder, paths) = match &arguments.script {
        path if path == "-" => return Err(wrong_call("standard input has no name for --out to use".into())),
        folder if folder.is_dir() => (folder.as_path(), scripts::below(folder).map_err(wrong_call)?),
        script => (script.parent().unwrap_or(script), vec![script.clone()]),
    };
    let texts = Vec::from_iter(paths.iter().map(|path| Text::read(path, arguments.encoding)));
    let scripts = Scripts::new(arguments, texts.iter().flatten().cloned().collect()).map_err(wrong_call)?;
    let import = scripts.importer();
    let is_macros = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("macro"));
    let (paths, texts): (Vec<_>, Vec<_>) = paths.into_iter().zip(texts).filter(|(path, _)| !is_macros(path)).unzip();
    if paths.is_empty() {
        return Err(wrong_call(format!("{} has no .hql, .sql or .pig script", folder.display())));
    }

    let (out, mut all) = (arguments.out.as_deref().unwrap_or(folder), Vec::new());
    let bar = ProgressBar::new(paths.len() as u64).with_finish(ProgressFinish::AndClear);
    for ((path, text), target) in bar.wrap_iter(paths.iter().zip(texts).zip(targets(&paths))) {
        let (imported, target) =
            (text.and_then(|text| import(&text)), out.join(target.strip_prefix(folder).unwrap_or(&target)));
        let file = match &imported {
            Err(cause) => Err(cause.clone()),
            Ok(imported) if imported.is_refused() => Err(format!("{} gives no workflow", path.display())),
            Ok(imported) => write(target, &imported.document.to_json(), arguments.overwrite),
        };
        let done = Done { script: path.display().to_string(), imported: imported.ok(), file };
        bar.suspend(|| report(&done, arguments.json.on))?;
        all.push(done);
    }
    if !arguments.json.on {
        print(&summary(folder, &all))?;
    }
    if all.iter().any(Done::has_failed) { Err(FAULT.into()) } else { Ok(()) }
}

/// `a.hql` gives `a.drover.json`, unless there is an `a.pig` too: then both keep their endings.
fn targets(paths: &[PathBuf]) -> Vec<PathBuf> {
    let (short, mut uses) = (|path: &PathBuf| path.with_extension("drover.json"), BTreeMap::new());
    paths.iter().for_each(|path| *uses.entry(short(path)).or_insert(0) += 1);
    paths
        .iter()
        .map(|path| if uses[&short(path)] == 1 { short(path) } else { path.with_added_extension("drover.json") })
        .collect()
}

/// A file that already has this text is no obstacle, so that a second call does no harm.
fn write(path: PathBuf, text: &str, overwrites: bool) -> Result<PathBuf, String> {
    let attempt = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let mut new = tempfile::Builder::new().make_in(folder.join("."), |path| fs::File::create_new(path))?;
        new.write_all(text.as_bytes())?;
        let persisted = if overwrites { new.persist(&path) } else { new.persist_noclobber(&path) };
        persisted.map(drop).map_err(Into::into)
    };
    let is_there = path.is_file() && fs::read(&path).is_ok_and(|old| old == text.as_bytes());
    match if is_there { Ok(()) } else { attempt() } {
        Ok(()) => Ok(path),
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists && path.is_file() => {
            Err(format!("{} exists and differs, so it stays as it is: --overwrite replaces it", path.display()))
        }
        Err(cause) => Err(format!("cannot write {}: {cause}", path.display())),
    }
}

fn report(done: &Done, as_json: bool) -> Outcome {
    if as_json {
        let unread = || json!({ "script": done.script, "workflow": null, "remarks": [] });
        let mut line = done.imported.as_ref().map_or_else(unread, |imported| line(&done.script, imported));
        line["file"] = json!(done.file.as_ref().ok().map(|path| path.to_string_lossy()));
        line["error"] = json!(done.file.as_ref().err());
        return print_json(&line);
    }
    done.imported.iter().flat_map(|imported| &imported.remarks).for_each(note);
    done.file.as_ref().err().into_iter().for_each(|cause| note(format_args!("error: {cause}")));
    Ok(())
}

fn summary(folder: &Path, all: &[Done]) -> String {
    let row = |done: &Done| {
        let nodes = done.imported.as_ref().map_or(0, |imported| imported.document.nodes().len());
        let counts = [nodes, done.count(Level::Error), done.count(Level::Kept), done.count(Level::Guess)];
        let file = done
            .file
            .as_ref()
            .map_or("not written".into(), |path| path.file_name().unwrap_or_default().display().to_string());
        let script = Path::new(&done.script).strip_prefix(folder).unwrap_or(done.script.as_ref());
        [script.display().to_string()]
            .into_iter()
            .chain(counts.map(|it| it.to_string()))
            .chain([file])
            .map(Some)
            .collect()
    };
    let columns = ["script", "nodes", "errors", "kept", "guesses", "workflow"].map(String::from);
    let failed = all.iter().filter(|done| done.has_failed()).count();
    let kept = all.iter().filter(|done| !done.has_failed() && done.count(Level::Kept) > 0).count();
    format!(
        "{}\nScripts: {}. All in components: {}. With queries kept as text: {kept}. With errors: {failed}.\n",
        table(&columns, &Vec::from_iter(all.iter().map(row))),
        all.len(),
        all.len() - kept - failed,
    )
}
