//! What an editor asks for: completions, signatures, lineage and renaming.

use drover_compiler::assist::{self, ColumnRename, Reach, TokenClass};
use drover_compiler::{Document, Options, Path, check};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::properties::{config, soup};
use crate::{checked, document, store, workflow};

/// What is offered where `text` has a `|`.
fn offered(node: Value, field: &str, text: &str) -> Vec<String> {
    let bags = json!({ "kind": "group", "inputs": ["shops"], "keys": ["city"], "bag": "all_shops" });
    let checked = checked(&workflow(json!({ "bags": bags, "n": node })));
    let found = checked.completions(&Path::node("n").then(field), &text.replace('|', ""), text.find('|').unwrap());
    found.suggestions.iter().map(|it| it.text.to_string()).collect()
}

#[test]
fn completions_fit_their_place_and_the_type_that_is_wanted() {
    let filter = |input: &str| json!({ "kind": "where", "inputs": [input] });
    let join = json!({ "kind": "join", "inputs": ["sales", "shops"], "aliases": ["s", "town"] });
    let cases: [(&Value, &str, &str, &[&str]); 12] = [
        (&filter("sales"), "condition", "it|", &["item"]),
        (&filter("sales"), "condition", "year(|", &["day"]),
        (&filter("sales"), "condition", "length(|)", &["item"]),
        (&filter("sales"), "condition", "amount > |", &["id", "shop", "amount"]),
        (&filter("sales"), "condition", "day > cur|", &["current_date()", "current_timestamp()"]),
        (&filter("sales"), "condition", "id = 1 a|", &["AND", "AS"]),
        (&filter("sales"), "condition", "CAST(id AS d|", &["double", "decimal(12,2)", "date"]),
        (&filter("sales"), "condition", "item = 'a${le|}'", &["${least}"]),
        (&filter("bags"), "condition", "all_shops.|", &["shop", "city"]),
        (&filter("bags"), "condition", "(SELECT 1 FROM all_shops WHERE sh|", &["shop"]),
        (&join, "on", "sho|", &["s.shop", "town.shop"]),
        (&join, "on", "s.item = town.|", &["city", "shop"]),
    ];
    for (node, field, text, first) in cases {
        let found = offered(node.clone(), field, text);
        assert!(found.len() >= first.len() && found[..first.len()] == *first, "{text}: {found:?}");
    }
    for text in ["item = 'it|", "id -- it|", "1|"] {
        assert_eq!(offered(filter("sales"), "condition", text), [""; 0], "{text}");
    }
    let sums = |node, field| offered(node, field, "su|").contains(&"sum(".into());
    assert!(!sums(filter("sales"), "condition") && sums(json!({ "kind": "groupBy", "inputs": ["sales"] }), "having"));
}

#[test]
fn a_signature_marks_the_argument_at_the_caret() {
    let argument = |text: &str| assist::signature(text, text.len()).map(|it| &it.function.usage[it.argument]);
    assert_eq!(argument("substr(concat(a, ','), (1 + "), Some("start"));
    assert_eq!(argument("substr(a, x[1], "), Some("length"));
    assert_eq!(argument("concat_ws(',', a, b, "), Some("text"));
    assert_eq!(argument("upper(a) || "), None);
}

#[test]
fn tokens_have_classes() {
    let text = "upper(s.end) in ('é', 1.5, ${p}) -- and";
    let found: Vec<_> = assist::tokens(text).into_iter().map(|(range, class)| (text[range].trim(), class)).collect();
    use TokenClass::*;
    let expected = [
        ("upper", Function),
        ("in", Keyword),
        ("'é'", Text),
        ("1.5", Number),
        ("${p}", Parameter),
        ("-- and", Comment),
    ];
    assert_eq!(found, expected);
}

/// `NAME` is the column that is followed. Each `item` is another.
fn chain(name: &str, spelled: &str) -> Document {
    let columns = json!([{ "name": "shop", "type": "int" }, { "name": "@", "type": "string" }]);
    let flow = workflow(json!({
        "stock": { "kind": "read", "location": "/stock", "columns": columns },
        "some": { "kind": "where", "inputs": ["stock"], "condition": "NAME <> 'item' AND stock.NAME > ''" },
        "both": { "kind": "join", "inputs": ["some", "sales"], "on": "some.NAME = sales.item",
            "columns": [{ "expr": "some.NAME" }, { "expr": "sales.item", "name": "sold" }, { "expr": "id" }] },
        "bags": { "kind": "group", "inputs": ["both"], "keys": ["id"], "bag": "rows" },
        "inner": { "kind": "select", "inputs": ["bags"], "columns": [{ "expr": "(SELECT max(NAME) FROM `rows`)", "name": "item" }] },
        "other": { "kind": "where", "inputs": ["inner"], "condition": "item > ''" },
        "flat": { "kind": "explode", "inputs": ["bags"], "expr": "`rows`" },
        "sums": { "kind": "groupBy", "inputs": ["flat"], "keys": ["NAME"], "having": "NAME > ''",
            "columns": [{ "expr": "NAME" }, { "expr": "count(*)", "name": "n" }] },
        "sorted": { "kind": "sortBy", "inputs": ["sums"], "orderBy": [{ "expr": "length(NAME)" }] },
        "out": { "kind": "store", "inputs": ["sorted"], "location": "/out", "columns": [{ "name": "@", "type": "string" }] },
        "last": { "kind": "select", "inputs": ["out"], "columns": [{ "expr": "*", "except": ["@"] }, { "expr": "NAME", "name": "x" }] },
    }));
    Document::parse(&flow.to_string().replace("NAME", spelled).replace('@', name)).unwrap()
}

