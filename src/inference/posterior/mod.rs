//! The posterior over who was infected when, and all that follows from it.
//!
//! `docs/posterior.md` explains the model. A question passes through these steps:
//!
//! 1. `screen` picks the tick and sets wrong clocks aside; `background` finds steady noise, and
//!    `horizon` picks the reports that decide.
//! 2. `problem` lays a grid over time, and picks the region of hosts to follow one by one.
//! 3. `sampler` draws their infection times and the unknown rates, with `upstream` summing over
//!    the sources outside the region.
//! 4. `sources`, `outbreak` and `checks` read the answers off the draws.
//!
//! ```
//! use wormtrace::evidence::{Alert, Model, Timeline};
//! use wormtrace::inference::{Cancel, posterior::Question};
//! use wormtrace::topology::TopologyBuilder;
//!
//! let mut network = TopologyBuilder::default();
//! let [vpn, printer, files] = ["vpn", "printer", "files"].map(|name| network.host(name));
//! network.edge(vpn, printer, 0.3);
//! network.edge(printer, files, 0.3);
//! let topology = &network.build(true);
//!
//! let mut timeline = Timeline::default();
//! let alert = |(host, at)| Alert { at, host, target: None, signature: 0 };
//! timeline.add_alerts([(vpn, 3), (files, 12)].map(alert));
//!
//! let model = &Model { max_sources: Some(1), false_alarm_rate: Some(0.0), ..Model::default() };
//! let cancel = &Cancel::default();
//! let outbreak = Question { topology, model, timeline: &timeline, effort: 1, cancel }.outbreak()?;
//! // No sensor saw the printer, but the worm had no other way.
//! assert!(outbreak.hosts.iter().any(|it| it.host == printer && it.probability > 0.9));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod background;
mod basis;
mod checks;
mod horizon;
mod misfit;
mod outbreak;
mod picture;
mod priors;
mod problem;
mod sampler;
mod screen;
mod signs;
mod sources;
mod upstream;

pub use answer::{
    Agreement, Basis, Belief, CREDIBLE_LEVEL, Candidate, Check, Checks, Doubt, Estimate, Field,
    Fields, Note, Outbreak, Sources,
};

pub(crate) use picture::Picture;

use self::background::Background;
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
    /// A model that has passed [`Model::check`].
    pub model: &'a Model,
    pub timeline: &'a Timeline,
    /// Multiplies the work allowed: from 1, the default, to [`MAX_EFFORT`].
    pub effort: u32,
    pub cancel: &'a Cancel,
}

impl Question<'_> {
    /// Where the worm came in.
    pub fn sources(self) -> Result<Sources, Cancelled> {
        self.answer(Goal::Sources, sources::read)
    }

    /// Who is infected now, and by whom.
    pub fn outbreak(self) -> Result<Outbreak, Cancelled> {
        self.answer(Goal::Outbreak, outbreak::read)
    }

    /// The hosts whose examination would tell most about the source.
    pub fn next_checks(self) -> Result<Checks, Cancelled> {
        self.answer(Goal::Checks, checks::read)
    }

    fn answer<T: Default>(
        self,
        goal: Goal,
        read: impl FnOnce(&Problem, &Outcome, Basis) -> T,
    ) -> Result<T, Cancelled> {
        let asked = self.effort.clamp(1, MAX_EFFORT);
        let mut effort = asked;
        let Some(mut evidence) = Screened::new(self.topology, self.model, self.timeline) else {
            return Ok(T::default());
        };
        let mut background = Background::find(self.topology, &evidence);
        if background.start().is_some() && evidence.refine_tick(|host| !background.has(host)) {
            background = Background::find(self.topology, &evidence);
        }
        loop {
            let horizon = match goal {
                Goal::Outbreak => Horizon::present(self.topology, &evidence, &background),
                Goal::Sources | Goal::Checks => {
                    Horizon::early(self.topology, &evidence, &background, effort)
                }
            };
            let problem = Problem::new(self.topology, &evidence, &horizon, goal, effort);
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
                    background = Background::find(self.topology, &evidence);
                    continue;
                }
            }
            return Ok(read(&problem, &outcome, basis::basis(&problem, &outcome)));
        }
    }
}
