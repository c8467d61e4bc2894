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
    warm_up: usize,
    /// The sweeps of the first round; each further round has twice those of the one before.
    first_round: usize,
    most_sweeps: usize,
    /// Stop once no probability has a standard error above this.
    tolerance: f64,
}

/// Above this standard error the chains do not tell one story.
const DISAGREEMENT: f64 = 0.05;

impl Plan {
    fn new(problem: &Problem, effort: u32) -> Self {
        let edges: usize = problem.sites.iter().map(|site| site.neighbours.len()).sum();
        let sweep_cost = problem.slots() * (problem.sites.len() + edges / 16);
        let (tolerance, work) = match problem.goal {
            // With nothing summed out, this is the only error there is, and sweeps are cheap.
            _ if problem.is_whole_network() => (0.004, 1_500_000),
            Goal::Sources if problem.learns_upstream() => {
                (dial("LTOL", 0.035), dial("LWORK", 1.5e6) as usize)
            }
            Goal::Sources => (dial("TOL", 0.025), dial("WORK", 4e6) as usize),
            Goal::HiddenSources => (0.025, dial("HWORK", 4e6) as usize),
            Goal::Checks => (0.008, 3_000_000),
            Goal::Outbreak => (0.035, 1_000_000),
        };
        let packs = 2 * effort.isqrt() as usize;
        // Many reports at once leave the early outbreak free, and it is slow to settle.
        let burst =
            problem.window.signs.iter().find(|&&signs| signs > 0.0).map_or(1.0, |signs| *signs);
        let settling = f64::from(burst / 8.0)
            .powf(dial("BP", 1.0))
            .max(if problem.learns_upstream() { dial("LW", 2.0) } else { 1.0 });
        let affordable = work / sweep_cost;
        let warm_up = ((dial("WARM", 6.0) * settling) as usize).min(affordable / 4).max(6);
        let least = if problem.is_whole_network() { affordable / 24 } else { 0 };
        let first_round = ((dial("FIRST", 2.5) * warm_up as f64) as usize).max(least);
        let most_sweeps = affordable.max(3 * first_round) * effort as usize * 2 / packs;
        Self {
            packs,
            warm_up,
            first_round,
            most_sweeps,
            tolerance: tolerance / f64::from(effort).sqrt(),
        }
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
    // The first look upstream is one edge deep, since no chain yet knows where to look further.
    let shallow = Upstream::new(problem, &packs[0].typical(), &vec![0.0; problem.sites.len()]);
    let starts: Vec<Vec<f32>> = (packs.par_iter_mut())
        .map(|pack| {
            pack.set_upstream(&shallow);
            pack.scatter(plan.warm_up / 3, cancel)?;
            pack.warm_up(plan.warm_up, cancel)
        })
        .collect::<Result<_, _>>()?;
    let mean =
        |site: usize| starts.iter().map(|starts| starts[site]).sum::<f32>() / plan.packs as f32;
    let entered: Vec<f32> =
        (0..problem.sites.len()).map(|site| mean(site) + dial("EF", 0.002) as f32).collect();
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
