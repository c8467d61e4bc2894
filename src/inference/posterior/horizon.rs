//! Decides how much of the evidence the question of the source needs.
//!
//! The first reports decide it. Leaving out everything after some tick loses a little information
//! and adds no bias, since it is simply the question as it stood then.

use super::background::Background;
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

/// The evidence that a question uses.
pub struct Horizon<'a> {
    /// The last tick whose alerts are used.
    pub tick: Tick,
    /// The signs up to then that may be the outbreak's.
    pub signs: Vec<Sign>,
    pub background: &'a Background,
    /// The tick at which the search for further entry points stopped short, if it did.
    pub unsearched_after: Option<Tick>,
}

impl<'a> Horizon<'a> {
    /// All of it.
    pub fn present(topology: &Topology, evidence: &Screened, background: &'a Background) -> Self {
        let signs = evidence.signs(|tick, host| !background.dismisses(tick, host));
        let signs = signs::judge(topology, evidence, |host| background.has(host), signs);
        Self { tick: evidence.tick(evidence.present()), signs, background, unsearched_after: None }
    }

    /// As much as decides the source.
    pub fn early(
        topology: &Topology,
        evidence: &Screened,
        background: &'a Background,
        effort: u32,
    ) -> Self {
        let signs = || evidence.signs(|_, host| !background.is_far(host));
        let most = effort as usize * if evidence.has_one_cluster() { CROWD + 1 } else { SEARCHED };
        let searched =
            signs::judge(topology, evidence, |host| background.has(host), signs().take(most));
        let present = evidence.tick(evidence.present());
        let (mut tick, mut unsearched_after) =
            (enough(&searched, effort).unwrap_or(present).min(present), None);

        if tick < present && evidence.model.max_sources != Some(1) {
            // A lone sign may be a false alarm, which is no reason to wait for it.
            let least = if evidence.model.false_alarm_rate == Some(0.0) { 1 } else { 2 };
            let mut sizes = vec![0; searched.len()];
            for sign in searched.iter().filter(|sign| !background.has(sign.host)) {
                sizes[sign.cluster] += 1;
                if (least..=CLUSTER_ALLOWANCE).contains(&sizes[sign.cluster]) {
                    tick = tick.max(sign.tick);
                }
            }
            unsearched_after = searched.get(most - 1).map(|sign| sign.tick);
        }
        // They are judged again as they stood then, before one cluster came to dwarf the others.
        let signs = signs().take_while(|sign| sign.0 <= tick);
        let signs = signs::judge(topology, evidence, |host| background.has(host), signs);
        Self { tick, signs, background, unsearched_after }
    }
}

/// The tick by which enough signs bear each other out, if there is one.
fn enough(signs: &[Sign], effort: u32) -> Option<Tick> {
    let ticks: Vec<Tick> =
        signs.iter().filter(|sign| sign.borne_out).map(|sign| sign.tick).collect();
    let &enough = ticks.get(ALLOWANCE * effort.isqrt() as usize - 1)?;
    // A first burst is a new signature at work, and the hosts that it is slow to report are as old
    // as those in the burst.
    let burst = ticks.partition_point(|&tick| tick == ticks[0]);
    let wanted = ticks.get(burst * 5 / 2).copied().unwrap_or(Tick::MAX);
    let uncrowded = ticks.get(CROWD * effort as usize).map_or(Tick::MAX, |crowded| crowded - 1);
    Some(wanted.min(uncrowded).max(enough))
}
