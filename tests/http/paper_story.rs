//! The nine-host story of the paper's section 3.2. Its figure is lost, so the edges are ours.

use serde_json::{Value, json};

use crate::server::{Server, column};

/// Host 8 has three reported neighbours. Host 5 has one, and needs 8 as well.
const EDGES: &str = include_str!("../../examples/nine-hosts.csv");

/// Equations 1 and 2, for a host whose infected neighbours have these edges.
fn by_hand(edges: &[f64]) -> f64 {
    let infected = 1.0 - edges.iter().map(|r| 1.0 - r).product::<f64>();
    infected * 0.2 / (infected * 0.2 + (1.0 - infected) * 0.8)
}

fn row<'a>(state: &'a Value, host: &str) -> &'a Value {
    state["hosts"].as_array().unwrap().iter().find(|row| row["host"] == host).unwrap()
}

fn counts(state: &Value) -> [u64; 4] {
    ["detected", "inferred", "susceptible", "confirmed"]
        .map(|key| state["counts"][key].as_u64().unwrap())
}

#[test]
fn host_8_is_inferred_then_5_while_1_and_9_stay_clear_and_8_is_confirmed_later() {
    let server = Server::start();
    server.post("/v1/topologies?name=nine", EDGES).ok();
    let report = |tick: i64, hosts: &[&str]| {
        server.post("nine/detections", json!({"tick": tick, "hosts": hosts})).ok();
        server.get("nine/state").ok()
    };

    let state = report(0, &["h2", "h3", "h6", "h7"]);
    assert_eq!(counts(&state), [4, 2, 3, 0]);
    for (host, edges) in [("h8", &[0.7, 0.7, 0.7, 0.9][..]), ("h5", &[0.7, 0.9])] {
        let row = row(&state, host);
        assert_eq!((&row["status"], &row["tick"]), (&json!("inferred"), &json!(0)));
        assert!((row["probability"].as_f64().unwrap() - by_hand(edges)).abs() < 1e-9, "{row}");
    }

    let state = report(1, &["h4"]);
    assert_eq!(counts(&state), [5, 2, 2, 0]);
    let work = [&state["counts"]["examined"], &state["counts"]["pruned"]];
    assert_eq!(
        work,
        [2, 7],
        "with every neighbour infected, only 8 and 5 would pass the threshold"
    );

    let state = report(2, &["h8"]);
    assert_eq!(counts(&state), [6, 1, 2, 1]);
    let confirmed = json!({
        "host": "h8", "status": "detected", "tick": 2, "probability": 1.0,
        "confirmed": true, "inferred_at": {"tick": 0},
    });
    assert_eq!(row(&state, "h8"), &confirmed);
    assert_eq!(row(&state, "h5")["status"], "inferred");
    let mut infected = column(&state["hosts"], "host");
    infected.sort_unstable();
    assert_eq!(infected, ["h2", "h3", "h4", "h5", "h6", "h7", "h8"]);

    let source = server.get("nine/source?method=dmp").ok();
    assert_eq!(column(&source["candidates"], "host").len(), 7, "inferred hosts are candidates");
}

#[test]
fn host_5_is_inferred_only_because_8_is() {
    let server = Server::start();
    server.post("/v1/topologies?name=nine", EDGES).ok();
    server.post("nine/detections", json!({"tick": 0, "hosts": ["h2", "h3", "h6", "h7"]})).ok();
    server.post("nine/detections", json!({"tick": 0, "host": "h8", "status": "clean"})).ok();
    assert_eq!(counts(&server.get("nine/state").ok()), [4, 0, 5, 0]);
}
