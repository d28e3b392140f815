//! Lists the files of `examples/data/`, for the worker to embed.

use std::path::PathBuf;
use std::{env, fs, io};

use walkdir::WalkDir;

fn main() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).expect("Cargo sets it"));
    let examples = variable("CARGO_MANIFEST_DIR").join("../../examples");
    let data = examples.join("data");
    println!("cargo::rerun-if-changed={}", data.display());
    let mut entries = String::new();
    for entry in WalkDir::new(data).sort_by_file_name() {
        let file = entry?.into_path();
        if let (true, Ok(name)) = (file.is_file(), file.strip_prefix(&examples)) {
            entries += &format!("({name:?}, include_bytes!({file:?})),");
        }
    }
    fs::write(variable("OUT_DIR").join("data.rs"), format!("&[{entries}]"))
}
