//! Reads the likely entry points off a run.

use super::answer::{Basis, CREDIBLE_LEVEL, Candidate, Sources};
use super::basis::moment;
use super::problem::Problem;
use super::sampler::Outcome;

/// A host less likely than this is no candidate.
const LEAST_PROBABILITY: f64 = 1e-7;

pub fn read(problem: &Problem, outcome: &Outcome, basis: Basis) -> Sources {
    let trace = outcome.upstream.trace(outcome.tally.sites.iter().map(|site| &site.entered[..]));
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
    if !outcome.agreement.agreed {
        flatten(&mut candidates, outcome.agreement.error);
    }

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

/// Chains that disagree have each seen only part of the answer, and none knows its part's true
/// share. A power below 1 keeps the order, and moves probability to the less likely hosts.
fn flatten(candidates: &mut [Candidate], error: f64) {
    let before = mass(candidates);
    let power = 1.0 / (1.0 + super::dial("FLAT", 3.0) * error.min(0.2));
    candidates
        .iter_mut()
        .for_each(|candidate| candidate.probability = candidate.probability.powf(power));
    let factor = before / mass(candidates);
    candidates.iter_mut().for_each(|candidate| candidate.probability *= factor);
}
