//! Sorts the edges that leave the region into a few classes, by hazard and by the degree of their
//! far end.
//!
//! No host out there was reported, and that silence weighs on every member that could have infected
//! one. The sampler works the weight out once per class, as if the outskirts were a tree, so a hub
//! with thousands of silent neighbours costs no more than a desk.

use super::hazard;
use super::region::Region;
use crate::topology::{HostId, Topology};

/// The onward edges of each degree class.
pub const DEGREES: [f32; 8] = [0.0, 1.0, 2.0, 4.0, 10.0, 30.0, 100.0, 400.0];
pub const HAZARDS: usize = 5;
/// Each class of hazard is this many times the one below it.
const HAZARD_RATIO: f32 = 3.5;
const CLASSES: usize = HAZARDS * DEGREES.len();
/// How many far ends, and how many edges of each, are sampled to find a typical onward edge.
const SAMPLED: (usize, usize) = (128, 8);
/// With more edges than this, a host's are taken to be typical.
const WEIGHED_EDGES: usize = 24;
/// The miss rate of a host that counts as one whole silent neighbour.
const USUAL_MISS: f64 = 0.25;

/// Edges of about one hazard, to hosts of about one degree.
pub struct Class {
    /// A place in [`Outskirts::hazards`].
    pub hazard: usize,
    /// A place in [`DEGREES`].
    pub degree: usize,
    /// The share of the edges further out that are of this class.
    pub onward_share: f32,
}

pub struct Outskirts {
    pub hazards: [f32; HAZARDS],
    /// Only the classes that occur.
    pub classes: Vec<Class>,
    /// The places in [`DEGREES`] that those classes use.
    pub degrees: Vec<usize>,
    /// The mean hazard of the edges further out.
    usual_hazard: f32,
    places: [Option<usize>; CLASSES],
}

impl Outskirts {
    /// Also returns each member's count of edges by class.
    pub fn survey(topology: &Topology, region: &Region) -> (Self, Vec<Vec<(usize, f32)>>) {
        let leaving = |host| {
            let outside = |link: &(HostId, f64)| link.1 > 0.0 && region.place(link.0).is_none();
            topology.targets(host).iter().filter(outside)
        };
        let exits: Vec<Vec<(HostId, f64)>> =
            region.hosts.iter().map(|&host| leaving(host).collect()).collect();
        let strongest = exits.iter().flatten().map(|exit| exit.1).fold(1e-9, f64::max);
        let mut outskirts = Self {
            hazards: std::array::from_fn(|class| {
                hazard(strongest) / HAZARD_RATIO.powi((HAZARDS - 1 - class) as i32)
            }),
            classes: Vec::new(),
            degrees: Vec::new(),
            usual_hazard: hazard(strongest),
            places: [None; CLASSES],
        };
        let counts = (exits.iter())
            .map(|exits| {
                let mut counts = [0.0; CLASSES];
                exits.iter().for_each(|&exit| outskirts.count(topology, exit, 1.0, &mut counts));
                outskirts.in_use(&counts)
            })
            .collect();

        let stride = exits.iter().map(Vec::len).sum::<usize>() / SAMPLED.0 + 1;
        let (mut onward, mut sampled) = ([0.0; CLASSES], 0.0);
        for &(far, _) in exits.iter().flatten().step_by(stride) {
            let edges = topology.targets(far).len();
            let stride = edges / SAMPLED.1 + 1;
            // Each far end has one vote, or the few hubs among them would speak for all.
            let vote = stride as f32 / onward_edges(topology, far).max(1) as f32;
            for link in leaving(far).take(edges.min(SAMPLED.1 * stride)).step_by(stride) {
                outskirts.count(topology, link, vote, &mut onward);
            }
            sampled += f32::from(onward_edges(topology, far) > 0);
        }
        for (class, count) in outskirts.in_use(&onward) {
            outskirts.classes[class].onward_share = count / sampled.max(1.0);
        }
        let shares = outskirts
            .classes
            .iter()
            .map(|class| (class.onward_share, outskirts.hazards[class.hazard]));
        let (total, weighted) = shares
            .fold((0.0, 0.0), |sums, (share, hazard)| (sums.0 + share, sums.1 + share * hazard));
        if total > 0.0 {
            outskirts.usual_hazard = weighted / total;
        }
        (outskirts, counts)
    }

    /// How many typical edges those of `host` amount to, without one of the hazard `except`.
    pub fn other_edges(&self, topology: &Topology, host: HostId, except: f32) -> f32 {
        let probabilities = topology.targets(host).probabilities;
        if probabilities.len() > WEIGHED_EDGES {
            return (probabilities.len() - 1) as f32;
        }
        // A strong edge can carry the worm only once.
        let weight = |hazard: f32| 5.0 * hazard / (hazard + 4.0 * self.usual_hazard);
        let total: f32 = probabilities.iter().map(|&probability| weight(hazard(probability))).sum();
        (total - weight(except)).max(0.0)
    }

    /// Shares an edge between the two classes whose hazards are either side of its own.
    fn count(&self, topology: &Topology, link: (HostId, f64), weight: f32, into: &mut [f32]) {
        let miss = topology.traits(link.0).false_negative_rate;
        let watched = miss.map_or(1.0, |miss| ((1.0 - miss) / (1.0 - USUAL_MISS)) as f32);
        let degree = degree_class(onward_edges(topology, link.0));
        let hazard = hazard(link.1);
        let above = self.hazards[..HAZARDS - 1].iter().filter(|&&class| class < hazard).count();
        let floor = above.checked_sub(1).map_or(0.0, |below| self.hazards[below]);
        let upper = ((hazard - floor) / (self.hazards[above] - floor)).min(1.0);
        into[above * DEGREES.len() + degree] += weight * watched * upper;
        if above > 0 {
            into[(above - 1) * DEGREES.len() + degree] += weight * watched * (1.0 - upper);
        }
    }

    fn in_use(&mut self, counts: &[f32; CLASSES]) -> Vec<(usize, f32)> {
        let used = counts.iter().enumerate().filter(|(_, count)| **count > 0.0);
        used.map(|(class, &count)| {
            let place = self.places[class].get_or_insert_with(|| {
                let (hazard, degree) = (class / DEGREES.len(), class % DEGREES.len());
                self.classes.push(Class { hazard, degree, onward_share: 0.0 });
                if !self.degrees.contains(&degree) {
                    self.degrees.push(degree);
                }
                self.classes.len() - 1
            });
            (*place, count)
        })
        .collect()
    }
}

/// How many hosts `host` can infect, other than the one that infected it.
pub fn onward_edges(topology: &Topology, host: HostId) -> usize {
    topology.targets(host).len().saturating_sub(usize::from(!topology.is_directed()))
}

fn degree_class(edges: usize) -> usize {
    let squared = (edges as f32).powi(2);
    DEGREES.windows(2).filter(|pair| squared > pair[0] * pair[1]).count()
}
