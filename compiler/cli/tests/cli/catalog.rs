//! `drover catalog`, `sample`, `drift` and `explain`, on real Hive and Pig. The tests share one sandbox.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use drover_testkit::Gateway;
use serde_json::{Value, json};

use crate::support::{Answer, PROGRAM, User};

static SANDBOX: LazyLock<Gateway> =
    LazyLock::new(|| Gateway::lazy_sandbox(Path::new(PROGRAM).with_file_name("drover-gateway")));

fn drover(user: &User, arguments: &[&str]) -> Answer {
    Answer::of(user.command(arguments).env("DROVER_GATEWAY", SANDBOX.address()))
}

fn save(user: &User, file: &str, engine: &str, nodes: Value) {
    user.write(file, json!({ "drover": 1, "engine": engine, "nodes": nodes }).to_string());
}

/// `HERE` stands for the user's folder.
fn hive(user: &User, statements: &str) {
    let text = statements.replace("HERE", user.path("").to_str().unwrap().trim_end_matches('/'));
    save(user, "script.json", "hive", json!({ "script": { "kind": "script", "engine": "hive", "text": text } }));
    drover(user, &["run", "script.json"]).exits(0);
}

fn put(user: &User, file: &str, content: &str) {
    fs::create_dir_all(user.path(file).parent().unwrap()).unwrap();
    user.write(file, content);
}

/// What the preview shows of a Read, from a sample that the cluster has given.
fn sampled(user: &User, file: &str, node: &str, options: &[&str]) -> Vec<Value> {
    user.write("some.rows.jsonl", drover(user, &[&["sample", file, "--node", node], options].concat()).exits(0).out);
    let sample = format!("{node}=some.rows.jsonl");
    drover(user, &["preview", file, "--node", node, "--sample", &sample, "--json"]).exits(0).json_lines()
}

#[test]
fn lists_are_searched_and_bad_names_are_refused() {
    let user = User::new();
    put(&user, "my files/$odd [1]/a b.txt", "12345");
    put(&user, "my_files/other.txt", "");
    hive(
        &user,
        "CREATE DATABASE lists; CREATE DATABASE listsx;
         CREATE TABLE lists.a_b (n int) COMMENT 'The first' PARTITIONED BY (dt string);
         CREATE TABLE lists.axb (n int); CREATE VIEW listsx.a_b2 AS SELECT n FROM lists.axb;
         ALTER TABLE lists.a_b ADD PARTITION (dt = '2024-01-01') PARTITION (dt = '2024-02-01') PARTITION (dt = 'a/b');",
    );
    let list = |arguments: &[&str]| drover(&user, &[&["catalog"], arguments].concat());
    let out = |arguments: &[&str]| list(arguments).exits(0).out;
    assert_eq!(out(&["databases", "LISTS"]), "lists\tdatabase\nlistsx\tdatabase\n");
    assert_eq!(out(&["tables", "A_B"]), "lists.a_b\ttable\tThe first\nlistsx.a_b2\tview\n");
    assert_eq!(out(&["tables", "--database", "lists", "x"]), "lists.axb\ttable\n");
    assert_eq!(out(&["tables", "tsx.a"]), "listsx.a_b2\tview\n");
    assert_eq!(out(&["tables", "(*|"]), "");
    assert_eq!(out(&["partitions", "lists.a_b", "2024"]), "dt=2024-02-01\tpartition\ndt=2024-01-01\tpartition\n");
    let [folder, inner] = ["my files", "my files/$odd [1]"].map(|it| user.path(it).display().to_string());
    assert_eq!(out(&["ls", &folder]), format!("{inner}\tfolder\n"));
    let file = json!({ "name": format!("{inner}/a b.txt"), "kind": "file", "bytes": 5 });
    assert_eq!(list(&["ls", &inner, "--json"]).exits(0).json(), file);

    list(&["ls", &format!("{folder}/nowhere")]).exits(1).says("does not exist");
    list(&["ls", "-R"]).exits(2);
    list(&["ls", "data"]).exits(1).says("begins with /");
    list(&["partitions", "lists.axb"]).exits(1).says("not a partitioned table");
    list(&["describe", "nowhere.a"]).exits(1).says("there is no table nowhere.a");
    list(&["describe", "a`; DROP TABLE lists.axb"]).exits(1).says("only letters, digits and _");
    list(&["describe", "lists.a_b"]).exits(0).prints("Comment   The first").prints("dt      string  yes");
    list(&["read", "listsx.a_b2", "--by", "files"]).exits(1).says("no files of its own");
}

