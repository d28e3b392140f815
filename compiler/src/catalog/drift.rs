//! How the tables of a workflow differ from those in the metastore, and the edits that make them agree.

use std::fmt;

use drover_protocol::catalog::Table;
use ecow::EcoString;
use serde::Serialize;

use super::read::{LISTS, by_name, declared};
use crate::plan::{NodeId, Op, Plan, Storage};
use crate::syntax::{parse_type, same_name, unquote_name};
use crate::types::{Family, coercion};
use crate::{Checked, Column, Document, Path, Type, Value};

/// The tables whose schemas a workflow relies on.
pub struct Tables {
    document: Document,
    uses: Vec<Use>,
    /// The names that lack the value of a parameter, and so cannot be compared.
    pub open: Vec<String>,
}

struct Use {
    node: EcoString,
    table: String,
    is_written: bool,
    storage: Storage,
}

/// One node's differences from its table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Drift {
    pub node: EcoString,
    pub table: String,
    pub changes: Vec<Change>,
    /// Fields of the node, with the values that end the drift. Null removes one.
    #[serde(skip)]
    fields: Vec<(&'static str, Value)>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "change", rename_all = "camelCase")]
pub enum Change {
    NoTable,
    Removed {
        column: String,
    },
    Added {
        column: String,
        now: String,
    },
    Retyped {
        column: String,
        was: String,
        now: String,
    },
    /// Only for a Store, which writes by position.
    Reordered,
    Repartitioned {
        now: Vec<String>,
    },
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoTable => write!(f, "The table does not exist."),
            Self::Removed { column } => write!(f, "The table has no column `{column}`."),
            Self::Added { column, now } => write!(f, "The table also has the column `{column}`, of type {now}."),
            Self::Retyped { column, was, now } => write!(f, "The column `{column}` is {now} there, and {was} here."),
            Self::Reordered => write!(f, "The table has the columns in another order."),
            Self::Repartitioned { now } if now.is_empty() => write!(f, "The table has no partitions."),
            Self::Repartitioned { now } => write!(f, "The table is partitioned by `{}`.", now.join(", ")),
        }
    }
}

impl Drift {
    pub fn has_fix(&self) -> bool {
        !self.fields.is_empty()
    }

    /// The places in the workflow and their new values, where null stands for none.
    pub fn edits(&self) -> impl Iterator<Item = (Path, Value)> {
        self.fields.iter().map(|(field, value)| (Path::node(&self.node).then(*field), value.clone()))
    }

    pub fn fix(&self, document: &mut Document) {
        for (path, value) in self.edits() {
            if value.is_null() { drop(document.remove(&path)) } else { document.set(&path, value) }
        }
    }
}

impl Tables {
    /// It leaves out a table that the run itself may make or change first.
    pub fn of(checked: &Checked) -> Self {
        let plan = checked.plan();
        let is_unforeseeable = after_scripts(&plan);
        let (mut uses, mut open) = (Vec::new(), Vec::new());
        for operator in &plan.operators {
            let Some((storage, table)) = operator.op.storage().and_then(|it| Some((it, it.table.as_ref()?))) else {
                continue;
            };
            let (node, is_written) = (&plan.nodes[operator.node], operator.op.target().is_some());
            let is_made_here = !is_written && {
                let stored = plan.targets().map(|(id, it)| (plan.operators[id].node, &it.storage.table));
                let created = plan.nodes.iter().enumerate();
                let created = created.filter_map(|(id, it)| Some((id, &it.statement.as_ref()?.created)));
                let mut makers = stored.chain(created).filter(|(_, it)| it.as_ref().is_some_and(|it| it.may_be(table)));
                makers.any(|(maker, _)| comes_before(&plan, maker, operator.node))
            };
            let name = Vec::from_iter(table.database.iter().chain([&table.name]).map(EcoString::as_str)).join(".");
            // With a location, a Read takes the files whatever the table says. A managed one stores a copy.
            let is_own = !is_written && storage.location.is_some()
                || is_written && plan.origin.document.root().at(&Path::node(&node.name)).get("inputs").is_null();
            if is_made_here || is_own || is_unforeseeable[operator.node] {
                continue;
            } else if name.contains("${") {
                open.push(name);
            } else {
                uses.push(Use { node: node.name.clone(), table: name, is_written, storage: storage.clone() });
            }
        }
        Self { document: plan.origin.document.clone(), uses, open }
    }

    /// What to have described, each once.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.uses.iter().map(|it| it.table.clone()));
        names.sort_unstable();
        names.dedup();
        names
    }

    /// `described` follows [`Self::names`].
    pub fn drift(&self, described: &[Option<Table>]) -> Vec<Drift> {
        let names = self.names();
        let drift = |used: &Use| {
            let node = self.document.root().at(&Path::node(&used.node));
            let (changes, fields) = match described.get(names.binary_search(&used.table).ok()?)? {
                None if used.is_written => return None,
                None => (vec![Change::NoTable], Vec::new()),
                Some(table) if used.is_written => of_store(node, &used.storage, table),
                // One that declares nothing takes the table as it is.
                Some(_) if node.get("columns").items().is_empty() => return None,
                Some(table) => of_read(node, &used.storage, table),
            };
            (!changes.is_empty()).then(|| Drift { node: used.node.clone(), table: used.table.clone(), changes, fields })
        };
        self.uses.iter().filter_map(drift).collect()
    }
}

