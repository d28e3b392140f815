//! Holds `ui/assets/zh-Hans.json` to the English of the sources. Its sections are only for the reader, but for three:
//! `editor` has the page's own words, `pieced` the texts that are put together from several in the sources, and `json`
//! those of the JSON parser. `unshown.json` lists what looks like words and needs no translation.

#[path = "sources.rs"]
mod sources;

use std::collections::BTreeSet;
use std::fs;

use drover_compiler::diagnostic::CATALOGUE;
use drover_compiler::{Document, Options, Value, check};
use sources::{Text, pieces};

use super::*;
use crate::model::examples;

#[derive(Clone, Copy)]
struct Entry {
    section: &'static str,
    english: &'static str,
    chinese: &'static str,
}

/// A key that comes twice in a section is an error to this parser.
fn read(file: &str) -> &'static Value {
    Box::leak(serde_json::from_str(&fs::read_to_string(sources::root().join(file)).unwrap()).unwrap())
}

fn entries() -> Vec<Entry> {
    let of_section = |(section, entries): &'static (_, Value)| {
        let section = ecow::EcoString::as_str(section);
        entries.entries().iter().map(move |(english, it)| Entry { section, english, chinese: it.as_str().unwrap() })
    };
    read("ui/assets/zh-Hans.json").entries().iter().flat_map(of_section).collect()
}

fn unshown() -> Vec<&'static str> {
    read("ui/src/model/words/unshown.json").items().iter().filter_map(Value::as_str).collect()
}

fn speak_chinese() {
    let all = entries();
    let part = |is_own: bool| -> Entries {
        let chosen = all.iter().filter(|it| (it.section == "editor") == is_own);
        Vec::from_iter(chosen.map(|it| (it.english, it.chinese))).leak()
    };
    speak(part(true), part(false));
}

fn assert_none(what: &str, found: impl IntoIterator<Item = String>) {
    let found = Vec::from_iter(found);
    assert!(found.is_empty(), "{what}:\n{}", found.join("\n"));
}

#[test]
fn every_text_has_a_translation() {
    let (entries, unshown, mut seen) = (entries(), unshown(), BTreeSet::new());
    let covers = |entry: &Entry, text: &Text| {
        let is_editors = text.file.starts_with("ui/") && !text.file.starts_with("ui/worker");
        match entry.section {
            "editor" => entry.english == text.english && is_editors,
            _ if text.is_own => false,
            "pieced" => pieces(&text.english).iter().all(|piece| entry.english.contains(piece)),
            section => entry.english == text.english && (!is_editors || section == "preview"),
        }
    };
    let lacks = |text: &Text| !unshown.contains(&&*text.english) && !entries.iter().any(|entry| covers(entry, text));
    let lacking =
        sources::texts().into_iter().filter(|it| it.is_wanted && lacks(it) && seen.insert(it.english.clone()));
    let tell =
        |text: Text| format!("{}{} {}", text.file, if text.is_own { "*" } else { "" }, serde_json::json!(text.english));
    assert_none("These need an entry in zh-Hans.json, with * in `editor`, or else in unshown.json", lacking.map(tell));
}

#[test]
fn no_translation_is_stale() {
    let texts = sources::texts();
    let exists = |english: &str| texts.iter().any(|text| text.english == english);
    let has_word = |word: &str| texts.iter().any(|text| text.english.contains(word.trim_end_matches('s')));
    let is_current = |entry: &Entry| match entry.section {
        "pieced" => pieces(entry.english).iter().flat_map(|it| it.split(|c: char| !c.is_alphabetic())).all(has_word),
        section => section == "json" || exists(entry.english),
    };
    let stale = entries().into_iter().filter(|it| !is_current(it)).map(|it| it.english);
    assert_none("No source has these", stale.chain(unshown().into_iter().filter(|it| !exists(it))).map(Into::into));
}

