//! Input past a limit is refused by the limit's name, and input at it is read.

use std::io::{self, Read};

use wormtrace::formats::{ErrorKind, Limits, TopologyOptions, read_topology};

use crate::read::{assert_says, read_stream};
use crate::streams::{gzip, zstd};

#[track_caller]
fn assert_refused(file: impl Read, limits: Limits, flag: &str) {
    let error = read_topology(file, &TopologyOptions::default(), &limits).unwrap_err();
    assert_eq!(error.kind, ErrorKind::LimitExceeded, "{error}");
    assert_says(error, &[flag]);
}

#[test]
fn hosts_edges_names_and_bytes_are_limited_in_every_graph_format() {
    for file in [
        "source,target\nab,cd\ncd,ef\n",
        r#"{"edges":[{"source":"ab","target":"cd"},{"source":"cd","target":"ef"}]}"#,
        r#"<graphml><graph><edge source="ab" target="cd"/><edge source="cd" target="ef"/></graph></graphml>"#,
        "graph [ edge [ source 10 target 11 ] edge [ source 11 target 12 ] ]",
    ] {
        let bytes = file.len() as u64;
        let just = Limits {
            hosts: 3,
            edges: 2,
            name_bytes: 2,
            topology_bytes: bytes,
            ..Limits::default()
        };
        read_topology(file.as_bytes(), &TopologyOptions::default(), &just).unwrap();
        assert_refused(file.as_bytes(), Limits { hosts: 2, ..just }, "max-hosts");
        assert_refused(file.as_bytes(), Limits { edges: 1, ..just }, "max-edges");
        assert_refused(file.as_bytes(), Limits { name_bytes: 1, ..just }, "max-name-bytes");
        assert_refused(
            &*gzip(file),
            Limits { topology_bytes: bytes - 1, ..just },
            "max-topology-bytes",
        );
    }
}

#[test]
fn an_endless_record_of_a_topology_is_refused() {
    let limits = Limits { record_bytes: 10_000, ..Limits::default() };
    for start in [
        "",
        "source,target\n",
        r#"{"edges":[{"source":""#,
        r#"{"name":""#,
        "<graphml><a b='",
        "graph [ label \"",
    ] {
        assert_refused(start.as_bytes().chain(io::repeat(b'x')), limits, "max-record-bytes");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for (start, step) in [
        (r#"{"graph":"#, "["),
        (r#"{"edges":["#, "{\"a\":"),
        ("<graphml>", "<a>"),
        ("graph [", " a ["),
    ] {
        assert_refused(
            (start.to_owned() + &step.repeat(1000)).as_bytes(),
            Limits::default(),
            "max-nesting",
        );
    }
}

#[test]
fn a_report_past_a_limit_costs_only_its_line() {
    let limits = Limits { record_bytes: 2000, ..Limits::default() };
    let long = format!(r#"{{"host":"x","tick":1,"pad":"{}"}}"#, "x".repeat(5000));
    let deep = format!(r#"{{"host":"x","tick":1,"pad":{}{}}}"#, "[".repeat(70), "]".repeat(70));
    for bad in [long, deep] {
        let body = format!("{bad}\n{{\"host\":\"a\",\"tick\":1}}");
        assert_eq!(
            read_stream(body.as_bytes(), "", &limits).unwrap().0,
            ["rejected line 1", "1 a"]
        );
        let array = format!("[{bad},{{\"host\":\"a\",\"tick\":1}}]");
        assert_eq!(
            read_stream(array.as_bytes(), "", &limits).unwrap().0,
            ["rejected line 1", "1 a"]
        );
        let alone = read_stream(bad.as_bytes(), "", &limits).unwrap_err();
        assert_eq!(alone.kind, ErrorKind::LimitExceeded);
    }
}

/// Each of these would take minutes if a broken record were searched past more than a few times.
#[test]
fn a_stream_of_broken_records_is_read_in_one_pass() {
    const LINES: usize = 30_000;
    for (start, line, end) in [
        ("host,tick\n", "a\",\"\n", "b,2"),
        ("", "{\"a\":\n", r#"{"host":"b","tick":2}"#),
        ("", "#\"\n", "host,tick\nb,2"),
    ] {
        let body = [start, &line.repeat(LINES), end].concat();
        let (seen, _) = read_stream(body.as_bytes(), "", &Limits::default()).unwrap();
        assert_eq!(seen.last().unwrap(), "2 b");
    }
}

#[test]
fn a_decompression_bomb_is_refused() {
    let bomb = [zstd("["), zstd(" ".repeat(1 << 20)).repeat(10_000)].concat();
    assert_refused(&*bomb, Limits::default(), "max-expansion");
    assert_says(read_stream(&*bomb, "", &Limits::default()).unwrap_err(), &["max-expansion"]);
}
