//! Holds `docs/openapi.json` to the routes, and the systemd unit to the options.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::*;
use crate::http::request;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Each route is an arm such as `("GET", ["jobs", id])`. Only those of `mod.rs` spell their whole path.
fn routes_in_the_source() -> BTreeSet<(String, String)> {
    let mut routes = BTreeSet::new();
    for file in fs::read_dir(Path::new(ROOT).join("src/http")).unwrap().map(|entry| entry.unwrap().path()) {
        let prefix = if file.ends_with("mod.rs") { "" } else { "/api" };
        for line in fs::read_to_string(&file).unwrap().lines() {
            let Some((method, rest)) = line.trim().strip_prefix("(\"").and_then(|it| it.split_once("\", [")) else {
                continue;
            };
            let parts = rest.split(']').next().unwrap().split(", ");
            let path: String = parts
                .map(|part| format!("/{}", part.strip_prefix('"').map_or("*", |it| it.trim_end_matches('"'))))
                .collect();
            routes.insert((method.to_owned(), format!("{prefix}{path}")));
        }
    }
    routes
}

async fn description(gateway: &Gateway) -> Value {
    serde_json::from_str(
        &request(gateway, Method::GET, "/api/openapi.json").send().await.unwrap().text().await.unwrap(),
    )
    .unwrap()
}

#[tokio::test]
async fn the_description_has_each_route_and_no_other() {
    let company = Company::start(Files::new(), &["--pig", "true"]);
    let (description, mut described) = (description(&company.gateway).await, BTreeSet::new());
    for (path, operations) in description["paths"].as_object().unwrap() {
        let path = Vec::from_iter(path.split('/').map(|part| if part.starts_with('{') { "*" } else { part })).join("/");
        for (method, operation) in operations.as_object().unwrap().iter().filter(|(key, _)| *key != "parameters") {
            let (method, url) = (method.to_uppercase(), path.replace('*', "0"));
            let stranger = request(&company.gateway, method.parse().unwrap(), &url).send().await.unwrap();
            assert_eq!(stranger.status() == 401, operation["security"].is_null(), "{method} {path}");

            let answer = company.call("alice", method.parse().unwrap(), &url).body("{}").send().await.unwrap();
            let (status, text) = (answer.status(), answer.text().await.unwrap());
            let response = &operation["responses"][status.as_str()];
            assert!(response.is_object() && !text.contains("there is no call"), "{method} {path}: {status} {text}");
            if status == 200 && response["content"]["application/json"].is_object() {
                assert_fits(
                    &description,
                    &response["content"]["application/json"]["schema"],
                    &serde_json::from_str(&text).unwrap(),
                );
            }
            described.insert((method, path.clone()));
        }
    }
    assert_eq!(described, routes_in_the_source());
}

#[tokio::test]
async fn a_job_its_events_and_its_summary_are_as_described() {
    let gateway = Gateway::start(PROGRAM, ["--pig", "false"]);
    let (description, job) =
        (description(&gateway).await, job([pig_script(drover_protocol::Role::Stage, &["fs -ls"])]));
    let fits =
        |name: &str, value: Value| assert_fits(&description, &description["components"]["schemas"][name], &value);
    let run = Run::submit(&gateway, &job).await.finish().await;
    fits("Job", serde_json::to_value(&job).unwrap());
    run.events.iter().for_each(|event| fits("Event", serde_json::to_value(event).unwrap()));
    let summary = request(&gateway, Method::GET, &format!("/api/jobs/{}", run.id)).bearer_auth(&gateway.token);
    fits("Run", serde_json::from_str(&summary.send().await.unwrap().text().await.unwrap()).unwrap());
}

/// As much of JSON Schema as the description uses. An object may have no field that is not described.
#[track_caller]
fn assert_fits(description: &Value, schema: &Value, value: &Value) {
    let schema = schema["$ref"].as_str().map_or(schema, |to| description.pointer(&to[1..]).expect(to));
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    let is_listed = schema["enum"].as_array().is_none_or(|all| all.contains(value));
    assert!(schema["type"].to_string().contains(kind) && is_listed, "{value} is not {schema}");
    value.as_array().into_iter().flatten().for_each(|item| assert_fits(description, &schema["items"], item));
    let Some(fields) = value.as_object() else { return };
    for name in schema["required"].as_array().into_iter().flatten() {
        assert!(fields.contains_key(name.as_str().unwrap()), "{value} lacks {name}");
    }
    for (name, field) in fields {
        match schema["properties"].get(name).or(schema.get("additionalProperties")) {
            Some(Value::Bool(true)) => (),
            Some(schema) => assert_fits(description, schema, field),
            None => panic!("{name} of {value} is not described"),
        }
    }
}

/// Starts the unit's own command line, with its folders moved and on loopback.
#[tokio::test]
async fn the_systemd_unit_starts_a_gateway() {
    let (files, unit) = (Files::new(), fs::read_to_string(Path::new(ROOT).join("drover-gateway.service")).unwrap());
    let [key, certificate, authority] = super::tls::certify(&files);
    fs::rename(key, files.path("key.pem")).unwrap();
    fs::rename(certificate, files.path("certificate.pem")).unwrap();
    for (name, text) in [("users.toml", ""), ("index.html", ""), ("gateway.toml", "[clusters.site]\npig = 'true'")] {
        files.write(name, text);
    }
    let unit = unit.replace("\\\n", "").replace("0.0.0.0", "127.0.0.1");
    let unit = ["/etc/drover", "/var/log/drover", "/usr/local/share/drover"]
        .iter()
        .fold(unit, |unit, it| unit.replace(it, &files.path(".")));
    let command = unit.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap();
    let gateway = Gateway::start(PROGRAM, command.split_whitespace().skip(1));
    let health = super::tls::trusting(&authority).get(format!("{}/health", gateway.url)).send().await.unwrap();
    assert!(health.status() == 200 && files.has("audit.log"));
}
