//! Creating, replacing, listing and deleting topologies.

use serde_json::json;

use crate::limits::gzip;
use crate::server::{Server, column};

#[test]
fn a_topology_is_created_listed_summarised_replaced_and_deleted() {
    let server = Server::start();
    let office = json!({"name": "office", "edges": [
        {"source": "a", "target": "b"}, {"source": "b", "target": "a"}, {"source": "b", "target": "c"},
    ]});
    let created = server.post("/v1/topologies", &office);
    assert_eq!(created.status, 201);
    let summary = created.ok();
    assert_eq!(
        [&summary["name"], &summary["hosts"], &summary["edges"]],
        [&json!("office"), &json!(3), &json!(2)]
    );
    server.post("/v1/topologies", &office).refused(409, "topology_exists");

    assert_eq!(server.put("office?directed=true", &office).status, 200);
    assert_eq!(server.get("office").ok()["edges"], 3);
    assert_eq!(server.put("Office", &office).status, 201);
    assert_eq!(
        column(&server.get("/v1/topologies").ok()["topologies"], "name"),
        ["Office", "office"]
    );

    assert_eq!(server.delete("office").status, 204);
    server.get("office").refused(404, "topology_not_found");
    server.delete("office").refused(404, "topology_not_found");
    server.post("office/detections", r#"{"host":"a","tick":1}"#).refused(404, "topology_not_found");
}

#[test]
fn a_file_sent_as_a_form_is_refused_with_the_way_to_send_it() {
    let server = Server::with_line();
    let form = server.with_header("content-type", "multipart/form-data; boundary=x");
    for path in ["/v1/topologies?name=other", "net/detections"] {
        let detail = form.post(path, "--x\r\n\r\na,b\n--x--").refused(400, "wrong_format");
        assert!(detail.contains("--data-binary"));
    }
}

#[test]
fn a_raw_file_is_named_by_the_query_and_may_be_gzip() {
    let server = Server::start();
    let table = "# a SNAP list\n1\t2\n2\t1\n2\t3\n";
    assert!(server.post("/v1/topologies", table).refused(400, "invalid_name").contains("?name="));
    let summary = server.send("POST", "/v1/topologies?name=snap", gzip(table.as_bytes())).ok();
    assert_eq!((&summary["hosts"], &summary["edges"]), (&json!(3), &json!(2)));
}

#[test]
fn a_name_that_is_not_plain_is_refused_and_makes_no_file() {
    let server = Server::start();
    for name in ["..%2Fup", ".hidden", "two%20words", "a%00b", &"n".repeat(65)] {
        server.put(name, "source,target\na,b").refused(400, "invalid_name");
    }
    assert_eq!(std::fs::read_dir(server.data_dir()).unwrap().count(), 1, "only the lock is there");
}

#[test]
fn a_refused_topology_names_the_fault_and_changes_nothing() {
    let server = Server::with_line();
    let before = server.get("net").ok();
    let bad = json!({"edges": [{"source": "a", "target": "b", "probability": 1.5}]});
    assert!(server.put("net", bad).refused(400, "invalid_value").contains("probability"));
    server.put("net", r#"{"edges": [{"source": "a""#).refused(400, "malformed_body");
    server.put("net", "").refused(400, "empty_body");
    assert_eq!(server.get("net").ok(), before);
}

#[test]
fn an_unmatched_report_is_kept_and_takes_effect_on_a_later_topology() {
    let server = Server::with_line();
    let receipt =
        server.post("net/detections", r#"{"host":"new","tick":1}{"host":"a","tick":4}"#).ok();
    assert_eq!((&receipt["accepted"], &receipt["unmatched"]), (&json!(2), &json!(1)));
    let source = server.get("net/source?method=earliest").ok();
    assert_eq!(column(&source["candidates"], "host"), ["a"]);
    assert_eq!(
        source["evidence"]["unmatched"],
        json!({"count": 1, "names": [{"name": "new", "reports": 1}]})
    );
    assert!(source["warnings"][0].as_str().unwrap().starts_with("1 of 2 reports"));

    server.put("net", "source,target\nNEW,a").ok();
    let source = server.get("net/source?method=earliest").ok();
    assert_eq!(column(&source["candidates"], "host"), ["NEW", "a"]);
    assert_eq!(source["evidence"]["unmatched"]["count"], 0);
}

#[test]
fn degenerate_networks_and_absurd_ticks_give_finite_answers() {
    let server = Server::start();
    let edge = |source, target, probability| json!({"source": source, "target": target, "probability": probability});
    let networks = [
        json!({"edges": []}),
        json!({"hosts": [{"name": "a"}, {"name": "b"}, {"name": "c"}], "edges": []}),
        json!({"edges": [edge("a", "a", 1), edge("a", "b", 1), edge("a", "b", 0), edge("b", "c", 1)]}),
        json!({"directed": true, "edges": [edge("a", "b", 0), edge("c", "d", 1)]}),
    ];
    let models = [
        json!({}),
        json!({"false_negative_rate": 0, "threshold": 0, "detection_delay": 0, "false_alarm_rate": 0, "missing_edge_rate": 0}),
        json!({"false_negative_rate": 1, "threshold": 1, "false_alarm_rate": 1, "missing_edge_rate": 1}),
    ];
    let feeds = [[0_i64, 1], [-1_000_000_000_000, 1_000_000_000_000]];
    for network in &networks {
        server.put("odd", network).ok();
        for (model, [first, last]) in
            models.iter().flat_map(|model| feeds.map(|feed| (model, feed)))
        {
            server.put("odd/model", model).ok();
            let reports = json!([{"host": "c", "tick": first}, {"host": "a", "tick": last}]);
            assert_eq!(server.post("odd/detections", reports).ok()["accepted"], 2);
            for question in crate::QUESTIONS {
                // serde_json writes NaN and infinity as null.
                let answer = server.get(&format!("odd/{question}")).ok().to_string();
                let is_lost = ["probability", "score"]
                    .iter()
                    .any(|key| answer.contains(&format!("\"{key}\":null")));
                assert!(!is_lost, "{network} {model} {question}: {answer}");
            }
            server.delete("odd/incidents/default").ok();
        }
    }
}
