//! The part of the network within reach of an outbreak, laid out for message passing.
//!
//! Hosts are numbered breadth first from the infected ones, and links in the order in which that
//! search meets them. So whatever a worm can have touched is a prefix of both lists.

use foldhash::HashMap;

use super::Step;
use crate::correction::CorrectedState;
use crate::topology::HostId;

/// The most links to follow. Each takes 128 bytes on every thread.
const MOST_LINKS: usize = 1 << 18;

/// Both directions between two hosts, by their places in the region.
#[derive(Clone, Copy, Debug)]
pub(super) struct Link {
    pub ends: [u32; 2],
    /// The chance per step that each end infects the other.
    pub transmission: [f64; 2],
}

/// The hosts at one distance from the outbreak, with their edges.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layer {
    /// The hosts that are this near or nearer.
    pub inner: usize,
    /// The links of those hosts.
    pub links: usize,
    /// Those hosts and their targets.
    pub hosts: usize,
    /// Whether hosts or edges were left out for want of room.
    pub cut_short: bool,
}

pub(super) struct Region<'a> {
    state: &'a CorrectedState,
    pub step: Step,
    /// The first `infected` of them are the candidates.
    pub hosts: Vec<HostId>,
    pub infected: usize,
    pub links: Vec<Link>,
    pub layers: Vec<Layer>,
    infected_left_out: bool,
    places: HashMap<HostId, u32>,
}

impl<'a> Region<'a> {
    /// The infected hosts and their targets: of a huge outbreak, the earliest that fit.
    pub fn new(state: &'a CorrectedState) -> Self {
        let mut edges = 0;
        let fits = |&host: &HostId| {
            let room = edges < MOST_LINKS;
            edges += state.topology().targets(host).len().max(1);
            room
        };
        let hosts: Vec<HostId> = state.infected().take_while(fits).collect();
        let counts = state.counts();
        let mut region = Self {
            state,
            step: Step::new(state, &hosts),
            infected: hosts.len(),
            infected_left_out: hosts.len() < counts.detected + counts.inferred,
            places: hosts.iter().copied().zip(0..).collect(),
            hosts,
            links: Vec::new(),
            layers: Vec::new(),
        };
        region.add_layer();
        region
    }

    /// Whether another layer can be added.
    pub fn can_grow(&self) -> bool {
        self.links.len() < MOST_LINKS && self.inner() < self.hosts.len()
    }

    /// Adds layers until there are `depth`, or no more can be had.
    pub fn grow_to(&mut self, depth: usize) {
        while self.layers.len() < depth && self.can_grow() {
            self.add_layer();
        }
    }

    fn inner(&self) -> usize {
        self.layers.last().map_or(0, |layer| layer.inner)
    }

    fn add_layer(&mut self) {
        let inner = self.hosts.len();
        (self.inner()..inner).for_each(|place| self.add_links(place as u32));
        let (links, hosts) = (self.links.len(), self.hosts.len());
        let cut_short = self.infected_left_out || links == MOST_LINKS;
        self.layers.push(Layer { inner, links, hosts, cut_short });
    }

    fn add_links(&mut self, place: u32) {
        let topology = self.state.topology();
        let host = self.hosts[place as usize];
        for (target, forth) in topology.targets(host).iter() {
            if self.links.len() == MOST_LINKS {
                return;
            }
            let Some(other) = self.place_of(target) else { continue };
            let back = match topology.is_directed() {
                true => topology.infectors(host).probability(target),
                false => Some(forth),
            };
            let linked_already = other < place && back.is_some();
            if !linked_already {
                let out = self.step.transmission(forth);
                let reverse = |r| if r == forth { out } else { self.step.transmission(r) };
                let transmission = [out, back.map_or(0.0, reverse)];
                self.links.push(Link { ends: [place, other], transmission });
            }
        }
    }

    /// Numbers `host` if it is new. An infected host that did not fit gets no place, since it
    /// would pass for a healthy one.
    fn place_of(&mut self, host: HostId) -> Option<u32> {
        if let Some(&place) = self.places.get(&host) {
            return Some(place);
        }
        if self.infected_left_out && self.state.is_infected(host) {
            return None;
        }
        let place = self.hosts.len() as u32;
        self.hosts.push(host);
        self.places.insert(host, place);
        Some(place)
    }
}
