//! `kill -9` under concurrent writers.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::Value;

use super::grid;
use crate::server::{Client, Server, column};

const SIDES: [usize; 2] = [60, 90];

/// Posts batches until the server dies, and returns the lines that were acknowledged.
fn post_reports(client: &Client, batch: u64, ticks: &AtomicU64) -> Vec<String> {
    let mut acknowledged = Vec::new();
    loop {
        let first = ticks.fetch_add(batch, Ordering::Relaxed);
        let line = |tick| format!(r#"{{"host":"a","tick":{tick}}}"#);
        let lines: Vec<_> = (first..first + batch).map(line).collect();
        let Ok(reply) = client.try_send("POST", "net/detections", lines.join("\n").as_bytes())
        else {
            return acknowledged;
        };
        assert_eq!(reply.ok()["accepted"], batch);
        acknowledged.extend(lines);
        thread::sleep(Duration::from_micros(100 * batch));
    }
}

/// Creates and replaces topologies until the server dies, and returns the acknowledged names.
fn put_topologies(client: &Client) -> Vec<String> {
    let grids = SIDES.map(grid);
    let put = |turn: usize| {
        let name = format!("grid{}", turn / 2);
        client.try_send("PUT", &name, grids[turn % 2].as_bytes()).ok()?.ok();
        Some(name)
    };
    (0..).map_while(put).collect()
}

fn is_whole(summary: &Value) -> bool {
    SIDES
        .iter()
        .any(|side| summary["hosts"] == side * side && summary["edges"] == 2 * side * (side - 1))
}

#[test]
#[ignore = "long"]
fn fifty_kills_lose_no_acknowledged_report_and_leave_no_half_made_topology() {
    let mut server = Server::with_line();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let (ticks, mut owed, mut uploads) = (&AtomicU64::new(0), Vec::new(), 0);
    for round in 0..50 {
        let client = &server.client.clone();
        let names = thread::scope(|scope| {
            let sensors = [1, 1, 1, 1, 7, 200]
                .map(|batch| scope.spawn(move || post_reports(client, batch, ticks)));
            let admin = scope.spawn(|| put_topologies(client));
            thread::sleep(Duration::from_millis(random.random_range(20..400)));
            server.kill();
            owed.extend(sensors.into_iter().flat_map(|sensor| sensor.join().unwrap()));
            admin.join().unwrap()
        });
        server.restart();

        let export = server.get("net/detections");
        let held: HashSet<_> = export.text().lines().collect();
        assert_eq!(owed.iter().find(|line| !held.contains(line.as_str())), None, "round {round}");
        let list = server.get("/v1/topologies").ok();
        assert_eq!(column(&list["out_of_service"], "reason"), [""; 0], "round {round}");
        let present = column(&list["topologies"], "name");
        assert!(names.iter().all(|name| present.contains(&name.as_str())), "round {round}");
        for name in present.into_iter().filter(|&name| name != "net") {
            assert!(is_whole(&server.get(name).ok()), "round {round}: {name}");
            server.delete(name).ok();
        }
        uploads += names.len();
    }
    println!("{} acknowledged reports and {uploads} uploads, none lost", owed.len());
    assert!(owed.len() > 1000 && uploads > 10, "too little was written to prove anything");
}
