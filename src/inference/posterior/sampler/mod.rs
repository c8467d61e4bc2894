//! Runs the chains until they agree or the work is spent.
//!
//! Work is counted, never timed, and each pack has a random stream of its own, so the result is
//! the same on any number of threads.

mod census;
mod counts;
mod draw;
mod entries;
mod lanes;
mod learning;
mod pack;
mod plan;
mod rates;
mod state;
mod surroundings;
mod tables;
pub mod tally;
mod trees;
mod tuning;

use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use self::lanes::LANES;
use self::pack::Pack;
use self::plan::Plan;
use self::tally::Tally;
use super::answer::Agreement;
use super::problem::{Goal, Problem};
use super::upstream::{Trace, Typical, Upstream};
use crate::inference::{Cancel, Cancelled};

/// What the chains found.
pub struct Outcome {
    /// Its weights add up to 1, unless the model allowed no draw at all.
    pub tally: Tally,
    /// The same, for each half of the packs.
    pub halves: [Tally; 2],
    pub agreement: Agreement,
    /// About how much probability sampling has put on the wrong sites.
    pub misplaced: f64,
    pub upstream: Upstream,
    pub typical: Typical,
}

impl Outcome {
    /// Where the worm was before it reached the region.
    pub fn trace(&self) -> Trace {
        self.upstream.trace(self.tally.sites.iter().map(|site| &site.entered[..]))
    }
}

/// Above this standard error the chains do not tell one story.
const DISAGREEMENT: f64 = 0.05;
/// The search upstream takes every site to have at least this chance of being entered.
const LEAST_ENTERED: f32 = 0.002;

pub fn run(problem: &Problem, effort: u32, cancel: &Cancel) -> Result<Outcome, Cancelled> {
    dispatch!(Level::new(), simd => run_packs(simd, problem, &Plan::new(problem, effort), cancel))
}

fn run_packs<S: Simd>(
    simd: S,
    problem: &Problem,
    plan: &Plan,
    cancel: &Cancel,
) -> Result<Outcome, Cancelled> {
    let start = |seed| {
        let mut pack = Pack::new(simd, problem, seed as u64);
        // The first look upstream is one edge deep, since no chain yet knows where to look further.
        pack.set_upstream(&Upstream::new(
            problem,
            &pack.typical(),
            &vec![0.0; problem.sites.len()],
        ));
        pack.scatter(plan.warm_up / 3, cancel)?;
        pack.warm_up(plan.warm_up, cancel).map(|starts| (pack, starts))
    };
    let (mut packs, starts): (Vec<_>, Vec<_>) =
        (0..plan.packs).into_par_iter().map(start).collect::<Result<_, _>>()?;
    let mean =
        |site: usize| starts.iter().map(|starts| starts[site]).sum::<f32>() / plan.packs as f32;
    let entered: Vec<f32> =
        (0..problem.sites.len()).map(|site| mean(site) + LEAST_ENTERED).collect();
    let typical = packs[0].typical();
    let upstream = Upstream::new(problem, &typical, &entered);

    let mut kept = vec![Tally::new(problem); plan.packs];
    let (mut sweeps, mut round) = (plan.warm_up * 4 / 3, plan.first_round);
    let mut warm_up = plan.warm_up / 3;
    loop {
        // Each round is pooled with the one before, and all that came earlier counts as warm-up.
        let pooled: Vec<Tally> = (packs.par_iter_mut().zip(&mut kept))
            .map(|(pack, kept)| {
                if kept.draws == 0 {
                    pack.set_upstream(&upstream);
                }
                pack.warm_up(warm_up, cancel)?;
                let latest = pack.sample(round, cancel)?;
                Ok(pool(problem, &[&std::mem::replace(kept, latest), kept]))
            })
            .collect::<Result<_, _>>()?;
        sweeps += warm_up + round;
        let mut errors = standard_errors(&pooled);
        // Among thousands of hosts a few always lag, and say little of the rest.
        let lagging = if problem.goal == Goal::Outbreak { errors.len() / 25 } else { 0 };
        let error = *errors.select_nth_unstable_by(lagging, |a, b| b.total_cmp(a)).1;
        if error <= plan.tolerance || sweeps + round > plan.most_sweeps {
            let agreement = Agreement {
                agreed: error <= DISAGREEMENT,
                error,
                chains: LANES * plan.packs,
                sweeps,
                hosts: problem.sites.len(),
            };
            let (first, second) = pooled.split_at(plan.packs / 2);
            let halves = [first, second].map(|half| pool(problem, &Vec::from_iter(half)));
            let tally = pool(problem, &[&halves[0], &halves[1]]);
            return Ok(Outcome {
                tally,
                halves,
                agreement,
                misplaced: errors.iter().sum::<f64>() / 2.0,
                upstream,
                typical,
            });
        }
        warm_up = round / 4;
        round = (2 * round).min(plan.most_sweeps - sweeps);
    }
}

/// Weights under different tunings are not comparable, so each part counts by its allowed draws.
fn pool(problem: &Problem, parts: &[&Tally]) -> Tally {
    let allowed: usize = parts.iter().map(|part| part.allowed).sum();
    let mut pooled = Tally::new(problem);
    for part in parts {
        let factor = part.allowed as f64 / allowed as f64 / part.weight();
        pooled.absorb(part, if part.allowed > 0 { factor } else { 0.0 });
    }
    pooled
}

/// The standard error of each site's probability, taking the chains as independent.
fn standard_errors(packs: &[Tally]) -> Vec<f64> {
    let total: f64 = packs.iter().map(Tally::weight).sum();
    let weights = || packs.iter().flat_map(|pack| pack.chain_weights);
    // The sum of squares below is too small where a few chains hold all the weight.
    let chains = total * total / weights().map(|weight| weight * weight).sum::<f64>();
    if total == 0.0 || chains < 4.0 {
        return vec![0.5];
    }
    let squares = |site: usize| {
        let hits = || packs.iter().flat_map(|pack| pack.sites[site].by_chain);
        let mean = hits().sum::<f64>() / total;
        hits().zip(weights()).map(|(hit, weight)| (hit - mean * weight).powi(2)).sum::<f64>()
    };
    (0..packs[0].sites.len()).map(|site| squares(site).sqrt() / total).collect()
}
