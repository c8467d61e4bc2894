//! Decides how much of the evidence the question of the source needs.
//!
//! The first reports decide it. Leaving out everything after some tick loses a little information
//! and adds no bias, since it is simply the question as it stood then.

use super::screen::Screened;
use super::signs::{self, Sign};
use crate::evidence::Tick;
use crate::topology::Topology;

/// How many signs that bear each other out are taken, at the least effort.
const ALLOWANCE: usize = 10;
/// A first burst raises the allowance, but not to a tick with more signs than this before its end.
const CROWD: usize = 100;
/// Signs to take from each further cluster, which may have an entry point of its own.
const CLUSTER_ALLOWANCE: usize = 6;
/// How many signs are searched for further clusters, at the least effort.
const SEARCHED: usize = 300;

/// The search goes on to about this many while a tenth of them look false.
const MOST_SEARCHED: usize = 10_000;

/// The last tick whose alerts are used.
pub struct Horizon {
    pub tick: Tick,
    /// The tick at which the search for further entry points stopped short, if it did.
    pub unsearched_after: Option<Tick>,
}

impl Horizon {
    pub fn present(evidence: &Screened) -> Self {
        Self { tick: evidence.tick(evidence.present()), unsearched_after: None }
    }

    pub fn early(topology: &Topology, evidence: &Screened, effort: u32) -> Self {
        let present = Self::present(evidence);
        let allowance = ALLOWANCE * effort.isqrt() as usize;
        let mut searched =
            effort as usize * if evidence.has_one_cluster() { CROWD + 1 } else { SEARCHED };
        let mut signs = signs::gather(topology, evidence, present.tick, searched);
        // The outbreak may lie behind a long run of false alarms.
        let is_noisy =
            |signs: &[Sign]| 10 * signs.iter().filter(|sign| !sign.borne_out).count() > signs.len();
        while signs.len() == searched && searched < MOST_SEARCHED && is_noisy(&signs) {
            searched *= 4;
            signs = signs::gather(topology, evidence, present.tick, searched);
        }
        let ticks: Vec<Tick> =
            signs.iter().filter(|sign| sign.borne_out).map(|sign| sign.tick).collect();
        let Some(&enough) = ticks.get(allowance - 1) else { return present };

        // A first burst is a new signature at work, and the hosts that it is slow to report are
        // as old as those in the burst.
        let burst = ticks.partition_point(|&tick| tick == ticks[0]);
        let wanted = ticks.get(burst * 5 / 2).copied().unwrap_or(present.tick);
        let uncrowded = ticks.get(CROWD * effort as usize).map_or(Tick::MAX, |crowded| crowded - 1);
        let mut tick = wanted.min(uncrowded).max(enough);
        if evidence.model.max_sources == Some(1) {
            return Self { tick, unsearched_after: None };
        }

        // A lone sign may be a false alarm, which is no reason to wait for it.
        let least = if evidence.model.false_alarm_rate == Some(0.0) { 1 } else { 2 };
        let mut sizes = vec![0; signs.len()];

        for sign in &signs {
            sizes[sign.cluster] += 1;
            if (least..=CLUSTER_ALLOWANCE).contains(&sizes[sign.cluster]) {
                tick = tick.max(sign.tick);
            }
        }
        Self { tick, unsearched_after: signs.get(searched - 1).map(|sign| sign.tick) }
    }
}
