//! The OpenAPI document, and the page that shows it.

use serde_json::Value;

use crate::server::{Client, Server};

const COMMITTED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/openapi/openapi.json");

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
        std::fs::write(COMMITTED, &served).unwrap();
    }
    let is_current = std::fs::read_to_string(COMMITTED).unwrap() == served;
    assert!(is_current, "it is stale; run: UPDATE_OPENAPI=1 cargo test --test http spec");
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
            let has_example = body.get("example").or(body.get("examples")).is_some();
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
