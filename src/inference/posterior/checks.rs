//! Ranks hosts by what examining them would tell about the source.
//!
//! An examination shows a host's slot of infection. The gain is the rise in the probability that
//! the true source is then given, averaged over the sources and over what could be found.

use foldhash::{HashMap, HashMapExt};

use super::answer::{Basis, Check, Checks};
use super::problem::Problem;
use super::sampler::Outcome;
use super::sampler::tally::Tally;
use crate::evidence::Verdict;
use crate::topology::HostId;

/// A smaller gain is lost in the sampler's noise.
const LEAST_GAIN: f64 = 1e-4;

pub fn read(problem: &Problem, outcome: &Outcome, basis: Basis) -> Checks {
    let trace = outcome.trace();
    let entries: f64 = outcome.tally.sites.iter().flat_map(|site| &site.entered).sum();
    let source: HashMap<HostId, f64> =
        trace.sources.iter().map(|(host, slots)| (*host, slots.iter().sum())).collect();
    let probability = |host| source.get(&host).copied().unwrap_or(0.0);
    // A draw names the site where the worm entered the region. Only this share of that is the
    // site itself, and the rest is spread thinly upstream.
    let own: Vec<f64> = (problem.sites.iter().zip(&outcome.tally.sites))
        .map(|(site, tally)| probability(site.host) / tally.entered.iter().sum::<f64>().max(1e-12))
        .collect();

    let before = sharpness(&outcome.halves, &own, |_| 0);
    let mut checks: Vec<Check> = (problem.sites.iter().enumerate())
        .map(|(index, site)| Check {
            host: site.host,
            gain: sharpness(&outcome.halves, &own, |slots| slots[index]) - before,
            source_probability: probability(site.host),
        })
        .collect();
    // A silent host outside the region is found to be the source, or else is struck off.
    let outside = source.iter().filter(|(host, _)| problem.place(**host).is_none());
    checks.extend(outside.map(|(&host, &source_probability)| {
        let share = source_probability / entries;
        Check { host, gain: share * (1.0 - share), source_probability }
    }));
    checks.retain(|check| check.gain >= LEAST_GAIN && !is_dated(problem, check.host));
    checks.sort_unstable_by(|a, b| b.gain.total_cmp(&a.gain).then(a.host.cmp(&b.host)));
    Checks { hosts: checks, basis: Some(basis) }
}

/// Whether an examination has already said all that one can.
fn is_dated(problem: &Problem, host: HostId) -> bool {
    problem.evidence.findings.get(&host).into_iter().flatten().any(|finding| {
        match finding.verdict {
            Verdict::Infected { since } => since.is_some(),
            Verdict::Clean => problem.evidence.tick(finding.at) >= problem.grid().horizon(),
            Verdict::Contained | Verdict::AttackedFromOutside => false,
        }
    })
}

/// The expected probability of the true source, once `finding` is known. Each half of the chains
/// is scored on the other's draws, since a half that scored itself would reward mere noise.
fn sharpness(halves: &[Tally; 2], own: &[f64], finding: impl Fn(&[u8]) -> u8) -> f64 {
    let mut joint: HashMap<(u8, usize), [f64; 2]> = HashMap::new();
    let mut found = [[0.0; 2]; 256];
    for (half, tally) in halves.iter().enumerate() {
        let total: f64 = tally.states.iter().map(|draw| draw.weight).sum();
        for draw in &tally.states {
            let finding = finding(&draw.slots);
            joint.entry((finding, draw.source)).or_default()[half] += draw.weight / total;
            found[usize::from(finding)][half] += draw.weight / total;
        }
    }
    let mut terms: Vec<_> = joint.into_iter().collect();
    terms.sort_unstable_by_key(|term| term.0);
    (terms.into_iter())
        .map(|((finding, source), [first, second])| {
            let either = found[usize::from(finding)].iter().sum::<f64>() / 2.0;
            first * second / either * own[source].powi(2)
        })
        .sum()
}
