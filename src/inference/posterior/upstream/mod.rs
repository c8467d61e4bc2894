//! Sums over the sources that lie outside the region: silent hosts from which the worm reached it.
//!
//! To the sampler they are extra weight on a spontaneous infection of the site where they arrive.
//! Afterwards that weight is traced back, which gives each of a hub's thousands of silent
//! neighbours its own probability, though no chain ever visited one.

mod search;
mod typical;

use foldhash::{HashMap, HashMapExt};

pub use self::typical::Typical;
use super::problem::Problem;
use crate::topology::HostId;

/// Hazards are rounded to this many bits of mantissa, so that edges can share their tables.
const HAZARD_BITS: u32 = 3;

/// The sites come first among the nodes, then the silent hosts, each after all that it leads to.
pub struct Upstream {
    /// For each site and slot, the prior of a lone entry there or upstream of it.
    pub entries: Vec<Vec<f32>>,
    hosts: Vec<HostId>,
    /// Sorted by the node that they lead to.
    edges: Vec<Edge>,
    kinds: Vec<EdgeKind>,
    slots: usize,
    /// By node and slot: the weight of its being the source.
    own: Vec<f32>,
    /// By node and slot: multiplies the weight that arrives from further upstream.
    relay: Vec<f32>,
    /// By node and slot: the weight of its being infected then, from here or further upstream.
    infected: Vec<f32>,
}

struct Edge {
    from: usize,
    to: usize,
    kind: usize,
}

struct EdgeKind {
    hazard: f32,
    /// By slot, the chance that the edge carries.
    carries: Vec<f32>,
    /// By slot. A site has already paid for the silence of its neighbours, as if it had infected
    /// them; this refunds it for the one that infected the site instead.
    refund: Vec<f32>,
}

/// Where the worm was before it reached the region.
pub struct Trace {
    /// For each host that may be the source, sites included, that probability by slot.
    pub sources: Vec<(HostId, Vec<f64>)>,
    /// The probability that the first host infected the second, where the first is no site.
    pub links: Vec<(HostId, HostId, f64)>,
}

impl Upstream {
    /// The search goes furthest from the sites with the highest rough chance of being `entered`.
    pub fn new(problem: &Problem, typical: &Typical, entered: &[f32]) -> Self {
        let mut upstream = Self {
            entries: Vec::new(),
            hosts: problem.sites.iter().map(|site| site.host).collect(),
            edges: Vec::new(),
            kinds: Vec::new(),
            slots: problem.slots(),
            own: Vec::new(),
            relay: Vec::new(),
            infected: Vec::new(),
        };
        upstream.explore(problem, typical, entered);
        upstream.weigh_nodes(problem, typical);
        upstream.flow_down(problem.sites.len());
        let sites = upstream.infected.chunks(upstream.slots).take(problem.sites.len());
        upstream.entries = sites.map(|weights| [weights, &[0.0]].concat()).collect();
        upstream
    }

    fn weigh_nodes(&mut self, problem: &Problem, typical: &Typical) {
        let topology = problem.topology;
        let plain = problem.examined(HostId::MAX);
        let mut unnoticed: HashMap<u32, Vec<f32>> = HashMap::new();
        // The strongest edge by which each node leads on is the likeliest to be on the worm's way.
        let mut ways_on = vec![0.0_f32; self.hosts.len()];
        for edge in &self.edges {
            ways_on[edge.from] = ways_on[edge.from].max(self.kinds[edge.kind].hazard);
        }
        for (node, &host) in self.hosts.iter().enumerate() {
            if let Some(site) = problem.sites.get(node) {
                self.own.extend(problem.entry_prior(host, &site.examined));
                self.relay.extend(std::iter::repeat_n(1.0, self.slots));
                continue;
            }
            let mut quiet = |edges: f32, into: &mut Vec<f32>| {
                let edges = rounded(edges);
                let table = || (0..self.slots).map(|slot| typical.unnoticed(slot, edges)).collect();
                into.extend(&*unnoticed.entry(edges.to_bits()).or_insert_with(table));
            };
            let start = self.own.len();
            let others = problem.outskirts.other_edges(topology, host, ways_on[node]);
            let count = topology.targets(host).len() as f32 - 1.0;
            quiet(others, &mut self.own);
            // On an undirected network, one of the others is the edge by which the worm came.
            quiet(
                if topology.is_directed() { others } else { others * (1.0 - 1.0 / count.max(1.0)) },
                &mut self.relay,
            );
            let (own, relay) = (&mut self.own[start..], &mut self.relay[start..]);
            let examined =
                problem.evidence.findings.contains_key(&host).then(|| problem.examined(host));
            for (own, prior) in
                own.iter_mut().zip(problem.entry_prior(host, examined.as_ref().unwrap_or(&plain)))
            {
                *own *= prior;
            }
            if examined.is_some() || topology.traits(host).false_negative_rate.is_some() {
                for slot in 0..self.slots {
                    let factor = typical.own_evidence(
                        problem,
                        host,
                        examined.as_ref().unwrap_or(&plain),
                        slot,
                    );
                    own[slot] *= factor;
                    relay[slot] *= factor;
                }
            }
        }
    }

