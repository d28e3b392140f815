//! Lists the files of `examples/data`, for the sandbox to embed.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("Cargo sets it"));
    let data = variable("CARGO_MANIFEST_DIR").join("../examples/data");
    println!("cargo::rerun-if-changed={}", data.display());
    let mut files = if data.is_dir() { files_in(&data)? } else { Vec::new() };
    files.sort();
    let entry = |file: &PathBuf| format!("({:?}, include_bytes!({file:?})),", file.strip_prefix(&data).unwrap_or(file));
    fs::write(
        variable("OUT_DIR").join("example_data.rs"),
        format!("&[{}]", files.iter().map(entry).collect::<String>()),
    )
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    Ok(files)
}
