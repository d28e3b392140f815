//! Pig Latin: what it looks like, and what is refused. `tests/engines` runs it on a real Pig.

use drover_compiler::{Checked, Severity, functions, pig_support};
use drover_protocol::Role;
use serde_json::{Value, json};

use crate::{checked, store, workflow};

fn on_pig(nodes: Value) -> Checked {
    let mut flow = workflow(nodes);
    flow["engine"] = "pig".into();
    flow["nodes"]["shops"]["table"].take();
    flow["nodes"]["shops"]["location"] = "/in/shops".into();
    flow["nodes"]["all_shops"] = json!({ "kind": "store", "inputs": ["shops"], "location": "/shops" });
    checked(&flow)
}

fn computing(expr: &str) -> Checked {
    on_pig(
        json!({ "n": { "kind": "select", "inputs": ["sales"], "columns": [{ "expr": expr, "name": "x" }] }, "out": store("n") }),
    )
}

fn refusals(checked: &Checked) -> Vec<String> {
    let errors = checked.diagnostics.iter().filter(|it| it.severity() == Severity::Error);
    errors.map(|it| format!("{} {}: {}", it.problem.code(), it.node.as_deref().unwrap_or(""), it.message())).collect()
}

#[test]
fn only_what_the_types_call_for_is_made_up_for() {
    let forms = [
        ("shop + 1", "shop + 1"),
        ("(shop - 1) * -id", "(long)(shop - 1) * -id"),
        ("shop / 2", "(double)shop / 2.0"),
        ("shop % 2", "shop % 2"),
        ("id % id", "(id == 0L ? (long)null : id % id)"),
        ("amount * 1.5", "amount * 1.5BD"),
        ("item < 'm'", "(item < 'm' ? true : false)"),
        ("day >= '2024-1-5'", "(day >= '2024-01-05' ? true : false)"),
        ("if(shop > 1, 'a', item)", "(shop IS NOT NULL AND shop > 1 ? 'a' : item)"),
        ("item NOT IN ('a', 'US$')", r"(NOT item IN ('a', 'US\$') ? true : false)"),
        ("year(day)", "(int)SUBSTRING(day, 0, 4)"),
    ];
    for (expr, form) in forms {
        let script = computing(expr).script().unwrap().text;
        let line =
            script.lines().find_map(|line| line.strip_prefix("n = FOREACH sales GENERATE ")?.strip_suffix(" AS x;"));
        assert_eq!(line, Some(form), "{script}");
    }
}

#[test]
fn a_refusal_stands_once_at_its_node_and_says_why() {
    let refused = [
        ("soundex(item)", "n: Pig cannot give Hive's result for `soundex`"),
        ("id & 1", "n: Pig cannot give Hive's result for `&`: it has no operators on bits"),
        ("size(tags)", "sales: Pig cannot give Hive's result for a value of type map<string,int>"),
        ("item LIKE item", "n: Pig cannot give Hive's result for LIKE with a pattern that is not written out"),
        ("mine(id)", "n: Pig cannot give Hive's result for `mine`"),
    ];
    for (expr, words) in refused {
        let checked = computing(expr);
        assert!(
            matches!(&refusals(&checked)[..], [only] if only.starts_with(&format!("pig-refuses {words}"))),
            "{:?}",
            refusals(&checked)
        );
        assert!(checked.job(false).is_none());
        let draft = checked.draft().text;
        assert!(draft.contains("'/in/shops'") && !draft.contains("'/in/sales'"), "{draft}");
    }
    let mut out = store("shops");
    out["location"] = "/out/a b".into();
    let found = refusals(&on_pig(json!({ "out": out, "sales": { "kind": "set" } })));
    assert!(matches!(&found[..], [only] if only.starts_with("pig-refuses out") && only.contains("a b")), "{found:?}");
}

#[test]
fn a_function_that_the_reference_denies_is_refused() {
    let all = functions::TOPICS.iter().flat_map(|(_, all)| all.iter());
    let lacking = all.filter(|function| !function.is_aggregate && pig_support::of_function(function).is_none());
    let mut refused = 0;
    for function in lacking {
        let checked = computing(&format!("{}(item)", function.name()));
        assert!(checked.has_errors(), "{}", function.name());
        refused += usize::from(refusals(&checked)[0].starts_with("pig-refuses"));
    }
    assert!(refused > 10);
}

#[test]
fn a_strategy_that_cannot_serve_is_left_out_with_a_warning() {
    let join = json!({ "kind": "join", "inputs": ["sales", "shops"], "type": "full", "on": "id = shops.shop", "strategy": "replicated", "columns": [{ "expr": "id" }] });
    let checked = on_pig(json!({ "n": join, "out": store("n") }));
    let [warning] = &checked.diagnostics[..] else { panic!("{:?}", checked.diagnostics) };
    assert_eq!(
        (warning.problem.code(), warning.path().to_string()),
        ("hint-left-out".into(), "nodes.n.strategy".into())
    );
    assert!(checked.script().unwrap().text.contains("JOIN sales BY id FULL OUTER, shops BY (long)shop;"));
}

#[test]
fn every_store_is_staged_before_any_is_published() {
    let steps = computing("id").job(true).unwrap().steps;
    let roles = [Role::Prepare, Role::Stage, Role::Publish, Role::Show, Role::Publish, Role::Show, Role::CleanUp];
    assert_eq!(steps.iter().map(|step| step.role).collect::<Vec<_>>(), roles);
}

#[test]
fn a_draft_dumps_loose_ends_and_keeps_open_parameters() {
    let checked = on_pig(
        json!({ "n": { "kind": "select", "inputs": ["shops"], "columns": [{ "expr": "city = ${open}", "name": "x" }] }, "sales": { "kind": "set" } }),
    );
    let draft = checked.draft().text;
    assert!(
        draft.contains("(city == '${open}' ? true : false) AS x;") && draft.contains("stored yet.\nDUMP n;"),
        "{draft}"
    );
    assert!(!checked.script().unwrap().text.contains("DUMP"));
}

#[test]
fn nested_functions_that_repeat_their_arguments_do_not_double() {
    for form in [
        "substr(@, shop, shop)",
        "coalesce(@, item)",
        "CAST(CAST(@ AS timestamp) AS string)",
        "greatest(@, item, 'a')",
        "lpad(@, shop, item)",
        "concat_ws(@, item, item)",
        "if(@ IN ('a', 'b'), item, 'c')",
        "CAST(round(@ % 2, 1) AS string)",
    ] {
        let nested = (0..60).fold("item".to_string(), |inner, _| form.replace('@', &inner));
        assert!(computing(&nested).script().unwrap().text.len() < 100_000, "{form}");
    }
}
