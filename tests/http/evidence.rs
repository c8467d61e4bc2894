//! Incidents, models, clock times, and what responders know of their hosts.

use serde_json::json;

use crate::server::{Server, column};

#[test]
fn incidents_on_one_topology_are_apart() {
    let server = Server::with_line();
    server.post("net/detections", r#"{"host":"a","tick":1}"#).ok();
    server.post("net/detections?incident=drill", r#"{"host":"f","tick":7}"#).ok();
    assert_eq!(
        column(&server.get("net/incidents").ok()["incidents"], "name"),
        ["default", "drill"]
    );
    assert_eq!(column(&server.get("net/state?incident=drill").ok()["hosts"], "host"), ["f"]);

    assert_eq!(server.delete("net/incidents/drill").status, 204);
    server.delete("net/incidents/drill").refused(404, "incident_not_found");
    let source = server.get("net/source?incident=drill").ok();
    assert_eq!((&source["candidates"], &source["tick"]), (&json!([]), &json!(null)));
    assert_eq!(source["warnings"], json!(["The incident \"drill\" has no reports."]));
    assert_eq!(column(&server.get("net/state").ok()["hosts"], "host"), ["a"]);
}

#[test]
fn a_misspelt_or_out_of_range_field_is_refused_by_name_and_the_old_model_stays() {
    let server = Server::with_line();
    let model = json!({"false_negative_rate": 0.3, "not_before": 2, "max_sources": 1});
    assert_eq!(server.put("net/model", &model).ok(), model);
    let faults = [
        ("false_negativ_rate", json!(0.1)),
        ("false_negative_rate", json!(1.01)),
        ("spread_rate", json!(0)),
        ("detection_delay", json!(-1)),
        ("false_alarm_rate", json!("low")),
        ("missing_edge_rate", json!(2)),
        ("watch_from", json!("yesterday")),
        ("not_before", json!(u64::MAX)),
        ("not_before", json!(2.5)),
        ("max_sources", json!(0)),
        ("threshold", json!(-0.1)),
        ("tick_seconds", json!(0)),
    ];
    for (field, value) in faults {
        let detail = server.put("net/model", json!({field: value})).refused(400, "invalid_model");
        assert!(detail.starts_with(field) && detail.contains("expected"), "{detail}");
    }
    server.put("net/model", "[]").refused(400, "invalid_model");
    assert_eq!(server.get("net/model").ok(), model);
}

#[test]
fn a_model_may_be_as_notepad_or_python_saves_it() {
    let saved = "\u{feff}{\r\n\"not_before\": 3.0, \"threshold\": null\r\n}\r\n";
    assert_eq!(Server::with_line().put("net/model", saved).ok(), json!({"not_before": 3}));
}

#[test]
fn answers_follow_a_changed_model() {
    let server = Server::with_line();
    server.post("net/detections", r#"{"tick":1,"hosts":["a","c"]}"#).ok();
    assert_eq!(server.get("net/state").ok()["counts"]["inferred"], 0);
    // Equation 1 gives b 0.75, and equation 2 then gives 0.43.
    server.put("net/model", json!({"threshold": 0.4})).ok();
    assert_eq!(column(&server.get("net/state").ok()["hosts"], "host"), ["a", "b", "c"]);
}

#[test]
fn an_incident_in_clock_times_gives_a_time_beside_every_tick() {
    let server = Server::with_line();
    server.put("net/model", json!({})).ok();
    server.get("net/state").ok();
    server.post("net/detections", r#"{"host":"a","time":"2027-01-02T10:14:05.5+01:00"}"#).ok();
    let seconds = 1_798_881_245;
    let first = server.get("net/source?method=earliest").ok()["earliest_report"].clone();
    assert_eq!(first, json!({"host": "a", "tick": seconds / 60, "time": "2027-01-02T09:14:05.5Z"}));
    assert_eq!(server.get("net/state").ok()["hosts"][0]["time"], "2027-01-02T09:14:00Z");

    server.put("net/model", json!({"tick_seconds": 10})).ok();
    assert_eq!(server.get("net/state").ok()["hosts"][0]["tick"], seconds / 10);
    let receipt = server.post("net/detections", r#"{"host":"b","tick":3}"#).ok();
    assert!(column(&receipt["reasons"], "reason")[0].contains("counts in clock times"));
}

#[test]
fn a_time_in_the_model_and_ticks_in_the_reports_never_mix() {
    let server = Server::with_line();
    let model = json!({"not_before": "2027-01-02T00:00:00Z"});
    server.post("net/detections", r#"{"host":"a","tick":1}"#).ok();
    assert!(
        server.put("net/model", &model).refused(400, "invalid_model").starts_with("not_before")
    );

    server.put("net/model?incident=timed", &model).ok();
    let receipt = server.post("net/detections?incident=timed", r#"{"host":"a","tick":1}"#).ok();
    assert!(column(&receipt["reasons"], "reason")[0].contains("not_before"));
}

#[test]
fn a_host_with_no_sensor_is_inferred_where_one_with_a_sensor_is_not() {
    let server = Server::start();
    let edges = ["desk", "printer"]
        .map(|target| json!({"source": "dc", "target": target, "probability": 0.9}));
    server
        .put(
            "net",
            json!({"hosts": [{"name": "printer", "false_negative_rate": 1}], "edges": edges}),
        )
        .ok();
    server.post("net/detections", r#"{"host":"dc","tick":1}"#).ok();
    assert_eq!(column(&server.get("net/state").ok()["hosts"], "host"), ["printer", "dc"]);

    server.post("net/detections", r#"{"host":"printer","tick":2,"status":"clean"}"#).ok();
    assert_eq!(column(&server.get("net/state").ok()["hosts"], "host"), ["dc"]);
}

#[test]
fn outsiders_scanners_and_ambiguous_names_blame_nobody_but_move_the_present() {
    let server = Server::start();
    let hosts = json!([
        {"name": "nessus", "role": "scanner"}, {"name": "ws.east.example"}, {"name": "ws.west.example"},
    ]);
    server
        .put("net", json!({"hosts": hosts, "edges": [{"source": "nessus", "target": "dc"}]}))
        .ok();
    let reports = json!([
        {"host": "nessus", "tick": 1, "target": "dc", "signature": "Probe"},
        {"host": "203.0.113.9", "tick": 2, "target": "dc", "signature": "Exploit"},
        {"host": "ws", "tick": 3},
    ]);
    server.post("net/detections", reports).ok();
    let source = server.get("net/source").ok();
    assert_eq!((&source["candidates"], &source["tick"]), (&json!([]), &json!(3)));
    assert_eq!(server.get("net/state").ok()["hosts"], json!([]));
    let listed = |list: &str| column(&source["evidence"][list]["names"], "name");
    assert_eq!(
        ["excused", "unmatched", "ambiguous"].map(listed),
        [["nessus"], ["203.0.113.9"], ["ws"]]
    );
    assert_eq!(source["evidence"]["signatures"]["count"], 0);
}

#[test]
fn the_most_frequent_signatures_are_listed_first() {
    let server = Server::with_line();
    let alerts = (1..=25).flat_map(|rule| {
        (0..rule).map(
            move |tick| json!({"host": "a", "tick": tick, "signature": format!("rule {rule}")}),
        )
    });
    server.post("net/detections", json!(alerts.collect::<Vec<_>>())).ok();
    let signatures = server.get("net/state").ok()["evidence"]["signatures"].clone();
    let expected =
        (6..=25).rev().map(|rule| json!({"name": format!("rule {rule}"), "reports": rule}));
    assert_eq!(signatures, json!({"count": 25, "names": expected.collect::<Vec<_>>()}));
}
