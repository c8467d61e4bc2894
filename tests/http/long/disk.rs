//! Watches the server's system calls with `strace`, and makes some of them fail.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::json;
use tempfile::NamedTempFile;

use crate::server::{Process, Reply, Server};

/// Runs `work` with `strace` attached to the server, and returns the trace.
fn traced(server: &mut Server, options: &[&str], work: impl FnOnce(&Server)) -> String {
    let trace = NamedTempFile::new().unwrap();
    let mut command = Command::new("strace");
    command.args(["-f", "-p", &server.process().child.id().to_string(), "-o"]).arg(trace.path());
    let mut strace = Process::spawn(command.args(options).stderr(Stdio::piped()));
    let mut messages = BufReader::new(strace.child.stderr.take().unwrap()).lines();
    let first = messages.next().unwrap().unwrap();
    assert!(first.contains("attached"), "{first}");
    work(server);
    strace.terminate();
    std::fs::read_to_string(trace.path()).unwrap()
}

/// One write of each kind that adds to what is stored.
fn writes(server: &Server, tick: i64) -> [Reply; 6] {
    [
        server.post("net/detections", json!({"host": "b", "tick": tick})),
        server.post("net/detections", format!("host,tick\nc,{tick}")),
        server.put("net/model", json!({"not_before": -tick})),
        server.delete("net/detections?host=a"),
        server.put("net", "source,target\na,b\nb,c"),
        server.put("another", "source,target\na,b"),
    ]
}

#[test]
#[ignore = "needs strace"]
fn every_write_is_synced_before_it_is_answered() {
    let mut server = Server::with_line();
    server.post("net/detections", json!({"host": "a", "tick": 0})).ok();
    let calls = "trace=fsync,fdatasync,pwrite64,rename,renameat2,unlink,writev,write,sendto";
    let trace = traced(&mut server, &["-e", calls], |server| {
        writes(server, 1).iter().for_each(|reply| drop(reply.ok()));
        server.delete("net/incidents/default").ok();
        server.delete("another").ok();
    });

    let (mut answers, mut is_synced) = (0, false);
    for call in trace.lines() {
        if call.contains("HTTP/1.1 20") {
            assert!(is_synced, "answer {answers} came before its sync:\n{trace}");
            (answers, is_synced) = (answers + 1, false);
        } else if call.contains("sync") && call.ends_with("= 0") {
            is_synced = true;
        } else if call.contains("pwrite64") || call.contains("rename") {
            is_synced = false;
        }
    }
    assert_eq!(answers, 8, "{trace}");
}

fn survives(fault: &str, code: &str) {
    let mut server = Server::with_line();
    server.post("net/detections", json!({"host": "a", "tick": 0})).ok();
    let before = server.get("net/state").ok();
    traced(&mut server, &["-e", fault], |server| {
        for reply in writes(server, 1) {
            reply.refused(503, code);
            assert!(reply.header("retry-after").is_some());
        }
        assert_eq!(server.get("net/state").ok(), before);
        server.get("net/source").ok();
        server.get("another").refused(404, "topology_not_found");
    });

    // The retries must be stored, not taken for duplicates of what failed.
    assert_eq!(writes(&server, 1).map(|reply| reply.ok())[0]["accepted"], 1);
    traced(&mut server, &["-e", fault], |server| {
        drop(server.post("net/detections", json!({"host": "c", "tick": 9})))
    });
    server.restart();
    let export = server.get("net/detections?tick=1");
    assert_eq!(export.text(), "{\"host\":\"b\",\"tick\":1}\n{\"host\":\"c\",\"tick\":1}\n");
    assert_eq!(server.get("net").ok()["hosts"], 3);
    server.get("another").ok();
}

#[test]
#[ignore = "needs strace"]
fn with_a_failing_sync_writes_are_refused_reads_go_on_and_the_service_recovers() {
    survives("inject=fsync,fdatasync:error=EIO", "storage_failed");
}

#[test]
#[ignore = "needs strace"]
fn with_a_full_disk_writes_are_refused_reads_go_on_and_the_service_recovers() {
    survives("inject=pwrite64:error=ENOSPC", "disk_full");
}
