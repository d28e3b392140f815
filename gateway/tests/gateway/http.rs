//! Who may call, what is refused, and the editor's files. No Hive is needed.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use drover_protocol::{Purpose, Refusal, Role, Step};
use drover_testkit::Gateway;
use reqwest::{Method, RequestBuilder};

use crate::faults::gateway_on_silence;
use crate::support::*;

pub fn request(gateway: &Gateway, method: Method, path: &str) -> RequestBuilder {
    reqwest::Client::builder().no_proxy().build().unwrap().request(method, format!("{}{path}", gateway.url))
}

fn call(gateway: &Gateway, method: Method, path: &str) -> RequestBuilder {
    request(gateway, method, path).bearer_auth(&gateway.token)
}

pub async fn assert_refused(request: RequestBuilder, status: u16, words: &str) {
    let response = request.send().await.unwrap();
    assert_eq!(response.status(), status, "{words}");
    assert!(!response.headers().contains_key("access-control-allow-origin"));
    let Refusal { error } = serde_json::from_slice(&response.bytes().await.unwrap()).unwrap();
    assert!(error.contains(words), "{error}");
}

/// A gateway that is given no job, so that its Hive is never called.
fn gateway_with(arguments: &[&str]) -> Gateway {
    Gateway::start(PROGRAM, [&["--hive", "127.0.0.1:0"], arguments].concat())
}

#[tokio::test]
async fn each_call_needs_the_token() {
    let gateway = gateway_with(&[]);
    let (get, post) = (Method::GET, Method::POST);
    for (method, path) in [(&get, "status"), (&post, "jobs"), (&get, "jobs/1/events"), (&post, "jobs/1/cancel")] {
        let request = || request(&gateway, method.clone(), &format!("/api/{path}"));
        assert_refused(request(), 401, "token is missing").await;
        assert_refused(request().bearer_auth(&gateway.token[..47]), 401, "token is wrong").await;
    }
    let pasted = drover_client::Client::new(&gateway.address(), Some("another")).unwrap();
    assert!(!pasted.status().await.unwrap().sandbox);
    assert_refused(call(&gateway, post, "/api/stop"), 403, "only a sandbox").await;
}

#[tokio::test]
async fn foreign_hosts_and_origins_are_refused() {
    let guest = "https://editor.example";
    let gateway = gateway_with(&["--allow-origin", guest]);
    let status = |name, value: &str| call(&gateway, Method::GET, "/api/status").header(name, value);
    for host in ["site.example", "localhost.site.example", "127.0.0.1.site.example:80"] {
        assert_refused(status("host", host), 403, "Host").await;
    }
    for origin in ["https://site.example", "null", "http://127.0.0.1:1", "https://editor.example.site.example"] {
        assert_refused(status("origin", origin), 403, "Origin").await;
    }
    for (name, value) in [("host", "localhost:9000"), ("origin", &gateway.url), ("origin", guest)] {
        assert_eq!(status(name, value).send().await.unwrap().status(), 200, "{value}");
    }
    let preflight = request(&gateway, Method::OPTIONS, "/api/jobs").header("origin", guest).send().await.unwrap();
    assert_eq!(preflight.status(), 204);
    assert_eq!(preflight.headers()["access-control-allow-origin"], guest);
}

#[tokio::test]
async fn a_bad_job_is_refused_with_the_cause() {
    let gateway = gateway_with(&[]);
    let json = |steps: &[Step]| serde_json::to_string(&job(steps)).unwrap();
    let needing = |need| Step { needs: vec![need], ..step(Role::Publish, "node", []) };
    for (body, words) in [
        ("{\"version\": 1, \"name\"".to_owned(), "EOF"),
        (format!("{{\"version\": 1, \"name\": \"\", \"steps\": {}", "[".repeat(10_000)), "not a compiled job"),
        ("{\"drover\": 1, \"nodes\": {}}".to_owned(), "not a compiled job"),
        ("{\"version\": 2, \"stages\": []}".to_owned(), "version 2"),
        ("{\"version\": 1, \"name\": \"\", \"steps\": [], \"more\": 1}".to_owned(), "unknown field `more`"),
        (json(&[needing(0)]), "does not come before it"),
        (json(&[show("SELECT 1"), needing(0)]), "only shows rows"),
        (json(&[show(" ")]), "empty statement"),
        (json(&[step(Role::Prepare, "set", [statement(Purpose::NeededSetting, "SET key")])]), "SET key=value"),
    ] {
        assert_refused(call(&gateway, Method::POST, "/api/jobs").body(body), 400, words).await;
    }
    assert_refused(call(&gateway, Method::POST, "/api/jobs").body(" ".repeat(48 << 20)), 413, "32 MiB").await;
    assert_refused(call(&gateway, Method::GET, "/api/jobs/1/events"), 404, "no such job").await;
}

#[tokio::test]
async fn a_long_job_fits_and_its_events_can_be_read_from_any_point() {
    let gateway = gateway_on_silence();
    let run = Run::start(&gateway, vec![step(Role::Stage, "node", [work(&"SELECT 1 ".repeat(200))]); 10_000]).await;
    gateway.client().cancel(&run.id).await.unwrap();
    let run = run.finish().await;
    assert_eq!(run.states().len(), 10_000);

    let from = |from: &str| call(&gateway, Method::GET, &format!("/api/jobs/{}/events?from={from}", run.id));
    let text = async |first: usize| from(&first.to_string()).send().await.unwrap().text().await.unwrap();
    let last = serde_json::to_string(run.events.last().unwrap()).unwrap();
    assert_eq!(text(run.events.len() - 1).await, last + "\n");
    assert_eq!(text(usize::MAX).await, "");
    assert_refused(from("-1"), 400, "`from`").await;
}

#[tokio::test]
async fn the_editor_is_served_and_nothing_beside_it() {
    let root = tempfile::tempdir().unwrap();
    let editor = root.path().join("dist");
    fs::create_dir(&editor).unwrap();
    for name in ["dist/index.html", "dist/page.wasm", "dist/.hidden", "private.txt"] {
        fs::write(root.path().join(name), name).unwrap();
    }
    let gateway = gateway_with(&["--editor", editor.to_str().unwrap()]);

    let page = request(&gateway, Method::GET, "/").send().await.unwrap();
    assert!(page.headers()["content-security-policy"].to_str().unwrap().contains("frame-ancestors 'none'"));
    assert_eq!(page.text().await.unwrap(), "dist/index.html");
    let wasm = request(&gateway, Method::GET, "/page.wasm").send().await.unwrap();
    assert_eq!(wasm.headers()["content-type"], "application/wasm");

    // Sent raw, since an HTTP client tidies such paths.
    let absolute = format!("/{}/private.txt", root.path().display());
    for path in ["/../private.txt", "/%2e%2e/private.txt", "/.hidden", &absolute] {
        let mut stream = TcpStream::connect(gateway.url.trim_start_matches("http://")).unwrap();
        write!(stream, "GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n").unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        assert!(answer.starts_with("HTTP/1.1 404"), "{path}: {answer}");
    }
}
