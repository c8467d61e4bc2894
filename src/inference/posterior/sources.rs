//! Reads the likely entry points off a run.

use super::answer::{Basis, CREDIBLE_LEVEL, Candidate, Sources};
use super::basis::moment;
use super::problem::Problem;
use super::sampler::Outcome;

/// How much the probability that sampling misplaced, and the roughness of the region, each widen
/// an answer. Both were set by the log score of simulated outbreaks.
const WIDENING: (f64, f64) = (3.0, 0.17);
/// A host less likely than this is no candidate.
const LEAST_PROBABILITY: f64 = 1e-7;

pub fn read(problem: &Problem, outcome: &Outcome, basis: Basis) -> Sources {
    let trace = outcome.trace();
    let mut candidates: Vec<Candidate> = (trace.sources.iter())
        .map(|(host, slots)| (*host, slots, slots.iter().sum::<f64>().min(1.0)))
        .filter(|candidate| candidate.2 >= LEAST_PROBABILITY)
        .map(|(host, slots, probability)| Candidate {
            host,
            probability,
            infected: moment(problem, slots),
        })
        .collect();
    candidates
        .sort_unstable_by(|a, b| b.probability.total_cmp(&a.probability).then(a.host.cmp(&b.host)));

    widen(&mut candidates, problem, outcome);

    let mut left = CREDIBLE_LEVEL * mass(&candidates);
    let needed = candidates.iter().take_while(|candidate| {
        let short = left > 1e-9;
        left -= candidate.probability;
        short
    });
    let counts = &outcome.tally.entry_counts;
    let most = counts.iter().rposition(|&probability| probability > 0.0).unwrap_or(0);
    Sources {
        credible: needed.count(),
        candidates,
        entry_points: counts[1..=most].to_vec(),
        basis: Some(basis),
    }
}

fn mass(candidates: &[Candidate]) -> f64 {
    candidates.iter().map(|candidate| candidate.probability).sum()
}

/// Chains that differ have each seen only part of the answer, and a region that lacks go-betweens
/// overlooks some histories. A power below 1 keeps the order, and moves probability to the less
/// likely hosts. The clearer the first candidate, the less there is to move.
fn widen(candidates: &mut [Candidate], problem: &Problem, outcome: &Outcome) {
    let Some(first) = candidates.first() else { return };
    let doubt = WIDENING.0 * outcome.misplaced.min(0.25) + WIDENING.1 * problem.roughness();
    let power = 1.0 / (1.0 + doubt * (1.0 - first.probability));
    let before = mass(candidates);
    candidates
        .iter_mut()
        .for_each(|candidate| candidate.probability = candidate.probability.powf(power));
    let factor = before / mass(candidates);
    candidates.iter_mut().for_each(|candidate| candidate.probability *= factor);
}
