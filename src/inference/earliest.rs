//! The baseline that blames the first report.

use foldhash::HashSet;

use crate::evidence::{Moment, Timeline, Verdict};
use crate::topology::HostId;

/// A reported host.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub host: HostId,
    /// Its first report, or the `since` of a finding if that is earlier.
    pub at: Moment,
    /// `1 / (1 + n)`, where `n` hosts were reported strictly earlier. It is no probability.
    pub score: f64,
}

/// The first `limit` hosts to be reported or found infected. Ties keep the topology's order.
pub fn rank(timeline: &Timeline, limit: usize) -> Vec<Candidate> {
    let alerts = timeline.alerts().map(|alert| (alert.at, alert.host));
    let findings = timeline.findings().filter_map(|finding| match finding.verdict {
        Verdict::Infected { since } => {
            Some((since.map_or(finding.at, |since| since.min(finding.at)), finding.host))
        }
        _ => None,
    });
    let mut sightings: Vec<_> = first_of_each(alerts).take(limit).chain(findings).collect();
    sightings.sort_unstable();

    let mut ranking: Vec<Candidate> = Vec::new();
    for (at, host) in first_of_each(sightings.into_iter()).take(limit) {
        let tied = ranking.last().filter(|last| last.at == at);
        let score = tied.map_or(1.0 / (1 + ranking.len()) as f64, |last| last.score);
        ranking.push(Candidate { host, at, score });
    }
    ranking
}

fn first_of_each(
    sightings: impl Iterator<Item = (Moment, HostId)>,
) -> impl Iterator<Item = (Moment, HostId)> {
    let mut seen = HashSet::default();
    sightings.filter(move |&(_, host)| seen.insert(host))
}
