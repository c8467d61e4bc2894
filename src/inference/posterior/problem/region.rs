//! Picks the hosts that the sampler follows one by one: those in the evidence, and the silent ones
//! most likely to lie between them. All others are summed out, in `outskirts` and `upstream`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashMapExt};
use petgraph::unionfind::UnionFind;

use super::hazard;
use crate::topology::{HostId, Topology};

/// How much of a host's weight a silent neighbour inherits, at most.
const SILENCE: f32 = 0.7;
/// The worth of being upstream of one member only, against lying between two.
const LONE_TIE: f32 = 0.25;
/// How many edges the search for a path between separate parts may follow.
const SEARCH_EDGES: usize = 30_000;

/// How far the region reaches beyond the hosts in the evidence.
pub struct Reach {
    /// The most silent hosts to add for their ties.
    pub hosts: usize,
    /// The least score at which one is added.
    pub least_score: f32,
    /// The worth of a host that is probably infected, though it explains no report.
    pub bystanders: f32,
    /// Turns an edge's hazard into that of the whole time for which a host has been spreading.
    pub exposure: f32,
    /// How many edges upstream to search from each part, for a host that joins it to another.
    pub bridge: u32,
}

/// A set of hosts, numbered in the order in which they joined.
#[derive(Default)]
pub struct Region {
    pub hosts: Vec<HostId>,
    /// A rough chance that each is infected.
    pub weights: Vec<f32>,
    places: HashMap<HostId, u32>,
}

/// A silent host's ties to the members so far.
#[derive(Clone, Copy, Default)]
struct Ties {
    /// The chance that members infect it, summed.
    heat: f32,
    /// Its share of the members' possible infectors, summed.
    pull: f32,
    /// The part of `heat * pull` and `pull * pull` that goes out to a member and straight back.
    echo: f32,
}

impl Ties {
    fn score(self, reach: &Reach) -> f32 {
        let between = ((self.heat + self.pull) * self.pull - self.echo).max(0.0);
        between + LONE_TIE * self.pull + reach.bystanders * self.heat.min(1.0)
    }
}

impl Region {
    pub fn whole(topology: &Topology) -> Self {
        let mut region = Self::default();
        (0..topology.host_count() as HostId).for_each(|host| _ = region.add(host, 0.5));
        region
    }

    /// Grows a region from `anchors`, each with a rough chance that it is infected.
    pub fn grow(topology: &Topology, anchors: &[(HostId, f32)], reach: &Reach) -> Self {
        let mut region = Self::default();
        anchors.iter().for_each(|&(host, weight)| _ = region.add(host, weight));
        let anchored = region.len();
        region.add_best_tied(topology, reach);
        region.bridge_parts(topology, anchored, reach.bridge);
        region
    }

    pub fn len(&self) -> usize {
        self.hosts.len()
    }

    pub fn place(&self, host: HostId) -> Option<usize> {
        self.places.get(&host).map(|&place| place as usize)
    }

    fn add(&mut self, host: HostId, weight: f32) -> bool {
        let place = self.len() as u32;
        let is_new = *self.places.entry(host).or_insert(place) == place;
        if is_new {
            self.hosts.push(host);
            self.weights.push(weight);
        }
        is_new
    }

    fn add_best_tied(&mut self, topology: &Topology, reach: &Reach) {
        let most = self.len() + reach.hosts;
        let mut ties: HashMap<HostId, Ties> = HashMap::with_capacity(8 * self.len());
        // Positive floats are ordered as their bits are.
        let mut queue: BinaryHeap<(u32, Reverse<HostId>)> = BinaryHeap::new();
        let mut spread = 0;
        while self.len() < most {
            for member in spread..self.len() {
                self.offer_ties(topology, member, reach, |host, heat, pull| {
                    let tie = ties.entry(host).or_default();
                    tie.heat += heat;
                    tie.pull += pull;
                    tie.echo += (heat + pull) * pull;
                    let score = tie.score(reach);
                    if score >= reach.least_score {
                        queue.push((score.to_bits(), Reverse(host)));
                    }
                });
            }
            spread = self.len();
            let Some((_, Reverse(host))) = queue.pop() else { break };
            let tie = ties[&host];
            self.add(host, SILENCE * (tie.score(reach) + tie.pull.max(tie.heat) / 2.0).min(1.0));
        }
    }

    /// Calls `tie` with the heat and the pull that `member` gives each silent neighbour.
    fn offer_ties(
        &self,
        topology: &Topology,
        member: usize,
        reach: &Reach,
        mut tie: impl FnMut(HostId, f32, f32),
    ) {
        let (host, weight) = (self.hosts[member], self.weights[member]);
        let passes = |probability: f64| {
            let hazard = reach.exposure * hazard(probability);
            hazard / (1.0 + hazard)
        };
        let (infectors, targets) = (topology.infectors(host), topology.targets(host));
        let total: f32 = infectors.probabilities.iter().map(|&chance| passes(chance)).sum();
        let is_silent = |&(other, probability): &(HostId, f64)| {
            probability > 0.0 && !self.places.contains_key(&other)
        };
        for (other, probability) in infectors.iter().filter(is_silent) {
            let passed = weight * passes(probability);
            tie(other, if topology.is_directed() { 0.0 } else { passed }, passed / total);
        }
        if topology.is_directed() {
            for (other, probability) in targets.iter().filter(is_silent) {
                tie(other, weight * passes(probability), 0.0);
            }
        }
    }

    /// Searches upstream from every part at once, and adds the paths on which two searches meet.
    fn bridge_parts(&mut self, topology: &Topology, anchored: usize, depth: u32) {
        let mut parts = UnionFind::new(self.len());
        let mut apart = self.len() - 1;
        // For each host reached: the member that its search began at, and the next host towards it.
        let mut reached: HashMap<HostId, (usize, HostId)> =
            self.hosts.iter().enumerate().map(|(place, &host)| (host, (place, host))).collect();
        let usable = |host| topology.infectors(host).iter().filter(|link| link.1 > 0.0);
        for (place, &host) in self.hosts.iter().enumerate() {
            for other in usable(host).filter_map(|link| self.place(link.0)) {
                apart -= usize::from(parts.union(place, other));
            }
        }
        let mut front = self.hosts.clone();
        let mut edges_left = SEARCH_EDGES + 10 * anchored;
        for _ in 0..depth {
            front.sort_by_key(|&host| topology.infectors(host).len());
            for host in std::mem::take(&mut front) {
                match edges_left.checked_sub(topology.infectors(host).len()) {
                    Some(left) if apart > 0 => edges_left = left,
                    _ => return,
                }
                let origin = reached[&host].0;
                for (other, _) in usable(host) {
                    let met = reached.entry(other).or_insert_with(|| {
                        front.push(other);
                        (origin, host)
                    });
                    if parts.union(origin, met.0) {
                        apart -= 1;
                        for mut step in [host, other] {
                            while self.add(step, SILENCE / 2.0) {
                                step = reached[&step].1;
                            }
                        }
                    }
                }
            }
        }
    }
}
