//! Networks of any size, in the shapes on which source detection behaves differently.

use std::ops::Range;

use rand::{RngExt, SeedableRng};

use super::{Random, company};
use crate::topology::{HostId, Topology, TopologyBuilder};

/// A kind of made-up network. On each, a worm of spread rate 1 takes some tens of ticks to reach a
/// hundred hosts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Directed, with about ten edges a host: sites of desks in departments, with their servers,
    /// printers, domain controllers and gateways. A smaller one is the start of a larger one.
    Company,
    /// Undirected and sparse: a square lattice with a quarter of its edges missing.
    Grid,
    /// Undirected: a few hosts have most of the edges, by preferential attachment.
    Hubs,
    /// Directed: each host reaches thirty others, anywhere.
    Dense,
}

impl Shape {
    pub const ALL: [Self; 4] = [Self::Company, Self::Grid, Self::Hubs, Self::Dense];

    pub fn generate(self, hosts: usize, seed: u64) -> Topology {
        let mut sketch =
            Sketch { builder: TopologyBuilder::default(), random: Random::seed_from_u64(seed) };
        match self {
            Self::Company => company::draw(&mut sketch, hosts),
            Self::Grid => sketch.grid(hosts),
            Self::Hubs => sketch.hubs(hosts),
            Self::Dense => sketch.dense(hosts),
        }
        sketch.builder.build(matches!(self, Self::Company | Self::Dense))
    }
}

/// A network being drawn.
pub(super) struct Sketch {
    pub builder: TopologyBuilder,
    pub random: Random,
}

impl Sketch {
    /// Adds an edge with a probability from `range`, to four places as a person would write it.
    pub fn edge(&mut self, source: HostId, target: HostId, range: Range<f64>) {
        let probability = (self.random.random_range(range) * 1e4).round() / 1e4;
        self.builder.edge(source, target, probability);
    }

    fn numbered_hosts(&mut self, hosts: usize) -> Range<HostId> {
        for number in 0..hosts {
            self.builder.host(&format!("h{number}"));
        }
        0..hosts as HostId
    }

    fn grid(&mut self, hosts: usize) {
        let width = hosts.isqrt() as HostId;
        for host in self.numbered_hosts(hosts) {
            let left = (host % width > 0).then(|| host - 1);
            for neighbour in [left, host.checked_sub(width)].into_iter().flatten() {
                if self.random.random_bool(0.75) {
                    self.edge(host, neighbour, 0.05..0.8);
                }
            }
        }
    }

    fn hubs(&mut self, hosts: usize) {
        // Each host stands here once for every edge that it has.
        let mut ends: Vec<HostId> = vec![0];
        for host in self.numbered_hosts(hosts).skip(1) {
            let older = ends.len();
            for _ in 0..self.random.random_range(1..=4) {
                let neighbour = ends[self.random.random_range(0..older)];
                self.edge(host, neighbour, 0.005..0.1);
                ends.extend([host, neighbour]);
            }
        }
    }

    fn dense(&mut self, hosts: usize) {
        let all = self.numbered_hosts(hosts);
        for host in all.clone() {
            for _ in 0..30 {
                let target = self.random.random_range(all.clone());
                self.edge(host, target, 0.001..0.02);
            }
        }
    }
}