#[test]
fn a_table_becomes_a_read_whose_sample_has_its_rows() {
    let user = User::new();
    let long = "é".repeat(3000);
    put(
        &user,
        "orders/dt=1/a",
        &format!("head\n1 a\\ \"b\\\\ 1.50 7:NaN|8:2.5 x|2024-03-01T10:00:00 bytes\n2 {long}    \n"),
    );
    put(&user, "orders/dt=a%2Fb/a", "head\n3\n");
    hive(
        &user,
        r#"CREATE DATABASE shop;
        CREATE EXTERNAL TABLE shop.orders (
          id int COMMENT 'Two\nlines, "名" \\ and $x', `# a b` string, price decimal(9,2), m map<int,double>,
          s struct<t:string,at:timestamp>, b binary, u uniontype<int,string>
        ) COMMENT 'All orders' PARTITIONED BY (dt string COMMENT 'The day')
        ROW FORMAT DELIMITED FIELDS TERMINATED BY ' ' ESCAPED BY '\\' COLLECTION ITEMS TERMINATED BY '|'
          MAP KEYS TERMINATED BY ':' NULL DEFINED AS ''
        LOCATION 'HERE/orders' TBLPROPERTIES ('skip.header.line.count' = '1');
        ALTER TABLE shop.orders ADD PARTITION (dt = '1') PARTITION (dt = 'a/b');"#,
    );
    let answer = drover(&user, &["catalog", "read", "SHOP.Orders"]).exits(0).says("`u` is left out");
    let read = &answer.json()["nodes"]["orders"];
    assert_eq!(read["table"], "shop.orders");
    assert_eq!(read["columns"][0], json!({ "name": "id", "type": "int", "comment": "Two\nlines, \"名\" \\ and $x" }));
    assert_eq!(read["partitionKeys"], json!([{ "name": "dt", "type": "string", "comment": "The day" }]));
    let format = json!({
        "kind": "delimited", "fieldSeparator": " ", "header": true, "null": "", "escape": "\\",
        "itemSeparator": "|", "keySeparator": ":"
    });
    assert_eq!(read["format"], format);
    assert!(read["note"].to_string().contains(user.path("orders").to_str().unwrap()), "{read}");

    user.write("orders.json", &answer.out);
    drover(&user, &["drift", "orders.json"]).exits(0).prints_nothing();
    let rows = sampled(&user, "orders.json", "orders", &[]);
    let first = json!({
        "id": 1, "# a b": "a \"b\\", "price": "1.50", "m": { "7": "NaN", "8": 2.5 },
        "s": { "t": "x", "at": "2024-03-01 10:00:00" }, "b": rows[0]["b"], "dt": "1"
    });
    assert_eq!((rows.len(), &rows[0], &rows[1]["# a b"], &rows[1]["price"]), (3, &first, &json!(long), &Value::Null));
    let of_partition = sampled(&user, "orders.json", "orders", &["--partition", "dt=a%2Fb"]);
    assert_eq!((of_partition.len(), &of_partition[0]["dt"]), (1, &json!("a/b")));
}

#[test]
fn pig_gets_a_table_s_rows_from_its_files_or_else_through_hive() {
    let user = User::new();
    put(&user, "towns/a", "id,name\n1,Oslo\nx,NA\n");
    hive(
        &user,
        "CREATE EXTERNAL TABLE towns (id int, name string) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','
           NULL DEFINED AS 'NA' LOCATION 'HERE/towns' TBLPROPERTIES ('skip.header.line.count' = '1');
         CREATE TABLE towns_orc STORED AS ORC AS SELECT * FROM towns;",
    );
    for (table, field) in [("towns", "location"), ("towns_orc", "table")] {
        let (out, file) = (user.path(format!("{table}.out")), "copy.json");
        save(&user, file, "pig", json!({ "save": { "kind": "store", "inputs": [table], "location": out } }));
        drover(&user, &["catalog", "read", table, "--into", file]).exits(0);
        let workflow: Value = serde_json::from_str(&user.read(file)).unwrap();
        assert!(workflow["nodes"][table][field].is_string(), "{workflow}");
        let rows = [json!({ "id": 1, "name": "Oslo" }), json!({ "id": null, "name": null })];
        assert_eq!(sampled(&user, file, table, &[]), rows);
        drover(&user, &["explain", file, "--node", "save"]).exits(0).prints("Map Reduce Plan");
        assert!(!out.exists());
        drover(&user, &["run", file]).exits(0);
        let files = fs::read_dir(out).unwrap().map(|file| user.read(file.unwrap().path()));
        assert_eq!(files.collect::<String>(), "1\tOslo\n\\N\t\\N\n");
    }
}

