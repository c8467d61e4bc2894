//! Picks the hosts that the sampler follows one by one: those in the evidence, and the silent ones
//! most likely to lie between them. All others are summed out, in `outskirts` and `upstream`.

use foldhash::HashMap;

use super::bridges::bridges;
use super::hazard;
use super::reach::Reach;
use super::ties::go_betweens;
use crate::topology::{HostId, Topology};

/// A rough chance that a host on a bridge between two parts is infected.
const BRIDGE_WEIGHT: f32 = 0.3;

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
        (0..topology.host_count() as HostId).for_each(|host| region.add(host, 0.5));
        region
    }

    /// Grows a region from `anchors`, each with a rough chance that it is infected.
    pub fn grow(topology: &Topology, anchors: &[(HostId, f32)], reach: &Reach) -> Self {
        let mut region = Self::default();
        anchors.iter().for_each(|&(host, weight)| region.add(host, weight));
        let bridges = bridges(topology, &region.hosts, reach);
        let (found, left_out) = go_betweens(topology, anchors, reach);
        region.left_out = left_out;
        found.into_iter().for_each(|(host, weight)| region.add(host, weight));
        bridges.into_iter().for_each(|host| region.add(host, BRIDGE_WEIGHT));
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

    fn add(&mut self, host: HostId, weight: f32) {
        let place = self.len() as u32;
        if *self.places.entry(host).or_insert(place) == place {
            self.hosts.push(host);
            self.weights.push(weight);
        }
    }
}
