//! What the bound, each order and the incremental form save, on reports that come tick by tick.

use std::sync::Arc;

use wormtrace::correction::{Correction, Counts, Order, Rule, Strategy, traverse};
use wormtrace::evidence::Timeline;
use wormtrace::simulation::{Outbreak, Scenario};
use wormtrace::topology::HostId;

use crate::harness::Figure::Seconds;
use crate::harness::{Target, best_of, compare, heading};
use crate::networks::Network;

/// The first is the baseline.
const STRATEGIES: [(&str, Strategy); 5] = [
    ("re-scan", Strategy { bound: false, order: Order::Listed }),
    ("bound", Strategy { bound: true, order: Order::Listed }),
    ("bound, most infected", Strategy { bound: true, order: Order::MostInfectedNeighbours }),
    ("bound, fewest neighbours", Strategy { bound: true, order: Order::FewestNeighbours }),
    ("bound, the paper's choice", Strategy { bound: true, order: Order::Chosen }),
];

pub fn run(networks: &[Network]) {
    for network in networks {
        for reports in [100, network.topology.host_count() * 3 / 5] {
            measure(network, &network.outbreak(Scenario::stream(reports), 1));
        }
    }
}

fn measure(network: &Network, outbreak: &Outbreak) {
    let Counts { detected, inferred, examined, pruned, .. } = incremental(network, outbreak);
    let name = &network.name;
    heading(&format!("Correction, {name}: {detected} reported, {inferred} inferred; speed-up"));
    let time = |(_, strategy)| Seconds(best_of(3, || tick_by_tick(network, outbreak, strategy)));
    let times @ [rescan, ..] = STRATEGIES.map(time);
    for ((name, strategy), time) in STRATEGIES.into_iter().zip(times) {
        let Work { infected, passes, evaluations } = tick_by_tick(network, outbreak, strategy);
        assert_eq!(infected, detected + inferred, "every form must find the same hosts");
        let label = format!("{name}: {passes} passes, {evaluations} evaluations");
        compare(&label, rescan, time, Target::None);
    }
    let time = Seconds(best_of(3, || incremental(network, outbreak)));
    let label = format!("incremental: {examined} hosts examined, {pruned} pruned");
    compare(&label, rescan, time, Target::None);
}

#[derive(Default)]
struct Work {
    infected: usize,
    passes: usize,
    evaluations: usize,
}

/// As in the paper, each tick's traversal starts from what the earlier ones found.
fn tick_by_tick(network: &Network, outbreak: &Outbreak, strategy: Strategy) -> Work {
    let rule = Rule::new(&outbreak.model);
    let (mut infected, mut work) = (Vec::<HostId>::new(), Work::default());
    for alerts in outbreak.alerts.chunk_by(|a, b| a.at == b.at) {
        infected.extend(alerts.iter().map(|alert| alert.host));
        let traversal = traverse(&network.topology, &rule, &infected, strategy);
        infected.extend(traversal.inferred);
        work.passes += traversal.passes;
        work.evaluations += traversal.evaluations;
    }
    infected.sort_unstable();
    infected.dedup();
    Work { infected: infected.len(), ..work }
}

fn incremental(network: &Network, outbreak: &Outbreak) -> Counts {
    let topology = Arc::clone(&network.topology);
    let mut correction = Correction::new(topology, &outbreak.model, &Timeline::default());
    // The last state stays alive during the next tick, as a published one does.
    let mut published = correction.state();
    for alerts in outbreak.alerts.chunk_by(|a, b| a.at == b.at) {
        alerts.iter().for_each(|alert| correction.add_alert(alert));
        published = correction.state();
    }
    published.counts()
}