    fn flow_down(&mut self, sites: usize) {
        self.infected.clone_from(&self.own);
        let slots = self.slots;
        for edge in self.edges.iter().rev() {
            let kind = &self.kinds[edge.kind];
            let [from, to] = rows(&mut self.infected, slots, edge);
            let relay = if edge.to < sites {
                &kind.refund
            } else {
                &self.relay[edge.to * slots..][..slots]
            };
            let mut waiting = 0.0;
            for slot in 0..slots {
                let carried = waiting * kind.carries[slot];
                to[slot] += carried * relay[slot];
                waiting = flushed(waiting - carried + from[slot]);
            }
        }
    }

    /// Shares out each site's probability of being `entered`, by slot, among the true sources.
    pub fn trace<'a>(&self, entered: impl Iterator<Item = &'a [f64]>) -> Trace {
        let slots = self.slots;
        // The probability that each unit of a node's weight stands for.
        let mut worth = vec![0.0_f32; self.infected.len()];
        let mut matters = vec![false; self.hosts.len()];
        let mut sites = 0;
        for (site, entered) in entered.enumerate() {
            for (slot, &probability) in entered.iter().enumerate().filter(|entry| *entry.1 > 0.0) {
                worth[site * slots + slot] =
                    probability as f32 / self.infected[site * slots + slot];
                matters[site] = true;
            }
            sites += 1;
        }
        let mut links = Vec::new();
        for edge in &self.edges {
            if !matters[edge.to] {
                continue;
            }
            let kind = &self.kinds[edge.kind];
            let [from, to] = rows(&mut worth, slots, edge);
            let relay = if edge.to < sites {
                &kind.refund
            } else {
                &self.relay[edge.to * slots..][..slots]
            };
            let infected = &self.infected[edge.from * slots..][..slots];
            let (mut later, mut probability) = (0.0, 0.0);
            for slot in (0..slots).rev() {
                from[slot] += later;
                probability += later * infected[slot];
                later = flushed(later + kind.carries[slot] * (to[slot] * relay[slot] - later));
            }
            if probability > 1e-9 {
                matters[edge.from] = true;
                links.push((self.hosts[edge.from], self.hosts[edge.to], f64::from(probability)));
            }
        }
        let weights = self.own.chunks(slots).zip(worth.chunks(slots));
        let sources = (self.hosts.iter().zip(matters).zip(weights))
            .filter(|((_, matters), _)| *matters)
            .map(|((&host, _), (own, worth))| {
                (host, own.iter().zip(worth).map(|(own, worth)| f64::from(own * worth)).collect())
            })
            .collect();
        Trace { sources, links }
    }
}

impl EdgeKind {
    fn new(hazard: f32, typical: &Typical, directed: bool) -> Self {
        let carries: Vec<f32> =
            typical.pace.iter().map(|pace| -(-pace * hazard).exp_m1()).collect();
        let mut refund = vec![1.0; carries.len()];
        let mut quiet = 1.0;
        for slot in (1..carries.len()).rev().filter(|_| !directed) {
            quiet += carries[slot] * (typical.silence[slot] - quiet);
            refund[slot - 1] = 1.0 / quiet.max(1e-3);
        }
        Self { hazard, carries, refund }
    }
}

fn rows<'a>(table: &'a mut [f32], slots: usize, edge: &Edge) -> [&'a mut [f32]; 2] {
    let rows = [edge.from, edge.to].map(|node| node * slots..(node + 1) * slots);
    table.get_disjoint_mut(rows).expect("an edge joins two nodes")
}

fn rounded(hazard: f32) -> f32 {
    let dropped = f32::MANTISSA_DIGITS - 1 - HAZARD_BITS;
    f32::from_bits((hazard.to_bits() + (1 << (dropped - 1))) >> dropped << dropped)
}

/// Subnormal numbers are slow, and nothing that small matters.
fn flushed(weight: f32) -> f32 {
    if weight < 1e-30 { 0.0 } else { weight }
}
