//! A stored expression has the value that Hive gives it row by row.

use std::sync::LazyLock;

use drover_compiler::Type;
use drover_engine_tests::sandbox::{Rows, checked, in_batches, is_thorough, query, run, seed};
use serde_json::json;

use crate::expressions::{Group, SAMPLES, check_alone, groups, nested_arithmetic, nodes};

/// For each expression, its values by `id`.
pub fn columns(mut rows: Rows, count: usize) -> Vec<Vec<Option<String>>> {
    rows.sort();
    (1..=count).map(|column| rows.iter().map(|row| row[column].clone()).collect()).collect()
}

fn row_by_row(expressions: &[String], is_aggregate: bool) -> Result<Vec<Vec<Option<String>>>, String> {
    let (id, grouping) = if is_aggregate { ("id % 3", "GROUP BY id % 3") } else { ("id", "") };
    let select = format!("SELECT {id}, {} FROM samples {grouping}", expressions.join(", "));
    Ok(columns(query(&["SET hive.vectorized.execution.enabled=false", select.as_str()])?, expressions.len()))
}

/// `from_files` takes the samples through a strict Read, whose casts Hive's optimizer merges with the expressions.
fn stored(expressions: &[String], is_aggregate: bool, from_files: bool) -> Result<Vec<Vec<Option<String>>>, String> {
    let folder = tempfile::TempDir::with_prefix("values-").unwrap();
    let mut nodes = nodes(expressions, is_aggregate);
    if from_files {
        nodes["samples"]["table"].take();
        nodes["samples"]["location"] = json!(SAMPLES.path());
        nodes["samples"]["format"] = json!({ "itemSeparator": ";", "keySeparator": ":" });
    }
    nodes["out"] = json!({ "kind": "store", "inputs": ["computed"], "location": folder.path(), "mode": "append", "format": { "escape": "\\" } });
    let checked = checked(nodes);
    let mut run = run(&checked.job(true).ok_or_else(|| checked.diagnostics[0].message())?);
    run.failure.map_or_else(
        || Ok(columns(run.shown.pop().ok_or(format!("{:?}", run.warnings))?.1, expressions.len())),
        |(_, message)| Err(message),
    )
}

pub fn same(a: &Option<String>, b: &Option<String>, is_char: bool) -> bool {
    let number = |value: &Option<String>| value.as_ref().filter(|it| it.contains(['.', 'e', 'E']))?.parse::<f64>().ok();
    let is_long = |value: &Option<String>| value.as_ref().is_some_and(|it| it.len() > 14);
    // Only a table pads a char.
    let [a_text, b_text] = [a, b].map(|value| value.as_deref().map(|text| text.trim_end_matches(' ')));
    // Hive's optimizer drops the zeros of a decimal that it computes itself.
    let digits = |text: &str| text.contains('.').then(|| text.trim_end_matches('0').trim_end_matches('.').to_string());
    a == b
        || a_text.and_then(digits).is_some_and(|a| b_text.map(|b| digits(b).unwrap_or(b.into())) == Some(a))
        || is_char && a_text == b_text
        || number(a).zip(number(b)).is_some_and(|(x, y)| is_long(a) && (x - y).abs() <= 1e-12 * x.abs())
}

fn disagreements(Group { is_aggregate, expressions }: &Group, from_files: bool) -> Vec<String> {
    let expected = in_batches(expressions, &|batch| row_by_row(batch, *is_aggregate));
    let (expressions, expected): (Vec<String>, Vec<_>) =
        expressions.iter().zip(expected).filter_map(|(it, rows)| Some((it.clone(), rows.ok()?))).unzip();
    let actual = if expressions.is_empty() {
        Vec::new()
    } else {
        in_batches(&expressions, &|batch| stored(batch, *is_aggregate, from_files))
    };
    let judge = |((expression, expected), actual): ((&String, Vec<_>), Result<Vec<_>, String>)| match actual {
        Err(message) if message.contains("a null that would be lost") => None,
        Err(message) => Some(format!("FAILS {expression}: {message:.120}")),
        Ok(actual) => {
            let is_char =
                matches!(check_alone(expression, *is_aggregate).columns("computed")[1].data_type, Type::Char(_));
            let (row, (got, wanted)) =
                actual.iter().zip(&expected).enumerate().find(|(_, (a, b))| !same(a, b, is_char))?;
            Some(format!("VALUE {expression}: row {row} is {got:.40?}, not {wanted:.40?}"))
        }
    };
    expressions.iter().zip(expected).zip(actual).filter_map(judge).collect()
}

