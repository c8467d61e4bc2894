//! The posterior over who was infected when, and all that follows from it.
//!
//! `docs/posterior.md` explains the model. A question passes through these steps:
//!
//! 1. `screen` picks the tick and sets wrong clocks aside; `horizon` picks the reports that decide.
//! 2. `problem` lays a grid over time, and picks the region of hosts to follow one by one.
//! 3. `sampler` draws their infection times and the unknown rates, with `upstream` summing over
//!    the sources outside the region.
//! 4. `sources`, `outbreak` and `checks` read the answers off the draws.

mod answer;
mod basis;
mod checks;
mod horizon;
mod outbreak;
mod priors;
mod problem;
mod sampler;
mod screen;
mod signs;
mod sources;
mod upstream;

pub use answer::{
    Agreement, Basis, Belief, CREDIBLE_LEVEL, Candidate, Check, Doubt, Estimate, Field, Fields,
    Note, Outbreak, Sources,
};

use self::horizon::Horizon;
use self::problem::site::Site;
use self::problem::{Goal, Problem};
use self::sampler::Outcome;
use self::screen::Screened;
use super::{Cancel, Cancelled};
use crate::evidence::{Model, Timeline, When};
use crate::topology::{HostId, Topology};

/// The greatest [`Question::effort`].
pub const MAX_EFFORT: u32 = 64;

/// The model does not fit where it allows less than this share of the chains' draws.
const LEAST_ALLOWED: f64 = 0.02;

/// An incident to draw conclusions from. The work runs on the caller's rayon pool.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub topology: &'a Topology,
    /// A checked model, with its moments on the timeline's clock.
    pub model: &'a Model,
    pub timeline: &'a Timeline,
    /// Multiplies the work allowed: from 1, the default, to [`MAX_EFFORT`].
    pub effort: u32,
    pub cancel: &'a Cancel,
}

impl Question<'_> {
    /// Where the worm came in.
    pub fn sources(self) -> Result<Sources, Cancelled> {
        let none = Sources { candidates: vec![], credible: 0, entry_points: vec![], basis: None };
        Ok(self.answer(Goal::Sources, sources::read)?.unwrap_or(none))
    }

    /// Who is infected now, and by whom.
    pub fn outbreak(self) -> Result<Outbreak, Cancelled> {
        let none = Outbreak { hosts: Vec::new(), basis: None };
        Ok(self.answer(Goal::Outbreak, outbreak::read)?.unwrap_or(none))
    }

    /// The hosts whose examination would tell most about the source, best first.
    pub fn next_checks(self) -> Result<Vec<Check>, Cancelled> {
        let read = |problem: &Problem, outcome: &Outcome, _| checks::read(problem, outcome);
        Ok(self.answer(Goal::Checks, read)?.unwrap_or_default())
    }

    fn answer<T>(
        self,
        goal: Goal,
        read: impl FnOnce(&Problem, &Outcome, Basis) -> T,
    ) -> Result<Option<T>, Cancelled> {
        let effort = self.effort.clamp(1, MAX_EFFORT);
        let Some(mut evidence) = Screened::new(self.topology, self.model, self.timeline) else {
            return Ok(None);
        };
        loop {
            let horizon = match goal {
                Goal::Outbreak => Horizon::present(&evidence),
                Goal::Sources | Goal::Checks => Horizon::early(self.topology, &evidence, effort),
            };
            let problem = Problem::new(self.topology, &evidence, horizon.tick, goal, effort);
            let outcome = sampler::run(&problem, effort, self.cancel)?;
            if let Some(hosts) = misfits(&problem, &outcome) {
                let (model, fields) = relaxed(&evidence);
                if !fields.is_empty() {
                    evidence.model = model;
                    evidence.notes.push(Note::ModelRelaxed { fields, hosts });
                    continue;
                }
            }
            let mut basis = basis::basis(&problem, &outcome);
            let unsearched = horizon.unsearched_after.map(|tick| evidence.scale.end(tick));
            basis.notes.extend(unsearched.map(|after| Note::LaterEntriesUnsearched { after }));
            return Ok(Some(read(&problem, &outcome, basis)));
        }
    }
}

/// The hosts whose reports the model cannot explain, if there are any.
fn misfits(problem: &Problem, outcome: &Outcome) -> Option<Vec<HostId>> {
    let tally = &outcome.tally;
    if (tally.allowed as f64) < LEAST_ALLOWED * tally.draws as f64 {
        // Each part that needs a source of its own has one, so name the likeliest few.
        let most = tally.sites.iter().map(|site| site.excess).fold(1.0, f64::max);
        return Some(basis::probable(problem, |site| 2.0 * tally.sites[site].excess / most));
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
    let denied = basis::probable(problem, |index| match &problem.sites[index] {
        site if too_early(site) => f64::from(trusted || mostly_early),
        site if trusted && site.alarms.any() => 1.0 - tally.sites[index].first_true[0],
        _ => 0.0,
    });
    (!denied.is_empty()).then_some(denied)
}

/// The model without the fields that can make reports impossible, and the names of those fields.
fn relaxed(evidence: &Screened) -> (Model, Vec<&'static str>) {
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
