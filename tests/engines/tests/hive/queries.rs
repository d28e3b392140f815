//! Queries that plain Hive gets wrong or refuses.

use drover_engine_tests::flow::{Flow, declared, outputs};
use serde_json::json;

use crate::either::queries::sample;

#[test]
fn expressions_that_vectorized_hive_gets_wrong() {
    let mut flow = Flow::new();
    flow.read(
        "t",
        "n int, zero int, none int, wide decimal(32,4), tax decimal(15,2), d date, s string, padded string, c char(4)",
        "2147483647\t0\t\\N\t100.25\t0.08\t2024-05-17\treport_1\t 1\tab\n",
    );
    let right = [
        ("n + 1 > 0", "false"),
        ("wide * (1 + tax)", "108.270000"),
        ("CAST(wide AS decimal(3,1))", r"\N"),
        ("trunc(d, 'MM')", "2024-05-01"),
        (r"s LIKE 'report\\_%'", "true"),
        ("CAST(padded AS int)", "1"),
        ("n DIV zero", r"\N"),
        ("0 NOT BETWEEN 1 AND none", "true"),
        ("c = 'ab'", "true"),
        ("round(100 + tax, 1)", "100.1"),
        ("CAST(zero + 2 AS tinyint) / CAST(tax AS decimal(4,2))", "25.000000"),
        ("CASE WHEN n < 0 THEN 1 END <=> 1", "false"),
        ("substr(s, 2, -1)", ""),
        ("map('0', s)[zero]", "report_1"),
        ("n / coalesce(CAST(tax AS decimal(4,2)), 1)", "26843545587.5000000000000"),
        ("1.0 / 3", "0.333333"),
        ("CAST(n * 4.0D AS int)", "2147483647"),
        ("s IN (zero, n)", r"\N"),
        ("tax < true", "true"),
        ("CAST(n AS bigint) > wide / 3.0D", "true"),
        ("from_unixtime(zero)", "1970-01-01 08:00:00"),
        ("NULL", r"\N"),
        ("coalesce(n / zero, 7)", "7.0"),
        ("coalesce(CAST(none AS string) >= 'a', (CAST(none AS string) <> 'a') IS FALSE)", "false"),
        ("lpad(s, zero - 1, 'x')", ""),
        ("zero IN ('a', 'b')", r"\N"),
        ("floor(CAST(wide AS decimal(38,0)))", "100"),
        ("substr(concat('😀', s), 1, 2)", "😀"),
    ];
    flow.json["timeZone"] = "Asia/Shanghai".into();
    for invalid in ["fail", "null"] {
        flow.json["nodes"]["t"]["invalid"] = invalid.into();
        for (index, (expr, _)) in right.iter().enumerate() {
            flow.select(&format!("e{index}"), &[&format!("{expr} AS v")])
                .with(json!({ "inputs": ["t"] }))
                .store(&format!("out{index}"));
        }
        flow.run();
        for (index, (expr, value)) in right.iter().enumerate() {
            assert_eq!(flow.rows(&format!("out{index}")), [*value], "{expr}");
        }
    }
}

#[test]
fn a_constant_from_an_earlier_node_does_not_change_the_digits_of_a_quotient() {
    let mut flow = Flow::new();
    flow.read("t", "m decimal(4,2)", "2\n").select("constants", &["m", "1.0 AS one", "3 AS three"]);
    flow.select("quotients", &["one / 3 * m AS a", "m / three AS b"]);
    assert_eq!(flow.store("out").result(), ["0.66666600|0.6666666666667"]);
}

#[test]
fn a_date_may_have_a_time_as_its_bound_where_hive_runs_without_its_optimizer() {
    let mut flow = Flow::new();
    flow.read("t", "d date, n int", "2020-02-29\t1\n2020-03-01\t2\n").node(
        "g",
        "group",
        json!({ "keys": ["d"], "bag": "bag" }),
    );
    flow.node("items", "explode", json!({ "expr": "ARRAY(SELECT n + 1 FROM bag)", "names": ["next"] }));
    flow.filter("late", "d >= TIMESTAMP '2020-02-29 10:00:00' OR d < '2000-01-01 10:00:00'");
    assert_eq!(
        flow.select("sums", &["d", "next", "(SELECT sum(n) FROM bag) AS total"]).store("out").result(),
        ["2020-03-01|3|2"]
    );
}

#[test]
fn a_random_column_has_one_value_wherever_it_is_used() {
    let mut flow = sample();
    flow.select("keyed", &["id", "uuid() AS u", "rand() AS r", "INTERVAL '36' HOUR AS span"]);
    let columns = outputs(&["a.r = b.r AS same", "DATE '2024-01-01' + a.span AS later"]);
    flow.node(
        "j",
        "join",
        json!({ "inputs": ["keyed", "keyed"], "aliases": ["a", "b"], "on": "a.u = b.u", "columns": columns }),
    );
    assert_eq!(flow.store("out").result(), ["true|2024-01-02 12:00:00"; 4]);
}

