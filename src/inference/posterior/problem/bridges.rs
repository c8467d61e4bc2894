//! Joins the hosts in the evidence by their likeliest silent paths, however far apart they are.
//!
//! A search goes upstream from every anchor at once, cheapest step first. Where two searches meet,
//! one anchor could have infected the other, or both could have a source in common.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashMapExt};
use petgraph::unionfind::UnionFind;

use super::reach::Reach;
use crate::topology::{HostId, Topology};

/// How many edges the search may follow, beyond those of the anchors.
const SEARCH_EDGES: usize = 100_000;
/// The cost of any one host's going unreported. Costs are negative log chances.
const SILENCE: f32 = 0.7;

/// A step of the search. Its cost is kept as bits, which are ordered as positive floats are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Step {
    cost: u32,
    host: HostId,
    anchor: usize,
    /// The next host on the way to that anchor.
    towards: HostId,
}

/// The silent hosts on the paths, some of them more than once.
pub fn bridges(topology: &Topology, anchors: &[HostId], reach: &Reach) -> Vec<HostId> {
    let start = |(anchor, &host)| Reverse(Step { cost: 0, host, anchor, towards: host });
    let mut queue: BinaryHeap<Reverse<Step>> = anchors.iter().enumerate().map(start).collect();
    let mut reached: HashMap<HostId, Step> = HashMap::new();
    let mut parts = UnionFind::new(anchors.len());
    let (mut apart, mut edges_left) = (anchors.len().saturating_sub(1), SEARCH_EDGES);
    let mut found = Vec::new();
    while let Some(Reverse(step)) = queue.pop().filter(|_| apart > 0) {
        if let Some(met) = reached.get(&step.host) {
            if parts.union(step.anchor, met.anchor) {
                apart -= 1;
                for end in [step.host, step.towards] {
                    let path =
                        std::iter::successors(reached.get(&end), |on| reached.get(&on.towards));
                    found.extend(path.take_while(|on| on.cost > 0).map(|on| on.host));
                }
            }
            continue;
        }
        reached.insert(step.host, step);
        let infectors = topology.infectors(step.host);
        if step.cost > 0 {
            let Some(left) = edges_left.checked_sub(infectors.len()) else { continue };
            edges_left = left;
        }
        for (host, probability) in infectors.iter() {
            let known = reached.get(&host);
            if known.is_some_and(|known| parts.equiv(known.anchor, step.anchor)) {
                continue;
            }
            // A busy host is unlikely to have stayed unnoticed.
            let noticed = topology.targets(host).len() as f32 * reach.passes(0.4) / 2.0;
            let silence = if known.is_some() { 0.0 } else { SILENCE + 2.0 * noticed.ln_1p() };
            let cost = f32::from_bits(step.cost) + silence - reach.passes(probability).ln() + 1e-3;
            if cost <= reach.bridge {
                queue.push(Reverse(Step {
                    cost: cost.to_bits(),
                    host,
                    towards: step.host,
                    ..step
                }));
            }
        }
    }
    found
}
