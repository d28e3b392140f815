use std::collections::BTreeMap;
use std::ops::Range;

use ecow::EcoString;

use super::Component;
use super::columns::{self, Columns};
use crate::check::{Node, Place, Relation, Scope, Side};
use crate::diagnostic::Problem;
use crate::plan::{Engine, Expr, JoinKind, Kind, Op, Strategy};
use crate::spec::{Field, Shape};
use crate::syntax::{Comparison, Operator, Truth, same_name};
use crate::types::coercion;
use crate::{Type, functions};

const TYPES: [&str; 7] = ["inner", "left", "right", "full", "semi", "anti", "cross"];

pub static JOIN: Component = Component {
    kind: "join",
    title: "Join",
    help: "Pairs the rows of a left and a right input.",
    inputs: 2..=2,
    gives_rows: true,
    fields: &[
        Field::new(
            "type",
            "Type",
            Shape::Choice(&TYPES),
            "`inner` by default. `semi` and `anti` keep the left rows that have, or lack, a match.",
        ),
        Field::new("aliases", "Aliases", Shape::List(&Shape::Text), "Two qualifiers, in place of the inputs' names.")
            .advanced(),
        Field::new("on", "On", Shape::Expression, "Any condition. Null keys match only with `<=>`."),
        Field::new(
            "columns",
            "Columns",
            columns::OUTPUTS,
            "Both sides', if there are none. Columns that `on` equates appear once.",
        ),
        Field::new(
            "strategy",
            "Strategy",
            Shape::Choice(&["replicated", "skewed", "merge"]),
            "A hint for Pig. Hive chooses for itself.",
        )
        .advanced(),
    ],
    lower,
};

fn lower(node: &mut Node) -> Relation {
    let word = TYPES.into_iter().find(|word| node.field("type").is(word)).unwrap_or("inner");
    let aliases = aliases(node);
    let mut sides: [Side; 2] = [0, 1].map(|side| (aliases[side].as_str(), node.unordered(&node.inputs[side].1)));
    let on = condition(node, word, Scope { is_join_condition: true, ..Scope::of(&sides) });
    let kind = match word {
        "left" | "anti" => JoinKind::Left,
        "right" => JoinKind::Right,
        "full" => JoinKind::Full,
        "semi" => JoinKind::Semi,
        "cross" if on.is_none() => JoinKind::Cross,
        _ => JoinKind::Inner,
    };
    let left_width = sides[0].1.schema.len();
    let on = if kind == JoinKind::Semi && node.plan().engine == Engine::Hive {
        on.map(|on| with_right_columns_named(on, left_width))
    } else {
        on
    };
    let scope = Scope { visible: if matches!(word, "semi" | "anti") { 1 } else { 2 }, ..Scope::of(&sides) };
    let star = |all: &mut _, covered, place| add_merged(all, scope, covered, place, kind, on.as_ref());
    let Columns { list, exprs, rest, merged, .. } = Columns::outputs(node, scope, &star);
    merged.into_iter().for_each(|pair| node.report().merge(pair.map(|it| scope.name_of(it).as_str())));

    // Hive has no anti join, and its NOT EXISTS loses rows with null keys. A left join that found nothing is exact.
    let witness = (word == "anti").then(|| {
        let key = on.iter().flat_map(|on| equated(on, left_width, false)).next();
        key.map_or_else(|| add_marker(node, &mut sides[1].1) + left_width, |(_, right)| right)
    });
    let [(_, left), (_, right)] = &sides;
    let schema = left.schema.iter().chain(right.schema.iter().filter(|_| kind != JoinKind::Semi)).cloned().collect();
    let join = Op::Join { kind, on, aliases: aliases.clone(), strategy: strategy(node) };
    let mut joined = node.push(join, &[left.operator, right.operator], schema);
    if let Some(witness) = witness {
        let unmatched = Expr::test(Operator::Is { truth: Truth::Null, negated: false }, vec![joined.column(witness)]);
        joined = node.pass_through(Op::Filter(unmatched), &joined);
    }
    Relation { rest, ..node.project(&joined, list, exprs) }
}

fn strategy(node: &Node) -> Option<Strategy> {
    let all = [("replicated", Strategy::Replicated), ("skewed", Strategy::Skewed), ("merge", Strategy::Merge)];
    all.into_iter().find(|(word, _)| node.field("strategy").is(word)).map(|(_, strategy)| strategy)
}

fn aliases(node: &mut Node) -> [EcoString; 2] {
    let place = node.field("aliases");
    let given: Vec<EcoString> = place.items().filter_map(|alias| Some(alias.text()?.trim().into())).collect();
    let names = [0, 1].map(|side| EcoString::from(node.inputs[side].0));
    match <[EcoString; 2]>::try_from(given) {
        Ok(aliases) if !same_name(&aliases[0], &aliases[1]) => return aliases,
        _ if place.is_set() => node.report().add(place, Problem::bad_aliases()),
        _ if names[0] == names[1] && !names[0].is_empty() => {
            node.report().add(place, Problem::aliases_needed(&names[0]))
        }
        _ => return names,
    }
    // With no qualifiers to go by, names in the expressions cannot be judged.
    node.report().is_muted = true;
    names
}

