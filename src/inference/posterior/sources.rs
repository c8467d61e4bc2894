//! Reads the likely entry points off a run.

use super::answer::{Basis, CREDIBLE_LEVEL, Candidate, Sources};
use super::basis::moment;
use super::problem::{Goal, Problem};
use super::sampler::Outcome;
use super::sampler::tally::SiteTally;

/// A source more likely than this is clear.
const CLEAR: f64 = 0.7;
/// A host less likely than this is no candidate.
const LEAST_PROBABILITY: f64 = 1e-7;

pub fn read(problem: &Problem, outcome: &Outcome, basis: Basis) -> Sources {
    let entered = widened(problem, outcome);
    let trace = outcome.upstream.trace(entered.iter().map(Vec::as_slice));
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

/// Whether one site is probably the source itself, so that a closer look would change little.
pub fn are_clear(outcome: &Outcome) -> bool {
    let sites = outcome.tally.sites.iter().enumerate();
    let own = |(site, tally): (usize, &SiteTally)| outcome.upstream.own_share(site, &tally.entered);
    outcome.agreement.agreed && sites.map(own).any(|probability| probability > CLEAR)
}

fn mass(candidates: &[Candidate]) -> f64 {
    candidates.iter().map(|candidate| candidate.probability).sum()
}

/// Each site's probability of being entered, by slot. Chains that disagree have each seen only part
/// of the answer, and none knows its part's true share. A power below 1 keeps the order of the
/// sites, and moves probability to the less likely ones.
fn widened(problem: &Problem, outcome: &Outcome) -> Vec<Vec<f64>> {
    let mut entered: Vec<Vec<f64>> =
        outcome.tally.sites.iter().map(|site| site.entered.clone()).collect();
    let disagreement =
        if outcome.agreement.agreed { 0.0 } else { outcome.agreement.error.min(0.12) };
    let left_out = if problem.goal == Goal::HiddenSources { problem.left_out() } else { 0.0 };
    let power =
        1.0 / (1.0 + super::dial("FLAT", 8.0) * disagreement + super::dial("FL", 1.0) * left_out);
    if power < 1.0 {
        let totals: Vec<f64> = entered.iter().map(|slots| slots.iter().sum()).collect();
        let widened = totals.iter().map(|total| total.powf(power));
        let scale = totals.iter().sum::<f64>() / widened.clone().sum::<f64>();
        for ((slots, total), widened) in entered.iter_mut().zip(&totals).zip(widened) {
            slots
                .iter_mut()
                .filter(|share| **share > 0.0)
                .for_each(|share| *share *= scale * widened / total);
        }
    }
    entered
}
