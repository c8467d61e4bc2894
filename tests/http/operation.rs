//! Metrics, logs, request ids and shutdown.

use serde_json::Value;

use crate::server::{Client, Server, eventually};

/// The value of the first sample that starts with `name`.
pub fn metric(client: &Client, name: &str) -> f64 {
    let page = client.get("/metrics");
    let sample = page.text().lines().find(|line| line.starts_with(name));
    sample
        .unwrap_or_else(|| panic!("no {name} in {}", page.text()))
        .rsplit(' ')
        .next()
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn metrics_count_reports_and_label_requests_by_route_never_by_name() {
    let server = Server::with_line();
    server.post("net/detections", "host,tick\na,1\na,1\nb,2\nc,soon").ok();
    server.get("private-name/state");
    server.get("/private-path");
    let reports = |kind: &str| metric(&server, &format!("wormtrace_reports_{kind}"));
    assert_eq!(["accepted", "duplicate", "rejected", "held"].map(reports), [2.0, 1.0, 1.0, 2.0]);
    let labels = r#"{method="GET",route="/v1/topologies/{name}/state",status="404"}"#;
    assert_eq!(metric(&server, &format!("wormtrace_request_duration_seconds_count{labels}")), 1.0);
    assert!(!server.get("/metrics").text().contains("private"));
}

#[test]
fn each_request_has_an_id_in_its_answer_and_in_the_json_log() {
    let server = Server::with(&[("RUST_LOG", "info"), ("WORMTRACE_LOG_FORMAT", "json")]);
    let made_up = server.get("nowhere").header("x-request-id").unwrap().to_owned();
    let given = server.with_header("x-request-id", "mine").get("/v1/topologies");
    assert_eq!(given.header("x-request-id"), Some("mine"));

    let log: Vec<Value> =
        server.log().lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let status =
        |id: &str| &log.iter().find(|line| line["span"]["id"] == id).unwrap()["fields"]["status"];
    assert_eq!([status(&made_up), status("mine")], [404, 200]);
}

#[cfg(unix)]
#[test]
fn sigterm_tells_an_open_stream_to_retry_and_leaves_one_whole_file() {
    let mut server = Server::with_line();
    let mut stream = server.stream("net/detections");
    stream.chunk("{\"host\":\"a\",\"tick\":1}\n");
    eventually("the line shows", || (server.get("net/state").ok()["tick"] == 1).then_some(()));

    assert!(server.process().terminate().success());
    assert!(stream.rest().contains(r#""code":"shutting_down""#));
    assert!(!server.data_dir().join("net.db-wal").exists());
    server.restart();
    assert_eq!(server.get("net/state").ok()["counts"]["detected"], 1);
}
