//! Scripts that would grow or nest without end.

use crate::{PEOPLE, import_with};

fn codes(script: &str) -> Vec<String> {
    import_with(script, &[], &[]).remarks.iter().map(|remark| remark.finding.code()).collect()
}

#[test]
fn deep_nesting_is_an_error() {
    for (open, close) in [("(", ")"), ("-", ""), ("NOT ", ""), ("f(", ")"), ("", " + 1"), ("(int)", ""), ("", "#'k'")] {
        let [open, close] = [open, close].map(|part| format!("{part} ").repeat(5000));
        assert_eq!(codes(&format!("{PEOPLE}b = FOREACH people GENERATE {open}id{close};")), ["too-deep"]);
    }
    assert_eq!(codes(&format!("a = LOAD '/in' AS (x:{});", "(y:".repeat(5000))), ["too-deep"]);
    assert_eq!(codes(&format!("a = {}b;", "DISTINCT (".repeat(5000))), ["too-deep"]);
}

#[test]
fn the_deepest_expression_that_is_allowed_fits_on_the_stack() {
    let value = ["UPPER(".repeat(95), "name".into(), ")".repeat(95)].concat();
    assert_eq!(codes(&format!("{PEOPLE}b = FOREACH people GENERATE {value};")), [""; 0]);
}

#[test]
fn parameters_and_macros_that_double_are_stopped() {
    let doubled = (1..60).map(|n| format!("%declare p{n} '$p{0}$p{0}'\n", n - 1)).collect::<String>();
    assert_eq!(codes(&format!("%declare p0 'x'\n{doubled}")), ["expands-too-far"]);
    let padding = " ".repeat(2000);
    let call = |n| format!("DEFINE m{n}() RETURNS void {{ {padding} m{0}(); m{0}(); }};\n", n - 1);
    let macros = (1..60).map(call).collect::<String>();
    assert_eq!(codes(&format!("DEFINE m0() RETURNS void {{ }};\n{macros}m59();")), ["expands-too-far"]);
    assert_eq!(codes("DEFINE m() RETURNS void { m(); };\nm();"), ["macro-calls-itself"]);
}

#[test]
fn rows_and_expressions_that_double_are_kept_as_they_are_written() {
    let block = (0..60).map(|_| "x = x + x;").collect::<String>();
    for script in [
        "people = FOREACH people GENERATE *, *;\n".repeat(60),
        "people = GROUP people ALL;\n".repeat(200),
        format!("b = FOREACH people {{ x = id; {block} GENERATE x; }};"),
    ] {
        assert_eq!(codes(&format!("{PEOPLE}{script}")), ["too-intricate"]);
    }
}
