use wormtrace::evidence::{Finding, Timeline, Verdict};
use wormtrace::inference::earliest::rank;

use crate::cases::alert;

#[test]
fn hosts_are_ranked_by_their_first_sighting_and_ties_share_a_score() {
    let mut timeline = Timeline::default();
    for (host, at) in [(4, 9), (2, 5), (4, 3), (1, 5), (4, 4), (3, 8)] {
        timeline.add_alerts([alert(host, at)]);
    }
    timeline.add_findings([Finding { at: 1, host: 5, verdict: Verdict::Clean }]);
    timeline.add_findings([Finding {
        at: 9,
        host: 3,
        verdict: Verdict::Infected { since: Some(2) },
    }]);

    let ranked = |limit| -> Vec<_> {
        rank(&timeline, limit).iter().map(|first| (first.host, first.at, first.score)).collect()
    };
    assert_eq!(ranked(9), [(3, 2, 1.0), (4, 3, 0.5), (1, 5, 1.0 / 3.0), (2, 5, 1.0 / 3.0)]);
    assert_eq!(ranked(1), [(3, 2, 1.0)]);
}
