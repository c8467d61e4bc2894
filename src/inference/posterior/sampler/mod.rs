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
mod rates;
mod state;
mod surroundings;
mod tables;
pub mod tally;
mod trees;

use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use self::lanes::LANES;
use self::pack::Pack;
use self::tally::Tally;
use super::answer::Agreement;
use super::dial;
use super::problem::{Goal, Problem};
use super::upstream::{Typical, Upstream};
use crate::inference::{Cancel, Cancelled};

/// What the chains found.
pub struct Outcome {
    /// Its weights add up to 1, unless the model allowed no draw at all.
    pub tally: Tally,
    /// The same, for each half of the packs.
    pub halves: [Tally; 2],
    pub agreement: Agreement,
    pub upstream: Upstream,
    pub typical: Typical,
}

/// How long to run.
struct Plan {
    packs: usize,
    /// The sweeps of the first round; each further round has twice those of the one before.
    first_round: usize,
    most_sweeps: usize,
    /// Stop once no probability has a standard error above this.
    tolerance: f64,
}

/// Above this standard error the chains do not tell one story.
const DISAGREEMENT: f64 = 0.04;

impl Plan {
    fn new(problem: &Problem, effort: u32) -> Self {
        let edges: usize = problem.sites.iter().map(|site| site.neighbours.len()).sum();
        let sweep_cost = problem.slots() * (problem.sites.len() + edges / 16);
        let (tolerance, work) = match problem.goal {
            // With nothing summed out, this is the only error there is, and sweeps are cheap.
            _ if problem.is_whole_network() => (0.004, 1_500_000),
            Goal::Sources => (dial("TOL", 0.02), dial("WORK", 3e6) as usize),
            Goal::Checks => (0.008, 3_000_000),
            Goal::Outbreak => (0.02, 3_000_000),
        };
        let packs = 2 * effort.isqrt() as usize;
        let first_round = dial("FIRST", 16.0) as usize;
        let most_sweeps = (work / sweep_cost).max(3 * first_round) * effort as usize * 2 / packs;
        Self { packs, first_round, most_sweeps, tolerance: tolerance / f64::from(effort).sqrt() }
    }
}

pub fn run(problem: &Problem, effort: u32, cancel: &Cancel) -> Result<Outcome, Cancelled> {
    dispatch!(Level::new(), simd => run_packs(simd, problem, &Plan::new(problem, effort), cancel))
}

fn run_packs<S: Simd>(
    simd: S,
    problem: &Problem,
    plan: &Plan,
    cancel: &Cancel,
) -> Result<Outcome, Cancelled> {
    let mut packs: Vec<_> = (0..plan.packs as u64)
        .map(|seed| Pack::new(simd, problem, seed + dial("SEED", 0.0) as u64))
        .collect();
    let mut typical = packs[0].typical();
    let mut upstream = Upstream::new(problem, &typical);
    let mut kept = vec![Tally::new(problem); plan.packs];
    let (mut sweeps, mut round) = (0, plan.first_round);
    let mut warm_up = dial("WARM", 10.0) as usize;
    if problem.learns_upstream() {
        packs.par_iter_mut().try_for_each(|pack| {
            pack.set_upstream(&upstream);
            pack.warm_up(2 * warm_up, cancel)
        })?;
        sweeps += 2 * warm_up;
        typical = packs[0].typical();
        upstream = Upstream::new(problem, &typical);
    }
    loop {
        // Each round is pooled with the one before, and all that came earlier counts as warm-up.
        let pooled: Vec<Tally> = (packs.par_iter_mut().zip(&mut kept))
            .map(|(pack, kept)| {
                if kept.draws == 0 {
                    pack.set_upstream(&upstream);
                }
                pack.revive(kept);
                pack.warm_up(warm_up, cancel)?;
                let latest = pack.sample(round, cancel)?;
                Ok(pool(problem, &[&std::mem::replace(kept, latest), kept]))
            })
            .collect::<Result<_, _>>()?;
        sweeps += warm_up + round;
        let error = standard_error(&pooled);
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
            return Ok(Outcome { tally, halves, agreement, upstream, typical });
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

/// The largest standard error of any site's probability, taking the chains as independent.
fn standard_error(packs: &[Tally]) -> f64 {
    let total: f64 = packs.iter().map(Tally::weight).sum();
    let weights = || packs.iter().flat_map(|pack| pack.chain_weights);
    // The sum of squares below is too small where a few chains hold all the weight.
    let chains = total * total / weights().map(|weight| weight * weight).sum::<f64>();
    if total == 0.0 || chains < 4.0 {
        return 0.5;
    }
    let squares = |site: usize| {
        let hits = || packs.iter().flat_map(|pack| pack.sites[site].by_chain);
        let mean = hits().sum::<f64>() / total;
        hits().zip(weights()).map(|(hit, weight)| (hit - mean * weight).powi(2)).sum::<f64>()
    };
    (0..packs[0].sites.len()).map(squares).fold(0.0, f64::max).sqrt() / total
}
