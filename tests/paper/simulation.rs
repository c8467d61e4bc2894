use std::collections::HashMap;

use wormtrace::evidence::When;
use wormtrace::simulation::{Scenario, Shape, Simulator};
use wormtrace::topology::HostId;

use crate::cases::{Edge, network};

#[test]
fn every_shape_has_the_hosts_asked_for() {
    for shape in Shape::ALL {
        for hosts in [0, 1, 2, 6, 7, 9, 40, 503, 1234] {
            assert_eq!(shape.generate(hosts, 3).host_count(), hosts, "{shape:?}");
        }
    }
}

#[test]
fn a_company_has_about_ten_edges_a_host_and_is_the_start_of_a_larger_one() {
    let (small, large) = (Shape::Company.generate(1000, 1), Shape::Company.generate(5000, 1));
    assert!((49_000..55_000).contains(&large.edge_count()), "{}", large.edge_count());
    for host in 0..1000 {
        assert_eq!(small.name(host), large.name(host));
        assert!(small.targets(host).iter().eq(large.targets(host).iter().filter(|e| e.0 < 1000)));
    }
}

#[test]
fn outbreaks_follow_edges_and_are_reported_only_once_seen() {
    let presets = [Scenario::stream, Scenario::stealth, Scenario::late, Scenario::snapshot];
    for shape in Shape::ALL {
        let topology = shape.generate(2000, 5);
        let simulator = Simulator::new(&topology);
        for scenario in presets.map(|preset| Scenario { sources: 2, ..preset(60) }) {
            let outbreak = simulator.outbreak(&scenario, 9).unwrap();
            assert_eq!(simulator.outbreak(&scenario, 9).as_ref(), Some(&outbreak));
            let ticks: HashMap<_, _> =
                outbreak.infections.iter().map(|i| (i.host, i.tick)).collect();
            for infection in &outbreak.infections {
                assert_eq!(
                    infection.infector.is_none(),
                    outbreak.sources.contains(&infection.host)
                );
                if let Some(infector) = infection.infector {
                    assert!(ticks[&infector] < infection.tick);
                    assert!(topology.targets(infector).probability(infection.host).is_some());
                }
            }
            let Some(When::Tick(watch_from)) = outbreak.model.watch_from else { panic!() };
            assert!(outbreak.alerts.len() >= 60);
            for alert in &outbreak.alerts {
                assert!((ticks[&alert.host].max(watch_from)..=outbreak.now).contains(&alert.at));
                assert_ne!(topology.traits(alert.host).false_negative_rate, Some(1.0));
            }
        }
    }
}

#[test]
fn hops_delays_and_misses_have_the_means_of_the_model() {
    let hosts: HostId = 20_000;
    let ring: Vec<Edge> = (0..hosts).map(|host| (host, (host + 1) % hosts, 0.75)).collect();
    let topology = network(hosts, &ring, true);
    let scenario = Scenario { spread_rate: 0.5, longest: 100_000, ..Scenario::stream(12_000) };
    let outbreak = Simulator::new(&topology).outbreak(&scenario, 4).unwrap();

    let ticks: HashMap<_, _> = outbreak.infections.iter().map(|i| (i.host, i.tick)).collect();
    let (infected, reported) = (ticks.len() as f64, outbreak.alerts.len() as f64);
    let hop = (outbreak.now - outbreak.infections[0].tick) as f64 / infected;
    let delays: i64 = outbreak.alerts.iter().map(|alert| alert.at - ticks[&alert.host]).sum();
    assert!((hop - 2.0).abs() < 0.05, "{hop}");
    assert!((delays as f64 / reported - 2.0).abs() < 0.1, "{delays}");
    assert!((reported / infected - 0.8).abs() < 0.015, "{reported} of {infected}");
}

#[test]
fn a_network_that_cannot_carry_the_outbreak_gives_none() {
    for topology in [network(0, &[], true), network(5, &[(0, 1, 0.0)], false)] {
        assert_eq!(Simulator::new(&topology).outbreak(&Scenario::stream(2), 0), None);
    }
}
