//! Finds the local files of a location or a sample.

use std::fs;
use std::path::Path;

use drover_compiler::plan::Location;
use drover_preview::{File, Files};
use globset::GlobBuilder;
use walkdir::WalkDir;

pub fn sample(path: &Path) -> Result<Files, String> {
    Ok(Files { is_sample: true, ..below(path, |_| true)? })
}

pub fn at(location: Option<&Location>) -> Result<Files, String> {
    let location = location.ok_or("It has no files to read")?;
    if !matches!(location.root.as_str(), "" | "file:" | "file://") {
        return Err(format!("{location} is not on this machine"));
    }
    let path = |location: &Location| Location { root: "".into(), ..location.clone() }.to_string();
    let glob = location.glob_base().map(|_| GlobBuilder::new(&path(location)).literal_separator(true).build());
    let glob = glob.transpose().map_err(|cause| cause.to_string())?.map(|glob| glob.compile_matcher());
    // A folder that matches gives all that is in it.
    let is_wanted = |file: &Path| glob.as_ref().is_none_or(|glob| file.ancestors().any(|it| glob.is_match(it)));
    let found = below(path(&location.glob_base().unwrap_or_else(|| location.clone())).as_ref(), is_wanted)?;
    if glob.is_some() && found.files.is_empty() {
        return Err(format!("There is nothing at {location}"));
    }
    // As Hive spells a file's name.
    Ok(Files { folder: format!("file:{}", found.folder), ..found })
}

/// A file, or the files in a folder in the order of their names.
fn below(path: &Path, is_wanted: impl Fn(&Path) -> bool) -> Result<Files, String> {
    if !path.exists() {
        return Err(format!("There is nothing at {}", path.display()));
    }
    let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
    let is_visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with(['_', '.']);
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let entry = entry.map_err(|cause| cause.to_string())?;
        if entry.file_type().is_file() && is_wanted(entry.path()) {
            let name = entry.path().strip_prefix(folder).unwrap_or(entry.path()).to_string_lossy().into_owned();
            files.push(File::lazy(name, move || Ok(Box::new(fs::File::open(entry.path())?))));
        }
    }
    Ok(Files { folder: folder.join("").display().to_string(), files, is_sample: false })
}
