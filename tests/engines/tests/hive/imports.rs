//! A script and the workflow that is imported from it give the same rows.

use drover_compiler::{Options, check};
use drover_engine_tests::flow::Flow;
use drover_engine_tests::sandbox::{self, Rows, is_thorough, seed};
use drover_import::{File, Language, Request, import};

const TABLES: &str = include_str!("../../../../compiler/import/tests/hive/tables.hql");
const SCRIPTS: &str = include_str!("../../../../compiler/import/tests/hive/scripts.hql");

/// The rows of its last statement.
fn as_written(script: &str) -> Rows {
    let mut statements: Vec<String> = script.split(";\n").map(|it| it.trim().trim_end_matches(';').into()).collect();
    statements.retain(|statement| !statement.is_empty());
    sandbox::query(&statements).unwrap_or_else(|error| panic!("{error}\n{script}"))
}

fn as_imported(script: &str, tables: &str) -> Rows {
    let (file, files) = (File { name: "job.hql", text: script }, &[File { name: "tables.hql", text: tables }]);
    let imported = import(&Request { script: file, language: Language::Hive, files, parameters: &[] });
    let checked = check(&imported.document, &Options::default());
    let mut run = sandbox::run(&checked.job(false).unwrap());
    assert_eq!(run.failure, None, "{}", checked.script().unwrap().text);
    run.shown.pop().unwrap().1
}

#[test]
fn an_imported_script_gives_the_same_rows() {
    let flow = Flow::new();
    let opening = format!("USE {};\n", flow.id());
    as_written(&format!("CREATE DATABASE {};\n{opening}{TABLES}", flow.id()));
    let sample = SCRIPTS.split("\n\n").zip(seed()..).filter(|(_, number)| is_thorough() || number % 3 == 0);
    let mut different = Vec::new();
    for (script, number) in sample {
        let (title, script) = script.split_once('\n').unwrap();
        let script = opening.clone() + &script.replace("${root}", &flow.path("").to_string_lossy());
        let settled = |mut rows: Rows| {
            if !title.ends_with("in order") {
                rows.sort();
            }
            rows
        };
        let expected = settled(if script.contains("${") {
            // The gateway never lets Hive fill in variables, so beeline runs all but the query on the last line.
            let (writes, query) = script.trim_end().rsplit_once('\n').unwrap();
            assert!(flow.passes_as_script(writes), "{title}");
            as_written(&(opening.clone() + query))
        } else {
            as_written(&script)
        });
        assert!(!expected.is_empty(), "{title}");
        for (tables, _) in [TABLES, ""].into_iter().zip(number..).filter(|(_, turn)| is_thorough() || turn % 2 == 0) {
            let rows = settled(as_imported(&script, tables));
            different.extend((rows != expected).then(|| format!("{title}: {rows:?}, and not {expected:?}")));
        }
    }
    assert!(different.is_empty(), "{}", different.join("\n"));
}
