//! Runs seeded random operations, with restarts, against a simple model in memory.

use std::collections::{BTreeMap, BTreeSet};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use serde_json::{Value, json};

use crate::server::{Server, column};

const TOPOLOGIES: [&str; 2] = ["east", "west"];
const INCIDENTS: [&str; 3] = ["default", "drill", "old"];
const HOSTS: u32 = 8;

/// A line of `hosts` hosts whose edges are certain, so that the first report implies them all.
#[derive(Default)]
struct Topology {
    hosts: u32,
    revision: u64,
    incidents: BTreeMap<&'static str, Incident>,
}

#[derive(Clone, Default)]
struct Incident {
    threshold: Option<f64>,
    /// The tick and the host of each report.
    reports: BTreeSet<(i64, u32)>,
}

struct Run {
    server: Server,
    expected: BTreeMap<&'static str, Topology>,
    random: Xoshiro256PlusPlus,
}

#[test]
fn random_operations_with_restarts_match_a_model_in_memory() {
    for seed in 0..3 {
        let random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut run = Run { server: Server::start(), expected: BTreeMap::new(), random };
        for step in 0..150 {
            run.operate();
            run.compare(&format!("seed {seed}, step {step}"));
        }
    }
}

impl Run {
    fn operate(&mut self) {
        let name = *TOPOLOGIES.choose(&mut self.random).unwrap();
        match self.random.random_range(0..100) {
            0..8 => self.server.restart(),
            8..20 => {
                let hosts = self.random.random_range(2..=HOSTS);
                let edges: String =
                    (1..hosts).map(|host| format!("h{},h{host},1\n", host - 1)).collect();
                let status =
                    self.server.put(name, format!("source,target,probability\n{edges}")).status;
                assert_eq!(status, if self.expected.contains_key(name) { 200 } else { 201 });
                let topology = self.expected.entry(name).or_default();
                (topology.hosts, topology.revision) = (hosts, topology.revision + 1);
            }
            20..23 => {
                let status = if self.expected.remove(name).is_some() { 204 } else { 404 };
                assert_eq!(self.server.delete(name).status, status);
            }
            _ if self.expected.contains_key(name) => self.operate_on_incident(name),
            _ => assert_eq!(self.server.put(&format!("{name}/model"), "{}").status, 404),
        }
    }

    fn operate_on_incident(&mut self, name: &str) {
        let Self { server, random, expected } = self;
        let topology = expected.get_mut(name).unwrap();
        let which = *INCIDENTS.choose(random).unwrap();
        let path = |resource: &str| format!("{name}/{resource}?incident={which}");
        let is_changed = match random.random_range(0..10) {
            0 => {
                let existed = topology.incidents.remove(which).is_some();
                let status = server.delete(&format!("{name}/incidents/{which}")).status;
                assert_eq!(status, if existed { 204 } else { 404 });
                existed
            }
            1 | 2 => {
                let threshold = *[None, Some(0.5), Some(1.0)].choose(random).unwrap();
                server.put(&path("model"), json!({"threshold": threshold})).ok();
                topology.incidents.entry(which).or_default().threshold = threshold;
                true
            }
            3 | 4 if topology.incidents.contains_key(which) => {
                let host = random.random_range(0..HOSTS);
                let reports = &mut topology.incidents.get_mut(which).unwrap().reports;
                let gone = reports.extract_if(.., |report| report.1 == host).count();
                let answer = server.delete(&format!("{}&host=h{host}", path("detections"))).ok();
                assert_eq!(answer["retracted"], gone);
                gone > 0
            }
            _ => {
                let batch =
                    [(); 3].map(|()| (random.random_range(0..4), random.random_range(0..HOSTS)));
                let reports = &mut topology.incidents.entry(which).or_default().reports;
                let fresh = batch.iter().filter(|&&report| reports.insert(report)).count();
                let receipt = server.post(&path("detections"), json!(batch.map(wire))).ok();
                assert_eq!([&receipt["accepted"], &receipt["duplicates"]], [fresh, 3 - fresh]);
                fresh > 0
            }
        };
        topology.revision += u64::from(is_changed);
    }

    fn compare(&mut self, place: &str) {
        let list = self.server.get("/v1/topologies").ok();
        assert!(column(&list["topologies"], "name").iter().eq(self.expected.keys()), "{place}");
        for (name, topology) in &self.expected {
            let list = self.server.get(&format!("{name}/incidents")).ok();
            assert!(
                column(&list["incidents"], "name").iter().eq(topology.incidents.keys()),
                "{place}"
            );
            assert_eq!(list["revision"], topology.revision, "{place}");

            let which = *INCIDENTS.choose(&mut self.random).unwrap();
            let incident = topology.incidents.get(which).cloned().unwrap_or_default();
            let get = |resource| self.server.get(&format!("{name}/{resource}?incident={which}"));
            let export: String =
                incident.reports.iter().map(|&report| format!("{}\n", wire(report))).collect();
            assert_eq!(get("detections").text(), export, "{place}");
            assert_eq!(get("model").ok()["threshold"].as_f64(), incident.threshold, "{place}");

            let hosts = incident.reports.iter().map(|report| report.1);
            let detected =
                hosts.filter(|&host| host < topology.hosts).collect::<BTreeSet<_>>().len();
            let spreads = detected > 0 && incident.threshold != Some(1.0);
            let inferred = if spreads { topology.hosts as usize - detected } else { 0 };
            let counts = &get("state").ok()["counts"];
            assert_eq!([&counts["detected"], &counts["inferred"]], [detected, inferred], "{place}");
        }
    }
}

fn wire((tick, host): (i64, u32)) -> Value {
    json!({"host": format!("h{host}"), "tick": tick})
}
