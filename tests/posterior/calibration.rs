//! On networks too large for brute force, where most hosts are summed out, the probabilities still
//! mean what they say.

use wormtrace::evidence::Model;
use wormtrace::simulation::Shape;

use crate::incident::{Incident, network, source_probability, told};
use crate::world::{Score, World};

#[test]
fn the_first_candidate_is_right_about_as_often_as_claimed() {
    for shape in [Shape::Grid, Shape::Company, Shape::Hubs] {
        let topology = shape.generate(600, 2);
        let mut score = Score::default();
        for seed in 0..50 {
            let truth = World { reports: 20, ..World::default() }.outbreak(&topology, seed);
            let incident = Incident::new(&topology, Model::default()).alerts(&truth.alerts);
            score.add(&truth, &incident.until(truth.now).sources());
        }
        let honest = (score.claimed - score.top1).abs() < 0.15 && score.covered >= 0.8;
        assert!(honest && score.top1 > score.earliest - 0.05, "{shape:?}: {score:?}");
    }
}

#[test]
fn suspects_are_infected_about_as_often_as_claimed() {
    let topology = Shape::Company.generate(600, 2);
    // The claimed and the true number infected, among the unlikely suspects and the likely ones.
    let mut bands = [(0.0, 0.0); 2];
    for seed in 0..12 {
        let truth = World { reports: 30, ..World::default() }.outbreak(&topology, seed);
        let model = Model {
            false_negative_rate: Some(0.2),
            detection_delay: Some(2.0),
            not_before: None,
            ..told()
        };
        let outbreak =
            Incident::new(&topology, model).alerts(&truth.alerts).until(truth.now).outbreak();
        for suspect in outbreak.hosts.iter().filter(|belief| !belief.reported) {
            let band = &mut bands[usize::from(suspect.probability > 0.5)];
            band.0 += suspect.probability;
            band.1 += f64::from(truth.infected_at[suspect.host as usize].is_some());
        }
    }
    assert!(bands.iter().all(|(claimed, found)| (claimed / found - 1.0).abs() < 0.2), "{bands:?}");
}

#[test]
fn a_vast_outbreak_is_not_held_against_the_model_that_made_it() {
    let topology = Shape::Grid.generate(10_000, 2);
    let truth = World { reports: 2500, longest: 300, ..World::default() }.outbreak(&topology, 1);
    let model = Model {
        false_negative_rate: Some(0.2),
        detection_delay: Some(2.0),
        not_before: None,
        ..told()
    };
    let outbreak = Incident::new(&topology, model).alerts(&truth.alerts).outbreak();
    assert_eq!(outbreak.basis.unwrap().notes, []);
    let expected: f64 = outbreak.hosts.iter().map(|belief| belief.probability).sum();
    let infected = truth.infected_at.iter().flatten().count() as f64;
    assert!((expected / infected - 1.0).abs() < 0.03, "{expected} against {infected}");
}

/// The hub is reported at tick 8, with no delay. A leaf can be the source only by being missed
/// (0.3), and then reaches the hub at that very tick after waiting since one of the 8 before. It is
/// also spared the silence that it would owe if the hub were the source, which is nothing, as the
/// present is tick 8.
#[test]
fn each_silent_neighbour_of_a_hub_gets_its_worked_share() {
    let edges: Vec<_> = (1..=2000).map(|leaf| (leaf, 0, 0.25)).collect();
    let topology = network(2001, &edges, false);
    let model = Model { detection_delay: Some(0.0), ..told() };
    let sources = Incident::new(&topology, model).alerts(&[(0, 8)]).sources();

    let leaf = 0.3 * (1.0 - 0.75_f64.powi(8));
    let total = 1.0 + 2000.0 * leaf;
    assert!((source_probability(&sources, 0) * total - 1.0).abs() < 0.1);
    assert!((source_probability(&sources, 1777) * total / leaf - 1.0).abs() < 0.1);
    assert!((1750..1850).contains(&sources.credible), "{}", sources.credible);
}
