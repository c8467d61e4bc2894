//! Reads off a run who is infected, and by whom: the sites from the draws, and the hosts around
//! them from the sites.

use foldhash::{HashMap, HashMapExt};

use super::answer::{Basis, Belief, Outbreak};
use super::basis::moment;
use super::problem::outskirts::onward_edges;
use super::problem::{Problem, hazard};
use super::sampler::Outcome;
use crate::topology::HostId;

/// A silent host, or an infector, less likely than this is left out.
const LEAST_PROBABILITY: f64 = 1e-3;

pub fn read(problem: &Problem, outcome: &Outcome, basis: Basis) -> Outbreak {
    let mut beliefs: HashMap<HostId, Belief> = bystanders(problem, outcome);
    for (site, tally) in problem.sites.iter().zip(&outcome.tally.sites) {
        let infected = &tally.infected[..problem.slots()];
        let senders = site.neighbours.iter().map(|neighbour| problem.sites[neighbour.site].host);
        beliefs.insert(
            site.host,
            Belief {
                reported: site.alarms.any() || site.examined.found_infected,
                off_map: tally.jumped,
                infectors: senders.zip(tally.infectors.iter().copied()).collect(),
                ..belief(problem, site.host, infected, infected.iter().sum())
            },
        );
    }

    // A silent host upstream of the region is infected as the source, or as a go-between.
    let trace = outcome.trace();
    for (host, slots) in &trace.sources {
        let known = beliefs.entry(*host).or_insert_with(|| belief(problem, *host, slots, 0.0));
        known.entry = slots.iter().sum();
    }
    for &(from, to, probability) in &trace.links {
        beliefs
            .entry(from)
            .and_modify(|from| from.probability += (1.0 - from.probability) * probability);
        beliefs.entry(to).and_modify(|to| to.infectors.push((from, probability)));
    }

    // A host whose alerts were all counted as false is still a reported one.
    for (_, host) in problem.evidence.signs(|_, host| problem.place(host).is_none()) {
        beliefs.entry(host).or_insert_with(|| belief(problem, host, &[], 0.0)).reported = true;
    }

    let listed = |belief: &Belief| belief.reported || belief.probability >= LEAST_PROBABILITY;
    let mut hosts: Vec<Belief> = beliefs.into_values().filter(listed).collect();
    for belief in &mut hosts {
        belief.probability = belief.probability.min(1.0);
        belief.infectors.retain(|infector| infector.1 >= LEAST_PROBABILITY);
        belief.infectors.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    }
    hosts
        .sort_unstable_by(|a, b| b.probability.total_cmp(&a.probability).then(a.host.cmp(&b.host)));
    Outbreak { hosts, basis: Some(basis) }
}

fn belief(problem: &Problem, host: HostId, slots: &[f64], probability: f64) -> Belief {
    Belief {
        host,
        reported: false,
        probability,
        infected: moment(problem, slots),
        entry: 0.0,
        off_map: 0.0,
        infectors: Vec::new(),
    }
}

/// The silent hosts one edge outside the region, each taking its infectors as independent.
fn bystanders(problem: &Problem, outcome: &Outcome) -> HashMap<HostId, Belief> {
    let mut threats: HashMap<HostId, Vec<(usize, f32)>> = HashMap::new();
    for (index, (site, tally)) in problem.sites.iter().zip(&outcome.tally.sites).enumerate() {
        if 1.0 - tally.infected[problem.slots()] >= LEAST_PROBABILITY {
            for (host, probability) in problem.topology.targets(site.host).iter() {
                if problem.place(host).is_none() {
                    threats.entry(host).or_default().push((index, hazard(probability)));
                }
            }
        }
    }
    let (slots, typical) = (problem.slots(), &outcome.typical);
    let mut unnoticed = vec![0.0; slots];
    let mut beliefs = HashMap::with_capacity(threats.len());
    for (host, threats) in threats {
        let (edges, examined) = (onward_edges(problem.topology, host), problem.examined(host));
        let edges = edges.saturating_sub(threats.len() - 1);
        for (slot, unnoticed) in unnoticed.iter_mut().enumerate() {
            let own = typical.own_evidence(problem, host, &examined, slot);
            *unnoticed = f64::from(typical.unnoticed(slot, edges as f32) * own);
        }
        let mut by_slot = vec![0.0; slots];
        let mut infectors: Vec<(HostId, f64)> = (threats.into_iter())
            .map(|(site, hazard)| {
                let passed =
                    silent_infection(problem, outcome, site, hazard, &unnoticed, &mut by_slot);
                (problem.sites[site].host, passed)
            })
            .collect();
        let probability = 1.0 - infectors.iter().map(|infector| 1.0 - infector.1).product::<f64>();
        let sum: f64 = infectors.iter().map(|infector| infector.1).sum();
        if sum > 0.0 {
            infectors.iter_mut().for_each(|infector| infector.1 *= probability / sum);
            beliefs
                .insert(host, Belief { infectors, ..belief(problem, host, &by_slot, probability) });
        }
    }
    beliefs
}

/// The chance that `site` infected a host along one edge, given that no report came of it. The
/// chance for each slot is added to `by_slot`.
fn silent_infection(
    problem: &Problem,
    outcome: &Outcome,
    site: usize,
    hazard: f32,
    unnoticed: &[f64],
    by_slot: &mut [f64],
) -> f64 {
    let working = problem.sites[site].examined.stops;
    let carries: Vec<f64> = (outcome.typical.pace[..working].iter())
        .map(|pace| f64::from(-(-pace * hazard).exp_m1()))
        .collect();
    // The chance of no report, for a site infected in each slot.
    let mut quiet = vec![1.0; working];
    for slot in (1..working).rev() {
        quiet[slot - 1] = quiet[slot] + carries[slot] * (unnoticed[slot] - quiet[slot]);
    }
    let (mut waiting, mut total) = (0.0, 0.0);
    for (slot, infected) in outcome.tally.sites[site].infected[..working].iter().enumerate() {
        let passed = waiting * carries[slot] * unnoticed[slot];
        by_slot[slot] += passed;
        total += passed;
        waiting = waiting * (1.0 - carries[slot]) + infected / quiet[slot].max(1e-30);
    }
    total.min(1.0)
}
