//! Bodies that are far too much, and a shutdown in the midst of work.

use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use super::grid;
use crate::limits::gzip;
use crate::operation::metric;
use crate::server::{Server, eventually};

const MEMORY_CAP: usize = 256 << 20;

/// A gigabyte of `unit`, as gzip members or zstd frames.
fn bomb(head: &str, unit: &str, compress: fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
    let megabyte = unit.repeat((1 << 20) / unit.len());
    [compress(head.as_bytes()), compress(megabyte.as_bytes()).repeat(1024)].concat()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 3).unwrap()
}

#[test]
#[ignore = "timed, and needs prlimit"]
fn oversized_nested_and_highly_compressed_bodies_are_refused_within_a_second() {
    let mut server = Server::with_line();
    let pid = server.process().child.id().to_string();
    let cap =
        Command::new("prlimit").args(["--pid", &pid, &format!("--data={MEMORY_CAP}")]).status();
    assert!(cap.unwrap().success());

    let (reports, topology, model) =
        (("POST", "net/detections"), ("PUT", "net"), ("PUT", "net/model"));
    let long_record = format!(r#"{{"hosts":[{{"name":"{}"#, "x".repeat(MEMORY_CAP)).into_bytes();
    let nested = format!(r#"{{"tick":1,"edges":{}"#, "[".repeat(1_000_000)).into_bytes();
    let mut cases = Vec::new();
    for route in [reports, topology, model] {
        cases
            .extend([("oversized", route, long_record.clone()), ("nested", route, nested.clone())]);
    }
    for (name, compress) in [("gzip", gzip as fn(&[u8]) -> Vec<u8>), ("zstd", zstd)] {
        cases.extend([
            (name, reports, bomb("[", " ", compress)),
            (name, reports, bomb("", "{\"host\":\"a\",\"tick\":1}\n", compress)),
            (name, topology, bomb("source,target\n", "\n", compress)),
            (name, topology, bomb("source,target\n", "a,b\n", compress)),
        ]);
    }
    for (name, (method, path), body) in cases {
        let started = Instant::now();
        let reply = server.send(method, path, body);
        let took = started.elapsed();
        println!("{name:10} {method:4} {path:15} {} in {took:.0?}", reply.status);
        reply.refused(413, "too_large");
        assert!(took < Duration::from_secs(1));
    }
    assert_eq!(server.get("net").ok()["hosts"], 6);
}

#[test]
#[ignore = "timed"]
fn sigterm_ends_the_process_within_8_seconds_with_streams_open_and_inference_running() {
    let mut server = Server::start();
    server.put("grid", grid(200)).ok();
    let swept: Vec<_> = (0..10_000).map(|n| format!("{}-{}", 50 + n / 100, 50 + n % 100)).collect();
    server.post("grid/detections", json!({"tick": 0, "hosts": swept})).ok();
    let mut reports = server.stream("grid/detections");
    reports.chunk("{\"tick\":1,\"hosts\":[]}\n");
    let _stalled = server.raw("GET /healthz HTTP/1.1\r\nHo");
    let _not_reading = server
        .raw(&"GET /v1/topologies/grid/backup HTTP/1.1\r\nHost: localhost\r\n\r\n".repeat(50));
    let _events = server.open("GET", "grid/events", b"").unwrap();

    let client = &server.client.clone();
    thread::scope(|scope| {
        for question in ["source?effort=64", "suspects?effort=64", "source?method=dmp&limit=1000"] {
            scope.spawn(move || client.try_send("GET", &format!("grid/{question}"), b""));
        }
        eventually("it infers", || {
            (metric(client, "wormtrace_inferences_busy") >= 2.0).then_some(())
        });
        let started = Instant::now();
        assert!(server.process().terminate().success());
        println!("stopped in {:.1?}", started.elapsed());
        assert!(started.elapsed() < Duration::from_secs(8));
    });
}
