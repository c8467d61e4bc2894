//! How many durable reports and cached answers the service gets through, and how promptly.

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Deserializer, Value};
use wormtrace::evidence::Alert;
use wormtrace::simulation::{Outbreak, Scenario};

use crate::client::{Client, Incident};
use crate::harness::Figure::{PerSecond, Seconds};
use crate::harness::Target::{self, AtLeast, AtMost};
use crate::harness::{best_of, compare, heading, timed};
use crate::networks::Network;
use crate::server::Server;

const CONNECTIONS: usize = 64;
const BATCH: usize = 10_000;
const ROUNDS: usize = 3;
const ROUND: Duration = Duration::from_secs(1);

pub fn run(network: &Network) {
    let server = Server::start();
    server.client().upload("large", network, &network.csv());
    let outbreak = network.outbreak(Scenario::stream(network.topology.host_count() / 10), 1);
    heading(&format!("Throughput, {}", network.name));

    let first_hosts = outbreak.alerts.iter().take(1_000).cycle();
    let repeats = first_hosts.zip(&outbreak.alerts).zip(0..);
    let repeats = repeats.map(|((alert, _), number)| Alert { at: number / 1_000, ..*alert });
    batches(&server, network, &outbreak.alerts, "each on a new host");
    batches(&server, network, &Vec::from_iter(repeats), "on 1000 hosts");

    let feed = Feed { network, outbreak: &outbreak, sent: AtomicI64::new(0) };
    connections(&server, &feed);
    latency(&server, &feed);
}

fn batches(server: &Server, network: &Network, alerts: &[Alert], kind: &str) {
    #[derive(Deserialize)]
    struct Typed<'a> {
        host: &'a str,
        tick: i64,
    }

    let bodies: Vec<String> = alerts.chunks(BATCH).map(|batch| network.ndjson(batch)).collect();
    let rate = |seconds: f64| PerSecond(alerts.len() as f64 / seconds);
    let parsers = || bodies.iter().map(|body| Deserializer::from_str(body));
    let values = best_of(ROUNDS, || parsers().flat_map(|body| body.into_iter::<Value>()).count());
    let typed = best_of(ROUNDS, || {
        let reports = parsers().flat_map(|body| body.into_iter::<Typed>()).flatten();
        reports.map(|report| report.host.len() as i64 + report.tick).sum::<i64>()
    });

    let mut client = server.client();
    let incidents: [_; ROUNDS] = std::array::from_fn(|round| Incident::new("large", round));
    let posts = incidents
        .iter()
        .map(|incident| timed(|| bodies.iter().for_each(|body| client.post(incident, body))).0);
    let posted = rate(posts.fold(f64::MAX, f64::min));
    // Only now, or freeing one round's reports would be timed with the next.
    incidents.iter().for_each(|incident| client.delete(incident));
    let label = format!("batched reports {kind} / serde_json to values");
    compare(&label, posted, rate(values), AtLeast(0.25));
    compare("  the same / serde_json to a borrowed struct", posted, rate(typed), Target::None);
}

/// An endless supply of single reports, no two alike.
struct Feed<'a> {
    network: &'a Network,
    outbreak: &'a Outbreak,
    sent: AtomicI64,
}

impl Feed<'_> {
    fn post(&self, client: &mut Client) {
        let (sent, alerts) = (self.sent.fetch_add(1, Ordering::Relaxed), &self.outbreak.alerts);
        let alert = alerts[sent as usize % alerts.len()];
        let at = alert.at + sent / alerts.len() as i64;
        client
            .post(&Incident::new("large", "feed"), &self.network.ndjson(&[Alert { at, ..alert }]));
    }
}

fn connections(server: &Server, feed: &Feed) {
    let (incident, Outbreak { model, alerts, .. }) =
        (Incident::new("large", "asked"), feed.outbreak);
    server.client().open(&incident, feed.network, model, &alerts[..100]);
    server.client().get(&incident, "source");
    let source = incident.path("source");

    let mut best = [0.0f64; 3];
    for _ in 0..ROUNDS {
        let rates = [
            rate(server, |client| _ = client.call("GET", "/healthz", "")),
            rate(server, |client| feed.post(client)),
            rate(server, |client| _ = client.call("GET", &source, "")),
        ];
        best = std::array::from_fn(|kind| best[kind].max(rates[kind]));
    }
    let [health, reports, cached] = best.map(PerSecond);
    compare("single reports from 64 connections / /healthz", reports, health, AtLeast(0.25));
    compare("a cached /source from 64 connections / /healthz", cached, health, AtLeast(0.7));
}

/// The requests a second that all connections make together.
fn rate(server: &Server, request: impl Fn(&mut Client) + Sync) -> f64 {
    let clients: Vec<Client> = (0..CONNECTIONS).map(|_| server.client()).collect();
    let (start, request) = (Instant::now(), &request);
    let requests: usize = thread::scope(|scope| {
        let repeat = |mut client| {
            let in_time = std::iter::repeat(()).take_while(move |()| start.elapsed() < ROUND);
            scope.spawn(move || in_time.map(|()| request(&mut client)).count())
        };
        let threads: Vec<_> = clients.into_iter().map(repeat).collect();
        threads.into_iter().map(|thread| thread.join().expect("no request fails")).sum()
    });
    requests as f64 / start.elapsed().as_secs_f64()
}

fn latency(server: &Server, feed: &Feed) {
    let hard = feed.network.outbreak(Scenario::snapshot(300), 1);
    let (mut idle, mut busy) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        idle.extend(latencies(server, feed));
        let done = AtomicBool::new(false);
        thread::scope(|scope| {
            for asker in 0..=rayon::current_num_threads() {
                let (hard, done) = (&hard, &done);
                scope.spawn(move || {
                    let (mut client, incident) = (server.client(), Incident::new("large", asker));
                    while !done.load(Ordering::Relaxed) {
                        client.open(&incident, feed.network, &hard.model, &hard.alerts);
                        client.get(&incident, "source");
                        client.delete(&incident);
                    }
                });
            }
            busy.extend(latencies(server, feed));
            done.store(true, Ordering::Relaxed);
        });
    }
    let [busy, idle] = [busy, idle].map(|mut seconds: Vec<f64>| {
        seconds.sort_by(f64::total_cmp);
        Seconds(seconds[seconds.len() * 99 / 100])
    });
    compare("99th-percentile report, inference on all cores / idle", busy, idle, AtMost(5.0));
}

/// A fixed number of reports, paced as a sensor's are, so that slow ones are not outnumbered.
fn latencies(server: &Server, feed: &Feed) -> Vec<f64> {
    let mut client = server.client();
    let report = |_| {
        thread::sleep(Duration::from_millis(2));
        timed(|| feed.post(&mut client)).0
    };
    (0..500).map(report).collect()
}
