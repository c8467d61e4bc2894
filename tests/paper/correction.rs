use std::collections::BTreeSet;
use std::sync::Arc;

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use wormtrace::correction::{
    CorrectedState, Correction, HostState, Order, Rule, Status, Strategy, traverse,
};
use wormtrace::evidence::{Clock, Finding, Model, Tick, Timeline, Verdict};
use wormtrace::topology::{HostId, Topology};

use crate::cases::{Edge, Random, alert, awkward_network, network, seeded};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Event {
    Alert(HostId),
    Found(HostId),
    Clean(HostId),
    Quiet,
}

fn add(correction: &mut Correction, (at, event): (Tick, Event)) {
    match event {
        Event::Alert(host) => correction.add_alert(&alert(host, at)),
        Event::Found(host) => {
            let verdict = Verdict::Infected { since: None };
            correction.add_finding(&Finding { at, host, verdict });
        }
        Event::Clean(host) => {
            correction.add_finding(&Finding { at, host, verdict: Verdict::Clean })
        }
        Event::Quiet => correction.add_quiet(at),
    }
}

fn corrected(topology: &Arc<Topology>, model: &Model, events: &[(Tick, Event)]) -> CorrectedState {
    let mut correction = Correction::new(Arc::clone(topology), model, &Timeline::default());
    events.iter().for_each(|&event| add(&mut correction, event));
    correction.state()
}

fn random_model(random: &mut Random) -> Model {
    Model {
        false_negative_rate: [0.0, 0.2, 0.5, 0.5, 0.9, 1.0].choose(random).copied(),
        threshold: [0.0, 0.3, 0.5, 0.8, 0.8, 1.0].choose(random).copied(),
        spread_rate: [1.0, 1.0, 0.4, 3.0].choose(random).copied(),
        ..Model::default()
    }
}

/// Equations 1 and 2 as the paper prints them.
fn equation_2(topology: &Topology, rule: Rule, host: HostId, infected: &[Option<Tick>]) -> f64 {
    let infectors =
        topology.infectors(host).iter().filter(|&(i, _)| infected[i as usize].is_some());
    let escape: f64 = infectors.map(|(_, r)| (1.0 - r).powf(rule.spread_rate)).product();
    let p = 1.0 - escape;
    let miss = topology.traits(host).false_negative_rate.unwrap_or(rule.false_negative_rate);
    let value = p * miss / (p * miss + escape * (1.0 - miss));
    if value.is_nan() || miss == 1.0 { p } else { value }
}

/// Goes through the ticks one by one, and at each scans every host until nothing changes.
fn rescan(topology: &Topology, rule: Rule, events: &[(Tick, Event)]) -> Vec<HostState> {
    let hosts = 0..topology.host_count() as HostId;
    let ticks_of = |wanted: [Event; 2]| {
        events.iter().filter(move |(_, event)| wanted.contains(event)).map(|event| event.0)
    };
    let detected = |host| ticks_of([Event::Alert(host), Event::Found(host)]).min();
    let mut since = vec![None; hosts.len()];
    for tick in 0..=events.iter().map(|event| event.0).max().unwrap_or(0) {
        for host in (0..hosts.len()).flat_map(|_| hosts.clone()) {
            let cleared = ticks_of([Event::Clean(host); 2]).max() >= Some(tick);
            // The margin keeps a host that equals the threshold from passing it by rounding.
            let implied = equation_2(topology, rule, host, &since) > rule.threshold + 1e-13;
            if detected(host) == Some(tick) || (implied && !cleared) {
                since[host as usize].get_or_insert(tick);
            }
        }
    }
    let state = |host: HostId| {
        let (tick, detected) = (since[host as usize]?, detected(host));
        let inferred = (detected != Some(tick)).then_some(tick);
        let probability = detected.map_or(equation_2(topology, rule, host, &since), |_| 1.0);
        Some(HostState { host, tick, inferred, detected, probability })
    };
    let mut states: Vec<HostState> = hosts.filter_map(state).collect();
    states.sort_by_key(|state| (state.tick, state.host));
    states
}

fn assert_matches_rescan(state: &CorrectedState, events: &[(Tick, Event)], seed: u64) {
    let expected = rescan(state.topology(), state.rule(), events);
    let found = state.page(0, usize::MAX);
    let ticks = |hosts: &[HostState]| -> Vec<_> {
        hosts.iter().map(|host| (host.host, host.tick, host.inferred, host.detected)).collect()
    };
    assert_eq!(ticks(&found), ticks(&expected), "seed {seed}: {events:?}");
    for (found, expected) in found.iter().zip(&expected) {
        assert!((found.probability - expected.probability).abs() < 1e-9, "seed {seed}");
    }
    let with = |status| expected.iter().filter(|host| host.status() == status).count();
    let counts = state.counts();
    assert_eq!(counts.confirmed, with(Status::Confirmed));
    assert_eq!(counts.detected, with(Status::Confirmed) + with(Status::Detected));
    assert_eq!(counts.inferred, with(Status::Inferred));
    assert_eq!(counts.susceptible, state.topology().host_count() - expected.len());
}

