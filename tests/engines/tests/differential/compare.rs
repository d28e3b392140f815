//! How the outcomes of the two engines differ.

use crate::case::{Case, Node, items};
use crate::domain::Domain;
use crate::expr::Expr;
use crate::outcome::{Outcome, Row};

/// A float has about seven digits, and a sum near zero has lost those of its terms.
const RELATIVE_TOLERANCE: f64 = 1e-6;
const ABSOLUTE_TOLERANCE: f64 = 1e-9;

const SHOWN: usize = 4;

pub fn difference(case: &Case, hive: &Outcome, pig: &Outcome) -> Option<String> {
    // Which of several bad values a guard meets first is left open, and so are its words.
    if hive.guard.as_ref().map(|(node, _)| node) != pig.guard.as_ref().map(|(node, _)| node) {
        return Some(format!("Hive stops at {:?}\nPig stops at {:?}", hive.guard, pig.guard));
    }
    // So is which of the other stores a failed run has published by then.
    let is_settled = |store: &&Node| {
        hive.guard.is_none() || hive.published.contains(&store.name) == pig.published.contains(&store.name)
    };
    let of_store = |store: &Node| of_rows(case, store, &hive.rows[&store.name], &pig.rows[&store.name], "Pig");
    case.of_kind("store").filter(is_settled).find_map(of_store)
}

/// `whose` names the source of the `other` rows.
pub fn of_rows(case: &Case, store: &Node, hive: &[Row], other: &[Row], whose: &str) -> Option<String> {
    let names: Vec<String> = case.check().columns(&store.name).iter().map(|it| it.name.to_string()).collect();
    let domain = |index: usize| names.get(index).and_then(|name| Domain::of(name));
    let is_same = |a: &Row, b: &Row| {
        a.len() == b.len() && a.iter().zip(b).enumerate().all(|(index, (a, b))| is_same_field(domain(index), a, b))
    };
    if let Some(rows) = unmatched(hive.to_vec(), other.to_vec(), is_same) {
        let of_column = |(index, name): (usize, &String)| {
            let values = |rows: &[Row]| rows.iter().filter_map(|row| row.get(index).cloned()).collect();
            let values = unmatched(values(hive), values(other), |a, b| is_same_field(domain(index), a, b))?;
            Some(format!("\n{name} = {}{values}", definition(case, name)))
        };
        let columns = names.iter().enumerate().filter_map(of_column).filter(|_| hive.len() == other.len());
        let columns: String = columns.take(SHOWN).collect();
        let details = if columns.is_empty() { format!("\n{names:?}{rows}") } else { columns };
        return Some(format!("{} has {} rows on Hive and {} on {whose}{details}", store.name, hive.len(), other.len()));
    }
    // Where new files sort among earlier ones is left open.
    let is_ordered = case.is_ordered(&store.inputs[0]) && store.fields["mode"] != "append";
    let row = hive.iter().zip(other).position(|(a, b)| !is_same(a, b)).filter(|_| is_ordered)?;
    Some(format!(
        "{} is in another order. Row {row} is\n  Hive {:?}\n  {whose} {:?}",
        store.name, hive[row], other[row]
    ))
}

fn is_same_field(domain: Option<Domain>, a: &str, b: &str) -> bool {
    let is_close = |(a, b): (f64, f64)| match domain {
        Some(Domain::Approximate) => (a - b).abs() <= ABSOLUTE_TOLERANCE + RELATIVE_TOLERANCE * a.abs().min(b.abs()),
        _ => false,
    };
    let is_zero = |text: &str| matches!(text, "0.0" | "-0.0") && domain.is_some_and(Domain::is_floating);
    a == b || is_zero(a) && is_zero(b) || a.parse().ok().zip(b.parse().ok()).is_some_and(is_close)
}

/// Pairs the items off, and shows some that are left over.
fn unmatched<T: Ord + std::fmt::Debug>(
    mut hive: Vec<T>,
    mut other: Vec<T>,
    is_same: impl Fn(&T, &T) -> bool,
) -> Option<String> {
    hive.sort();
    other.sort();
    hive.retain(|item| other.iter().position(|it| is_same(item, it)).map(|index| other.remove(index)).is_none());
    hive.truncate(SHOWN);
    other.truncate(SHOWN);
    (hive.len() + other.len() > 0).then(|| format!("\n  only Hive {hive:?}\n  not Hive  {other:?}"))
}

/// The expression that first gives a column.
fn definition(case: &Case, name: &str) -> String {
    let mut columns = case.nodes.iter().flat_map(|node| items(&node.fields["columns"]));
    let expr = columns.find(|column| column["name"] == name).and_then(|column| Expr::from_json(&column["expr"]));
    expr.map_or(name.into(), |expr| expr.to_string())
}

#[test]
fn only_an_approximate_number_has_a_tolerance() {
    assert!(is_same_field(Some(Domain::Approximate), "0.30000000000000004", "0.3"));
    assert!(!is_same_field(Some(Domain::Approximate), "0.31", "0.3"));
    assert!(!is_same_field(Some(Domain::Approximate), "Infinity", "0.3"));
    assert!(!is_same_field(Some(Domain::Double), "0.30000000000000004", "0.3"));
    assert!(!is_same_field(Some(Domain::Money), "1.50", "1.5"));
    assert!(is_same_field(Some(Domain::Double), "-0.0", "0.0"));
    assert!(!is_same_field(Some(Domain::Text), "-0.0", "0.0"));
}

#[test]
fn repeated_rows_count() {
    assert_eq!(unmatched(vec![1, 2, 2], vec![2, 1, 2], i32::eq), None);
    assert_eq!(unmatched(vec![1, 2, 2], vec![2, 1, 1], i32::eq).unwrap(), "\n  only Hive [2]\n  not Hive  [1]");
}
