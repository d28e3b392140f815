//! The data of the example workflows, which the program carries with it.

use std::path::PathBuf;
use std::{fs, io};

use drover_client::Home;

/// Each file of `examples/data`, by its path there. `build.rs` writes the list.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/example_data.rs"));

pub fn folder(home: &Home) -> PathBuf {
    home.path().join("examples")
}

pub fn unpack(home: &Home) -> io::Result<()> {
    let data = folder(home).join("data");
    fs::create_dir_all(&data)?;
    for &(name, content) in FILES {
        let path = data.join(name);
        if !fs::read(&path).is_ok_and(|present| present == content) {
            fs::create_dir_all(path.parent().unwrap_or(&data))?;
            fs::write(path, content)?;
        }
    }
    Ok(())
}
