//! The components. Each has one file, with its fields and its lowering to the plan, and a place in [`ALL`].

mod assert;
mod co_group;
mod columns;
mod dedupe;
mod explode;
mod format;
mod group;
mod group_by;
mod grouping;
mod grouping_sets;
mod join;
mod limit;
mod map_reduce;
mod map_reduce_jar;
mod map_reduce_java;
mod pig_storage;
mod read;
mod sample;
mod script;
mod select;
mod set;
mod sort_by;
mod split;
mod statement;
mod storage;
mod store;
mod union_all;
mod r#where;
mod window;

use std::ops::RangeInclusive;

use ecow::EcoString;

pub(crate) use map_reduce_jar::is_own_folder;

pub use pig_storage::pig_value;
pub use set::SCRIPT_LANGUAGES;

use crate::Value;
use crate::check::{Node, Place, Relation};
use crate::spec::Field;

pub struct Component {
    pub kind: &'static str,
    pub title: &'static str,
    pub help: &'static str,
    /// How many inputs it takes.
    pub inputs: RangeInclusive<usize>,
    /// Whether other nodes can take rows from it.
    pub gives_rows: bool,
    pub fields: &'static [Field],
    pub(crate) lower: fn(&mut Node) -> Relation,
}

impl Component {
    /// Whether it runs a program of the user's.
    pub fn is_map_reduce(&self) -> bool {
        self.kind.starts_with("mapReduce")
    }

    /// A jar that declares no columns only has its effects.
    pub(crate) fn gives_rows_in(&self, node: &Value) -> bool {
        self.gives_rows
            && (self.kind != map_reduce_jar::MAP_REDUCE_JAR.kind || Place::new(node).get("columns").is_set())
    }
}

/// In the order of the palette.
pub static ALL: &[&Component] = &[
    &read::READ,
    &r#where::WHERE,
    &select::SELECT,
    &join::JOIN,
    &group_by::GROUP_BY,
    &sort_by::SORT_BY,
    &limit::LIMIT,
    &union_all::UNION_ALL,
    &window::WINDOW,
    &dedupe::DEDUPE,
    &split::SPLIT,
    &sample::SAMPLE,
    &group::GROUP,
    &co_group::CO_GROUP,
    &explode::EXPLODE,
    &map_reduce_java::MAP_REDUCE_JAVA,
    &map_reduce_jar::MAP_REDUCE_JAR,
    &assert::ASSERT,
    &store::STORE,
    &set::SET,
    &script::SCRIPT,
];

/// The node that an entry of `inputs` names, and its output if that is a named one.
pub fn split_input(input: &str) -> (&str, Option<&str>) {
    input.split_once('.').map_or((input, None), |(node, port)| (node, Some(port)))
}

/// Whether other nodes can read a node by its bare name.
pub fn has_plain_output(node: &Value) -> bool {
    !Place::new(node).get("kind").is(split::SPLIT.kind)
}

/// A node's named outputs, which others read as `node.name`.
pub fn ports_of(node: &Value) -> Vec<EcoString> {
    let fields = Place::new(node);
    match has_plain_output(node) {
        true => Vec::from_iter(fields.get("invalid").is("reject").then(|| read::REJECTS.into())),
        false => fields.get("outputs").items().filter_map(split::name_of).collect(),
    }
}
