//! Finds and signals the processes that a test's gateway has started, through Linux's `/proc`.

use std::fs;
use std::process::Command;

pub fn processes() -> impl Iterator<Item = u32> {
    fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

pub fn children(parent: u32) -> Vec<u32> {
    let line = format!("PPid:\t{parent}\n");
    let is_child = |status: String| status.contains(&line) && !status.contains("(zombie)");
    processes().filter(|pid| fs::read_to_string(format!("/proc/{pid}/status")).is_ok_and(is_child)).collect()
}

pub fn signal(name: &str, pid: u32) {
    Command::new("/bin/sh").args(["-c", &format!("kill -s {name} {pid}")]).status().unwrap();
}
