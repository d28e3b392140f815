//! What a plan was made from, and the names that keep its scratch tables and folders apart from others'.

use std::sync::OnceLock;

use ecow::eco_format;

use super::{Location, NodeId, Plan};
use crate::text::digest;
use crate::{Document, Options, pig};

#[derive(Default)]
pub struct Origin {
    pub document: Document,
    pub options: Options,
    fingerprint: OnceLock<u64>,
}

impl Origin {
    pub fn new(document: &Document, options: &Options) -> Self {
        Self { document: document.clone(), options: options.clone(), fingerprint: OnceLock::new() }
    }

    /// Twelve hexadecimal digits' worth. Other workflows, and other parameters, have others.
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| {
            let logic = ["nodes", "parameters"].map(|field| self.document.root().get(field));
            digest(&serde_json::to_vec(&(logic, &self.options.parameters)).unwrap_or_default()) >> 16
        })
    }

    /// A gateway puts a folder of its own wherever this stands. No text of the user's can hold its own fingerprint.
    pub fn staging(&self) -> Location {
        Location { root: "".into(), segments: vec![eco_format!("drover-staging-{:012x}", self.fingerprint())] }
    }
}

impl Plan {
    /// A staging folder for rows of `node`. Its name is plain, and so must `name` be.
    pub fn staging_folder(&self, node: NodeId, name: &str) -> Location {
        let mut folder = self.origin.staging();
        folder.segments.extend([pig::stand_in(&self.nodes[node].name, node), name.into()]);
        folder
    }
}
