//! The tokens that `drover login` keeps, each for one gateway's address.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{Home, write_secret};

const FILE: &str = "logins.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Logins {
    version: u32,
    pub tokens: BTreeMap<String, String>,
}

impl Logins {
    pub fn read(home: &Home) -> Result<Self> {
        let path = home.path().join(FILE);
        let logins: Self = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Self { version: VERSION, tokens: BTreeMap::new() },
            Err(error) => return Err(error).with_context(|| format!("cannot read {}", path.display())),
            // The parser's own words may quote a token.
            Ok(json) => serde_json::from_slice(&json).ok().with_context(|| format!("{} is broken", path.display()))?,
        };
        ensure!(logins.version == VERSION, "{} is from a later release", path.display());
        Ok(logins)
    }

    pub fn write(&self, home: &Home) -> Result<()> {
        home.create()?;
        let path = home.path().join(FILE);
        write_secret(&path, &serde_json::to_vec(self)?).with_context(|| format!("cannot write {}", path.display()))
    }
}
