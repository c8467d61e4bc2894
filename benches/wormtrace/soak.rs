//! A long mixed load: incidents that come and go, and one that only grows. Any error ends it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use wormtrace::evidence::Alert;
use wormtrace::simulation::{Outbreak, Scenario, Shape};

use crate::client::{Client, Incident};
use crate::features::ROUTES;
use crate::harness::Figure::Bytes;
use crate::harness::{Target, compare, heading, show};
use crate::networks::Network;
use crate::server::Server;

const RESPONDERS: usize = 3;
const SAMPLES: u32 = 10;
const LOOKS_PER_SAMPLE: u32 = 200;

struct Load {
    server: Server,
    network: Network,
    outbreaks: Vec<Outbreak>,
    end: Instant,
    incidents: AtomicU64,
    kept: AtomicU64,
}

pub fn run(minutes: f64) {
    let (network, server) = (Network::made_up(Shape::Company, 20_000), Server::start());
    server.client().upload("company", &network, &network.csv());
    let presets = [Scenario::stream, Scenario::stealth, Scenario::late, Scenario::noisy];
    let outbreaks = (0..40).map(|seed| network.outbreak(presets[seed % 4](60), seed as u64));
    let length = Duration::from_secs_f64(60.0 * minutes);
    let (outbreaks, end) = (outbreaks.collect(), Instant::now() + length);
    let load = Load { server, network, outbreaks, end, incidents: 0.into(), kept: 0.into() };

    heading(&format!("Mixed load for {minutes} minutes, {}; least memory", load.network.name));
    let samples: Vec<(f64, f64)> = thread::scope(|scope| {
        (0..RESPONDERS).for_each(|_| _ = scope.spawn(|| load.respond()));
        scope.spawn(|| load.feed());
        (0..SAMPLES).filter_map(|_| load.sample(length / SAMPLES)).collect()
    });
    println!("  no request failed");
    // The first samples are left out, as the allocator and the caches are still filling.
    if let [_, _, (reports_before, before), .., (reports, after)] = samples[..] {
        compare(
            "memory at the end / at the third sample",
            Bytes(after),
            Bytes(before),
            Target::None,
        );
        show("growth for each report kept", Bytes((after - before) / (reports - reports_before)));
    }
}

impl Load {
    /// The reports kept, and the least memory within `period`: running inferences add to that.
    fn sample(&self, period: Duration) -> Option<(f64, f64)> {
        let look = |_| {
            thread::sleep(period / LOOKS_PER_SAMPLE);
            self.server.memory()
        };
        let memory = (0..LOOKS_PER_SAMPLE).filter_map(look).reduce(f64::min)?;
        let [incidents, kept] = [&self.incidents, &self.kept].map(|n| n.load(Ordering::Relaxed));
        show(
            &format!("{incidents} incidents opened and deleted, {kept} reports kept"),
            Bytes(memory),
        );
        Some((kept as f64, memory))
    }

    /// Opens an incident, reports it in two halves, asks everything after each, and deletes it.
    fn respond(&self) {
        let mut client = self.server.client();
        while Instant::now() < self.end {
            let number = self.incidents.fetch_add(1, Ordering::Relaxed);
            let outbreak = &self.outbreaks[number as usize % self.outbreaks.len()];
            let incident = Incident::new("company", number);
            for half in outbreak.alerts.chunks(outbreak.alerts.len().div_ceil(2)) {
                client.open(&incident, &self.network, &outbreak.model, half);
                ROUTES.into_iter().for_each(|route| _ = client.get(&incident, route));
            }
            client.delete(&incident);
        }
    }

    /// Keeps alerting on the hosts of one outbreak, and looks at the answers now and then.
    fn feed(&self) {
        let (mut client, incident) = (self.server.client(), Incident::new("company", "kept"));
        for tick in (0..).take_while(|_| Instant::now() < self.end) {
            let later = |alert: &Alert| Alert { at: alert.at + tick, ..*alert };
            let alerts: Vec<Alert> = self.outbreaks[0].alerts.iter().map(later).collect();
            client.post(&incident, &self.network.ndjson(&alerts));
            self.kept.fetch_add(alerts.len() as u64, Ordering::Relaxed);
            if tick % 100 == 0 {
                watch(&mut client, &incident);
            }
            thread::sleep(Duration::from_millis(50));
        }
    }
}

fn watch(client: &mut Client, incident: &Incident) {
    client.get(incident, "state");
    client.get(incident, "source");
    client.call("GET", "/metrics", "");
}
