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
mod misfit;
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

use self::problem::{Goal, Problem};
use self::sampler::Outcome;
use self::screen::Screened;
use super::{Cancel, Cancelled};
use crate::evidence::{Model, Timeline};
use crate::topology::Topology;

/// The greatest [`Question::effort`].
pub const MAX_EFFORT: u32 = 64;

/// The least effort at which a model is found not to fit.
const SECOND_LOOK: u32 = 4;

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
        let asked = self.effort.clamp(1, MAX_EFFORT);
        let mut effort = asked;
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
            if let Some(hosts) = misfit::unexplained(&problem, &outcome) {
                // The fault may be the region's or the chains', so look harder before blaming the model.
                if effort < SECOND_LOOK && !problem.is_whole_network() {
                    effort = SECOND_LOOK;
                    continue;
                }
                let (model, fields) = misfit::relaxed(&evidence);
                if !fields.is_empty() {
                    (evidence.model, effort) = (model, asked);
                    evidence.notes.push(Note::ModelRelaxed { fields, hosts });
                    continue;
                }
            }
            let mut basis = basis::basis(&problem, &outcome);
            let unsearched = horizon.unsearched_after.map(|tick| evidence.scale.start(tick));
            basis.notes.extend(unsearched.map(|after| Note::LaterEntriesUnsearched { after }));
            return Ok(Some(read(&problem, &outcome, basis)));
        }
    }
}
