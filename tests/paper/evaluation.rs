use std::cmp::Reverse;
use std::sync::Arc;

use rand::RngExt;
use wormtrace::evaluation::{
    Estimate, Experiment, Method, NoOutbreak, charts, jordan_centres, rumor_centres,
};
use wormtrace::simulation::{Scenario, Shape};
use wormtrace::topology::{HostId, Topology};

use crate::cases::{Edge, awkward_network, network, seeded};

fn experiment(scenario: Scenario, methods: &[Method]) -> Experiment {
    let (miss_rates, methods) = (vec![0.0, 0.5], methods.to_vec());
    Experiment { scenario, miss_rates, outbreaks: 60, methods, told: true, seed: 1 }
}

/// The hops from `start` to each host that it can reach.
fn distances(topology: &Topology, start: HostId) -> Vec<Option<usize>> {
    let mut hops = vec![None; topology.host_count()];
    let mut queue = std::collections::VecDeque::from([(start, 0)]);
    while let Some((host, distance)) = queue.pop_front() {
        if hops[host as usize].is_none() {
            hops[host as usize] = Some(distance);
            queue.extend(topology.targets(host).hosts.iter().map(|&to| (to, distance + 1)));
        }
    }
    hops
}

#[test]
fn the_jordan_centres_are_those_of_a_search_from_every_host() {
    for (seed, mut random) in seeded(200) {
        let topology = awkward_network(&mut random, 150);
        let hosts = 0..topology.host_count() as HostId;
        let share = random.random::<f64>().powi(2);
        let reported: Vec<_> =
            hosts.clone().filter(|&h| h == 0 || random.random_bool(share)).collect();
        let key = |host| {
            let hops = distances(&topology, host);
            let hops: Vec<usize> = reported.iter().filter_map(|&to| hops[to as usize]).collect();
            (Reverse(hops.len()), hops.iter().max().copied(), hops.iter().sum::<usize>())
        };
        let best = hosts.clone().map(key).min().unwrap();
        let expected: Vec<HostId> = hosts.filter(|&host| key(host) == best).collect();
        assert_eq!(jordan_centres(&topology, &reported, 1)[0], expected, "seed {seed}");
    }
}

/// The number of orders in which a worm that has the hosts in the bit mask can take the rest.
fn orders(topology: &Topology, infected: u32) -> u32 {
    let next = (0..topology.host_count() as HostId).filter(|&host| {
        let exposed = topology.infectors(host).hosts.iter().any(|from| infected >> from & 1 == 1);
        exposed && infected >> host & 1 == 0
    });
    next.map(|host| orders(topology, infected | 1 << host)).sum::<u32>().max(1)
}

#[test]
fn rumor_centrality_ranks_a_tree_by_its_orders_of_infection() {
    for (seed, mut random) in seeded(50) {
        let edges: Vec<Edge> = (1..8).map(|h| (random.random_range(0..h), h, 0.5)).collect();
        let topology = network(8, &edges, false);
        let groups = rumor_centres(&topology, &Vec::from_iter(0..8));
        let counts: Vec<Vec<u32>> = (groups.iter())
            .map(|group| group.iter().map(|host| orders(&topology, 1 << host)).collect())
            .collect();
        assert!(counts.iter().all(|group| group.iter().all(|&n| n == group[0])), "seed {seed}");
        assert!(counts.is_sorted_by(|a, b| a[0] > b[0]), "seed {seed}");
    }
}

#[test]
fn intervals_match_worked_examples() {
    let rounded = |e: Estimate| [e.value, e.low, e.high].map(|x| (x * 1e3).round() / 1e3);
    assert_eq!(Estimate::share((0..10).map(|n| n < 8)).map(rounded), Some([0.8, 0.49, 0.943]));
    assert_eq!(Estimate::share([false; 20]).map(rounded), Some([0.0, 0.0, 0.161]));
    assert_eq!(Estimate::mean([2.0, 4.0, 6.0, 8.0]).map(rounded), Some([5.0, 2.47, 7.53]));
    assert_eq!(Estimate::mean([]), None);
}

#[test]
fn with_no_delay_the_earliest_report_is_right_as_often_as_the_source_is_seen() {
    // On a slow ring, which also takes far longer than the scenario allows.
    let ring: Vec<Edge> = (0..50).map(|host| (host, (host + 1) % 50, 0.001)).collect();
    let scenario = Scenario { detection_delay: 0.0, ..Scenario::stream(10) };
    let run = experiment(scenario, &[Method::Earliest]).run(&network(50, &ring, true), || ());
    let [perfect, halved] = &run.unwrap().rows[..] else { panic!("one row for each miss rate") };
    assert_eq!((perfect.top1.value, perfect.hops.unwrap().value), (1.0, 0.0));
    assert!((halved.top1.low..halved.top1.high).contains(&0.5), "{halved:?}");
    // Half of the hosts are missed, so on average one is passed before the first is seen.
    assert!((halved.hops.unwrap().low..halved.hops.unwrap().high).contains(&1.0), "{halved:?}");
}

#[test]
fn the_posterior_is_scored_on_its_probabilities_too() {
    // On a directed ring with perfect sensors, the first report is certainly the source.
    let ring: Vec<Edge> = (0..30).map(|host| (host, (host + 1) % 30, 0.5)).collect();
    let scenario = Scenario { detection_delay: 0.0, ..Scenario::stream(5) };
    let run = experiment(scenario, &[Method::Posterior]);
    let run = Experiment { miss_rates: vec![0.0], outbreaks: 10, ..run };
    let evaluation = run.run(&network(30, &ring, true), || ()).unwrap();
    let calibration = evaluation.rows[0].calibration.unwrap();
    assert!(calibration.claimed.value > 0.95, "{calibration:?}");
    assert_eq!((calibration.coverage.value, calibration.set_size.value), (1.0, 1.0));
    let [bin] = evaluation.reliability[..] else { panic!("every claim is near 1") };
    assert_eq!((bin.answers, bin.right.value), (10, 1.0));
    assert!(charts(&evaluation, "").iter().any(|chart| chart.0 == "calibration"));
}

#[test]
fn a_network_too_small_for_the_reports_is_refused() {
    let run = experiment(Scenario::stream(10), &[Method::Paper]);
    let error = run.run(&network(3, &[(0, 1, 0.5)], false), || ()).unwrap_err();
    assert_eq!(error, NoOutbreak { reports: 10, miss_rate: 0.0 });
}

#[test]
fn a_caption_stays_text_in_the_plots() {
    let topology = Arc::new(Shape::Grid.generate(100, 1));
    let run = experiment(Scenario::snapshot(5), &[Method::Jordan, Method::Rumor]);
    let plots = charts(&run.run(&topology, || ()).unwrap(), "<script>&");
    assert_eq!(plots.len(), 4);
    for (name, svg) in plots {
        assert!(svg.contains("&lt;script&gt;&amp;") && svg.contains("Jordan centre"), "{name}");
        assert!(!svg.contains("NaN"), "{name}");
    }
}