#[test]
fn a_translation_has_the_holes_and_the_code_of_its_english() {
    let mut seen = BTreeSet::new();
    let is_faulty = |entry: &Entry| {
        let names = holes(entry.english);
        let own = |(at, name): (usize, &&str)| if name.is_empty() { Some(at) } else { place(&names, name) };
        let used = BTreeSet::from_iter(holes(entry.chinese).into_iter().map(|name| place(&names, name)));
        let code = |text: &str| {
            BTreeSet::from_iter(
                text.replace("方向键", "Arrow").split('`').skip(1).step_by(2).map(|code| pieces(code).concat()),
            )
        };
        used != names.iter().enumerate().map(own).collect()
            || code(entry.english) != code(entry.chinese)
            || entry.section != "editor"
                && pieces(entry.english).iter().rev().skip(1).rev().skip(1).any(|it| it.is_empty())
            || !seen.insert((entry.section == "editor", entry.english))
    };
    let tell = |entry: Entry| format!("{} -> {}", entry.english, entry.chinese);
    assert_none(
        "These differ, are there twice, or have two holes side by side",
        entries().into_iter().filter(is_faulty).map(tell),
    );
}

#[test]
fn each_diagnostic_is_known_again_whatever_the_user_has_typed() {
    speak_chinese();
    let entries = entries();
    for template in CATALOGUE.iter().flat_map(|entry| [entry.message, entry.help]) {
        let chinese = entries.iter().find(|it| it.english == template && it.section != "editor").unwrap().chinese;
        for typed in ["Read", "a number or text", "Store x", "{name}", "<b>名</b>"] {
            let value =
                |name: &str| Some(if template.contains(&format!("`{{{name}}}`")) { typed } else { "int" }.to_owned());
            let [english, wanted] = [template, chinese].map(|it| fill(it, &mut { value }).unwrap());
            assert_eq!(say(&english), wanted, "{english}");
        }
    }
}

#[test]
fn phrases_are_translated_inside_messages() {
    speak_chinese();
    let said = [
        ("`[]` must be an array or a map, not int.", "`[]`必须是数组或映射，而不是 int。"),
        (
            "Argument 2 of `substr` must be a number, text or a date, not map<int,int>.",
            "`substr` 的第 2 个参数必须是数字、文本或日期，而不是 map<int,int>。",
        ),
        (
            "Line 7: `a number` has no values in the sample, so it is text.",
            "第 7 行：`a number` 在样本中没有值，因此定为文本。",
        ),
        ("Check totals. Rows that fail: 2, such as id = 1", "Check totals。不满足的行数：2，例如 id = 1"),
        ("Words, or others, that no template has", "Words, or others, that no template has"),
    ];
    said.into_iter().for_each(|(english, chinese)| assert_eq!(say(english), chinese));
}

#[test]
fn what_the_compiler_says_of_broken_files_and_of_the_examples_is_translated() {
    speak_chinese();
    let broken = [
        "",
        "{",
        "[1,]",
        "{\"a\" 1}",
        "{1}",
        "{\"a\":1,\"a\":2}",
        "\"\\x\"",
        "1 2",
        "tru",
        "[1 2]",
        "\"\n\"",
        "-",
        "\"a",
    ];
    let refusals = broken.map(|text| drover_compiler::Diagnostic::from(Document::parse(text).unwrap_err()).message());
    let mut said = Vec::from(refusals);
    for (file, engine) in examples::FILES.iter().flat_map(|file| ["hive", "pig"].map(|engine| (file, engine))) {
        let mut document = Document::parse(file).unwrap();
        document.set(&["engine".into()], engine.into());
        let values = [("examples", "/e"), ("root", "/r"), ("run_date", "2024-03-01")];
        let unbound = check(&document, &Options::default()).unbound;
        let parameters = values.into_iter().filter(|(name, _)| unbound.iter().any(|it| it == name));
        let parameters = parameters.map(|(name, value)| (name.into(), value.into())).collect();
        let checked = check(&document, &Options { parameters, ..Options::default() });
        said.extend(checked.diagnostics.iter().flat_map(|it| [it.message(), it.help()]));
        said.extend(checked.job(true).into_iter().flat_map(|job| job.steps).map(|step| step.title));
    }
    assert!(said.len() > 100, "{said:?}");
    assert_none("These stay English", said.into_iter().filter(|english| say(english) == *english));
}

#[test]
fn english_has_plurals_and_chinese_none() {
    let counts = || [1, 2].map(|count| counted(&count, "{count} node"));
    assert_eq!(counts(), ["1 node", "2 nodes"]);
    speak_chinese();
    assert_eq!(counts(), ["1 个节点", "2 个节点"]);
    assert_eq!(tf("{later} after {earlier}", &[&"{earlier}", &"Run"]), "{earlier} 在 Run 之后");
}
