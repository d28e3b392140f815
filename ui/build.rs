//! Lists the workflows of `examples/`, for the page to embed, and links the page so that it can be split.

use std::path::PathBuf;
use std::{env, fs, io};

const GREETING: &str = "worst-delays.drover.json";

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("Cargo sets it"));
    if variable("TARGET").starts_with("wasm32-unknown-unknown") {
        println!("cargo::rustc-link-arg-bins=--emit-relocs");
    }
    let folder = variable("CARGO_MANIFEST_DIR").join("../examples");
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut files = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.retain(|file| file.to_string_lossy().ends_with(".drover.json"));
    files.sort_by_key(|file| (!file.ends_with(GREETING), file.clone()));
    let entries: String = files.iter().map(|file| format!("include_str!({file:?}),")).collect();
    fs::write(variable("OUT_DIR").join("examples.rs"), format!("&[{entries}]"))
}