fn renamed(mut document: Document, path: &Path, new: &str) -> (Document, ColumnRename) {
    let rename = ColumnRename::of(&document, path).unwrap();
    document.set(path, new.into());
    rename.edits(new).into_iter().for_each(|(path, value)| document.set(&path, value));
    (document, rename)
}

#[test]
fn a_renamed_column_is_followed_everywhere_and_its_namesakes_are_not() {
    let path = Path::node("stock").then("columns").then(1).then("name");
    assert!(!check(&chain("item", "item"), &Options::default()).has_errors());
    for (new, spelled) in [("good", "good"), ("商品 名", "`商品 名`"), ("limit", "`limit`")] {
        let (document, rename) = renamed(chain("item", "ITEM"), &path, new);
        assert_eq!(document.to_json(), chain(new, spelled).to_json());
        assert!(rename.joins.is_empty());
        assert_eq!(renamed(document, &path, "item").0, chain("item", "item"));
    }
}

#[test]
fn naming_an_output_renames_it_and_a_join_that_will_show_two_keys_is_told() {
    let flow = document(&workflow(json!({
        "few": { "kind": "select", "inputs": ["sales"], "columns": [{ "expr": "sales.shop" }] },
        "both": { "kind": "join", "inputs": ["few", "shops"], "on": "few.shop = shops.shop" },
        "out": store("both"),
    })));
    let (document, rename) = renamed(flow, &Path::node("few").then("columns").then(0).then("name"), "seller");
    assert_eq!(document.root().at(&Path::node("both").then("on")).as_str(), Some("few.seller = shops.shop"));
    assert_eq!(rename.joins, ["both"]);
}

#[test]
fn a_renamed_parameter_is_followed_but_not_into_java_notes_or_a_jars_own_folder() {
    let flow = |name: &str| {
        let hole = format!("${{{name}}}");
        document(&json!({ "drover": 1, "parameters": { name: { "type": "string" } }, "nodes": {
            "r": { "kind": "read", "location": format!("{hole}/$${{input}}/{hole}"), "note": "${input}" },
            "w": { "kind": "where", "inputs": ["r"], "condition": ["a = 1 AND", format!("b = '{hole}'")] },
            "j": { "kind": "mapReduceJava", "sources": { "A.java": "${input}" }, "settings": { "k": hole } },
            "k": { "kind": "mapReduceJar", "inputs": ["w"], "jar": format!("{hole}.jar"), "args": ["${input}"] },
        }}))
    };
    let mut document = flow("input");
    assist::rename_parameter(&mut document, "input", "root");
    assert_eq!(document.to_json(), flow("root").to_json());
}

#[test]
fn only_the_folders_that_a_jar_has_hide_a_parameter() {
    for (old, new, before, after) in [
        ("input_date", "day", "${input} ${input_date}", "${input} ${day}"),
        ("input2", "extra", "${input1} ${input2}", "${input1} ${extra}"),
        ("input", "root", "${input} ${hivevar:input}", "${input} ${root}"),
        ("output", "target", "${input} ${output}", "${input} ${target}"),
        ("root", "input", "${input} ${root}", "${input} ${hivevar:input}"),
    ] {
        let flow = |name: &str, argument: &str| {
            let jar = json!({ "kind": "mapReduceJar", "inputs": ["sales"], "jar": "a.jar", "args": [argument] });
            let mut flow = workflow(json!({ "jar": jar }));
            flow["parameters"] = json!({ name: { "type": "string", "default": "x" } });
            document(&flow)
        };
        let mut renamed = flow(old, before);
        assist::rename_parameter(&mut renamed, old, new);
        assert_eq!(renamed.to_json(), flow(new, after).to_json());
        assert!(!check(&renamed, &Options::default()).has_errors(), "{after}");
    }
}

#[test]
fn lineage_tells_values_from_what_decides_rows() {
    let plan = check(&chain("good", "good"), &Options::default()).plan();
    let spelled = |reaches: &[Reach]| {
        let one =
            |it: &Reach| format!("{}({}){}", it.node, it.columns.join(","), if it.decides_rows { "?" } else { "" });
        reaches.iter().map(one).collect::<Vec<_>>().join(" ")
    };
    let sold = plan.lineage("both", "sold").unwrap();
    assert_eq!(spelled(&sold.sources), "sales(item)");
    let id = plan.lineage("sales", "id").unwrap();
    assert!(spelled(&id.dependents).starts_with("both(id) bags(id,rows)? "), "{id:?}");
    let good = plan.lineage("sums", "good").unwrap();
    assert_eq!(spelled(&good.dependents), "sorted(good)? out(good) last(x)");
    assert!(plan.lineage("sums", "n").unwrap().sources.is_empty());
    assert_eq!(spelled(&plan.lineage("stock", "shop").unwrap().dependents), "some(shop)");
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn any_text_has_help_at_any_caret(text in soup(), caret in 0..200_usize) {
        let node = json!({ "kind": "select", "inputs": ["sales"], "columns": [{ "expr": text, "name": "x" }] });
        let checked = checked(&workflow(json!({ "n": node, "out": store("n") })));
        let caret = caret % (text.len() + 1);
        let found = checked.completions(&Path::node("n").then("columns"), &text, caret);
        prop_assert!(text.get(found.range).is_some());
        prop_assert!(assist::signature(&text, caret).is_none_or(|it| it.function.usage.get(it.argument).is_some()));
        let tokens = assist::tokens(&text);
        prop_assert!(tokens.iter().all(|(range, _)| text.get(range.clone()).is_some()));
        prop_assert!(tokens.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start));
        prop_assert!(checked.plan().lineage("sales", "item").is_some());
    }
}
