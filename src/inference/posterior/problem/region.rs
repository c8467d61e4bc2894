//! Picks the hosts that the sampler follows one by one: those in the evidence, and the silent ones
//! most likely to lie between them. All others are summed out, in `outskirts` and `upstream`.

use foldhash::HashMap;
use petgraph::unionfind::UnionFind;

use super::hazard;
use super::reach::Reach;
use super::ties::go_betweens;
use crate::topology::{HostId, Topology};

/// A rough chance that a host on a bridge between two parts is infected.
const BRIDGE_WEIGHT: f32 = 0.3;
/// How many edges the search for a path between separate parts may follow.
const SEARCH_EDGES: usize = 300_000;

/// A set of hosts, numbered in the order in which they joined.
#[derive(Default)]
pub struct Region {
    pub hosts: Vec<HostId>,
    /// A rough chance that each is infected.
    pub weights: Vec<f32>,
    /// The share of the anchors' likely infectors that are not in the region.
    pub left_out: f32,
    places: HashMap<HostId, u32>,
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
        let (found, left_out) = go_betweens(topology, anchors, reach);
        region.left_out = left_out;
        found.into_iter().for_each(|(host, weight)| _ = region.add(host, weight));
        region.bridge_parts(topology, anchored, reach.bridge);
        region
    }

    pub fn len(&self) -> usize {
        self.hosts.len()
    }

    pub fn place(&self, host: HostId) -> Option<usize> {
        self.places.get(&host).map(|&place| place as usize)
    }

    /// The rate at which the members, in `age` ticks, would have caused about so many `reports`.
    pub fn guess_spread(&self, topology: &Topology, reports: usize, age: f32) -> f32 {
        let strength = |host| topology.targets(host).iter().map(|link| hazard(link.1)).sum::<f32>();
        let members = self.hosts.iter().zip(&self.weights);
        let pressure: f32 = members.map(|(&host, weight)| weight * weight * strength(host)).sum();
        (4.0 * reports as f32 / (pressure * age).max(1e-3)).min(3.0)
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
                            while self.add(step, BRIDGE_WEIGHT) {
                                step = reached[&step].1;
                            }
                        }
                    }
                }
            }
        }
    }
}
