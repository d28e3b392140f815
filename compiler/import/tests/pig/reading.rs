//! Parameters, macros, comments and syntax errors.

use drover_import::File;

use crate::{PEOPLE, at, import_with, imported, nodes, remarks};

#[test]
fn a_parameter_stays_one_as_a_number_and_inside_a_string() {
    let it = imported(
        "%default least 18\n%declare root '/data'\n%default field age
        people = LOAD '$root/${day}' AS (age:long, price:chararray);
        chosen = FILTER people BY $field >= $least AND age < $most AND price == '\\$5';",
    );
    assert_eq!(at(&it, "nodes.people.location"), "${root}/${day}");
    assert_eq!(at(&it, "nodes.chosen.condition"), "age >= ${least} AND age < ${most} AND price = '$5'");
    assert_eq!(at(&it, "parameters.least"), r#"{"default":"18","type":"int"}"#);
    assert_eq!(at(&it, "parameters.most"), r#"{"type":"bigint"}"#);
    assert_eq!(remarks(&it), ["5:9 guessed-parameter", "5:9 parameter-put-in"]);
}

#[test]
fn a_given_value_wins_over_a_default_and_not_over_a_declare() {
    let script = "%default a 1\n%declare b 2\nrows = LOAD '/$a/$b' AS (id);";
    let it = import_with(script, &[], &[("a", "3"), ("b", "4")]);
    assert_eq!([at(&it, "nodes.rows.location"), at(&it, "parameters.a.default")], ["/${a}/2", "3"]);
}

#[test]
fn a_parameter_that_shapes_a_statement_needs_its_value() {
    let script = format!("{PEOPLE}groups = GROUP people BY $key;\nSTORE groups INTO '/out';");
    let it = imported(&script);
    assert_eq!(remarks(&it), ["2:1 value-needed"]);
    assert!(at(&it, "nodes.run_groups.text").contains("GROUP people BY ${key};"));
    assert_eq!(at(&import_with(&script, &[], &[("key", "age")]), "nodes.groups.keys"), r#"["age"]"#);
}

#[test]
fn a_macro_comes_from_an_imported_file_and_keeps_its_aliases_to_itself() {
    let text = "DEFINE older(rows, than) RETURNS out { known = DISTINCT $rows; $out = FILTER known BY age > $than; };";
    let script = format!(
        "IMPORT 'lib/ages.pig';\n{PEOPLE}known = LIMIT people 5;\nold = older(people, 60);\nboth = UNION known, old;"
    );
    let files = [File { name: "other/ages.pig", text: "broken" }, File { name: "/x/lib/ages.pig", text }];
    let it = import_with(&script, &files, &[]);
    assert_eq!(nodes(&it), ["both: unionAll", "known: limit", "known_2: select", "old: where", "people: read"]);
    assert_eq!(at(&it, "nodes.both.inputs"), r#"["known","old"]"#);
    assert_eq!(remarks(&import_with(&script, &[], &[])), ["1:1 missing-import", "4:1 not-defined"]);
}

#[test]
fn comments_become_notes_whatever_the_line_ends_and_letter_case() {
    let it = imported(
        "\u{feff}/* The job. */\r\n\r\n-- It's the source; $x\r\na = LoAd '/in/*' As (id:INT); -- Daily.\r\nDESCRIBE a\r\n",
    );
    assert_eq!(at(&it, "note"), "The job.");
    assert_eq!(at(&it, "nodes.a.note"), "It's the source; $x\nDaily.\nDESCRIBE a;");
    assert_eq!(at(&it, "nodes.a.location"), "/in/*");
}

#[test]
fn a_syntax_error_has_its_place_and_spoils_only_its_statement() {
    for (statement, remark) in [
        ("b = FILTER people BY name = 'é';", "2:27 expected"),
        ("b = FOREACH people GENERATE id,\n  'é', ;", "3:7 expected-value"),
        ("b = FILTR people BY id > 1;", "2:5 unknown-statement"),
        ("b = FILTER people BY name == 'open;", "2:30 unclosed"),
        ("b = LOAD '/$a_long_name' AS (id:integer);", "2:33 expected-pig-type"),
    ] {
        let it = import_with(&format!("{PEOPLE}{statement}\nSTORE people INTO '/out';"), &[], &[]);
        assert_eq!(remarks(&it), [remark], "{statement}");
        assert_eq!(nodes(&it), ["people: read", "run_b: script", "store_people: store"], "{statement}");
    }
}
