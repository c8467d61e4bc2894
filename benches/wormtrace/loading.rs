//! Loading the large network from CSV, restarting with it, and the memory that it takes.

use crate::harness::Figure::{Bytes, Seconds};
use crate::harness::Target::AtMost;
use crate::harness::{best_of, compare, heading, timed};
use crate::networks::Network;
use crate::server::Server;

const RUNS: usize = 2;

pub fn run(network: &Network) {
    let (csv, edges) = (network.csv(), network.topology.edge_count());
    heading(&format!("Loading, {}: {edges} edges, {} MB", network.name, csv.len() / 1_000_000));
    let bare = Seconds(best_of(RUNS, || bare_read(&csv)));

    let runs: Vec<Run> = (0..RUNS).map(|_| Run::new(network, &csv)).collect();
    let least = |time: fn(&Run) -> f64| Seconds(runs.iter().map(time).fold(f64::MAX, f64::min));
    compare("upload, durable / a bare read by csv", least(|run| run.upload), bare, AtMost(5.0));
    compare("restart / a bare read by csv", least(|run| run.restart), bare, AtMost(2.0));

    let per_edge = |label, bytes: Option<f64>, allowed| match bytes {
        Some(bytes) => compare(label, Bytes(bytes / edges as f64), Bytes(allowed), AtMost(1.0)),
        None => println!("  {label}: not measured, as this system does not tell"),
    };
    per_edge("memory per edge, at the peak of loading / allowed", runs[0].peak, 100.0);
    per_edge("memory per edge, at rest / allowed", runs[0].at_rest, 40.0);
    per_edge("memory per edge, after a restart / allowed", runs[0].restarted, 40.0);
}

fn bare_read(csv: &str) -> usize {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let (mut record, mut cells) = (csv::StringRecord::new(), 0);
    while reader.read_record(&mut record).expect("the table is well formed") {
        cells += record.len();
    }
    cells
}

/// Seconds, and the bytes of the whole process.
struct Run {
    upload: f64,
    restart: f64,
    peak: Option<f64>,
    at_rest: Option<f64>,
    restarted: Option<f64>,
}

impl Run {
    fn new(network: &Network, csv: &str) -> Self {
        let server = Server::start();
        let (upload, ()) = timed(|| server.client().upload("large", network, csv));
        let (peak, at_rest) = (server.peak_memory(), server.memory());
        let (restart, server) = timed(server.stop());
        server.client().call("GET", "/v1/topologies/large", "");
        Self { upload, restart, peak, at_rest, restarted: server.memory() }
    }
}
