//! Describes what a run rests on: the fields it learned, the alerts it doubts, and what did not fit.

use foldhash::HashSet;

use super::answer::{Basis, CREDIBLE_LEVEL, Doubt, Estimate, Field, Fields, Note};
use super::horizon::Horizon;
use super::problem::Problem;
use super::sampler::Outcome;
use super::sampler::tally::RatesDraw;
use crate::evidence::{Moment, When};
use crate::topology::HostId;

/// The shares of probability below an estimate's median, low end and high end.
const SHARES: [f64; 3] = [0.5, (1.0 - CREDIBLE_LEVEL) / 2.0, (1.0 + CREDIBLE_LEVEL) / 2.0];
/// A silent infection that the model gives less chance than this does not fit it.
const IMPLAUSIBLE: f32 = 1e-4;

pub fn basis(problem: &Problem, outcome: &Outcome) -> Basis {
    let evidence = problem.evidence;
    let evidence_until = evidence.scale.end(problem.grid().horizon()).min(evidence.present());
    let mut notes = evidence.notes.clone();
    let hosts = probable(problem, |site| outcome.tally.sites[site].jumped);
    let may_jump = problem.model.missing_edge_rate != Some(0.0) && !problem.is_vast();
    notes.extend((may_jump && !hosts.is_empty()).then_some(Note::OffMap { hosts }));
    let hosts = probable(problem, |site| unexplained_silence(problem, outcome, site));
    notes.extend((!hosts.is_empty()).then_some(Note::UnexplainedSilence { hosts }));
    let Horizon { background, unsearched_after, .. } = problem.horizon;
    notes.extend(background.start().map(|start| {
        let signs = evidence.signs(|_, _| true).take_while(|sign| sign.0 < start);
        let hosts = signs.filter(|sign| problem.place(sign.1).is_none()).count();
        Note::Background { hosts, until: evidence.scale.start(start) }
    }));
    let unsearched = unsearched_after.map(|tick| evidence.scale.start(tick));
    notes.extend(unsearched.map(|after| Note::LaterEntriesUnsearched { after }));
    Basis {
        scale: evidence.scale,
        present: evidence.present(),
        evidence_until,
        fields: fields(problem, &outcome.tally.rates),
        agreement: outcome.agreement,
        doubts: doubts(problem, outcome, evidence_until),
        notes,
    }
}

/// The hosts of the sites whose `probability` is above a half.
pub fn probable(problem: &Problem, probability: impl Fn(usize) -> f64) -> Vec<HostId> {
    let sites = (0..problem.sites.len()).filter(|&site| probability(site) > 0.5);
    sites.map(|site| problem.sites[site].host).collect()
}

/// When something happened, from its weight in each slot.
pub fn moment(problem: &Problem, weights: &[f64]) -> Estimate<Moment> {
    let [median, low, high] = SHARES.map(|share| problem.grid().quantile(weights, share));
    let scale = problem.evidence.scale;
    let last = scale.end(high).min(problem.evidence.present());
    Estimate { median: scale.start(median), low: scale.start(low), high: last }
}

fn unexplained_silence(problem: &Problem, outcome: &Outcome, index: usize) -> f64 {
    let site = &problem.sites[index];
    if site.alarms.any() || site.miss.is_some() {
        return 0.0;
    }
    let slots = outcome.tally.sites[index].infected.iter().zip(&outcome.typical.silence);
    slots.filter(|(_, silence)| **silence < IMPLAUSIBLE).map(|(infected, _)| infected).sum()
}

fn doubts(problem: &Problem, outcome: &Outcome, until: Moment) -> Vec<Doubt> {
    let mut seen = HashSet::default();
    let alerts = problem.evidence.alerts().take_while(|alert| alert.at <= until);
    (alerts.filter(|alert| seen.insert((alert.host, alert.at))))
        .filter_map(|alert| {
            let tick = problem.evidence.tick(alert.at);
            let Some(site) = problem.place(alert.host) else {
                let is_false = problem.horizon.background.dismisses(tick, alert.host);
                return is_false.then_some(Doubt {
                    host: alert.host,
                    at: alert.at,
                    probability: 1.0,
                });
            };
            let sightings = &problem.sites[site].alarms.sightings;
            let truth: f64 = (sightings.iter().zip(&outcome.tally.sites[site].first_true))
                .take_while(|(sighting, _)| problem.grid().first_tick(sighting.slot) <= tick)
                .map(|(_, probability)| probability)
                .sum();
            Some(Doubt {
                host: alert.host,
                at: alert.at,
                probability: (1.0 - truth).clamp(0.0, 1.0),
            })
        })
        .collect()
}

fn fields(problem: &Problem, draws: &[RatesDraw]) -> Fields {
    let model = problem.model;
    let field = |given: Option<f64>, value: fn(&RatesDraw) -> f32| {
        given.map_or_else(|| Field::Learned(estimate(draws, value, f64::from)), Field::Given)
    };
    let watched = |slot: f32| {
        let start = problem.evidence.scale.start(problem.grid().first_tick(slot as usize));
        (slot > 0.0).then_some(start)
    };
    Fields {
        spread_rate: field(model.spread_rate, |draw| draw.spread),
        detection_delay: field(model.detection_delay, |draw| draw.delay),
        false_negative_rate: field(model.false_negative_rate, |draw| draw.miss),
        false_alarm_rate: field(model.false_alarm_rate, |draw| draw.false_alarm),
        missing_edge_rate: field(model.missing_edge_rate, |draw| draw.missing_edge),
        watch_from: match model.watch_from.map(When::moment) {
            None => Field::Learned(estimate(draws, |draw| draw.watch_from, watched)),
            given => Field::Given(given),
        },
    }
}

fn estimate<T>(
    draws: &[RatesDraw],
    value: impl Fn(&RatesDraw) -> f32,
    convert: impl Fn(f32) -> T,
) -> Estimate<T> {
    let mut values: Vec<(f32, f64)> = draws.iter().map(|draw| (value(draw), draw.weight)).collect();
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let total: f64 = values.iter().map(|value| value.1).sum();
    let [median, low, high] = SHARES.map(|share| {
        let mut left = share * total;
        let reached = values.iter().find(|value| {
            left -= value.1;
            left <= 0.0
        });
        convert(reached.or(values.last()).map_or(0.0, |value| value.0))
    });
    Estimate { median, low, high }
}
