//! Dynamic message passing: the paper's ranking of sources, on the corrected state.
//!
//! The method is that of Lokhov, Mézard, Ohta and Zdeborová, Phys. Rev. E 90, 012801. For each
//! candidate it follows every host's chance of being susceptible as time passes, and scores the
//! log-likelihood of the state at the elapsed time that suits the candidate best.
//!
//! [`rank_plainly`] is the method as published, and [`rank`] gets the same ranking fast.
//!
//! ```
//! use std::sync::Arc;
//! use wormtrace::correction::Correction;
//! use wormtrace::inference::{Cancel, dmp};
//! use wormtrace::simulation::{Scenario, Shape, Simulator};
//!
//! let topology = Arc::new(Shape::Grid.generate(400, 1));
//! let outbreak = Simulator::new(&topology).outbreak(&Scenario::snapshot(12), 1).unwrap();
//! let state = Correction::new(topology, &outbreak.model, &outbreak.timeline()).state();
//! let ranking = dmp::rank(&state, 3, &Cancel::default())?;
//! assert!(ranking.candidates[0].score >= ranking.candidates[2].score && !ranking.bounded);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batch;
mod messages;
mod plain;
mod region;
mod search;

pub use plain::rank_plainly;
pub use search::rank;

use crate::correction::CorrectedState;
use crate::topology::HostId;

/// The most steps of elapsed time that are tried.
const HORIZON: u32 = 128;

/// The least chance that a host's state is given. Without it, one host that a candidate cannot
/// reach would make every score minus infinity, and reports in several pieces would rank nothing.
const FLOOR: f64 = 1e-9;

/// The chance that the worm has not crossed an edge stays above this, so that it can be divided
/// out of a product again.
const LEAST_THETA: f64 = 1e-30;

/// A step spans as many ticks as keep the busiest infected host below this many infections in it.
const INFECTIONS_PER_STEP: f64 = 0.25;

/// An infected host, as a possible source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub host: HostId,
    /// The log-likelihood of the corrected state. It orders candidates, but is no probability.
    pub score: f64,
    /// The number of ticks since the outbreak began that gives this score.
    pub elapsed: u64,
}

/// The best candidates, and how many were tried.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranking {
    /// Best first.
    pub candidates: Vec<Candidate>,
    /// The hosts of the corrected state, all of which are candidates.
    pub infected: usize,
    /// Those that were scored, or shown to be out of the running.
    pub scored: usize,
    /// Whether the outbreak was too large for an exact answer, so that only its most central
    /// candidates, its nearest edges or its first elapsed times were tried.
    pub bounded: bool,
}

/// How long one step of message passing lasts: a tick, unless the worm is so slow that
/// [`HORIZON`] ticks would not see it spread.
#[derive(Clone, Copy, Debug)]
struct Step {
    ticks: u64,
    spread_rate: f64,
}

impl Step {
    fn new(state: &CorrectedState, infected: &[HostId]) -> Self {
        let spread_rate = state.rule().spread_rate;
        let reach = |&host| state.topology().targets(host).iter().map(|(_, r)| -(-r).ln_1p()).sum();
        let busiest = infected.iter().map(reach).fold(0.0, f64::max) * spread_rate;
        let ticks = if busiest > 0.0 { (INFECTIONS_PER_STEP / busiest) as u64 } else { 1 };
        Self { ticks: ticks.clamp(1, u32::MAX.into()), spread_rate }
    }

    /// The chance that an edge of this `probability` carries the worm within one step.
    fn transmission(self, probability: f64) -> f64 {
        1.0 - (1.0 - probability).powf(self.spread_rate * self.ticks as f64)
    }

    /// Whether the best candidate's score was still rising at the last step.
    fn ran_out(self, ranked: &[Candidate]) -> bool {
        let rising = |best: &Candidate| best.elapsed == u64::from(HORIZON) * self.ticks;
        ranked.first().is_some_and(rising)
    }
}

fn keep_best(candidates: &mut Vec<Candidate>, limit: usize) {
    candidates.sort_unstable_by(|a, b| {
        b.score.total_cmp(&a.score).then((a.elapsed, a.host).cmp(&(b.elapsed, b.host)))
    });
    candidates.truncate(limit);
}