#[test]
fn drift_is_shown_before_a_run_and_the_fix_makes_it_succeed() {
    let user = User::new();
    put(&user, "people/a", "1\u{1}Ada\u{1}36\n");
    hive(
        &user,
        "CREATE EXTERNAL TABLE people (id bigint, name string, age int) LOCATION 'HERE/people';
         CREATE EXTERNAL TABLE names (name string, id bigint) LOCATION 'HERE/names';",
    );
    let columns = json!([
        { "name": "ID", "type": "int", "comment": "Mine" }, { "name": "name", "type": "string" }, { "name": "gone", "type": "date" }
    ]);
    let nodes = json!({
        "people": { "kind": "read", "table": "people", "columns": columns },
        "some": { "kind": "select", "inputs": ["people"], "columns": [{ "expr": "id" }, { "expr": "name" }] },
        "save": { "kind": "store", "inputs": ["some"], "table": "names", "mode": "overwrite" },
        "again": { "kind": "store", "inputs": ["some"], "table": "not_yet" }
    });
    save(&user, "flow.json", "hive", nodes);
    let expected = "people (people): The column `ID` is bigint there, and int here.\n\
        people (people): The table has no column `gone`.\n\
        people (people): The table also has the column `age`, of type int.\n\
        save (names): The table has the columns in another order.\n";
    assert_eq!(drover(&user, &["drift", "flow.json"]).exits(1).out, expected);
    drover(&user, &["run", "flow.json"]).exits(1).says("warning: people (people): The table has no column `gone`.");

    drover(&user, &["drift", "flow.json", "--fix"]).exits(0).says("Rewrote");
    assert!(user.read("flow.json").contains(r#"{ "name": "ID", "type": "bigint", "comment": "Mine" }"#));
    assert!(!drover(&user, &["run", "flow.json"]).exits(0).err.contains("warning"));
    assert_eq!(user.read("names/000000_0"), "Ada\u{1}1\n");

    hive(&user, "DROP TABLE people");
    let answer = drover(&user, &["drift", "flow.json", "--fix", "--json"]).exits(1).json();
    assert_eq!(answer["drift"], json!([{ "node": "people", "table": "people", "changes": [{ "change": "noTable" }] }]));
}

#[test]
fn explaining_and_sampling_run_no_part_of_the_workflow() {
    let user = User::new();
    put(&user, "in/a.txt", "1\tx\nbad\n");
    hive(&user, "CREATE DATABASE plans; CREATE TABLE plans.precious (n int);");
    let columns = json!([{ "name": "n", "type": "int" }, { "name": "k", "type": "string" }]);
    let nodes = json!({
        "first": { "kind": "script", "engine": "hive", "text": "USE plans; DROP TABLE precious;" },
        "kept": { "kind": "read", "table": "precious", "dropAtEnd": true, "after": ["first"], "columns": [columns[0]] },
        "in": { "kind": "read", "table": "plans.defined", "location": user.path("in"), "columns": columns },
        "sound": { "kind": "assert", "inputs": ["in"], "condition": "n > 5", "message": "small" },
        "save": { "kind": "store", "inputs": ["sound"], "location": user.path("out"), "partitionKeys": [{ "name": "dt", "type": "int", "value": "7" }] },
        "totals": { "kind": "groupBy", "inputs": ["save"], "keys": ["dt"], "columns": [{ "expr": "dt" }, { "expr": "rand() * sum(n)", "name": "total" }] },
        "both": { "kind": "join", "inputs": ["totals", "totals"], "aliases": ["a", "b"], "on": "a.dt = b.dt", "columns": [{ "expr": "a.total" }] },
        "broken": { "kind": "where", "inputs": ["in"], "condition": "nope" }
    });
    save(&user, "flow.json", "hive", nodes);
    let explain = |node: &str| drover(&user, &["explain", "flow.json", "--node", node]);
    explain("kept").exits(0).prints("TableScan");
    explain("both").exits(0).prints("-- Plan of totals").prints("-- Plan of both").prints("Join");
    explain("broken").exits(1).says("`broken` has an error");
    explain("first").exits(1).says("no plan");
    assert_eq!(sampled(&user, "flow.json", "in", &["--rows", "1"]), [json!({ "n": 1, "k": "x" })]);
    assert_eq!(sampled(&user, "flow.json", "kept", &[]), [] as [Value; 0]);
    assert_eq!(drover(&user, &["catalog", "tables", "--database", "plans"]).out, "plans.precious\ttable\n");
    assert!(!user.path("out").exists());
}