#[test]
fn groups_by_expressions_constants_and_nothing() {
    let grouped = |keys: &[&str], columns: &[&str], having: &str| {
        sample()
            .select("tagged", &["*", "1 AS one"])
            .node("g", "groupBy", json!({ "keys": keys, "columns": outputs(columns), "having": having }))
            .store("out")
            .result()
    };
    assert_eq!(grouped(&["id % 2", "one"], &["id % 2 + one AS id", "sum(v) AS v"], "v > 0 AND id = 2"), ["2|40"]);
    assert_eq!(grouped(&["g"], &["upper(g) AS g", "count(*) AS n"], "g = 'a' AND max(id) > 1"), ["A|2"]);
    assert_eq!(grouped(&[], &["'all' AS label"], ""), ["all"]);
    assert_eq!(grouped(&[], &["count(*) AS n"], "count(*) > avg(id)"), ["4"]);
    assert_eq!(grouped(&[], &["percentile_cont(0.5) WITHIN GROUP (ORDER BY id DESC) AS m"], ""), ["2.5"]);
}

#[test]
fn strict_mode_lets_the_checks_through() {
    let mut flow = Flow::new();
    flow.file("in/d=a/f", "2\n1\n")
        .read_at("t", "in", "id int")
        .with(json!({ "partitionKeys": declared("d string") }))
        .filter("day", "d = 'a'");
    flow.node("sorted", "sortBy", json!({ "orderBy": [{ "expr": "id" }] }))
        .node("top", "limit", json!({ "count": 1 }))
        .filter("odd", "id = 1");
    flow.store("out").with(json!({ "table": "${id}", "partitionKeys": declared("d string") }));
    assert_eq!(
        flow.node("careful", "set", json!({ "settings": { "hive.mapred.mode": "strict" } })).result(),
        ["1|d=a"]
    );
}

#[test]
fn wide_unions_and_many_joins_stay_within_tezs_counters() {
    let mut flow = Flow::new();
    let names: Vec<String> = (0..13).map(|index| format!("t{index}")).collect();
    names.iter().for_each(|name| _ = flow.read(name, "id int", "1\n").with(json!({ "invalid": "null" })));
    flow.node("j", "unionAll", json!({ "inputs": names }));
    for (step, name) in names[..8].iter().enumerate() {
        let before = if step == 0 { "j".into() } else { format!("j{}", step - 1) };
        flow.node(
            &format!("j{step}"),
            "join",
            json!({ "inputs": [before, name], "type": "full", "on": format!("{before}.id = {name}.id") }),
        );
    }
    flow.node("total", "groupBy", json!({ "columns": outputs(&["count(*) AS n", "count(DISTINCT id) AS ids"]) }))
        .store("out");
    assert_eq!(
        flow.node("shuffle", "set", json!({ "settings": { "hive.auto.convert.join": false } })).result(),
        ["13|1"]
    );
}

#[test]
fn functions_are_declared_or_left_to_hive() {
    let class = |name: &str| format!("org.apache.hadoop.hive.ql.udf.{name}");
    let mut flow = sample();
    flow.node(
        "g",
        "groupBy",
        json!({ "keys": ["g"], "columns": outputs(&["backwards(concat(g, '!')) AS g", "total(v) + 1 AS v"]) }),
    )
    .store("out");
    let functions = json!([{ "name": "backwards", "class": class("UDFReverse") }, { "name": "total", "class": class("generic.GenericUDAFSum"), "returns": "bigint" }]);
    assert_eq!(flow.node("udfs", "set", json!({ "functions": functions })).result(), ["!a|11", "!b|31", r"\N|41"]);
    sample()
        .select("typo", &["no_such_function(id) AS x"])
        .filter("later", "true")
        .store("out")
        .fails("typo", &["no_such_function"]);
}

#[test]
fn text_stays_text_under_the_gateway_and_under_beeline() {
    let mut flow = Flow::new();
    let odd = "it's \"so\"; -- /* ${env:HOME} \\";
    flow.json["name"] = format!("{odd}\n!quit").into();
    flow.json["parameters"]["odd"] = json!({ "type": "string", "default": odd });
    flow.read("select", "date string, a.b:c int, x;'y int", "d\t1\t2\n")
        .with(json!({ "note": format!("{odd}\rDROP TABLE x;") }));
    let columns = [
        "${odd} AS 名",
        "'<${odd}' AS input__file__name",
        r"'$${odd} -- \u0001\uD83D\uDE00' AS From",
        "`a.b:c` + `X;'y` AS a`b",
        "`date`",
    ];
    flow.select("节点; 'one'", &columns)
        .with(json!({ "note": odd }))
        .node("order", "sortBy", json!({ "orderBy": [{ "expr": "`a``b`" }] }))
        .store("out");
    let expected = [format!("{odd}|<{odd}|${{odd}} -- \u{1}😀|3|d")];
    assert_eq!(flow.result(), expected);
    std::fs::remove_dir_all(flow.path("out")).unwrap();
    assert!(flow.passes_plain_client());
    assert_eq!(flow.rows("out"), expected);
    assert!(!flow.file("in/select/data", "d\tbad\t2\n").passes_plain_client());
    assert_eq!(flow.rows("out"), expected);
}

