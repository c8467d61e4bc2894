//! Limits, and clients that stall.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;

use crate::long::grid;
use crate::operation::metric;
use crate::server::{Server, eventually};

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn past_a_limit_on_what_is_held_the_refusal_names_the_setting() {
    let limits = ["WORMTRACE_MAX_TOPOLOGIES", "WORMTRACE_MAX_INCIDENTS", "WORMTRACE_MAX_REPORTS"];
    let server = Server::with(&limits.map(|limit| (limit, "1")));
    server.add_line("net");
    server.post("net/detections", r#"{"host":"a","tick":1}"#).ok();
    let refusals = [
        server.put("second", "source,target\na,b"),
        server.put("net/model?incident=second", "{}"),
        server.post("net/detections", r#"{"host":"b","tick":1}"#),
    ];
    for (refusal, setting) in refusals.iter().zip(limits) {
        assert!(refusal.refused(429, "limit_reached").contains(setting));
        assert!(refusal.header("retry-after").is_some());
    }
    server.add_line("net");
    assert_eq!(server.post("net/detections", r#"{"host":"a","tick":1}"#).ok()["duplicates"], 1);
}

#[test]
fn a_topology_past_a_limit_is_refused() {
    let limits = [
        ("WORMTRACE_MAX_HOSTS", "3"),
        ("WORMTRACE_MAX_EDGES", "2"),
        ("WORMTRACE_MAX_TOPOLOGY_BYTES", "2000"),
    ];
    let server = Server::with(&limits);
    let long_name = format!("a,{}", "b".repeat(600));
    for (edges, named) in [
        ("a,b\nc,d", "hosts"),
        ("a,b\nb,c\nc,a", "edges"),
        (&long_name, "name"),
        (&"\n".repeat(3000), "bytes"),
    ] {
        let detail = server.put("net", format!("source,target\n{edges}")).refused(413, "too_large");
        assert!(detail.contains(named), "{detail}");
    }
}

#[test]
fn a_client_that_is_still_sending_gets_to_read_its_refusal() {
    let server = Server::with_line();
    server.put("net/model", " ".repeat(20_000_000)).refused(413, "too_large");
}

#[test]
fn with_no_room_for_an_inference_a_question_is_asked_to_retry_and_reports_go_on() {
    let server = Server::with(&[("WORMTRACE_MAX_INFERENCES", "0")]);
    server.add_line("net");
    server.post("net/detections", json!({"host": "a", "tick": 1})).ok();
    let refusal = server.get("net/source");
    refusal.refused(503, "overloaded");
    assert!(refusal.header("retry-after").is_some());
    server.get("net/state").ok();
}

#[test]
fn the_source_does_not_wait_behind_the_suspects_of_a_large_outbreak() {
    let server = Server::with(&[("RAYON_NUM_THREADS", "1")]);
    server.put("grid", grid(100)).ok();
    let swept: Vec<_> = (0..5000).map(|n| format!("{}-{}", n / 100, n % 100)).collect();
    server.post("grid/detections?incident=large", json!({"tick": 0, "hosts": swept})).ok();
    server.post("grid/detections", json!({"tick": 0, "host": "5-5"})).ok();

    let path = "/v1/topologies/grid/suspects?incident=large&effort=64";
    let _waiting = server.raw(&format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n"));
    let busy = || metric(&server, "wormtrace_inferences_busy");
    eventually("it infers", || (busy() == 1.0).then_some(()));
    server.get("grid/source").ok();
    assert_eq!(busy(), 1.0);
}

#[test]
fn with_every_stream_open_another_is_asked_to_retry_and_single_reports_go_on() {
    let server = Server::with(&[("WORMTRACE_MAX_STREAMS", "1")]);
    server.add_line("net");
    let mut stream = server.stream("net/detections");
    stream.chunk("{\"host\":\"a\",\"tick\":1}\n");
    eventually("it is open", || (metric(&server, "wormtrace_streams_open") == 1.0).then_some(()));
    server.post("net/detections", "host,tick\nb,1").refused(503, "overloaded");
    server.post("net/detections", r#"{"host":"c","tick":1}"#).ok();

    stream.chunk("");
    stream.rest();
    server.post("net/detections", "host,tick\nb,1").ok();
}

#[test]
fn stalled_clients_block_nobody_and_are_dropped() {
    let server =
        Server::with(&[("WORMTRACE_CLIENT_TIMEOUT", "2"), ("WORMTRACE_STREAM_TIMEOUT", "2")]);
    server.add_line("net");
    let stall = |text: &str| (0..20).map(|_| server.raw(text)).collect::<Vec<_>>();
    let half_sent =
        |route| format!("{route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{{");
    let in_headers = stall("GET /healthz HTTP/1.1\r\nHost: loc");
    let in_bodies = [
        "POST /v1/topologies/net/detections",
        "PUT /v1/topologies/net",
        "PUT /v1/topologies/net/model",
    ]
    .map(|route| stall(&half_sent(route)));
    let silent = server.stream("net/detections");

    server.add_line("net");
    server.post("net/detections", "host,tick\nb,1").ok();
    server.get("net/source").ok();

    in_headers.into_iter().for_each(|client| assert_eq!(client.rest(), ""));
    for client in in_bodies.into_iter().flatten().chain([silent]) {
        assert!(client.rest().contains(r#""code":"client_timeout""#));
    }
}
