//! Notices when the given model cannot explain the reports, and finds the fields to give up.

use super::basis::probable;
use super::priors;
use super::problem::Problem;
use super::problem::site::Site;
use super::sampler::Outcome;
use super::screen::Screened;
use crate::evidence::{Model, When};
use crate::topology::HostId;

/// The model does not fit where it allows less than this share of the chains' draws.
const LEAST_ALLOWED: f64 = 0.02;

/// The hosts whose reports the model cannot explain, if there are any.
pub fn unexplained(problem: &Problem, outcome: &Outcome) -> Option<Vec<HostId>> {
    let tally = &outcome.tally;
    if (tally.allowed as f64) < LEAST_ALLOWED * tally.draws as f64 {
        // Each part that needs a source of its own has one, so name the likeliest few.
        let most = tally.sites.iter().map(|site| site.excess).fold(1.0, f64::max);
        return Some(probable(problem, |site| 2.0 * tally.sites[site].excess / most));
    }
    let trusted = problem.model.false_alarm_rate == Some(0.0);
    let seen_from = problem.model.watch_from.iter().chain(&problem.model.not_before);
    let seen_from = seen_from.map(|when| problem.evidence.tick(when.moment())).max();
    let too_early =
        |site: &Site| site.alarms.first.zip(seen_from).is_some_and(|(first, from)| first < from);
    // A few alerts from before the sensors could see are false alarms; most of them cannot be.
    let reported = problem.sites.iter().filter(|site| site.alarms.any());
    let mostly_early =
        2 * reported.clone().filter(|site| too_early(site)).count() > reported.count();
    let denied = probable(problem, |index| match &problem.sites[index] {
        site if too_early(site) => f64::from(trusted || mostly_early),
        site if trusted && site.alarms.any() && !problem.is_vast() => {
            1.0 - tally.sites[index].first_true[0]
        }
        _ => 0.0,
    });
    (!denied.is_empty()).then_some(denied)
}

/// The model without the fields that can make reports impossible, and the names of those fields.
pub fn relaxed(evidence: &Screened) -> (Model, Vec<&'static str>) {
    let mut model = evidence.model.clone();
    let first = evidence.first_sign().map(|moment| evidence.tick(moment));
    let too_late = |when: &mut When| Some(evidence.tick(when.moment())) > first;
    let dropped = [
        ("false_alarm_rate", model.false_alarm_rate.take_if(|rate| *rate == 0.0).is_some()),
        ("missing_edge_rate", model.missing_edge_rate.take_if(|rate| *rate == 0.0).is_some()),
        ("false_negative_rate", model.false_negative_rate.take_if(|rate| *rate == 1.0).is_some()),
        ("max_sources", model.max_sources.take_if(|most| *most < priors::MAX_SOURCES).is_some()),
        ("watch_from", model.watch_from.take_if(too_late).is_some()),
        ("not_before", model.not_before.take_if(too_late).is_some()),
    ];
    let fields: Vec<_> =
        dropped.into_iter().filter_map(|(field, gone)| gone.then_some(field)).collect();
    if !fields.is_empty() {
        return (model, fields);
    }
    // Nothing forbade the reports outright, so some rate is too far from them to compute with.
    let rates = [
        ("spread_rate", &mut model.spread_rate),
        ("detection_delay", &mut model.detection_delay),
        ("false_negative_rate", &mut model.false_negative_rate),
        ("false_alarm_rate", &mut model.false_alarm_rate),
        ("missing_edge_rate", &mut model.missing_edge_rate),
    ];
    let fields = rates.into_iter().filter_map(|(field, rate)| rate.take().map(|_| field)).collect();
    (model, fields)
}
