use drover_preview::{Limits, NoteKind};

use super::*;

fn numbers(limits: Limits, mut nodes: Value) -> Preview {
    nodes["in"] = read("n int", json!({}));
    let text: String = (0..1000).map(|n| format!("{n}\n")).collect();
    preview_with(Setup { limits, ..Setup::default() }, nodes, &[("in/a", text.as_bytes())])
}

#[test]
fn a_cut_is_noted() {
    for (lines, notes) in [(999, vec![NoteKind::Cut]), (1000, vec![])] {
        let count = numbers(Limits { lines: Some(lines), ..Limits::default() }, json!({})).count("in").unwrap();
        assert_eq!((count.rows, Vec::from_iter(count.notes.iter().map(|it| it.kind))), (lines, notes));
    }
}

#[test]
fn too_much_is_refused_and_the_rest_still_works() {
    let join = |on| json!({ "kind": "join", "inputs": ["in", "in"], "aliases": ["a", "b"], "on": on, "columns": [{ "expr": "a.n" }] });
    let nodes = json!({ "all": join("a.n <> b.n"), "none": join("a.n + b.n < 0"), "long": select("in", &["space(2000000000)"]) });
    let preview = &mut numbers(Limits { memory: 1_000_000, steps: 500_000, lines: None }, nodes);
    stops(preview, "all", Reason::TooLarge, "all: The rows need more than 1 MB");
    stops(preview, "none", Reason::TooLarge, "500000 comparisons");
    stops(preview, "long", Reason::TooLarge, "64 MiB");
    assert_eq!(lines(preview, "in").len(), 1000);
}

#[test]
fn no_function_makes_a_text_past_the_limit() {
    let nodes = json!({ "long": select("in", &["upper(repeat('ΐ', 11200000))"]) });
    stops(&mut numbers(Limits::default(), nodes), "long", Reason::TooLarge, "64 MiB");
}

#[test]
fn a_value_that_repeats_in_a_file_is_held_once() {
    let (setup, text) = (
        Setup { limits: Limits { memory: 70_000, ..Limits::default() }, ..Setup::default() },
        "0.0\n-0.0\n".to_owned() + &"1.5\n".repeat(10_000),
    );
    let preview = &mut preview_with(setup, json!({ "in": read("x double", json!({})) }), &[("in/a", text.as_bytes())]);
    assert_eq!(lines(preview, "in")[..4], ["0.0", "-0.0", "1.5", "1.5"]);
}

#[test]
fn a_long_chain_takes_neither_stack_nor_memory() {
    let mut nodes = json!({ "s0": select("in", &["n"]) });
    (1..=1000).for_each(|step| nodes[format!("s{step}")] = select(&format!("s{}", step - 1), &["c0 + 1"]));
    assert_eq!(lines(&mut numbers(Limits { memory: 200_000, ..Limits::default() }, nodes), "s1000")[7], "1007");
}

#[test]
fn the_deepest_expression_fits_on_the_stack() {
    let depth = drover_compiler::limits::NESTING - 2;
    let nested = |form: &str| (0..depth).fold("n".to_owned(), |inner, _| form.replace('@', &inner));
    let exprs = ["abs(@)", "@ + 1", "if(n > 0, @, 0)", "CAST(@ AS string)"].map(nested);
    let nodes = json!({ "deep": select("in", &exprs.each_ref().map(String::as_str)) });
    assert_eq!(
        lines(&mut numbers(Limits { lines: Some(2), ..Limits::default() }, nodes), "deep")[1],
        format!("1|{}|1|1", depth + 1)
    );
}
