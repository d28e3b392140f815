//! Has Linux confine this process and all that it starts.
//!
//! Landlock also keeps it from the memory, the environment and the open files of any process outside.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use super::{Walls, resolved};

/// Before the oldest, no file can be moved between folders. The newest adds that no signal gets out.
const OLDEST: ABI = ABI::V2;
const NEWEST: ABI = ABI::V6;
/// The other devices include the disks, with all that is on them.
const DEVICES: [&str; 4] = ["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"];

pub fn restrict(walls: &Walls) -> Result<()> {
    let hidden: Vec<_> = walls.hidden.iter().map(|path| resolved(path)).chain(["/dev".into()]).collect();
    let readable = [all_but(&hidden, Path::new("/")), walls.readable.clone()].concat();
    let writable = walls.writable.iter().cloned().chain(DEVICES.map(PathBuf::from));
    let restriction = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(OLDEST))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(NEWEST))?
        .scope(Scope::from_all(NEWEST))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(NEWEST)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(NEWEST)))?
        .restrict_self()?;
    ensure!(restriction.ruleset != RulesetStatus::NotEnforced && restriction.no_new_privs, "it is not enforced");
    // For a gateway that runs as root, or may bind a low port. No program that is started can win them back.
    let none = CapabilitySet::empty();
    Ok(set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?)
}

/// Landlock can only allow, so what is hidden is left out by naming all that lies beside the way to it.
fn all_but(hidden: &[PathBuf], path: &Path) -> Vec<PathBuf> {
    if hidden.iter().any(|secret| secret == path) {
        return Vec::new();
    }
    if !hidden.iter().any(|secret| secret.starts_with(path)) {
        return vec![path.to_owned()];
    }
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    // A rule on a link would open its target, which is named by itself if it is meant.
    let real = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir() || kind.is_file()));
    real.flat_map(|entry| all_but(hidden, &entry.path())).collect()
}