fn condition(node: &mut Node, word: &str, scope: Scope) -> Option<Expr> {
    let place = node.field("on");
    if !place.is_set() && word != "cross" {
        node.report().add(place, Problem::join_needs_condition(word));
    }
    let on = place.is_set().then(|| node.condition(place, scope));
    let left_width = scope.offset(1);
    let reads = |expr: &Expr, left: bool| reads_side(expr, left_width, left);
    let links =
        |expr: &Expr| reads(expr, true) && reads(expr, false) || expr.has(&mut |part| part.data_type == Type::Unknown);
    let is_key = |term: &Expr| {
        matches!(term.kind, Kind::Operator(Operator::Compare(Comparison::Equal | Comparison::Same))) && links(term)
    };
    if node.plan().session.is_strict_about("cartesian.product")
        && (word == "cross" || on.is_some())
        && !on.iter().any(|on| on.has(&mut |part| is_key(part)))
    {
        let place = if on.is_some() { place } else { node.field("type") };
        node.report().add(place, Problem::strict_cross_join());
    } else if on.as_ref().is_some_and(|on| on.reads_columns() && !links(on)) && word != "cross" {
        node.report().add(place, Problem::one_sided_join());
    }
    on
}

fn reads_side(expr: &Expr, left_width: usize, left: bool) -> bool {
    expr.has(&mut |part| part.as_column().is_some_and(|column| (column < left_width) == left))
}

/// A semi join keeps only the right columns that Hive sees in its condition, and it overlooks a call's later arguments.
/// A term that is always true names each of those.
fn with_right_columns_named(on: Expr, left_width: usize) -> Expr {
    let mut overlooked = BTreeMap::new();
    for part in on.conjuncts().into_iter().filter(|term| reads_side(term, left_width, true)).flat_map(Expr::parts) {
        let is_call =
            matches!(part.kind, Kind::Call { .. } | Kind::Opaque { .. } | Kind::Operator(Operator::Case { .. }));
        let later = part.operands.iter().skip(if is_call { 1 } else { 2 }).flat_map(Expr::parts);
        overlooked
            .extend(later.filter_map(|it| Some((it.as_column().filter(|column| *column >= left_width)?, it.clone()))));
    }
    let mention = |column: Expr| {
        let is_null = Expr::test(Operator::Is { truth: Truth::Null, negated: false }, vec![column]);
        Expr::test(Operator::Or, vec![is_null, Expr::constant("true", &Type::Boolean)])
    };
    let terms = [on.clone()].into_iter().chain(overlooked.into_values().map(mention));
    Expr::connect(Operator::And, terms.collect()).unwrap_or(on)
}

/// The pairs of a left and a right column that the condition demands to be equal.
fn equated(on: &Expr, left_width: usize, nulls_too: bool) -> impl Iterator<Item = (usize, usize)> {
    on.conjuncts().into_iter().filter_map(move |term| {
        let Kind::Operator(Operator::Compare(comparison)) = term.kind else { return None };
        let column = |operand: &Expr| {
            if operand.kind == Kind::Cast { operand.operands[0].as_column() } else { operand.as_column() }
        };
        let (a, b) = (column(&term.operands[0])?, column(&term.operands[1])?);
        let is_equality = comparison == Comparison::Equal || nulls_too && comparison == Comparison::Same;
        (is_equality && (a < left_width) != (b < left_width)).then_some((a.min(b), a.max(b)))
    })
}

/// A `*` over both sides has a key that they share only once, from the side that always has it.
fn add_merged<'a>(
    all: &mut Columns<'a>,
    scope: Scope,
    sides: Range<usize>,
    place: Place<'a>,
    kind: JoinKind,
    on: Option<&Expr>,
) {
    let is_both = sides.len() == 2;
    all.add_sides(scope, sides, place);
    let pairs = on.filter(|_| is_both).into_iter().flat_map(|on| equated(on, scope.offset(1), true));
    for (left, right) in pairs.filter(|(left, right)| same_name(scope.name_of(*left), scope.name_of(*right))) {
        let Some(position) = all.exprs.iter().position(|expr| expr.as_column() == Some(right)) else { continue };
        all.merged.push([left, right]);
        all.list.remove(position);
        all.places.remove(position);
        let (twin, own) = (all.exprs.remove(position), all.exprs[left].clone());
        all.exprs[left] = match kind {
            JoinKind::Right => twin,
            JoinKind::Full => {
                let data_type = coercion::union(&own.data_type, &twin.data_type).unwrap_or(Type::String);
                functions::call("coalesce", data_type.clone(), vec![own.cast(&data_type), twin.cast(&data_type)])
            }
            _ => own,
        };
        all.list[left].data_type = all.exprs[left].data_type.clone();
    }
    // A condition that is missing or broken may have been meant to equate the names that both sides have.
    all.may_repeat = is_both && kind != JoinKind::Cross && on.is_none_or(Expr::is_broken);
}

/// Adds a column that is never null, and gives its number.
fn add_marker(node: &mut Node, side: &mut Relation) -> usize {
    *side = node.with_column(side, "matched", Expr::constant("true", &Type::Boolean)).0;
    side.schema.len() - 1
}
