//! Server-sent events.

use std::io::{BufRead, BufReader, Lines};

use serde_json::{Value, json};

use crate::server::{Server, substance};

struct Listener(Lines<BufReader<ureq::BodyReader<'static>>>);

impl Listener {
    fn on(server: &Server, path: &str) -> Self {
        let answer = server.open("GET", path, b"").unwrap();
        assert_eq!(answer.headers()["content-type"], "text/event-stream");
        Self(BufReader::new(answer.into_body().into_reader()).lines())
    }

    /// The data of the first event of this kind that is for `revision` or later.
    fn wait_for(&mut self, kind: &str, revision: u64) -> Value {
        let mut fitting =
            self.filter(|(its, data)| its == kind && data["revision"].as_u64() >= Some(revision));
        fitting.next().expect("the stream goes on").1
    }
}

impl Iterator for Listener {
    type Item = (String, Value);

    fn next(&mut self) -> Option<Self::Item> {
        let mut field =
            |name| self.0.find_map(|line| Some(line.unwrap().strip_prefix(name)?.to_owned()));
        Some((field("event: ")?, serde_json::from_str(&field("data: ")?).unwrap()))
    }
}

#[test]
fn a_listener_hears_of_the_state_and_the_source_as_they_change() {
    let server = Server::with_line();
    let mut listener = Listener::on(&server, "net/events");
    assert_eq!(listener.wait_for("source", 1)["candidates"], json!([]));

    server.post("net/detections", json!({"host": "c", "tick": 4})).ok();
    assert_eq!(substance(listener.wait_for("source", 2)), substance(server.get("net/source").ok()));
    server.post("net/detections", json!({"host": "d", "tick": 5})).ok();
    let state = listener.wait_for("state", 3);
    assert_eq!((&state["counts"]["detected"], &state["tick"]), (&json!(2), &json!(5)));
}

#[test]
fn a_burst_is_merged_and_another_incident_is_not_heard_of() {
    let server = Server::with_line();
    let mut listener = Listener::on(&server, "net/events");
    let mut other = Listener::on(&server, "net/events?incident=other");
    let mut stream = server.stream("net/detections");
    (0..200).for_each(|tick| stream.chunk(&format!("{}\n", json!({"host": "a", "tick": tick}))));
    stream.chunk("");
    stream.rest();
    for tick in 200..220 {
        server.post("net/detections", json!({"host": "a", "tick": tick})).ok();
    }
    let states = listener.by_ref().filter(|(kind, _)| kind == "state");
    assert!(states.take_while(|(_, state)| state["tick"] != 219).count() < 20);

    server.delete("net").ok();
    assert_eq!(other.by_ref().count(), 2, "only the two events at the start, and then the end");
}

#[test]
fn a_listener_that_never_reads_holds_up_neither_reports_nor_other_listeners() {
    let server = Server::with_line();
    let _deaf = server.raw("GET /v1/topologies/net/events HTTP/1.1\r\nHost: localhost\r\n\r\n");
    let mut listener = Listener::on(&server, "net/events");
    server.post("net/detections", json!({"host": "a", "tick": 1})).ok();
    assert_eq!(listener.wait_for("state", 2)["counts"]["detected"], 1);
}
