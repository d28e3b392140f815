//! The preview gives each expression the value that Hive gives it row by row, or says that it cannot.

mod awkward;

use std::sync::LazyLock;

use drover_compiler::{Type, types::Family};
use drover_engine_tests::sandbox::{checked, in_batches, is_thorough, query, seed};
use drover_preview::{File, Files, Preview, Reason, Rows, Setup, Stop};
use serde_json::json;

use crate::expressions::{Group, SAMPLES, check_alone, groups, nested_arithmetic, nodes};
use crate::values::{columns, is_comparable, same};

type Values = Vec<Option<String>>;

/// By the workflow's own query, since that differs from plain Hive in a few documented ways.
fn on_hive(expressions: &[String], is_aggregate: bool) -> Result<Vec<Values>, String> {
    let draft = checked(nodes(expressions, is_aggregate)).draft().text;
    let code = Vec::from_iter(draft.lines().filter(|line| !line.trim_start().starts_with("--"))).join("\n");
    let statements = Vec::from_iter(code.split(";\n").map(|it| it.trim().trim_end_matches(';')));
    let last = statements.iter().rposition(|it| it.starts_with("SELECT")).unwrap();
    let settings = statements[..last].iter().copied().filter(|it| it.starts_with("SET"));
    let rows =
        query(&Vec::from_iter(settings.chain(["SET hive.vectorized.execution.enabled=false", statements[last]])))?;
    Ok(columns(rows, expressions.len()))
}

fn previewed(expression: &str, is_aggregate: bool) -> Result<Values, Stop> {
    let mut nodes = nodes(&[expression.into()], is_aggregate);
    nodes["samples"]["format"] = json!({ "itemSeparator": ";", "keySeparator": ":" });
    let sample = Files::sample(File::new("rows", std::fs::read(SAMPLES.path().join("rows")).unwrap()));
    let mut preview = Preview::new(&checked(nodes), Setup::default(), |_| Ok(sample.clone()));
    let rows = preview.rows("computed").and_then(Rows::complete)?;
    Ok((0..rows.count.rows).map(|row| rows.cell(row, 1).unwrap().text()).collect())
}

/// Hive's JSON has no quotes around keys and decimals.
fn is_same(ours: &Option<String>, theirs: &Option<String>, data_type: &Type) -> bool {
    let [a, b] = [ours, theirs].map(|it| it.as_ref().map(|text| text.replace('"', "")));
    match data_type {
        Type::Float | Type::Double | Type::Decimal(..) | Type::Char(_) => {
            let is_exact = !data_type.is(Family::DECIMAL) || a.iter().zip(&b).all(|(a, b)| a.starts_with(b.as_str()));
            is_exact && same(ours, theirs, matches!(data_type, Type::Char(_)))
        }
        _ if data_type.is(Family::COMPLEX) => a == b,
        _ => ours == theirs,
    }
}

/// Gives the number of expressions that were compared.
fn compare(Group { is_aggregate, mut expressions }: Group, disagreements: &mut Vec<String>) -> usize {
    let data_type = |expression: &str| check_alone(expression, is_aggregate).columns("computed")[1].data_type.clone();
    // The gateway shows binary as text, and Hive drops the zeros of a decimal inside another value.
    let is_shown_alike =
        |it: &Type| !it.holds(&mut |part| *part == Type::Binary || part != it && part.is(Family::DECIMAL));
    expressions.retain(|it| {
        is_shown_alike(&data_type(it))
            && !previewed(it, is_aggregate).is_err_and(|stop| stop.reason == Reason::Unsupported)
    });
    let theirs = expressions.chunks(50).flat_map(|batch| in_batches(batch, &|batch| on_hive(batch, is_aggregate)));
    let mut compared = 0;
    for (expression, theirs) in expressions.iter().zip(theirs) {
        // Where Hive itself crashes, there is no value to have.
        let Ok(theirs) = theirs else { continue };
        let (ours, data_type) = (previewed(expression, is_aggregate), data_type(expression));
        if !ours.as_ref().is_ok_and(|ours| {
            ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(a, b)| is_same(a, b, &data_type))
        }) {
            disagreements.push(format!("{expression}\n  Hive    {theirs:?}\n  preview {ours:?}"));
        }
        compared += 1;
    }
    compared
}

#[test]
fn functions_and_operators_have_hives_values() {
    LazyLock::force(&SAMPLES);
    let mut random = fastrand::Rng::with_seed(seed());
    let mut pools = [false, true].map(|is_aggregate| Group { is_aggregate, expressions: Vec::new() });
    for Group { is_aggregate, mut expressions } in groups() {
        random.shuffle(&mut expressions);
        let comparable = expressions.into_iter().filter(|it| is_comparable(it, is_aggregate));
        pools[usize::from(is_aggregate)].expressions.extend(comparable.take(if is_thorough() {
            usize::MAX
        } else {
            2
        }));
    }
    let nested = std::iter::repeat_with(|| nested_arithmetic(&mut random, 3)).filter(|it| is_comparable(it, false));
    pools[0].expressions.extend(nested.take(if is_thorough() { 2000 } else { 50 }));
    let mut disagreements = Vec::new();
    let compared: usize = pools.into_iter().map(|pool| compare(pool, &mut disagreements)).sum();
    assert!(disagreements.is_empty() && compared > 400, "{compared} compared\n{}", disagreements.join("\n"));
}

#[test]
fn awkward_texts_have_hives_values() {
    LazyLock::force(&SAMPLES);
    let (expressions, mut disagreements) = (awkward::expressions(), Vec::new());
    let count = expressions.len();
    let compared = compare(Group { is_aggregate: false, expressions }, &mut disagreements);
    assert!(disagreements.is_empty() && compared == count, "{compared} of {count}\n{}", disagreements.join("\n"));
}
