//! What HiveQL becomes. `tests/engines` runs the same scripts on a real Hive, before and after.

mod properties;

use drover_compiler::{Options, Value, check};
use drover_import::{File, Imported, Language, Level, Request, import, limits};

const TABLES: &str = include_str!("tables.hql");
const SCRIPTS: &str = include_str!("scripts.hql");

fn imported_with(text: &str, tables: &str, parameters: &[(String, String)]) -> Imported {
    let (script, files) = (File { name: "job.hql", text }, &[File { name: "tables.hql", text: tables }]);
    import(&Request { script, language: Language::Hive, files, parameters })
}

fn imported(text: &str) -> Imported {
    imported_with(text, "", &[])
}

#[track_caller]
fn compiled(imported: &Imported) -> String {
    let checked = check(&imported.document, &Options::default());
    checked.script().unwrap_or_else(|| panic!("{:?}\n{}", checked.diagnostics, imported.document.to_json())).text
}

/// Each node as `name: kind`, by name.
fn nodes(imported: &Imported) -> Vec<String> {
    let node = |(name, node): &(_, Value)| format!("{name}: {}", node.get("kind").as_str().unwrap());
    imported.document.nodes().iter().map(node).collect()
}

fn field(imported: &Imported, node: &str, field: &str) -> String {
    let value = imported.document.root().get("nodes").get(node).get(field);
    let items = || value.items().iter().filter_map(Value::as_str).collect::<Vec<_>>().join(", ");
    value.as_str().map_or_else(items, String::from)
}

/// The remarks on what did not become components, as `line:column code`.
fn setbacks(imported: &Imported) -> Vec<String> {
    let setbacks = imported.remarks.iter().filter(|remark| remark.level() <= Level::Kept);
    setbacks.map(|remark| format!("{}:{} {}", remark.line, remark.column, remark.finding.code())).collect()
}

#[test]
fn every_query_of_the_samples_becomes_components() {
    for script in SCRIPTS.split("\n\n") {
        for tables in [TABLES, ""] {
            let imported = imported_with(script, tables, &[]);
            assert_eq!(setbacks(&imported), [""; 0], "{script}\n{:?}", imported.remarks);
            compiled(&imported);
        }
    }
}

#[test]
fn nodes_take_the_aliases_and_the_comments() {
    let imported = imported(
        "\u{feff}-- Daily totals.\r\nSET tez.queue.name=etl;\r\n-- One row a city.\r\nwith\r\n-- Only paid ones.\r\n\
         Paid as (select * from shop.orders where paid)\r\n\
         INSERT overwrite TABLE totals partition (day = '${hiveconf:day}') Select city, sum(amount) from paid group by city;",
    );
    assert_eq!(nodes(&imported), ["by_city: groupBy", "orders: read", "paid: where", "settings: set", "totals: store"]);
    assert_eq!(
        [field(&imported, "paid", "note"), field(&imported, "totals", "note")],
        ["Only paid ones.", "One row a city."]
    );
    assert_eq!(imported.document.root().get("note").as_str(), Some("Daily totals."));
    assert!(compiled(&imported).contains("INSERT OVERWRITE TABLE totals PARTITION (day = '${day}')"));
}

#[test]
fn a_line_that_begins_with_a_hash_is_a_comment() {
    let imported = imported("# It's daily; mostly.\nSELECT a\n  # Not b's.\n  + 1 AS c, '\n#' AS d FROM t;");
    assert_eq!(setbacks(&imported), [""; 0]);
    assert_eq!(imported.document.root().get("note").as_str(), Some("It's daily; mostly."));
    assert!(imported.document.to_json().contains("Not b's."));
    assert!(compiled(&imported).contains("a + 1 AS c") && compiled(&imported).contains(r"'\n#' AS d"));
}

#[test]
fn statements_keep_their_order_and_share_their_tables() {
    let imported = imported(
        "USE shop; DROP TABLE a; CREATE TABLE a AS SELECT x FROM s; UPDATE s SET x = 1; CREATE TABLE b AS SELECT x FROM s;
         DROP TABLE s; INSERT INTO c SELECT x + 1 FROM b;",
    );
    assert_eq!(setbacks(&imported), ["1:60 no-component"]);
    assert_eq!(field(&imported, "use_shop", "text"), "USE shop;\nDROP TABLE a;");
    assert_eq!(field(&imported, &field(&imported, "c", "inputs"), "inputs"), "b");
    let script = compiled(&imported);
    let places = ["DROP TABLE a", "TABLE a AS", "UPDATE s", "TABLE b AS", "DROP TABLE s", "TABLE c", "FROM b"];
    assert!(places.map(|words| script.find(words).unwrap()).is_sorted(), "{script}");
}

#[test]
fn a_mistake_has_a_place_and_hides_no_other() {
    let imported = imported(
        "SELECT a,\n  FROM t;\nSELECT a FROM t;\nSELEC 1;\nSELECT f(a（ FROM t;\nSELECT a FROM t WHERE a IN (SELECT FROM u);\nSELECT 'open",
    );
    let expected = ["2:3 syntax", "4:1 unknown-statement", "5:11 misspelt", "6:36 syntax", "7:8 syntax"];
    assert_eq!(setbacks(&imported), expected);
    assert_eq!(nodes(&imported).iter().filter(|node| node.ends_with("script")).count(), 5);
    assert!(nodes(&imported).contains(&"result: store".into()));
}

