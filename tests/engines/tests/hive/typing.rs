//! The compiler takes what Hive takes, refuses what Hive refuses, and gives the same types.

use std::sync::LazyLock;

use crate::expressions::{Group, SAMPLES, check_alone, groups};
use crate::sandbox::{Rows, attempt, in_batches, is_thorough, query, seed};

/// Whether Hive takes each expression.
fn verdicts(expressions: &[impl AsRef<str>]) -> Vec<Result<Rows, String>> {
    attempt(
        &expressions.iter().map(|it| format!("EXPLAIN CBO SELECT {} FROM samples", it.as_ref())).collect::<Vec<_>>(),
    )
}

fn types_on_hive(expressions: &[String], is_aggregate: bool) -> Vec<Result<String, String>> {
    let types = |expressions: &[String]| {
        let list = expressions.iter().map(|expr| format!("typeof({expr})")).collect::<Vec<_>>().join(", ");
        let rows =
            query(&[format!("SELECT {list} FROM samples {}", if is_aggregate { "WHERE false" } else { "LIMIT 1" })])?;
        Ok(rows[0].iter().map(|name| name.clone().unwrap_or_default().replace(' ', "")).collect::<Vec<_>>())
    };
    types(expressions).map(|all| all.into_iter().map(Ok).collect()).unwrap_or_else(|_: String| {
        let verdicts = verdicts(expressions);
        let taken: Vec<_> =
            expressions.iter().zip(&verdicts).filter(|(_, it)| it.is_ok()).map(|(it, _)| it.clone()).collect();
        let mut found = if taken.is_empty() { Vec::new() } else { in_batches(&taken, &types) }.into_iter();
        verdicts.into_iter().map(|verdict| verdict.and_then(|_| found.next().unwrap())).collect()
    })
}

/// The expression as the script spells it.
fn printed(expression: &str, is_aggregate: bool) -> String {
    let script = check_alone(expression, is_aggregate).draft().text;
    let line = script.lines().find(|line| line.ends_with(" AS e0")).unwrap();
    line.trim().trim_start_matches("SELECT id, ").trim_end_matches(" AS e0").into()
}

/// Whether Hive's complaint is about a literal's value, which no type tells.
fn is_about_a_value(message: &str) -> bool {
    ["NumberFormat", "NullPointer", "MissingFormat", "NoSuchMethod", "parsing json"]
        .iter()
        .any(|words| message.contains(words))
}

/// Hive gives values for these, but none that anyone means: it takes a date for a number, or an array for a condition.
fn is_refused_on_purpose(expression: &str, code: &str) -> bool {
    let is_call_of = |names: &[&str]| names.iter().any(|name| expression.starts_with(name));
    matches!(code, "cannot-compare" | "cannot-cast" | "broken-date-pattern")
        || expression.contains(" AND ") | expression.contains(" IS NOT TRUE") | expression.contains("extract(")
        || is_call_of(&[
            "NOT ",
            "mask",
            "greatest",
            "least",
            "named_struct",
            "array_join",
            "assert_true",
            "dayofweek",
            "weekofyear",
            "histogram",
            "percentile",
            "2.",
        ])
}

fn disagreements(Group { is_aggregate, expressions }: Group) -> Vec<String> {
    let (refused, taken): (Vec<_>, Vec<_>) =
        expressions.into_iter().partition(|it| check_alone(it, is_aggregate).has_errors());
    let mut found = Vec::new();
    for batch in taken.chunks(40) {
        let spelled: Vec<_> = batch.iter().map(|it| printed(it, is_aggregate)).collect();
        for (expression, theirs) in batch.iter().zip(types_on_hive(&spelled, is_aggregate)) {
            let ours =
                check_alone(expression, is_aggregate).columns("computed")[1].data_type.to_string().replace(' ', "");
            match theirs {
                Ok(theirs) if theirs != ours && ours != "unknown" => {
                    found.push(format!("{expression} is {theirs}, not {ours}"))
                }
                Err(message) if !is_about_a_value(&message) => {
                    found.push(format!("{expression} fails: {message:.120}"))
                }
                _ => {}
            }
        }
    }
    let code = |it: &str| check_alone(it, is_aggregate).diagnostics[0].problem.code();
    let refused: Vec<_> = refused.into_iter().filter(|it| !is_refused_on_purpose(it, &code(it))).take(24).collect();
    let queries: Vec<_> = refused.iter().map(|it| format!("SELECT {it} FROM samples")).collect();
    let has_value = |rows: &Result<Rows, String>| rows.iter().flatten().flatten().any(Option::is_some);
    found.extend(
        refused
            .iter()
            .zip(attempt(&queries))
            .filter(|(_, rows)| has_value(rows))
            .map(|(it, _)| format!("{it} is valid")),
    );
    found
}

#[test]
fn expressions_have_hives_types() {
    LazyLock::force(&SAMPLES);
    let mut random = fastrand::Rng::with_seed(seed());
    let mut all = Vec::new();
    for mut group in groups() {
        random.shuffle(&mut group.expressions);
        group.expressions.truncate(if is_thorough() { 160 } else { 4 });
        let found = disagreements(group);
        found.iter().for_each(|line| println!("{line}"));
        all.extend(found);
    }
    assert!(all.is_empty(), "{} disagreements", all.len());
}
