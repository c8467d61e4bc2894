//! The tuned message passing against the plain one, with its savings added one at a time.

use std::sync::Arc;

use rayon::ThreadPoolBuilder;
use wormtrace::correction::Correction;
use wormtrace::inference::{Cancel, dmp};
use wormtrace::simulation::Scenario;

use crate::harness::Figure::Seconds;
use crate::harness::{Target, best_of, compare, heading, timed};
use crate::networks::Network;

const REPORTS: usize = 60;
const LIMIT: usize = 5;

pub fn run(networks: &[Network]) {
    let one_thread = ThreadPoolBuilder::new().num_threads(1).build().expect("a thread");
    let cancel = Cancel::default();
    for network in networks {
        let outbreak = network.outbreak(Scenario::snapshot(REPORTS), 1);
        let topology = Arc::clone(&network.topology);
        let state = Correction::new(topology, &outbreak.model, &outbreak.timeline()).state();
        let rank = |limit| dmp::rank(&state, limit, &cancel).expect("nothing cancels it");
        let tuned = rank(LIMIT);
        heading(&format!("DMP, {}: {} candidates; speed-up", network.name, tuned.infected));
        if tuned.bounded {
            println!("  too large for an exact answer, so there is nothing to compare");
            continue;
        }

        let (plain_time, plain) = timed(|| dmp::rank_plainly(&state, LIMIT, &cancel));
        let pairs = plain.iter().flat_map(|plain| &plain.candidates).zip(&tuned.candidates);
        pairs.for_each(|(a, b)| assert!((a.score - b.score).abs() < 1e-3, "{a:?} is not {b:?}"));

        let line = |label, time, target| compare(label, Seconds(plain_time), Seconds(time), target);
        let alone = |limit| best_of(2, || one_thread.install(|| rank(limit)));
        line("lanes, reach, and the bound on time", alone(usize::MAX), Target::None);
        line("and the bound on candidates", alone(LIMIT), Target::None);
        line("and all cores", best_of(3, || rank(LIMIT)), Target::AtLeast(20.0));
    }
}
