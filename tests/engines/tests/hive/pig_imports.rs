//! A Pig script stores the same lines as its imported workflow does, on Pig and on Hive.
//!
//! The scripts read `$in` and write below `$out`. In a folder whose name ends in `_sorted`, the order counts.

use std::collections::BTreeMap;
use std::fs;

use drover_engine_tests::Engine;
use drover_engine_tests::flow::Flow;
use drover_engine_tests::sandbox::{is_thorough, seed};
use drover_import::{File, Language, Level, Request, import};
use serde_json::json;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/hive/pig_imports");

fn outputs(flow: &Flow) -> BTreeMap<String, Vec<String>> {
    flow.run();
    let names = fs::read_dir(flow.path("out")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let lines = |name: String| {
        let folder = format!("out/{name}");
        let lines = if name.ends_with("_sorted") { flow.rows(&folder) } else { flow.sorted(&folder) };
        (name, lines)
    };
    names.filter(|name| !name.starts_with(['.', '_'])).map(lines).collect()
}

fn compare(name: &str, script: &str) {
    let script = script.replace("$in", &format!("{FOLDER}/in")).replace("$out", "${root}/out");
    let mut original = Flow::on(Engine::Pig);
    original.json["nodes"]["original"] = json!({ "kind": "script", "engine": "pig", "text": script });
    let wanted = outputs(&original);

    let file = File { name, text: &script };
    let imported = import(&Request { script: file, language: Language::Pig, files: &[], parameters: &[] });
    assert_eq!(imported.count(Level::Kept) > 0, name.starts_with("kept"), "{name}: {:?}", imported.remarks);
    for engine in [Engine::Pig, Engine::Hive].into_iter().take(if name.starts_with("pig_only") { 1 } else { 2 }) {
        let mut flow = Flow::on(engine);
        let id = flow.json["parameters"]["id"].take();
        flow.json = json!(imported.document.root());
        flow.json["parameters"]["id"] = id;
        assert_eq!(outputs(&flow), wanted, "{name} on {engine:?}:\n{script}");
    }
}

#[test]
fn scripts_keep_their_meaning() {
    let names = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<String> = names.filter(|name| name.ends_with(".pig")).collect();
    names.sort();
    fastrand::Rng::with_seed(seed()).shuffle(&mut names);
    for name in names.iter().take(if is_thorough() { usize::MAX } else { 2 }) {
        compare(name, &fs::read_to_string(format!("{FOLDER}/{name}")).unwrap());
    }
}

/// Writes expressions over the fields of `people.tsv`, where `raw` has no type.
/// A cast takes a sum, since Pig reads a value in two pairs of brackets as a tuple.
struct Writer(fastrand::Rng);

impl Writer {
    fn one_of(&mut self, choices: &str) -> String {
        self.0.choice(choices.split(' ').collect::<Vec<_>>()).unwrap().into()
    }

    fn whole(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.one_of("id age age 0 3 7L (int)raw") };
        match self.0.u8(..6) {
            0 => format!("(int)(0 + {})", self.number(depth)),
            1 => format!("({} % {})", self.whole(depth), self.one_of("2 5 7L")),
            2 => format!("SIZE({})", self.text(depth)),
            _ => format!("({} {} {})", self.whole(depth), self.one_of("+ - * /"), self.whole(depth)),
        }
    }

    /// No product or quotient has a double that may be zero, since only Pig tells its two signs apart.
    fn number(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.one_of("id age 2.5 0.25f (double)raw (float)raw") };
        match self.0.u8(..5) {
            0 => self.whole(depth + 1),
            1 => format!("({} ? {} : {})", self.condition(depth), self.number(depth), self.number(depth)),
            2 => format!("({} {} {})", self.number(depth), self.one_of("* /"), self.one_of("3 4L 0.5 1.5f")),
            3 => format!("(raw {} {})", self.one_of("+ -"), self.number(depth)),
            _ => format!("({} {} {})", self.number(depth), self.one_of("+ -"), self.number(depth)),
        }
    }

    fn text(&mut self, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.one_of("name city 'e' (chararray)raw") };
        match self.0.u8(..5) {
            0 => format!("SUBSTRING({}, {}, {})", self.text(depth), self.one_of("0 1 3 id"), self.one_of("0 2 9 age")),
            1 => format!("CONCAT({}, {})", self.text(depth), self.text(depth)),
            2 => format!("{}({})", self.one_of("UPPER TRIM LTRIM"), self.text(depth)),
            3 => format!("(chararray)(0 + {})", self.whole(depth)),
            _ => format!("({} ? {} : {})", self.condition(depth), self.text(depth), self.text(depth)),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        match self.0.u8(..if depth == 0 { 3 } else { 5 }) {
            0 => format!("{} {} {}", self.number(depth), self.one_of("< >= == !="), self.number(depth)),
            1 => format!("{} {} {}", self.text(depth), self.one_of("< == !="), self.text(depth)),
            2 => format!("{} IS NULL", self.one_of("age name city raw")),
            3 => format!("NOT ({})", self.condition(depth - 1)),
            _ => format!("({} {} {})", self.condition(depth - 1), self.one_of("AND OR"), self.condition(depth - 1)),
        }
    }
}

#[test]
fn random_expressions_keep_their_meaning() {
    for seed in seed()..seed() + if is_thorough() { 10 } else { 1 } {
        let mut writer = Writer(fastrand::Rng::with_seed(seed));
        let item = |index| format!("{} AS c{index}", if index % 3 == 0 { writer.text(2) } else { writer.number(2) });
        let script = format!(
            "people = LOAD '$in/people.tsv' AS (id:int, name:chararray, age:int, city:chararray, raw);
            result = FOREACH people GENERATE\n{};\nSTORE result INTO '$out/result';",
            Vec::from_iter((0..24).map(item)).join(",\n")
        );
        compare(&format!("seed {seed}"), &script);
    }
}
