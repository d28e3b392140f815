//! The reference pages are made from the compiler's own tables. `DROVER_UPDATE=1` rewrites them.

use std::fmt::Write;

use drover_compiler::diagnostic::CATALOGUE;
use drover_compiler::spec::{self, Field, Shape};
use drover_compiler::{components, functions, hive_support, pig_support};

fn assert_current(name: &str, title: &str, body: &str) {
    let path = format!("{}/../docs/reference/{name}.md", env!("CARGO_MANIFEST_DIR"));
    let page =
        format!("<!-- Generated: DROVER_UPDATE=1 cargo test -p drover-compiler reference -->\n\n# {title}\n{body}");
    if std::env::var_os("DROVER_UPDATE").is_some() {
        std::fs::write(&path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(&path).unwrap() == page, "{name}.md is stale: run this test with DROVER_UPDATE=1");
}

fn row(page: &mut String, cells: &[&str]) {
    let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|")).collect();
    writeln!(page, "| {} |", cells.join(" | ")).unwrap();
}

fn form(shape: Shape) -> String {
    match shape {
        Shape::Flag => "true or false".into(),
        Shape::Count | Shape::Fraction => "number".into(),
        Shape::Text | Shape::Characters | Shape::Prose | Shape::Code => "text".into(),
        Shape::Argument | Shape::Jar | Shape::MainClass => "text".into(),
        Shape::Sources => "text by file name".into(),
        Shape::Type => "type".into(),
        Shape::Expression => "expression".into(),
        Shape::NodeName => "node name".into(),
        Shape::Choice(words) => format!("`{}`", words.join("`, `")),
        Shape::ChoiceOr(words, other) => format!("{}, or a {}", form(Shape::Choice(words)), form(*other)),
        Shape::List(inner) => format!("list of {}", form(*inner)),
        Shape::PerInput(inner) => format!("list with an entry for each input: {}", form(*inner)),
        Shape::Map(inner) => format!("{} by name", form(*inner)),
        Shape::Record(_) | Shape::Node => "object".into(),
        Shape::Any => "value".into(),
    }
}

fn field_rows(page: &mut String, prefix: &str, fields: &[Field]) {
    for field in fields {
        let name = format!("{prefix}{}", field.name);
        row(
            page,
            &[&format!("`{name}`{}", if field.required { " (required)" } else { "" }), &form(field.shape), field.help],
        );
        match field.shape {
            Shape::Record(inner) => field_rows(page, &format!("{name}."), inner),
            Shape::List(Shape::Record(inner)) => field_rows(page, &format!("{name}[]."), inner),
            Shape::Map(Shape::Record(inner)) => field_rows(page, &format!("{name}.NAME."), inner),
            _ => {}
        }
    }
}

#[test]
fn components_page() {
    let general = [("The workflow".to_string(), "", spec::WORKFLOW), ("Every node".to_string(), "", spec::NODE)];
    let sections = components::ALL.iter().map(|it| (format!("{} (`{}`)", it.title, it.kind), it.help, it.fields));
    let mut page = String::new();
    for (title, help, fields) in general.into_iter().chain(sections) {
        let help = if help.is_empty() { String::new() } else { format!("{help}\n\n") };
        write!(page, "\n## {title}\n\n{help}| Field | Form | Meaning |\n|---|---|---|\n").unwrap();
        field_rows(&mut page, "", fields);
    }
    assert_current("components", "Components and their fields", &page);
}

#[test]
fn functions_page() {
    let mut page =
        String::from("\n[Hive versions](../hive-versions.md) tells how an older Hive is made to give these results.\n");
    for (topic, functions) in functions::TOPICS {
        write!(page, "\n## {topic}\n\n| Function | Result | On Hive 3.1 | On Hive 2.3 |\n|---|---|---|---|\n").unwrap();
        for function in functions {
            let aliases: String = function.aliases.iter().map(|alias| format!(", or `{alias}`")).collect();
            let [on_3, on_2] = hive_support(function);
            row(&mut page, &[&format!("`{}`{aliases}", function.usage), function.help, &on_3, &on_2]);
        }
    }
    assert_current("functions", "Functions", &page);
}

#[test]
fn diagnostics_page() {
    let mut page = String::from("\n| Code | Severity | Message | Help |\n|---|---|---|---|\n");
    for entry in CATALOGUE {
        row(
            &mut page,
            &[
                &format!("`{}`", entry.code()),
                &format!("{:?}", entry.severity).to_lowercase(),
                entry.message,
                entry.help,
            ],
        );
    }
    assert_current("diagnostics", "Diagnostics", &page);
}

#[test]
fn pig_page() {
    let mut page =
        String::from("\nWhat is not supported is refused at its node. [Pig](../pig.md) tells how the rest is done.\n");
    let mut table = |title: &str, rows: Vec<(String, Option<&str>)>| {
        write!(page, "\n## {title}\n\n| | On Pig | Limits |\n|---|---|---|\n").unwrap();
        for (name, limits) in rows {
            row(&mut page, &[&name, if limits.is_some() { "yes" } else { "no" }, limits.unwrap_or("")]);
        }
    };
    table("Components", components::ALL.iter().map(|it| (it.title.into(), pig_support::of_component(it))).collect());
    let others = ("All others".into(), Some(""));
    table(
        "Operators",
        pig_support::OPERATORS.into_iter().map(|(name, limits)| (name.into(), limits)).chain([others]).collect(),
    );
    for (topic, functions) in functions::TOPICS {
        table(topic, functions.iter().map(|it| (format!("`{}`", it.name()), pig_support::of_function(it))).collect());
    }
    assert_current("pig", "What Pig supports", &page);
}
