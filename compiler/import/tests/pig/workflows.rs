//! Which nodes are drawn, and what is kept as it is written.

use drover_compiler::{Options, check};

use crate::{PEOPLE, at, imported, nodes, remarks};

#[test]
fn a_group_that_is_only_aggregated_is_a_group_by() {
    let it = imported(&format!(
        "{PEOPLE}by_name = GROUP people BY name;
        totals = FOREACH by_name GENERATE group, COUNT(people) AS n, SUM(people.age) / 2 AS half;
        STORE totals INTO '/out';"
    ));
    assert_eq!(nodes(&it), ["people: read", "store_totals: store", "totals: groupBy"]);
    assert_eq!(
        at(&it, "nodes.totals.columns"),
        r#"[{"expr":"name"},{"expr":"count(id)","name":"n"},{"expr":"sum(age) DIV 2","name":"half"}]"#
    );
}

#[test]
fn a_store_without_components_is_kept_with_all_that_leads_to_it() {
    let it = imported(&format!(
        "{PEOPLE}other = LOAD '/other' AS (id);\nSTORE other INTO '/first';
        -- Shouts.\nloud = STREAM people THROUGH `tr a-z A-Z`;\nSTORE loud INTO '/loud';
        again = LOAD '/loud' AS (id:int);\nSTORE again INTO '/last';"
    ));
    assert_eq!(remarks(&it), ["5:1 no-component"]);
    assert_eq!(
        at(&it, "nodes.run_loud.text"),
        format!("{PEOPLE}-- Shouts.\nloud = STREAM people THROUGH `tr a-z A-Z`;\nSTORE loud INTO '/loud';")
    );
    assert_eq!(at(&it, "nodes.run_loud.after"), r#"["store_other"]"#);
    assert_eq!(at(&it, "nodes.again.after"), r#"["run_loud"]"#);
}

#[test]
fn a_sample_is_drawn_once_for_all_that_needs_it() {
    let it = imported(&format!(
        "{PEOPLE}some = SAMPLE people 0.1;\nSTORE some INTO '/a';\nn = RANK some;\nSTORE n INTO '/b';"
    ));
    assert_eq!(nodes(&it), ["run_n: script"]);
    assert_eq!(remarks(&it), ["2:1 shared-chance"]);
}

#[test]
fn a_removal_before_a_store_is_its_mode_and_any_other_command_keeps_its_place() {
    let it = imported(&format!("{PEOPLE}rmf /out\nSTORE people INTO '/out';\nfs -chmod 700 /out"));
    assert_eq!(nodes(&it), ["people: read", "run_fs: script", "store_people: store"]);
    assert_eq!(at(&it, "nodes.store_people.mode"), "overwrite");
    assert_eq!(remarks(&it), ["4:1 housekeeping"]);
}

#[test]
fn files_that_a_command_changes_are_read_again() {
    let it = imported(&format!("{PEOPLE}STORE people INTO '/a';\nfs -cp /more /in;\nSTORE people INTO '/b';"));
    assert_eq!(remarks(&it), ["3:1 housekeeping", "4:1 files-changed"]);
}

#[test]
fn undeclared_fields_are_taken_from_their_use_unless_all_are_stored() {
    let load = "rows = LOAD '/in' USING com.acme.Logs('v2');\nlate = FILTER rows BY delayMinutes > 15;\n";
    let it = imported(&format!("{load}ids = FOREACH late GENERATE id;\nSTORE ids INTO '/out';"));
    assert_eq!(remarks(&it), ["1:1 guessed-columns"]);
    assert_eq!(at(&it, "nodes.rows.columns.0"), r#"{"name":"delayMinutes","type":"unknown"}"#);

    let it = imported(&format!("{load}STORE late INTO '/out';"));
    assert_eq!(at(&it, "nodes.late.condition"), "record.delayMinutes > 15");
    let script = check(&it.document, &Options::default()).script().unwrap().text;
    assert!(script.contains("TOTUPLE(*) AS record") && script.contains("FLATTEN(record)"), "{script}");
}

#[test]
fn a_function_of_the_users_gets_pigs_own_bytes() {
    let it = imported(
        "REGISTER /lib/acme.jar;\nDEFINE reverse com.acme.Reverse('words');
        rows = LOAD '/in' AS (line);\nback = FOREACH rows GENERATE reverse(line);",
    );
    assert_eq!(at(&it, "nodes.settings.functions"), r#"[{"class":"com.acme.Reverse('words')","name":"pig_reverse"}]"#);
    assert_eq!(at(&it, "nodes.rows.format.pigFunction"), "PigStorage");
    let on_hive = check(&it.document, &Options { engine: Some("hive".into()), ..Options::default() });
    assert!(on_hive.diagnostics.iter().any(|it| it.problem.code() == "unknown-on-hive"));
}

#[test]
fn relative_paths_lie_in_the_working_folder() {
    let it = imported("rows = LOAD '../in' AS (id:int);\nDUMP rows;");
    let options = Options { parameters: vec![("working_folder".into(), "/user/ann".into())], ..Options::default() };
    let script = check(&it.document, &options).script().unwrap().text;
    assert!(script.contains("LOAD '/user/in'") && script.contains("/user/ann/drover_dumps/rows"), "{script}");
}

#[test]
fn what_is_not_sure_to_be_the_same_is_kept_with_its_reason() {
    for (statements, code) in [
        ("b = FOREACH people GENERATE FLATTEN(STRSPLIT(name, ' ')) AS (x, y), id;", "ragged-rows"),
        ("b = RANK people;", "rank-of-files"),
        ("b = FOREACH people { r = RANDOM(); GENERATE r, r; };", "too-intricate"),
        ("b = FOREACH (ORDER people BY id) GENERATE FLATTEN(TOKENIZE(name));", "order-lost"),
        ("b = UNION people, (LOAD 't' USING acme.HCatLoader());", "no-component"),
        (
            "REGISTER f.py USING jython AS py; REGISTER g.py USING jython AS py; b = FILTER people BY py.f(id);",
            "scripted-function",
        ),
        ("b = UNION people, (FOREACH people GENERATE id);", "field-counts"),
    ] {
        let it = imported(&format!("{PEOPLE}{statements}\nSTORE b INTO '/out';"));
        assert_eq!(nodes(&it), ["run_b: script"], "{statements}");
        assert_eq!(it.remarks[0].finding.code(), code);
    }
}

#[test]
fn services_and_functions_in_python_become_components() {
    let it = imported(
        "REGISTER 'lib/text.py' USING jython AS py;
        users = LOAD 'hbase://users' USING acme.HBaseStorage('a:b,a:c') AS (name:chararray);
        loud = FOREACH users GENERATE py.toUpper(name) AS name;
        STORE loud INTO 'mongodb://a,b/shop.users/' USING acme.MongoStorage();",
    );
    assert_eq!(nodes(&it), ["loud: select", "settings: set", "store_loud: store", "users: read"]);
    assert_eq!(at(&it, "nodes.users.format.pigAddress"), "hbase://users");
    assert_eq!(at(&it, "nodes.store_loud.format.pigAddress"), "mongodb://a,b/shop.users/");
    assert_eq!(
        at(&it, "nodes.settings.functions.0"),
        r#"{"class":"toUpper","file":"lib/text.py","language":"jython","name":"toupper"}"#
    );
}
