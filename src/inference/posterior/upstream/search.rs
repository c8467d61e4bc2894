//! Follows the edges into the region backwards, for as long as the worm may have come that way.

use std::cmp::Reverse;

use foldhash::{HashMap, HashMapExt};

use super::{Edge, EdgeKind, Typical, Upstream, rounded};
use crate::inference::posterior::problem::outskirts::onward_edges;
use crate::inference::posterior::problem::{Problem, hazard};
use crate::topology::HostId;

/// How many silent hosts in a row are followed.
const DEPTH: usize = 5;
/// How many edges are followed beyond the region's own.
const FURTHER_EDGES: usize = 300_000;
/// A host is followed further only with this rough chance that the worm came by it.
const LEAST_FLOW: f32 = 2e-5;
/// A silent host with this many infectors is costly to follow and unlikely to matter, so it waits.
const BUSY: usize = 60;

impl Upstream {
    pub(super) fn explore(&mut self, problem: &Problem, typical: &Typical, entered: &[f32]) {
        let topology = problem.topology;
        let sites = self.hosts.len();
        let mut nodes: HashMap<HostId, usize> = self.hosts.iter().copied().zip(0..).collect();
        let mut kinds: HashMap<u32, usize> = HashMap::new();
        let mut flows = entered.to_vec();
        // Each node's turn to be followed; an edge counts only from a later turn to an earlier.
        let mut followed = vec![true; sites];
        let mut level: Vec<usize> = (0..sites).collect();
        let mut edges_left = FURTHER_EDGES;
        let exposure = 4.0 * typical.pace[self.slots - 1];
        let mut shares = Vec::new();
        for depth in 0..DEPTH {
            let known = self.hosts.len();
            for to in level {
                let infectors = topology.infectors(self.hosts[to]);
                if depth > 0 {
                    match edges_left.checked_sub(infectors.len()) {
                        Some(left) if flows[to] >= LEAST_FLOW => edges_left = left,
                        _ => continue,
                    }
                }
                followed[to] = true;
                let first_edge = self.edges.len();
                let mut total = 1.0;
                for (host, probability) in infectors.iter().filter(|link| link.1 > 0.0) {
                    let from = *nodes.entry(host).or_insert_with(|| {
                        self.hosts.push(host);
                        flows.push(0.0);
                        followed.push(false);
                        self.hosts.len() - 1
                    });
                    if followed[from] {
                        continue;
                    }
                    let hazard = rounded(hazard(probability));
                    let kind = *kinds.entry(hazard.to_bits()).or_insert_with(|| {
                        self.kinds.push(EdgeKind::new(hazard, typical, topology.is_directed()));
                        self.kinds.len() - 1
                    });
                    self.edges.push(Edge { from, to, kind });
                    let rivals = 1.0 + onward_edges(topology, host) as f32 / 2.0;
                    let share = (exposure * hazard).min(1.0) / 2.0 / rivals;
                    shares.push(share);
                    total += share;
                }
                for (edge, share) in self.edges[first_edge..].iter().zip(shares.drain(..)) {
                    flows[edge.from] += flows[to] * share / total;
                }
            }
            // Busier hosts go first, so that a leaf stays upstream of the host that it hangs from.
            level = (known..self.hosts.len()).collect();
            level.sort_by_key(|&node| {
                let infectors = topology.infectors(self.hosts[node]).len();
                (infectors >= BUSY, Reverse(infectors.min(BUSY)))
            });
        }
    }
}