#[test]
fn keywords_name_columns_and_nodes() {
    let keywords = "date time user real some qualify application convert ddl force leading prepare year day limit semi sort cluster key value";
    for words in keywords.split(' ').collect::<Vec<_>>().chunks(10) {
        let mut flow = Flow::new();
        flow.read(
            "t",
            &words.iter().map(|word| format!("{word} int")).collect::<Vec<_>>().join(", "),
            &vec!["1"; words.len()].join("\t"),
        );
        flow.with(json!({ "invalid": "null" }));
        for word in words {
            flow.select(word, &[&format!("`{word}` * `{word}` AS {word}"), "*"]);
            flow.json["nodes"][word]["columns"][1]["except"] = json!([word]);
            flow.filter(&format!("{word}_1"), &format!("`{word}`.`{word}` = 1"));
        }
        assert_eq!(flow.store("out").result(), [vec!["1"; words.len()].join("|")]);
    }
}

#[test]
fn keys_of_any_shape_keep_their_values() {
    let mut flow = Flow::new();
    flow.read("l", "a int, price decimal(10,2), low string, high string", "1\t2.5\t2020\t\\N\n");
    flow.read("r", "rate decimal(6,3)", "2.5\n");
    flow.node("both", "join", json!({ "inputs": ["l", "r"], "type": "full", "on": "l.price = r.rate" }));
    let columns = [
        "price",
        "rank() OVER (PARTITION BY (a + a) * 2, a ORDER BY a) AS place",
        "CASE WHEN low < high THEN a WHEN '1' < low THEN a ELSE 7 END AS choice",
    ];
    flow.select("values", &columns).store("out");
    let counts = outputs(&["count(DISTINCT price, 'x') AS n"]);
    flow.node("counts", "groupBy", json!({ "inputs": ["l"], "columns": counts })).store("counted");
    assert_eq!(flow.result(), ["2.50|1|1"]);
    assert_eq!(flow.rows("counted"), ["1"]);
}

#[test]
fn a_range_takes_the_rows_that_are_near_and_keeps_nulls_apart() {
    let mut flow = Flow::new();
    flow.read("t", "k int, v int", "1\t1\n2\t10\n3\t100\n3\t1000\n6\t10000\n\\N\t5\n\\N\t2\n");
    let columns = [
        "v",
        "sum(v) OVER (ORDER BY k NULLS FIRST RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) AS near",
        "sum(v) OVER (ORDER BY k DESC NULLS FIRST RANGE BETWEEN CURRENT ROW AND 2 FOLLOWING) AS below",
        "sum(v) OVER (ORDER BY k NULLS LAST RANGE 3 PRECEDING) - sum(v) OVER (ORDER BY k RANGE CURRENT ROW) AS earlier",
    ];
    let expected = [
        "10000|10000|10000|1100",
        "1000|1110|1111|11",
        "100|1110|1111|11",
        "10|1111|11|1",
        "1|11|1|0",
        "2|7|7|0",
        "5|7|7|0",
    ];
    assert_eq!(flow.select("sums", &columns).store("out").result(), expected);
}

#[test]
fn a_number_that_became_text_is_cast_as_text() {
    let mut flow = Flow::new();
    flow.read("t", "n bigint", "0\n").select("spelled", &["CAST(CAST(n AS decimal(3,1)) AS string) AS s"]);
    assert_eq!(flow.select("flag", &["s", "CAST(s AS boolean) AS b"]).store("out").result(), ["0.0|true"]);
}

#[test]
fn a_variance_keeps_its_digits() {
    let mut flow = Flow::new();
    flow.read("t", "same double, large bigint", "0.1\t1700000001\n0.1\t1700000002\n0.1\t1700000003\n");
    let columns = outputs(&["round(stddev(same), 9) AS a", "round(var_samp(large), 6) AS b"]);
    assert_eq!(flow.node("spread", "groupBy", json!({ "columns": columns })).store("out").result(), ["0.0|1.0"]);
}

#[test]
fn totals_over_a_frame_outgrow_their_column_and_are_null_over_nothing() {
    let mut flow = Flow::new();
    flow.read("t", "k int, v decimal(3,2)", "1\t9\n1\t8\n2\t7\n3\t\\N\n4\t\\N\n5\t\\N\n");
    let columns = [
        "k",
        "avg(v) OVER (ORDER BY k) AS so_far",
        "avg(v) OVER (ORDER BY k, v ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS to_come",
        "sum(v) OVER (ORDER BY k RANGE 2 PRECEDING) AS recent",
    ];
    let expected = [
        "1|8.500000|8.000000|17.00",
        "1|8.500000|8.000000|17.00",
        "2|8.000000|7.000000|24.00",
        "3|8.000000|\\N|24.00",
        "4|8.000000|\\N|7.00",
        "5|8.000000|\\N|\\N",
    ];
    assert_eq!(flow.select("totals", &columns).store("out").result(), expected);
}
