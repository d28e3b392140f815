use std::io::Write;

use drover_preview::NoteKind;

use super::*;

#[test]
fn a_strict_read_fails_only_on_columns_in_use() {
    let nodes = json!({ "in": read("id int, n int", json!({})), "ids": select("in", &["id"]), "last": filter("ids", "c0 = 3"), "other": select("in", &["-id"]) });
    let preview = &mut preview(nodes, &[("in/a", "\u{feff} 1 \t2\r\n\n2\t1.5\t\r3\t")]);
    assert_eq!(lines(preview, "ids"), ["1", "2", "3"]);
    stops(preview, "in", Reason::Fails, "in: Column n holds \"1.5\", which does not fit int, in line 3 of a");
    assert_eq!(lines(preview, "last"), ["3"]);
    assert_eq!(lines(preview, "other"), ["-1", "-2", "-3"]);
}

#[test]
fn a_lenient_read_is_plain_hives() {
    let mut nodes =
        json!({ "in": read("n int, t timestamp, s string, a array<int>", json!({ "itemSeparator": ";" })) });
    nodes["in"]["invalid"] = json!("null");
    let rows = lines(&mut preview(nodes, &[("in/a", "1.9\t2020-01-02\t\t1;x\textra\n 1\n")]), "in");
    assert_eq!(rows, ["1|NULL||[1,null]", "NULL|NULL|NULL|NULL"]);
}

#[test]
fn packed_and_encoded_files_are_read_and_damaged_ones_fail() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(b"\xb1\xb1\xbe\xa9\n").unwrap();
    let packed = packed.finish().unwrap();
    let of = |format, path, bytes| {
        preview_with(Setup::default(), json!({ "in": read("s string", format) }), &[(path, bytes)])
    };
    assert_eq!(lines(&mut of(json!({ "encoding": "GBK" }), "in/a.gz", &packed), "in"), ["北京"]);
    stops(&mut of(json!({}), "in/a.gz", &packed), "in", Reason::Fails, "is not UTF-8");
    stops(&mut of(json!({ "kind": "csv" }), "in/a.gz", &packed), "in", Reason::Fails, "is not UTF-8");
    stops(&mut of(json!({}), "in/a.gz", &packed[..14]), "in", Reason::Fails, "a.gz cannot be read");
    stops(&mut of(json!({ "kind": "orc" }), "in/a", b"ORC"), "in", Reason::Unsupported, "ORC");
}

#[test]
fn only_the_partitions_that_matter_are_read() {
    let mut nodes =
        json!({ "in": read("n int", json!({})), "a": filter("in", "k = 'a/b'"), "none": filter("in", "k IS NULL") });
    nodes["in"]["partitionKeys"] = declared("k string");
    let files = [
        ("in/k=a%2Fb/1", "1"),
        ("in/k=__HIVE_DEFAULT_PARTITION__/1", "2"),
        ("in/k=c/1", "x"),
        ("in/k=a%2Fb/_log", "x"),
    ];
    let preview = &mut preview(nodes, &files);
    assert_eq!(lines(preview, "a"), ["1|a/b"]);
    assert_eq!(lines(preview, "none"), ["2|NULL"]);
    stops(preview, "in", Reason::Fails, "k=c/1");
}

#[test]
fn untidy_files_have_rows_and_rejects() {
    let format = json!({ "kind": "csv", "fieldSeparator": ";", "lineSeparator": "\r\n", "titleRows": 1, "header": true, "decimalSeparator": "," });
    let mut nodes = json!({ "in": read("day date, sum decimal(6,2), note string", format) });
    (nodes["in"]["invalid"], nodes["in"]["columns"][0]["format"]) = (json!("reject"), json!("d MMM yy"));
    let preview =
        &mut preview(nodes, &[("in/a", "Title\r\nday;sum;remark\r\n31 Jan 24;1,5;\"a;\nb\"\r\n31 Feb 24;1;c\r\n")]);
    assert_eq!(lines(preview, "in"), ["2024-01-31|1.50|a;\nb"]);
    assert!(lines(preview, "in.rejects")[0].starts_with("a|31 Feb 24;1;c|Column day holds"));
    assert!(preview.count("in").unwrap().notes[0].message.contains("The header of a is day;sum;remark"));
}

#[test]
fn json_lines_have_nested_values() {
    let columns = "d decimal(20,1), a array<string>, b array<struct<x:int>>, m map<string,int>, s struct<t:date>";
    let line = r#"{"D": 1234567890123456789.5, "a": ["\"", null], "b": [{"x": 1, "y": 2}], "m": {"k": 1}, "s": {"t": "2020-01-02"}}"#;
    let mut preview =
        preview(json!({ "in": read(columns, json!({ "kind": "json" })) }), &[("in/a", &format!("{line}\n\n{{}}"))]);
    let rows = preview.rows("in").unwrap();
    assert_eq!(
        rows.json(0),
        r#"{"d":"1234567890123456789.5","a":["\"",null],"b":[{"x":1}],"m":{"k":1},"s":{"t":"2020-01-02"}}"#
    );
    assert_eq!((rows.count.rows, &*rows.json(1)), (2, r#"{"d":null,"a":null,"b":null,"m":null,"s":null}"#));
}

#[test]
fn the_header_of_a_csv_sample_tells_its_separator() {
    let nodes = json!({ "in": { "kind": "read", "table": "sales", "columns": declared("shop string, qty int") } });
    for text in ["qty;shop\n3;a,b\n", "qty\tshop\n3\ta,b\n", "\"Sum, net\",qty,shop\n1,3,\"a,b\"\n"] {
        assert_eq!(lines(&mut preview(nodes.clone(), &[("in/sales.csv", text)]), "in"), ["a,b|3"], "{text}");
    }
}

#[test]
fn a_sample_stands_in_for_a_table() {
    let nodes = json!({ "t": { "kind": "read", "table": "t", "columns": declared("id int, s string"), "partitionKeys": declared("k int") } });
    let samples = [
        ("t/a.csv", "K,other,s,id\n3,x,\"\",1\n"),
        ("t/a.tsv", "1\t\t3\n"),
        ("t/k=3/a", "1\t\n"),
        ("t/a.jsonl", r#"{"id":1,"s":"","k":3}"#),
    ];
    for sample in samples {
        let preview = &mut preview(nodes.clone(), &[sample]);
        assert_eq!(lines(preview, "t"), ["1||3"]);
        assert_eq!(preview.count("t").unwrap().notes[0].kind, NoteKind::Sampled);
    }
    stops(&mut preview(nodes.clone(), &[("t/a.csv", "id,k\n1,2")]), "t", Reason::NoSample, "lacks the column s");
    stops(&mut preview(nodes, &[]), "t", Reason::NoSample, "t: No files");
}

#[test]
fn a_read_after_a_store_takes_its_rows_unless_the_format_differs() {
    let again = |format| json!({ "kind": "read", "after": ["out"], "location": "/out", "format": format, "columns": declared("m int") });
    let store = json!({ "kind": "store", "inputs": ["in"], "location": "/out", "mode": "append" });
    let nodes = json!({ "in": read("n int", json!({})), "out": store, "same": again(json!({})), "other": again(json!({ "null": "1" })) });
    let preview = &mut preview(nodes, &[("in/a", "1")]);
    assert_eq!(lines(preview, "same"), ["1"]);
    assert_eq!(preview.count("same").unwrap().notes[0].kind, NoteKind::Cut);
    stops(preview, "other", Reason::NoSample, "other");
}
