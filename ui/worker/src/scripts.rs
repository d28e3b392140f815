//! The workflow for a script that was dropped, chosen or pasted.

use std::io::Read;

use drover_import::limits::SCRIPT_BYTES;
use drover_import::{File, Language, Level, Request, Shelf};
use serde_json::{Value, json};

use crate::answers::PASTED;
use crate::files::Reader;

/// More would help nobody, and slow the page down.
const MOST_REMARKS: usize = 200;

/// `None` if there is no script among `files`. Of several, one must need all the others, as its DDL or its macros.
pub fn import(files: &[web_sys::File]) -> Option<Result<Value, String>> {
    let language = match files {
        [file] if PASTED.contains(&&*file.name()) => Language::of_text(&read(file).ok()?)?,
        _ if files.iter().all(|file| Language::of_file(&file.name()).is_none()) => return None,
        _ => Language::Hive,
    };
    let names = Vec::from_iter(files.iter().map(web_sys::File::name));
    Some(files.iter().map(read).collect::<Result<Vec<_>, _>>().and_then(|texts| {
        let name = |name| Some(name).filter(|name| !PASTED.contains(name)).unwrap_or_default();
        let files = Vec::from_iter(names.iter().zip(&texts).map(|(own, text)| File { name: name(own.as_str()), text }));
        let shelf = Shelf::new(files.clone());
        let needed = Vec::from_iter(files.iter().flat_map(|file| shelf.needed_by(*file)).map(|file| file.name));
        let is_spare = |file: &File| needed.contains(&file.name) || files.len() > 1 && file.is_only_for_others();
        let (others, scripts): (Vec<_>, Vec<_>) = files.iter().copied().partition(is_spare);
        let [script] = scripts[..] else {
            return Err("Give one script at a time, with its DDL and macros. `drover import` takes a folder.".into());
        };
        let language = Language::of_file(script.name).unwrap_or(language);
        answer(&Request { script, language, files: &others, parameters: &[] })
    }))
}

fn read(file: &web_sys::File) -> Result<String, String> {
    let name = file.name();
    if file.size() > SCRIPT_BYTES as f64 {
        return Err(format!("`{name}` is larger than {} MB.", SCRIPT_BYTES >> 20));
    }
    let mut bytes = vec![0; file.size() as usize];
    Reader::new(file, 0.0).read_exact(&mut bytes).map_err(|cause| format!("`{name}` cannot be read: {cause}."))?;
    String::from_utf8(bytes).map_err(|_| format!("`{name}` is not UTF-8. `drover import --encoding` reads others."))
}

fn answer(request: &Request) -> Result<Value, String> {
    let mut imported = drover_import::import(request).laid_out();
    if imported.document.nodes().is_empty() {
        return Err(imported.remarks.first().map_or("The script has no statement.".into(), |it| it.finding.message()));
    }
    let counts = [Level::Error, Level::Kept, Level::Guess].map(|level| imported.count(level));
    let unlisted = imported.remarks.len().saturating_sub(MOST_REMARKS);
    imported.remarks.sort_by_key(|remark| remark.level());
    imported.remarks.truncate(MOST_REMARKS);
    Ok(json!({
        "workflow": imported.document.root(),
        "remarks": imported.remarks,
        "counts": counts,
        "unlisted": unlisted,
        "others": Vec::from_iter(request.files.iter().map(|file| file.name)).join(", "),
    }))
}
