//! The OpenAPI document, and the page that shows it.

use serde_json::{Value, json};

use crate::server::{Client, Server};

const SPEC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi/openapi.json");
const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi/examples.json");

/// The method, the path and the spec of every operation.
pub fn operations(client: &Client) -> Vec<(String, String, Value)> {
    let spec = client.get("/openapi.json").ok();
    let paths = spec["paths"].as_object().unwrap().iter();
    let each = paths.flat_map(|(path, item)| {
        let methods = item.as_object().unwrap().iter();
        methods.map(move |(method, spec)| (method.to_uppercase(), path.clone(), spec.clone()))
    });
    each.collect()
}

#[test]
fn the_committed_spec_is_current() {
    let served = format!("{:#}\n", Server::start().get("/openapi.json").ok());
    if std::env::var_os("UPDATE_OPENAPI").is_some() {
        std::fs::write(SPEC, &served).unwrap();
    }
    let is_current = std::fs::read_to_string(SPEC).unwrap() == served;
    assert!(is_current, "it is stale; run: UPDATE_OPENAPI=1 cargo test --test http spec");
}

/// The fields of an answer, or of its first row, or the header of its CSV.
fn fields(answer: &Value) -> Vec<&str> {
    match answer {
        Value::Object(fields) => fields.keys().map(String::as_str).collect(),
        Value::Array(rows) => fields(&rows[0]),
        csv => csv.as_str().unwrap().lines().take(1).collect(),
    }
}

/// The examples are real answers. Their figures may drift as the sampler improves, so they are
/// held only to the same fields.
#[test]
fn the_examples_of_answers_have_the_fields_of_real_ones() {
    let server = Server::start();
    let desks: String = (20..60).map(|desk| format!("dc1,ws-{desk},0.001\n")).collect();
    let edges = format!("ws-4,ws-17,0.4\nws-4,dc1,0.3\ndc1,files,0.3\n{desks}");
    server.put("office", format!("source,target,probability\n{edges}")).ok();
    let model = json!({"spread_rate": 1, "detection_delay": 1, "max_sources": 1});
    server.put("office/model", model).ok();
    let reports = json!([
        {"host": "ws-17", "tick": 12},
        {"host": "dc1", "tick": 13, "signature": "SMB exploit"},
        {"host": "files", "tick": 16},
    ]);
    server.post("office/detections", reports).ok();
    let mut examples: Value = serde_json::from_slice(&std::fs::read(EXAMPLES).unwrap()).unwrap();
    let updating = std::env::var_os("UPDATE_EXAMPLES").is_some();
    for (resource, example) in examples.as_object_mut().unwrap() {
        let is_csv = resource.contains('?');
        let reply =
            server.get(&format!("office/{resource}{}limit=3", if is_csv { '&' } else { '?' }));
        let real = if is_csv { json!(reply.text()) } else { reply.ok() };
        if updating {
            *example = real;
        } else {
            assert_eq!(fields(example), fields(&real), "{resource}: see docs/development.md");
        }
    }
    if updating {
        std::fs::write(EXAMPLES, format!("{examples:#}\n")).unwrap();
    }
}

#[test]
fn every_route_has_a_summary_an_example_and_its_errors() {
    for (method, path, operation) in operations(&Server::start()) {
        assert!(operation["summary"].is_string(), "{method} {path} has no summary");
        let responses = operation["responses"].as_object().unwrap();
        assert!(
            responses.keys().any(|status| status.starts_with('4')),
            "{method} {path} has no errors"
        );
        let bodies = responses.values().chain([&operation["requestBody"]]);
        for (media_type, body) in bodies.filter_map(|body| body["content"].as_object()).flatten() {
            let has_example = !body["example"].is_null() || body["examples"].is_object();
            assert!(has_example, "{method} {path} has no example of {media_type}");
        }
    }
}

#[test]
fn the_docs_page_loads_nothing_from_outside() {
    let server = Server::start();
    let page = server.get("/docs");
    assert!(page.text().contains("swagger-ui-bundle.js") && !page.text().contains("http"));
    assert_eq!(server.get("/docs/swagger-ui-bundle.js").status, 200);
    assert!(
        server.get("/docs/swagger-initializer.js").text().contains(r#""validatorUrl": "none""#)
    );
}
