//! The paper's Algorithm 1: scan the susceptible hosts again and again, until a pass finds nothing.

use std::cmp::Reverse;

use super::Rule;
use super::rule::Hazard;
use crate::topology::{HostId, Topology};

/// The order in which a pass visits the susceptible hosts. It changes the work, never the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// As the topology lists them: the starting point that the paper improves on.
    Listed,
    MostInfectedNeighbours,
    FewestNeighbours,
    /// The paper's rule: the former when most hosts are infected, else the latter.
    Chosen,
}

/// How [`traverse`] goes about its work. The default is the paper's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Strategy {
    /// Whether to leave out the hosts that equations 3 and 4 rule out.
    pub bound: bool,
    pub order: Order,
}

impl Default for Strategy {
    fn default() -> Self {
        Self { bound: true, order: Order::Chosen }
    }
}

/// What [`traverse`] found, and the work that it took.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Traversal {
    /// The hosts that the sensors are taken to have missed, in the order they were found.
    pub inferred: Vec<HostId>,
    pub passes: usize,
    /// How many times equation 2 was applied.
    pub evaluations: usize,
    /// The hosts that the bound ruled out.
    pub pruned: usize,
}

/// Corrects one observation, in which the `reported` hosts are infected.
pub fn traverse(
    topology: &Topology,
    rule: &Rule,
    reported: &[HostId],
    strategy: Strategy,
) -> Traversal {
    let mut infected = vec![false; topology.host_count()];
    reported.iter().for_each(|&host| infected[host as usize] = true);
    let tolerance = rule.tolerances(topology);
    let mut susceptible: Vec<HostId> =
        (0..topology.host_count() as HostId).filter(|&host| !infected[host as usize]).collect();

    let unreported = susceptible.len();
    if strategy.bound {
        susceptible.retain(|&host| !tolerance(host).rules_out(topology, host));
    }
    let mut traversal = Traversal { pruned: unreported - susceptible.len(), ..Default::default() };
    sort(&mut susceptible, strategy.order, topology, &infected);

    loop {
        let before = susceptible.len();
        traversal.passes += 1;
        traversal.evaluations += before;
        susceptible.retain(|&host| {
            let infectors = topology.infectors(host).iter().filter(|&(i, _)| infected[i as usize]);
            let missed =
                infectors.map(|(_, r)| rule.hazard(r)).sum::<Hazard>() > tolerance(host).hazard;
            if missed {
                // It counts at once, for the rest of this same pass.
                infected[host as usize] = true;
                traversal.inferred.push(host);
            }
            !missed
        });
        if susceptible.len() == before {
            return traversal;
        }
    }
}

fn sort(hosts: &mut [HostId], order: Order, topology: &Topology, infected: &[bool]) {
    match order {
        Order::Listed => {}
        Order::MostInfectedNeighbours => hosts.sort_by_cached_key(|&host| {
            let infectors = topology.infectors(host).hosts.iter();
            Reverse(infectors.filter(|&&from| infected[from as usize]).count())
        }),
        Order::FewestNeighbours => {
            hosts.sort_by_cached_key(|&host| topology.infectors(host).len());
        }
        Order::Chosen => {
            let most = 2 * infected.iter().filter(|&&is| is).count() > infected.len();
            let order = if most { Order::MostInfectedNeighbours } else { Order::FewestNeighbours };
            sort(hosts, order, topology, infected);
        }
    }
}
