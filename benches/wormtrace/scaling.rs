//! That the cost of an answer follows the early outbreak, and not the network or the reports.

use wormtrace::evidence::Alert;
use wormtrace::simulation::{Outbreak, Scenario, Shape};

use crate::client::{Client, Incident};
use crate::harness::Figure::Seconds;
use crate::harness::Target::AtMost;
use crate::harness::{compare, heading, timed};
use crate::networks::Network;
use crate::server::Server;

/// Both sides of a ratio are means over the same outbreaks, timed in turn.
const SMALL_OUTBREAKS: u64 = 30;
const LARGE_OUTBREAKS: u64 = 3;

pub fn run(company: &Network) {
    let server = Server::start();
    let client = &mut server.client();
    client.upload("large", company, &company.csv());
    heading(&format!("Scaling, {}", company.name));
    network_size(client, company);
    outbreak_size(client, company);

    let grid = Network::made_up(Shape::Grid, company.topology.host_count());
    let client = &mut server.client();
    client.upload("large", &grid, &grid.csv());
    heading(&format!("Scaling, {}", grid.name));
    outbreak_size(client, &grid);
}

/// The small company is the start of the large one, so its outbreaks fit both.
fn network_size(client: &mut Client, company: &Network) {
    let small = Network::made_up(Shape::Company, 5_000);
    client.upload("small", &small, &small.csv());
    let [large, small] = mean_seconds(SMALL_OUTBREAKS, |seed| {
        let outbreak = small.outbreak(Scenario::stream(100), seed);
        ["large", "small"].map(|topology| {
            let incident = Incident::new(topology, seed);
            let (seconds, _) = timed(|| {
                client.open(&incident, company, &outbreak.model, &outbreak.alerts);
                client.get(&incident, "state");
                client.get(&incident, "source");
            });
            client.delete(&incident);
            seconds
        })
    });
    let label = "model, reports, /state and /source / the same among 5000 hosts";
    compare(label, Seconds(large), Seconds(small), AtMost(1.5));
}

fn outbreak_size(client: &mut Client, network: &Network) {
    let most = network.topology.host_count() / 10;
    let outbreaks: Vec<Outbreak> =
        (0..LARGE_OUTBREAKS).map(|seed| network.outbreak(Scenario::stream(most), seed)).collect();
    let mut line = |route: &str, sizes: [usize; 2], runs, target| {
        let mut bounded = "";
        let [larger, smaller] = mean_seconds(runs, |seed| {
            sizes.map(|reports| {
                let (outbreak, incident) =
                    (&outbreaks[seed as usize], Incident::new("large", seed));
                client.open(&incident, network, &outbreak.model, up_to(outbreak, reports));
                let (seconds, answer) = timed(|| client.get(&incident, route));
                if String::from_utf8_lossy(answer).contains("bounded") {
                    bounded = " (says bounded)";
                }
                client.delete(&incident);
                seconds
            })
        });
        let label = format!("/{route}, {} reports / {}{bounded}", sizes[0], sizes[1]);
        compare(&label, Seconds(larger), Seconds(smaller), target);
    };
    line("source", [most, 100], LARGE_OUTBREAKS, AtMost(3.0));
    for route in ["suspects", "spread", "source?method=dmp"] {
        line(route, [1_000, 100], LARGE_OUTBREAKS, AtMost(12.0));
        if most >= 10_000 {
            line(route, [10_000, 1_000], 1, AtMost(12.0));
        }
    }
}

/// The first so many reports, and the rest of their last tick.
fn up_to(Outbreak { alerts, .. }: &Outbreak, reports: usize) -> &[Alert] {
    let last = alerts[reports.min(alerts.len()) - 1].at;
    &alerts[..alerts.partition_point(|alert| alert.at <= last)]
}

fn mean_seconds(runs: u64, run: impl FnMut(u64) -> [f64; 2]) -> [f64; 2] {
    let sums = (0..runs).map(run).fold([0.0; 2], |[a, b], [c, d]| [a + c, b + d]);
    sums.map(|sum| sum / runs as f64)
}
