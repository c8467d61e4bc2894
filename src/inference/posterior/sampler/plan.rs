//! How long the chains run: little on an easy case, and up to a fixed amount of work on a hard one.

use crate::inference::posterior::problem::{Goal, Problem};

/// The sweeps in which chains forget their start, on an ordinary stream of reports.
const WARM_UP: usize = 6;
/// A first burst of more reports than this leaves the early outbreak free, and slow to settle.
const ORDINARY_BURST: f32 = 8.0;

pub struct Plan {
    pub packs: usize,
    pub warm_up: usize,
    /// The sweeps of the first round; each further round has twice those of the one before.
    pub first_round: usize,
    pub most_sweeps: usize,
    /// Stop once no probability has a standard error above this.
    pub tolerance: f64,
}

impl Plan {
    pub fn new(problem: &Problem, effort: u32) -> Self {
        // Work is counted in slots of one site, about 30 ns each.
        let (tolerance, work) = match problem.goal {
            // With nothing summed out, sampling is the only error there is, and sweeps are cheap.
            _ if problem.is_whole_network() => (0.004, 1_200_000),
            Goal::Sources if problem.learns_pace() => (0.035, 1_500_000),
            Goal::Sources => (0.035, 4_000_000),
            Goal::Checks => (0.012, 2_000_000),
            Goal::Outbreak => (0.035, 1_000_000),
        };
        let edges = problem.neighbour_count();
        let affordable = work / (problem.slots() * (problem.sites.len() + edges / 16));

        let burst = problem.window.signs.iter().find(|&&signs| signs > 0.0).unwrap_or(&1.0);
        let settling =
            (burst / ORDINARY_BURST).powf(1.5).max(if problem.learns_pace() { 2.0 } else { 1.0 });
        let least = if problem.is_whole_network() { affordable / 24 } else { 0 };
        let warm_up =
            ((WARM_UP as f32 * settling) as usize).max(least).min(affordable / 4).max(WARM_UP);
        let first_round = warm_up * 5 / 2;
        // The suspects hang on the learned rates, which must settle however large the outbreak.
        let learns_all = problem.goal == Goal::Outbreak && problem.learns_pace();
        let warm_up = if learns_all { warm_up.max(4 * WARM_UP) } else { warm_up };
        // A second round over thousands of hosts leaves their probabilities as they were.
        let least_rounds = if problem.goal == Goal::Outbreak { 2 } else { 3 };
        // More effort is split between more chains, for more cores, and longer ones.
        let packs = 2 * effort.isqrt() as usize;
        Self {
            packs,
            warm_up,
            first_round,
            most_sweeps: affordable.max(least_rounds * first_round) * effort as usize * 2 / packs,
            tolerance: tolerance / f64::from(effort).sqrt(),
        }
    }
}