/// Whether the expression gives the same every time, in a size that a table can hold.
pub fn is_comparable(expression: &str, is_aggregate: bool) -> bool {
    let changing = [
        "rand",
        "uuid",
        "current_",
        "unix_timestamp()",
        "assert_true",
        "collect_",
        "histogram",
        "ngrams",
        "typeof",
        "reflect",
    ];
    let grows = ["space(", "repeat(", "pad(", "format_number(", "round(", "trunc("]
        .iter()
        .any(|name| expression.contains(name))
        && expression.contains(['j', 'h']);
    // Row by row, Hive misses constants in an array from a file. Text cannot hold a year past 9999 or a lone null.
    let is_beyond_hive =
        ["array_remove", "concat(c)", "CAST(0.25", "INTERVAL (j)", "utc_timestamp(l", "NULL)", "struct(", "map("]
            .iter()
            .any(|part| expression.contains(part));
    // Hive's optimizer has several answers for a boolean beside a number, and makes a null false in `int IN (0.5)`.
    let is_test = [" = ", " < ", " <=> ", " BETWEEN ", " IN "].iter().any(|test| expression.contains(test));
    let is_erratic = is_test
        && (expression.contains("true")
            || expression.split(' ').any(|word| word == "b")
            || expression.contains("(0.5"));
    let checked = check_alone(expression, is_aggregate);
    let is_storable = || {
        !["void", "unknown", "interval"]
            .iter()
            .any(|name| checked.columns("computed")[1].data_type.to_string().contains(name))
    };
    !changing.iter().any(|name| expression.contains(name))
        && !grows
        && !is_erratic
        && !is_beyond_hive
        && !checked.has_errors()
        && is_storable()
}

/// One that is not would make its whole batch run row by row.
fn is_vectorized(expression: &str, is_aggregate: bool) -> bool {
    !check_alone(expression, is_aggregate).draft().text.contains("execution.enabled=false")
}

#[test]
fn expressions_have_hives_values() {
    LazyLock::force(&SAMPLES);
    let mut random = fastrand::Rng::with_seed(seed());
    let mut groups = groups();
    random.shuffle(&mut groups);
    groups.truncate(if is_thorough() { usize::MAX } else { 20 });
    let mut all = Vec::new();
    for mut group in groups {
        random.shuffle(&mut group.expressions);
        let size = if group.expressions.len() > 400 { 120 } else { 40 };
        let comparable = group
            .expressions
            .into_iter()
            .filter(|it| is_comparable(it, group.is_aggregate) && is_vectorized(it, group.is_aggregate));
        let expressions: Vec<_> = comparable.take(size).collect();
        for batch in expressions.chunks(40) {
            let found = disagreements(&Group { expressions: batch.to_vec(), ..group }, seed().is_multiple_of(2));
            found.iter().for_each(|line| println!("{line}"));
            all.extend(found);
        }
    }
    assert!(all.is_empty(), "{} disagreements", all.len());
}

#[test]
fn nested_arithmetic_has_hives_values() {
    LazyLock::force(&SAMPLES);
    let mut random = fastrand::Rng::with_seed(seed());
    let mut all = Vec::new();
    for batch in 0..if is_thorough() { 80 } else { 6 } {
        let candidates = std::iter::repeat_with(|| nested_arithmetic(&mut random, 1 + batch % 3));
        // Plain Hive makes null of `coalesce(1 / 0, 7)`.
        let expressions = candidates
            .filter(|it| !(it.contains("coalesce(") && it.contains(" / ")))
            .filter(|it| is_comparable(it, false) && is_vectorized(it, false) == (batch % 2 == 0))
            .take(25)
            .collect();
        let found = disagreements(&Group { is_aggregate: false, expressions }, batch % 4 < 2);
        found.iter().for_each(|line| println!("{line}"));
        all.extend(found);
    }
    assert!(all.is_empty(), "{} disagreements", all.len());
}
