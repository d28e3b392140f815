//! Files and links: what has been stored opens whole, and what is broken says why.

use drover_compiler::{Document, Options, check};

const FILE: &str = include_str!("../stored/format-1.drover.json");
const LINK: &str = include_str!("../stored/format-1.link");

#[test]
fn what_a_release_has_stored_still_opens() {
    let document = Document::parse(FILE).unwrap();
    assert_eq!(document.to_json(), FILE);
    assert_eq!(Document::from_link(LINK).unwrap(), document);
    assert_eq!(check(&document, &Options::default()).diagnostics, []);
}

#[test]
fn the_same_workflow_gives_the_same_bytes() {
    let a = r#"{"nodes": {"b": {"condition": "x\ny", "kind": "where", "zz": [1, {"k": null}]}, "a": {"kind": "nope", "inputs": 7}}, "drover": 1}"#;
    let b = "\u{feff}{\"drover\": 1,\r\n\"nodes\": {\"a\": {\"inputs\": 7, \"kind\": \"nope\"}, \"b\": {\"zz\": [1, {\"k\": null}], \"kind\": \"where\", \"condition\": [\"x\", \"y\"]}}}";
    let expected = r#"{
  "drover": 1,
  "nodes": {
    "a": {
      "kind": "nope",
      "inputs": 7
    },
    "b": {
      "kind": "where",
      "condition": [
        "x",
        "y"
      ],
      "zz": [1, { "k": null }]
    }
  }
}
"#;
    assert_eq!([a, b].map(|text| Document::parse(text).unwrap().to_json()), [expected; 2]);
}

#[test]
fn what_is_no_workflow_says_why() {
    let cases = [
        ("{\"drover\": 1,\n \"nodes\": {,}}", "line 2 column 12"),
        ("[]", "not a Drover workflow"),
        (r#"{"drover": 2}"#, "newer Drover"),
        (r#"{"drover": 1, "nodes": {"a": {}, "a": {}}}"#, "\"a\" appears twice"),
        (&"[".repeat(10_000), "recursion limit"),
    ];
    for (text, words) in cases {
        let message = Document::parse(text).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn a_link_may_be_wrapped_but_not_cut() {
    let link = LINK.trim();
    assert!(Document::from_link(&format!("{}\r\n  {}", &link[..70], &link[70..])).is_ok());
    for length in link.find('=').unwrap() + 1..link.len() {
        assert_eq!(Document::from_link(&link[..length]).unwrap_err().0.code(), "damaged-link");
    }
    assert_eq!(Document::from_link("#w2=AAAA").unwrap_err().0.code(), "newer-link");
    assert_eq!(Document::from_link("http://127.0.0.1/#token=x").unwrap_err().0.code(), "not-a-link");
}