/// A Script may do anything to a table, or choose another database.
fn after_scripts(plan: &Plan) -> Vec<bool> {
    let mut is_after = vec![false; plan.nodes.len()];
    plan.operators.iter().filter(|it| matches!(it.op, Op::Script(_))).for_each(|it| is_after[it.node] = true);
    for &node in &plan.order {
        is_after[node] |= plan.nodes[node].needs.iter().any(|&need| is_after[need]);
    }
    is_after
}

fn comes_before(plan: &Plan, earlier: NodeId, node: NodeId) -> bool {
    super::look::upstream(plan, node, |node| plan.nodes[node].needs.clone())[earlier]
}

type Found = (Vec<Change>, Vec<(&'static str, Value)>);

/// A Read takes columns by name, so their order plays no part, and it may declare a partition key as a column.
fn of_read(node: &Value, storage: &Storage, table: &Table) -> Found {
    let fresh = by_name(table).node;
    let mut changes = compare(storage, &LISTS.map(|list| fresh.get(list).items()).concat(), |a, b| a == b);
    changes.extend(repartitioned(storage, table).filter(|_| !storage.partitions.is_empty()));
    let lists = LISTS.map(|list| (list, merged(node, fresh.get(list).items(), &["comment"])));
    // The old format may not allow the new columns.
    (changes, lists.into_iter().chain([("format", fresh.get("format").clone())]).collect())
}

fn of_store(node: &Value, storage: &Storage, table: &Table) -> Found {
    let lists = [&table.columns, &table.partition_keys].map(|list| Vec::from_iter(list.iter().map(declared)));
    let theirs = lists.concat();
    // As the run's own check, which lets a table be wider.
    let fits = |own: &Type, other: &Type| {
        own == other
            || (own.is(Family::INTEGER) && other.is(Family::INTEGER) || *other == Type::String && own.is(Family::TEXT))
                && coercion::holds_all(other, own)
    };
    let mut changes = compare(storage, &theirs, fits);
    changes.extend(repartitioned(storage, table));
    if changes.is_empty() && !storage.schema.iter().zip(&theirs).all(|(own, other)| is_named(other, &own.name)) {
        changes.push(Change::Reordered);
    }
    let [columns, keys] = lists;
    let lists = [merged(node, &columns, &["comment"]), merged(node, &keys, &["comment", "value"])];
    (changes, LISTS.into_iter().zip(lists).collect())
}

fn compare(own: &Storage, theirs: &[Value], fits: impl Fn(&Type, &Type) -> bool) -> Vec<Change> {
    let type_of = |item: &Value| item.get("type").text().unwrap_or_default().into_owned();
    let change = |Column { name, data_type }: &Column| {
        let Some(now) = theirs.iter().find(|item| is_named(item, name)).map(type_of) else {
            return Some(Change::Removed { column: name.to_string() });
        };
        // The metastore has the fields of a struct in any letter case.
        let folded = |text: &str| parse_type(&text.to_lowercase()).ok();
        let agrees = folded(&format!("{data_type:#}")).zip(folded(&now)).is_some_and(|(own, now)| fits(&own, &now));
        (!agrees && *data_type != Type::Unknown).then(|| Change::Retyped {
            column: name.to_string(),
            was: data_type.to_string(),
            now,
        })
    };
    let added = theirs.iter().filter(|item| own.schema.find(&name_of(item)).is_none());
    let added = added.map(|item| Change::Added { column: name_of(item), now: type_of(item) });
    own.schema.iter().filter_map(change).chain(added).collect()
}

fn repartitioned(own: &Storage, table: &Table) -> Option<Change> {
    let (keys, now) =
        (&own.schema[own.width()..], Vec::from_iter(table.partition_keys.iter().map(|it| it.name.clone())));
    let agrees = keys.len() == now.len() && keys.iter().zip(&now).all(|(own, other)| same_name(&own.name, other));
    (!agrees).then_some(Change::Repartitioned { now })
}

/// The table's list, with the node's own spelling of each name, and its own fields that are `kept`.
fn merged(node: &Value, theirs: &[Value], kept: &[&str]) -> Value {
    let merge = |item: &Value| {
        let (mut item, name) = (item.clone(), name_of(item));
        if let Some(own) = LISTS.iter().flat_map(|list| node.get(list).items()).find(|own| is_named(own, &name)) {
            let fields = kept.iter().chain(&["name"]).filter(|field| !own.get(field).is_null());
            fields.for_each(|&field| item.set(&[field.into()], own.get(field).clone()));
        }
        item
    };
    if theirs.is_empty() { Value::Null } else { Value::list(theirs.iter().map(merge)) }
}

fn name_of(item: &Value) -> String {
    unquote_name(item.get("name").text().unwrap_or_default().trim()).into()
}

fn is_named(item: &Value, name: &str) -> bool {
    same_name(&name_of(item), name)
}
