//! Input that is no workflow, or a hostile one, gets a clear message.

use std::net::{Ipv4Addr, TcpListener};
use std::{fs, thread};

use drover_compiler::limits;
use serde_json::json;
use tokio::net::TcpSocket;

use crate::support::{Answer, User, filtering};

/// Every command refuses `content` in the same words, and leaves the file alone.
#[track_caller]
fn assert_refused(content: impl AsRef<[u8]>, code: &str, words: &str) {
    let user = User::new();
    user.write("bad.json", &content);
    for command in ["check", "compile", "run", "link", "fmt"] {
        user.drover(&[command, "bad.json"]).exits(1).prints_nothing().says("error: bad.json: ").says(words);
        assert_eq!(user.drover(&[command, "bad.json", "--json"]).exits(1).json()["diagnostics"][0]["code"], code);
    }
    user.drover(&["fmt", "--write", "bad.json"]).exits(1);
    assert!(fs::read(user.path("bad.json")).unwrap() == content.as_ref());
}

#[test]
fn broken_json() {
    assert_refused("{\n  \"drover\": 1,\n  \"nodes\": {,}\n}", "broken-json", "line 3 column 13");
    assert_refused("", "broken-json", "not valid JSON");
}

#[test]
fn other_json() {
    assert_refused(r#"{"name": "package"}"#, "not-a-workflow", "not a Drover workflow");
}

#[test]
fn a_newer_file() {
    assert_refused(r#"{"drover": 2}"#, "newer-file", "Upgrade Drover");
}

#[test]
fn a_cut_off_link() {
    let user = User::new();
    let link = user.drover(&["link", "good.json"]).out;
    let cut = &link[..link.len() - 20];
    user.drover(&["check", cut]).exits(1).says("cut off");
    assert_refused(cut, "damaged-link", "cut off");
}

#[test]
fn ten_thousand_brackets() {
    assert_refused("[".repeat(10_000) + &"]".repeat(10_000), "broken-json", "not valid JSON");

    let user = User::new();
    user.write("deep.json", filtering(&format!("{}true{}", "(".repeat(10_000), ")".repeat(10_000))).to_string());
    let answer = user.drover(&["check", "deep.json"]).exits(1).prints("too-deep");
    assert!(answer.out.len() < 1_000, "only the text near the place is shown");
}

#[test]
fn text_that_is_not_utf8() {
    let text = filtering("true").to_string();
    for text in [format!("\u{feff}{text}"), text] {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(to_bytes).collect();
            assert_refused(bytes, "unreadable", "it is UTF-16 text. Save it as UTF-8.");
        }
    }
    assert_refused(b"{\"drover\": 1, \"name\": \"Z\xfcrich\"}", "unreadable", "not UTF-8");
}

#[test]
fn a_file_that_is_too_large() {
    let user = User::new();
    user.write("huge.json", " ".repeat(limits::FILE_BYTES) + "é");
    user.drover(&["check", "huge.json"]).exits(1).says("is larger than");
}

#[test]
fn an_unknown_field() {
    let (user, mut workflow) = (User::new(), filtering("true"));
    workflow["nodes"]["save"]["mdoe"] = json!("overwrite");
    user.write("odd.json", workflow.to_string());
    user.drover(&["check", "odd.json"]).exits(1).prints("node save, field mdoe").prints("Did you mean `mode`?");
}

#[test]
fn a_workflow_cannot_steer_the_terminal() {
    let (user, mut workflow) = (User::new(), filtering("`\u{1b}[2J\u{9b}\u{7}` > 1"));
    workflow["nodes"]["save"]["\u{1b}[2J"] = json!(1);
    user.write("odd.json", workflow.to_string());
    let mut check = user.command(&["check", "odd.json"]);
    // Without colour, the output stream would strip escapes by itself.
    let shown = Answer::of(check.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1")).exits(1).out;
    assert!(shown.contains("\u{1b}[0m"), "{shown:?}");
    assert!(!shown.contains("\u{1b}[2J") && !shown.contains(['\u{9b}', '\u{7}']), "{shown:?}");
}

#[test]
fn a_dead_gateway() {
    // Bound, so that the port is nobody else's, but not listening.
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    let hangs_up = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let addresses = [socket.local_addr().unwrap(), hangs_up.local_addr().unwrap()];
    thread::spawn(move || hangs_up.incoming().for_each(drop));

    for address in addresses {
        let answer = User::new().drover(&["run", "good.json", "--gateway", &format!("http://{address}/#token=secret")]);
        let answer = answer.exits(1).prints_nothing().says(&format!("cannot reach the gateway at http://{address}"));
        assert!(!answer.err.contains("secret"));
    }
}
