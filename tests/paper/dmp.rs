use std::sync::Arc;

use rand::RngExt;
use wormtrace::correction::CorrectedState;
use wormtrace::inference::dmp::{Ranking, rank, rank_plainly};
use wormtrace::inference::{Cancel, Cancelled};
use wormtrace::simulation::{Scenario, Shape, Simulator};
use wormtrace::topology::{HostId, Topology};

use crate::cases::{Edge, awkward_network, network, seeded, snapshot};

fn ranked(state: &CorrectedState, limit: usize) -> Ranking {
    rank(state, limit, &Cancel::default()).unwrap()
}

fn outbreak_on(shape: Shape, hosts: usize, reports: usize, seed: u64) -> CorrectedState {
    let topology = Arc::new(shape.generate(hosts, seed));
    let scenario = Scenario { longest: 400, ..Scenario::snapshot(reports) };
    let outbreak = Simulator::new(&topology).outbreak(&scenario, seed).unwrap();
    let reported: Vec<HostId> = outbreak.alerts.iter().map(|alert| alert.host).collect();
    snapshot(&topology, &reported, 1.0)
}

/// The distribution over sets of infected hosts, as bit masks, one tick later.
fn next_tick(topology: &Topology, chances: &[f64]) -> Vec<f64> {
    let mut next = vec![0.0; chances.len()];
    for (before, &chance) in chances.iter().enumerate().filter(|&(_, &chance)| chance > 0.0) {
        let mut outcomes = vec![(before, chance)];
        for host in (0..topology.host_count()).filter(|host| before >> host & 1 == 0) {
            let attacks = topology.infectors(host as HostId).iter();
            let escape: f64 =
                attacks.filter(|(i, _)| before >> i & 1 == 1).map(|(_, r)| 1.0 - r).product();
            let split = |(set, p)| [(set, p * escape), (set | 1 << host, p * (1.0 - escape))];
            outcomes = outcomes.into_iter().flat_map(split).collect();
        }
        outcomes.into_iter().for_each(|(after, chance)| next[after] += chance);
    }
    next
}

/// The score of `source`, from the exact chance of every set of infected hosts at every tick.
fn enumerated_score(state: &CorrectedState, source: HostId) -> f64 {
    let hosts = state.topology().host_count();
    let mut chances = vec![0.0; 1 << hosts];
    chances[1 << source] = 1.0;
    let mut best = f64::NEG_INFINITY;
    for _ in 0..=128 {
        let as_observed = |host: usize| {
            let fits = |set: &usize| (set >> host & 1 == 1) == state.is_infected(host as HostId);
            (0..chances.len()).filter(fits).map(|set| chances[set]).sum::<f64>().max(1e-9).ln()
        };
        best = best.max((0..hosts).map(as_observed).sum());
        chances = next_tick(state.topology(), &chances);
    }
    best
}

#[test]
fn message_passing_equals_exact_enumeration_on_small_trees() {
    for (seed, mut random) in seeded(60) {
        let hosts = random.random_range(2..7);
        let mut edges: Vec<Edge> = Vec::new();
        for child in 1..hosts {
            let parent = random.random_range(0..child);
            edges.push((parent, child, random.random_range(0.2..1.0)));
            if random.random_bool(0.7) {
                edges.push((child, parent, random.random_range(0.2..1.0)));
            }
        }
        let infected: Vec<HostId> = (0..hosts).filter(|_| random.random_bool(0.6)).collect();
        let state = snapshot(&network(hosts, &edges, random.random()), &infected, 1.0);
        let plain = rank_plainly(&state, 10, &Cancel::default()).unwrap();
        let tuned = ranked(&state, 10);
        assert_eq!(tuned.candidates.len(), infected.len());
        for candidate in plain.candidates.iter().chain(&tuned.candidates) {
            let exact = enumerated_score(&state, candidate.host);
            assert!((candidate.score - exact).abs() < 1e-5, "seed {seed}: {candidate:?}, {exact}");
        }
    }
}

