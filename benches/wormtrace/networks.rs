//! What is timed: the user's networks or made-up ones, their outbreaks, and both as files.

use std::fmt::Write;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use wormtrace::evidence::Alert;
use wormtrace::formats::{Limits, TopologyOptions, read_topology};
use wormtrace::simulation::{Outbreak, Scenario, Shape, Simulator};
use wormtrace::topology::{HostId, Topology};

#[derive(Clone)]
pub struct Network {
    pub name: String,
    pub topology: Arc<Topology>,
    pub spread_rate: f64,
}

impl Network {
    /// Reads `PATH` or `PATH:SPREAD_RATE`.
    pub fn read(argument: &str) -> Result<Self, String> {
        let split = argument.rsplit_once(':').and_then(|(path, r)| Some((path, r.parse().ok()?)));
        let (path, spread_rate) = split.unwrap_or((argument, 1.0));
        let file = File::open(path).map_err(|error| error.to_string())?;
        let loaded = read_topology(file, &TopologyOptions::default(), &Limits::default());
        let topology = Arc::new(loaded.map_err(|error| error.to_string())?.topology);
        let name = Path::new(path).file_prefix().unwrap_or_default().display();
        Ok(Self { name: format!("{name} at spread rate {spread_rate}"), topology, spread_rate })
    }

    pub fn made_up(shape: Shape, hosts: usize) -> Self {
        let name = format!("{shape:?} of {hosts} hosts").to_lowercase();
        Self { name, topology: Arc::new(shape.generate(hosts, 1)), spread_rate: 1.0 }
    }

    /// An outbreak at this network's spread rate, however long it takes.
    pub fn outbreak(&self, scenario: Scenario, seed: u64) -> Outbreak {
        let longest = scenario.longest.max(4 * scenario.reports.isqrt() as i64);
        let scenario = Scenario { spread_rate: self.spread_rate, longest, ..scenario };
        let outbreak = Simulator::new(&self.topology).outbreak(&scenario, seed);
        outbreak.expect("the network should carry an outbreak of this size")
    }

    pub fn csv(&self) -> String {
        let mut csv = String::from("source,target,probability\n");
        for source in 0..self.topology.host_count() as HostId {
            let once = |&(target, _): &_| self.topology.is_directed() || source < target;
            for (target, probability) in self.topology.targets(source).iter().filter(once) {
                let [source, target] = [source, target].map(|host| self.topology.name(host));
                writeln!(csv, "{source},{target},{probability}").expect("a string takes any text");
            }
        }
        csv
    }

    pub fn ndjson(&self, alerts: &[Alert]) -> String {
        let line = |alert: &Alert| {
            format!("{{\"host\":{:?},\"tick\":{}}}\n", self.topology.name(alert.host), alert.at)
        };
        alerts.iter().map(line).collect()
    }
}