#[test]
fn what_might_give_other_rows_stays_as_it_is() {
    for (script, code) in [
        ("SELECT a FROM t TABLESAMPLE (BUCKET 1 OUT OF 4 ON a)", "no-component"),
        ("SELECT TRANSFORM (a) USING 'cat' FROM t", "no-component"),
        ("SELECT input__file__name FROM t", "no-component"),
        ("SELECT `(day)?+.+` FROM t", "no-component"),
        ("SET hive.default.nulls.last=false; SELECT a FROM t ORDER BY a", "no-component"),
        ("CREATE TEMPORARY FUNCTION nvl AS 'my.Nvl'; SELECT nvl(a, b) FROM t", "no-component"),
        ("FROM t INSERT OVERWRITE TABLE t SELECT a INSERT INTO u SELECT b", "no-component"),
        ("INSERT INTO t VALUES (1), (1.5)", "no-component"),
        ("SELECT * FROM t UNION ALL SELECT * FROM u", "columns-needed"),
        ("SELECT DISTINCT * FROM t JOIN u ON t.a = u.a", "columns-needed"),
        ("SELECT x FROM t a JOIN u b ON a.k = b.k JOIN v c ON c.k = a.k", "unknown-table"),
        ("SELECT i_id FROM item WHERE EXISTS (SELECT 1 FROM sales WHERE s_item = i_id)", "unknown-table"),
        ("SELECT a FROM t WHERE a > (SELECT max(u.b) FROM u WHERE u.c < t.c)", "odd-subquery"),
        ("WITH a AS (SELECT x FROM b), b AS (SELECT x FROM t) SELECT x FROM a", "later-query"),
        ("SELECT a FROM t ${filter}", "parameter-is-syntax"),
        ("SET hivevar:key=city; SELECT ${key} FROM t", "parameter-is-syntax"),
        ("SELECT t.x, v.x FROM t LATERAL VIEW explode(items) v AS x", "hidden-column"),
        ("SELECT upper(1, 2) FROM t", "refused"),
    ] {
        let imported = imported(script);
        assert!(matches!(&setbacks(&imported)[..], [only] if only.ends_with(code)), "{script}: {:?}", imported.remarks);
        assert!(
            compiled(&imported).contains(script.rsplit("; ").next().unwrap().split('$').next().unwrap()),
            "{script}"
        );
    }
}

#[test]
fn a_guess_is_reported_and_a_definition_settles_it() {
    let script =
        "SELECT o_total FROM ${table}, orders, users WHERE o_user = u_id AND u_id = orders.k AND ${table}.k = 1";
    let guesses = |imported: Imported| {
        let guesses = imported.remarks.iter().filter(|remark| remark.finding.code() == "guessed-table");
        guesses.map(|remark| remark.finding.message()).collect::<Vec<_>>()
    };
    assert!(guesses(imported(script))[0].contains("`orders`: o_total, o_user"));
    let tables = "USE shop; CREATE TABLE other (o_total INT, o_user INT, u_id INT, k INT)";
    assert_eq!(guesses(imported_with(script, tables, &[("table".into(), "shop.other".into())])), [""; 0]);
}

#[test]
fn variables_become_parameters_or_are_written_out() {
    let imported = imported(
        "SET hivevar:day='2024-01-31'; SET n=1; SET hivevar:t=a; SET hivevar:t=${t}_${env:USER};
         SELECT '$${n}' FROM db_${env:STAGE}.${t} WHERE day = ${day} AND n > ${hiveconf:n} LIMIT ${rows}",
    );
    let parameters = imported.document.root().get("parameters").entries();
    let described = parameters.iter().map(|(name, it)| format!("{name}={}", it.get("default").as_str().unwrap_or("")));
    assert_eq!(Vec::from_iter(described), ["day=2024-01-31", "env.STAGE=", "env.USER=", "n=1", "rows="]);
    let script = compiled(&imported);
    assert!(script.contains("FROM db_${env.STAGE}.a_${env.USER}\nWHERE day = '2024-01-31' AND n > 1"), "{script}");
    assert!(script.contains("'$1'"), "{script}");
}

#[test]
fn a_parameter_after_in_may_be_a_list() {
    let list = [("cities".into(), "'Oslo', 'Rome'".into())];
    let script = compiled(&imported_with("SELECT a FROM t WHERE city IN (${cities})", "", &list));
    assert!(script.contains("city IN ('Oslo', 'Rome')"), "{script}");
}

#[test]
fn sizes_past_the_limits_are_refused() {
    let deep = format!("SELECT a FROM {}t{}", "(SELECT a FROM ".repeat(5000), ") x".repeat(5000));
    let inside = format!("SELECT {}1{}", "(SELECT ".repeat(5000), ")".repeat(5000));
    let wide = format!("SELECT 1 FROM t{}", ", t".repeat(limits::JOINS));
    let doubled: String = (1..40).map(|n| format!(", c{n} AS (SELECT * FROM c{0} a, c{0} b)", n - 1)).collect();
    let [open, known] = ["*", "1"].map(|item| format!("WITH c0 AS (SELECT {item} FROM t){doubled} SELECT x FROM c39"));
    let swelling = format!("SET hivevar:a=ab;{}", "SET hivevar:a=${a}${a};".repeat(60));
    let codes = ["too-deep", "too-deep", "too-many-joins", "columns-needed", "too-many-columns", "too-large"];
    for (script, code) in [deep, inside, wide, open, known, swelling].iter().zip(codes) {
        assert!(matches!(&setbacks(&imported(script))[..], [only] if only.ends_with(code)), "{code}");
    }
}
