//! Small networks and evidence, written out or drawn from a seed.

use std::sync::Arc;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use wormtrace::correction::{CorrectedState, Correction};
use wormtrace::evidence::{Alert, Model, Tick, Timeline};
use wormtrace::topology::{HostId, HostTraits, Topology, TopologyBuilder};

pub type Random = Xoshiro256PlusPlus;
pub type Edge = (HostId, HostId, f64);

/// One generator for each of `cases` seeds.
pub fn seeded(cases: u64) -> impl Iterator<Item = (u64, Random)> {
    (0..cases).map(|seed| (seed, Random::seed_from_u64(seed)))
}

fn builder(hosts: HostId, edges: &[Edge]) -> TopologyBuilder {
    let mut builder = TopologyBuilder::default();
    for host in 0..hosts {
        builder.host(&format!("h{host}"));
    }
    edges.iter().for_each(|&(from, to, probability)| builder.edge(from, to, probability));
    builder
}

pub fn network(hosts: HostId, edges: &[Edge], directed: bool) -> Arc<Topology> {
    Arc::new(builder(hosts, edges).build(directed))
}

/// A network with loops, pieces, certain and impossible edges, and hosts with their own sensors.
pub fn awkward_network(random: &mut Random, most_hosts: HostId) -> Arc<Topology> {
    let hosts = random.random_range(1..=most_hosts);
    let edges: Vec<Edge> = (0..random.random_range(0..3 * hosts))
        .map(|_| {
            let any = random.random();
            let probability = *[0.0, 1.0, 0.5, 0.8, any, any, any, any].choose(random).unwrap();
            (random.random_range(0..hosts), random.random_range(0..hosts), probability)
        })
        .collect();
    let mut builder = builder(hosts, &edges);
    for host in 0..hosts {
        let own = [Some(0.0), Some(1.0), Some(0.7)].get(random.random_range(0..12)).copied();
        let traits = HostTraits { false_negative_rate: own.flatten(), ..HostTraits::default() };
        builder.set_traits(host, traits);
    }
    Arc::new(builder.build(random.random()))
}

pub fn alert(host: HostId, at: Tick) -> Alert {
    Alert { at, host, target: None, signature: 0 }
}

/// The state in which exactly `hosts` are infected.
pub fn snapshot(topology: &Arc<Topology>, hosts: &[HostId], spread_rate: f64) -> CorrectedState {
    let model = Model { threshold: Some(1.0), spread_rate: Some(spread_rate), ..Model::default() };
    let mut correction = Correction::new(Arc::clone(topology), &model, &Timeline::default());
    hosts.iter().for_each(|&host| correction.add_alert(&alert(host, 0)));
    correction.state()
}
