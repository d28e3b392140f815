//! The names of steps, scratch tables and columns in a script.

use std::borrow::Cow;

use ecow::{EcoString, eco_format};
use foldhash::{HashMap, HashSet};

use crate::Type;
use crate::plan::{NodeId, Plan, Schema};
use crate::syntax::{folded, is_plain_word, same_name};

/// Ends the name of a table of Drover's own where parameters are kept.
pub const RUN_HOLE: &str = "_${drover_run}";

/// Whether Hive takes it for a table's column, and beeline leaves it whole in backticks.
pub fn is_safe_name(name: &str) -> bool {
    const VIRTUAL: [&str; 7] = [
        "input__file__name",
        "block__offset__inside__file",
        "row__id",
        "row__is__deleted",
        "grouping__id",
        "row__offset__inside__block",
        "raw__data__size",
    ];
    if is_plain_word(name) {
        return !name.contains("__") || !VIRTUAL.contains(&&*folded(name));
    }
    !name.is_empty()
        && !name.contains("--")
        && !name.contains("/*")
        && name.chars().all(|c| !c.is_control() && !".,:;'\"`\\{".contains(c))
}

/// What a script calls a column. Only a real table's columns must keep their own names.
pub fn column(schema: &Schema, index: usize) -> Cow<'_, str> {
    let name = schema[index].name.as_str();
    if is_safe_name(name) {
        return name.into();
    }
    let mut stand_in = format!("{}_{}", plain(name, "column"), index + 1);
    while schema.find(&stand_in).is_some() {
        stand_in.push('_');
    }
    stand_in.into()
}

/// What a script calls a field of a struct, or of an array's structs.
pub fn field(owner: &Type, name: &EcoString) -> EcoString {
    let fields = if let Type::Struct(fields) = owner { fields } else { owner.item_fields() };
    let index = fields.iter().position(|(field, _)| same_name(field, name)).filter(|_| !is_plain_word(name));
    index.map_or_else(|| name.clone(), |index| Type::field_in_script(fields, index))
}

/// The letters and digits of `name`, or `fallback` if it has none.
fn plain<'a>(name: &'a str, fallback: &'a str) -> Cow<'a, str> {
    const LONGEST: usize = 64;
    if is_plain_word(name) && name.len() <= LONGEST && !name.contains("__") {
        return name.into();
    }
    let mut words =
        name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    words.truncate(LONGEST);
    if words.is_empty() { fallback.into() } else { words.into() }
}

/// A qualifier, as near to `name` as is safe.
pub fn qualifier(name: &str) -> Cow<'_, str> {
    if is_safe_name(name) { name.into() } else { plain(name, "step") }
}

pub struct Names<'a> {
    plan: &'a Plan,
    /// A step or a temporary table would hide a real table of the same name.
    taken: HashSet<EcoString>,
    /// The next number to try after a name that is taken.
    numbers: HashMap<EcoString, u32>,
}

impl<'a> Names<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let storages =
            plan.sources().map(|(_, source)| &source.storage).chain(plan.targets().map(|(_, target)| &target.storage));
        let mut taken: HashSet<_> = storages.filter_map(|storage| Some(storage.table.as_ref()?.name.clone())).collect();
        taken.reserve(plan.nodes.len());
        Self { plan, taken, numbers: HashMap::default() }
    }

    pub fn unique(&mut self, wish: &str) -> EcoString {
        let mut name = EcoString::from(wish);
        while !self.taken.insert(folded(&name).as_ref().into()) {
            let number = self.numbers.entry(wish.into()).or_insert(1);
            *number += 1;
            name = eco_format!("{wish}_{number}");
        }
        name
    }

    /// For a part of a WITH clause.
    pub fn step(&mut self, node: NodeId) -> EcoString {
        self.unique(&qualifier(&self.plan.nodes[node].name))
    }

    /// For a table that ends with the session.
    pub fn temporary(&mut self, node: NodeId, purpose: &str) -> EcoString {
        self.unique(&["drover_", &plain(&self.plan.nodes[node].name, "step"), purpose].concat())
    }

    /// For a table that every session sees. Other workflows, parameters and parts get other names.
    pub fn permanent(&mut self, node: NodeId, purpose: &str) -> EcoString {
        let fingerprint = self.plan.origin.fingerprint() ^ self.plan.part as u64;
        // The values that a scheduler fills in are not in the fingerprint.
        let run = if self.plan.origin.options.kept.is_empty() { "" } else { RUN_HOLE };
        self.temporary(node, &format!("{purpose}_{:012x}", fingerprint)) + run
    }
}