#[test]
fn the_incremental_state_equals_a_rescan_for_any_order_and_batching() {
    for (seed, mut random) in seeded(3000) {
        let (topology, model) = (awkward_network(&mut random, 12), random_model(&mut random));
        let mut events: Vec<(Tick, Event)> = (0..random.random_range(1..14))
            .map(|_| {
                let host = random.random_range(0..topology.host_count() as HostId);
                let (alert, clean) = (Event::Alert(host), Event::Clean(host));
                let kinds = [alert, alert, Event::Found(host), clean, clean, Event::Quiet];
                (random.random_range(0..7), *kinds.choose(&mut random).unwrap())
            })
            .collect();
        let tidy = corrected(&topology, &model, &events).page(0, usize::MAX);

        events.extend_from_within(..events.len() / 2);
        events.shuffle(&mut random);
        let mut correction = Correction::new(topology, &model, &Timeline::default());
        for (place, &event) in events.iter().enumerate() {
            add(&mut correction, event);
            if random.random() {
                assert_matches_rescan(&correction.state(), &events[..=place], seed);
            }
        }
        assert_eq!(correction.state().page(0, usize::MAX), tidy, "seed {seed}");
    }
}

#[test]
fn neither_the_bound_nor_the_order_changes_what_a_traversal_finds() {
    let orders =
        [Order::Listed, Order::MostInfectedNeighbours, Order::FewestNeighbours, Order::Chosen];
    let (mut inferred, mut pruned) = (0, 0);
    for (seed, mut random) in seeded(1000) {
        let (topology, model) = (awkward_network(&mut random, 40), random_model(&mut random));
        let hosts = 0..topology.host_count() as HostId;
        let share = random.random();
        let reported: Vec<HostId> = hosts.filter(|_| random.random_bool(share)).collect();
        let events: Vec<_> = reported.iter().map(|&host| (0, Event::Alert(host))).collect();
        let state = corrected(&topology, &model, &events);
        let expected: BTreeSet<_> = state.infected().filter(|h| !reported.contains(h)).collect();
        for (order, bound) in orders.into_iter().flat_map(|order| [(order, false), (order, true)]) {
            let found = traverse(&topology, &state.rule(), &reported, Strategy { bound, order });
            assert_eq!(BTreeSet::from_iter(found.inferred), expected, "seed {seed}");
            pruned += found.pruned;
        }
        inferred += expected.len();
    }
    assert!(inferred > 1000 && pruned > 1000, "the cases must exercise both");
}

#[test]
fn the_order_is_chosen_by_whether_most_hosts_are_infected() {
    // Host 1 has the most infected neighbours, and host 2 has the fewest neighbours.
    let topology = network(7, &[(0, 1, 0.99), (3, 1, 0.99), (0, 2, 0.99)], true);
    let rule = Rule::new(&Model::default());
    let found = |reported| traverse(&topology, &rule, reported, Strategy::default()).inferred;
    assert_eq!(found(&[0, 3, 4]), [2, 1]);
    assert_eq!(found(&[0, 3, 4, 5]), [1, 2]);
}

#[test]
fn a_host_that_only_equals_the_threshold_is_not_inferred() {
    // With a miss rate of a half, equation 2 is equation 1: 1 - 0.5 * 0.4 = 0.8.
    let topology = network(3, &[(0, 2, 0.5), (1, 2, 0.6)], true);
    let inferred = |threshold| {
        let model = Model { false_negative_rate: Some(0.5), threshold, ..Model::default() };
        corrected(&topology, &model, &[(0, Event::Alert(0)), (0, Event::Alert(1))]).is_infected(2)
    };
    assert!(!inferred(Some(0.8)));
    assert!(inferred(Some(0.799_999_999)));
}

#[test]
fn only_the_targets_of_infected_hosts_are_examined_or_pruned() {
    let edges = [(0, 1, 0.99), (0, 2, 0.1), (1, 3, 0.5), (4, 3, 0.99), (4, 5, 0.1)];
    let state = corrected(&network(6, &edges, true), &Model::default(), &[(0, Event::Alert(0))]);
    assert_eq!((state.counts().examined, state.counts().pruned), (2, 1));
}

#[test]
fn a_cascade_from_one_report_is_flagged_and_pages_without_gaps() {
    let chain: Vec<Edge> = (0..29).map(|host| (host, host + 1, 0.99)).collect();
    let state = corrected(&network(30, &chain, true), &Model::default(), &[(0, Event::Alert(0))]);
    assert!(state.counts().inferences_dwarf_reports());
    let pages = (0..5).flat_map(|page| state.page(7 * page, 7));
    assert!(pages.map(|host| host.host).eq(0..30));
}

#[test]
fn a_published_state_stays_as_it_was() {
    let topology = network(2, &[(0, 1, 0.99)], true);
    let mut correction = Correction::new(topology, &Model::default(), &Timeline::default());
    add(&mut correction, (0, Event::Alert(0)));
    let before = correction.state();
    add(&mut correction, (2, Event::Alert(1)));
    assert_eq!(correction.state().host(1).unwrap().status(), Status::Confirmed);
    assert_eq!(before.host(1).unwrap().status(), Status::Inferred);
}

#[test]
fn clock_times_fall_into_ticks_of_a_minute() {
    let mut timeline = Timeline::new(Clock::Times);
    timeline.add_alerts([alert(0, 179_000_000)]);
    let topology = network(2, &[(0, 1, 0.99)], true);
    let state = Correction::new(topology, &Model::default(), &timeline).state();
    assert_eq!(state.host(1).unwrap().inferred, Some(2));
}
