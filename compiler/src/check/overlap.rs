//! Keeps Stores off the workflow's sources and off each other. Hive has no such guard.

use std::collections::BTreeMap;

use ecow::EcoString;
use foldhash::{HashMap, HashSet};

use super::{Place, Report};
use crate::diagnostic::Problem;
use crate::document::Value;
use crate::plan::{Location, Mode, NodeId, Op, OperatorId, Plan, Storage, Target};

/// A Read or a Store.
struct Use<'a> {
    operator: OperatorId,
    node: NodeId,
    storage: &'a Storage,
    folder: Option<Location>,
    target: Option<&'a Target>,
}

enum Verdict {
    Apart,
    /// The Store changes what the Read has read, which is allowed.
    Rewrites,
    Clash(&'static str),
}

pub fn check(plan: &mut Plan, report: &mut Report, nodes: &[(EcoString, Value)]) {
    let sources = plan.sources().map(|(id, source)| (id, &source.storage, None));
    let targets = plan.targets().map(|(id, target)| (id, &target.storage, Some(target)));
    let uses: Vec<Use> = sources
        .chain(targets)
        .filter(|(_, storage, _)| !storage.is_staging)
        .map(|(operator, storage, target)| Use {
            operator,
            node: plan.operators[operator].node,
            storage,
            folder: storage.folder(),
            target,
        })
        .collect();
    let index = Index::of(&uses);
    let (mut rewritten, mut clashing) = (Vec::new(), Vec::new());
    for (position, store) in uses.iter().enumerate().filter(|(_, it)| it.target.is_some()) {
        for other in index
            .near(store)
            .filter(|&other| other < position)
            .map(|other| &uses[other])
            .filter(|it| it.node != store.node)
        {
            match judge(plan, store, other) {
                Verdict::Apart => {}
                Verdict::Rewrites => rewritten.push((other.operator, store.operator)),
                Verdict::Clash(field) => {
                    let ((name, fields), (other_name, _)) = (&nodes[store.node], &nodes[other.node]);
                    let place = Place::new(fields).get(field);
                    let what = place.text().unwrap_or_default();
                    let problem = match other.target {
                        Some(_) => Problem::stores_overlap(what, other_name),
                        None => Problem::store_overlaps_source(what, other_name),
                    };
                    report.enter(name);
                    report.add(place, problem);
                    clashing.push(store.node);
                    break;
                }
            }
        }
    }
    let (unplaced, placed): (Vec<_>, Vec<_>) = uses.iter().partition(|it| it.storage.location.is_none());
    let apart: Vec<_> = unplaced.iter().map(|table| (table.operator, folders_to_avoid(table, &placed))).collect();
    for (id, folders) in apart {
        match &mut plan.operators[id].op {
            Op::Scan(source) => source.storage.apart_from = folders,
            Op::Output { target: Some(target), .. } => target.storage.apart_from = folders,
            _ => {}
        }
    }
    clashing.into_iter().for_each(|node| plan.nodes[node].is_sound = false);
    for (id, store) in rewritten {
        plan.rewriters.push(plan.operators[store].node);
        // The parts of a mixed workflow keep no order but that of their needs.
        if plan.is_mixed && id < store {
            plan.nodes[plan.operators[store].node].needs.push(plan.operators[id].node);
        }
        if let Op::Scan(source) = &mut plan.operators[id].op {
            source.rewritten = true;
        }
    }
}

/// Only Hive knows where a table lies. One that is read must not lie where a later Store writes, nor the reverse.
fn folders_to_avoid(table: &Use, uses: &[&Use]) -> Vec<Location> {
    // Each table is tested against each folder, so a script would grow with the square of a very wide workflow.
    const MOST_FOLDERS: usize = 100;
    let is_at_risk = |other: &&Use| match (table.target, other.target) {
        (None, Some(_)) => table.operator < other.operator && other.storage.table != table.storage.table,
        (Some(_), None) => other.operator < table.operator,
        _ => false,
    };
    let others = uses.iter().copied().filter(is_at_risk).filter(|other| other.storage.partitions.is_empty());
    others.filter_map(|other| other.storage.location.clone()).take(MOST_FOLDERS).collect()
}

fn judge(plan: &Plan, store: &Use, other: &Use) -> Verdict {
    let (mine, theirs) = (store.storage, other.storage);
    let same_table = mine.table.as_ref().zip(theirs.table.as_ref()).is_some_and(|(a, b)| a.may_be(b));
    let same_place = mine.location.is_some() && mine.location == theirs.location;
    let overlaps = store.folder.as_ref().zip(other.folder.as_ref()).is_some_and(|(a, b)| a.overlaps(b));
    let replaces = store.target.is_some_and(|target| target.mode == Mode::Replace);
    let share_partitions = !mine.partitions.is_empty() && keys(mine).eq(keys(theirs));
    let clash = Verdict::Clash(if overlaps { "location" } else { "table" });
    if !same_table && !overlaps {
        return Verdict::Apart;
    }
    if other.target.is_some() {
        let differ =
            mine.partitions.iter().zip(&theirs.partitions).any(|pair| matches!(pair, (Some(a), Some(b)) if a != b));
        let adds_to_it =
            store.target.is_some_and(|target| target.mode == Mode::Append) && precedes(plan, other.node, store.node);
        let is_same_target = mine.location == theirs.location && (same_table || same_place);
        return if is_same_target && (share_partitions && differ || adds_to_it) { Verdict::Apart } else { clash };
    }
    if precedes(plan, store.node, other.node) {
        Verdict::Apart
    } else if theirs.location.is_none()
        || writes_partitions_of(mine, theirs) && !(replaces || mine.managed && mine.drop_at_end)
    {
        Verdict::Rewrites
    } else {
        clash
    }
}

fn keys(storage: &Storage) -> impl Iterator<Item = String> {
    storage.schema[storage.width()..].iter().map(|key| key.name.to_lowercase().into())
}

/// Whether a Store writes whole partitions of a source: by its table, by its folder, or by a partition's folder.
fn writes_partitions_of(store: &Storage, source: &Storage) -> bool {
    let below = match (&store.location, &source.location) {
        (Some(inner), Some(outer)) => inner.segments.strip_prefix(&outer.segments[..]),
        _ => Some(&[][..]),
    };
    let key_of = |segment: &EcoString| segment.split_once('=').map_or(String::new(), |(key, _)| key.to_lowercase());
    !source.partitions.is_empty()
        && below.is_some_and(|below| below.iter().map(key_of).chain(keys(store)).eq(keys(source)))
}

/// Whether `later` needs `earlier`, however indirectly.
fn precedes(plan: &Plan, earlier: NodeId, later: NodeId) -> bool {
    let (mut seen, mut open) = (HashSet::default(), vec![later]);
    while let Some(node) = open.pop() {
        open.extend(plan.nodes[node].needs.iter().filter(|&&need| seen.insert(need)));
        if seen.contains(&earlier) {
            return true;
        }
    }
    false
}

/// Finds the few uses that may meet a Store, where trying every pair would take quadratic time.
#[derive(Default)]
struct Index<'a> {
    by_table: HashMap<&'a str, Vec<usize>>,
    /// A glob is filed under the folder before its first wildcard.
    by_path: BTreeMap<&'a [EcoString], Vec<usize>>,
}

impl<'a> Index<'a> {
    fn of(uses: &'a [Use]) -> Self {
        let mut index = Self::default();
        for (position, it) in uses.iter().enumerate() {
            if let Some(table) = &it.storage.table {
                index.by_table.entry(&table.name).or_default().push(position);
            }
            if let Some(folder) = &it.folder {
                let fixed = folder.glob_base().map_or(folder.segments.len(), |base| base.segments.len());
                index.by_path.entry(&folder.segments[..fixed]).or_default().push(position);
            }
        }
        index
    }

    fn near(&self, store: &'a Use) -> impl Iterator<Item = usize> {
        let named = store.storage.table.as_ref().and_then(|table| self.by_table.get(table.name.as_str()));
        let placed = store.folder.iter().flat_map(|folder| {
            let path = &folder.segments[..];
            let above = (0..path.len()).filter_map(|length| self.by_path.get(&path[..length]));
            let within =
                self.by_path.range::<&[EcoString], _>(path..).take_while(move |(other, _)| other.starts_with(path));
            above.chain(within.map(|(_, positions)| positions))
        });
        placed.chain(named).flatten().copied()
    }
}