/// Hosts may swap places only where their scores are equal.
fn assert_ranks_as_plain(state: &CorrectedState, case: &str) {
    let plain = rank_plainly(state, usize::MAX, &Cancel::default()).unwrap().candidates;
    for limit in [0, 1, 5, 1000] {
        let tuned = ranked(state, limit);
        assert_eq!(tuned.scored, plain.len(), "{case}");
        assert_eq!(tuned.candidates.len(), plain.len().min(limit), "{case}");
        for (tuned, at_same_place) in tuned.candidates.iter().zip(&plain) {
            let same_host = plain.iter().find(|plain| plain.host == tuned.host).unwrap();
            for plain in [at_same_place, same_host] {
                assert!((tuned.score - plain.score).abs() < 1e-4, "{case}: {tuned:?}, {plain:?}");
            }
        }
    }
}

#[test]
fn the_tuned_ranking_equals_the_plain_one_on_awkward_networks() {
    for (seed, mut random) in seeded(120) {
        let topology = awkward_network(&mut random, 50);
        let share = random.random();
        let hosts = 0..topology.host_count() as HostId;
        let infected: Vec<HostId> = hosts.filter(|_| random.random_bool(share)).collect();
        let spread_rate = [1.0, 0.1, 1e-4][seed as usize % 3];
        assert_ranks_as_plain(
            &snapshot(&topology, &infected, spread_rate),
            &format!("seed {seed}"),
        );
    }
}

#[test]
fn the_tuned_ranking_equals_the_plain_one_on_outbreaks_of_every_shape() {
    for shape in Shape::ALL {
        let hosts = if shape == Shape::Grid { 1600 } else { 200 };
        assert_ranks_as_plain(&outbreak_on(shape, hosts, 40, 1), &format!("{shape:?}"));
    }
}

#[test]
fn the_ranking_is_the_same_on_any_number_of_threads() {
    let state = outbreak_on(Shape::Grid, 2500, 150, 2);
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| ranked(&state, 10))
    };
    assert_eq!(on(1), on(5));
}

#[test]
fn reports_in_separate_pieces_blame_the_centre_of_the_larger() {
    let path: Vec<Edge> = (0..6).map(|host| (host, host + 1, 0.5)).chain([(7, 8, 0.5)]).collect();
    let state = snapshot(&network(10, &path, false), &[1, 2, 3, 4, 5, 7, 9], 1.0);
    let ranking = ranked(&state, 10);
    assert_eq!(ranking.candidates[0].host, 3);
    assert!(ranking.candidates.iter().all(|candidate| candidate.score.is_finite()));
}

#[test]
fn a_worm_that_takes_thousands_of_ticks_is_traced_to_the_centre() {
    let path: Vec<Edge> = (0..20).map(|host| (host, host + 1, 0.0001)).collect();
    let best = ranked(&snapshot(&network(21, &path, false), &Vec::from_iter(6..15), 1.0), 1);
    assert_eq!(best.candidates[0].host, 10);
    assert!((30_000..60_000).contains(&best.candidates[0].elapsed), "{best:?}");
}

#[test]
fn a_hub_with_too_many_edges_gives_an_answer_that_says_it_is_bounded() {
    let star: Vec<Edge> = (1..300_000).map(|leaf| (0, leaf, 0.3)).collect();
    let ranking = ranked(&snapshot(&network(300_000, &star, true), &[0, 1, 2], 1.0), 3);
    assert!(ranking.bounded);
    assert_eq!(ranking.candidates[0].host, 0);
}

#[test]
fn an_outbreak_is_bounded_only_if_it_takes_more_steps_than_are_tried() {
    let path: Vec<Edge> = (0..999).map(|host| (host, host + 1, 1.0)).collect();
    let topology = network(1000, &path, false);
    let bounded = |hosts| ranked(&snapshot(&topology, &Vec::from_iter(hosts), 1.0), 1).bounded;
    assert!(!bounded(400..600));
    assert!(bounded(300..700));
}

#[test]
fn a_cancelled_ranking_ends_without_an_answer() {
    let cancel = Cancel::default();
    cancel.cancel();
    assert_eq!(rank(&outbreak_on(Shape::Grid, 100, 10, 0), 1, &cancel), Err(Cancelled));
}
