//! What happens only during warm-up: the looser prior is tuned to waste few draws, and chains that
//! are stuck are restarted. Neither would leave the posterior intact if draws were being kept.

use fearless_simd::prelude::*;
use rand::RngExt;

use super::census::Census;
use super::entries::Entries;
use super::lanes::{LANES, Random};
use super::state::State;

/// The entry bias under which the looser prior is about the true one.
const NATURAL_BIAS: f32 = 0.3;
/// Where the bias starts when there is one source, so that chains can pass from one to another.
const BRIDGING_BIAS: f32 = 100.0;
const BIAS_RANGE: [f32; 2] = [1e-10, 1e8];
/// Lets a jump come earlier than the chain has had an infection so far.
const LEAST_INFECTED: f32 = 0.15;

pub struct Tuning {
    /// For each chain, a running mean of the alerts that it denies and its spontaneous infections.
    unexplained: [f32; LANES],
}

impl Tuning {
    pub fn start<S: Simd>(state: &mut State<S>) -> Self {
        let is_single = state.problem.max_sources() == 1 && !state.problem.is_vast();
        state.entry_bias = if is_single { BRIDGING_BIAS } else { NATURAL_BIAS };
        Self { unexplained: [0.0; LANES] }
    }

    /// Learns from the sweep just made.
    pub fn observe<S: Simd>(
        &mut self,
        state: &mut State<S>,
        census: &Census<S>,
        entries: &Entries,
    ) {
        let bias = state.entry_bias * bias_step(state, entries);
        state.entry_bias = bias.clamp(BIAS_RANGE[0], BIAS_RANGE[1]);
        for (usual, now) in state.usual_infected.iter_mut().zip(&census.spreading) {
            for (usual, now) in usual.as_mut_array().iter_mut().zip(now.as_array()) {
                *usual += (now.max(LEAST_INFECTED) - *usual) * 0.2;
            }
        }
        state.refresh_prior(state.simd);

        for (chain, unexplained) in self.unexplained.iter_mut().enumerate() {
            let denied =
                state.problem.sites.iter().zip(&state.infections).filter(|(site, infection)| {
                    let seen_from = infection.slot[chain].max(state.rates.watch_from[chain]);
                    site.alarms.sightings.first().is_some_and(|first| seen_from > first.slot as f32)
                });
            // An entry too many weighs double, as the model rules it out altogether.
            let ruled_out = usize::from(entries.weights[chain] == 0.0);
            let now = denied.count() + entries.events[chain].len() + ruled_out;
            *unexplained += (now as f32 - *unexplained) * 0.3;
        }
    }

    /// Restarts each chain that has far more to explain away than the best one has.
    pub fn revive<S: Simd>(&mut self, state: &mut State<S>, random: &mut Random) {
        let best = self.unexplained.into_iter().fold(f32::MAX, f32::min);
        let is_sound = |chain: usize| self.unexplained[chain] <= 1.2 * best + 1.5;
        let sound: Vec<usize> = (0..LANES).filter(|&chain| is_sound(chain)).collect();
        if sound.len() < LANES {
            let mut other = || sound[random.random_range(0..sound.len())];
            let from = std::array::from_fn(|chain| if is_sound(chain) { chain } else { other() });
            self.unexplained = from.map(|chain| self.unexplained[chain]);
            state.copy_chains(from);
        }
    }
}

fn bias_step<S: Simd>(state: &State<S>, entries: &Entries) -> f32 {
    let with = |count| entries.events.iter().filter(|events| events.len() == count).count();
    let too_many = entries.weights.iter().filter(|&&weight| weight == 0.0).count() - with(0);
    if too_many > LANES / 2 {
        0.4
    } else if with(0) > LANES / 4 {
        2.5
    } else if with(1) >= LANES * 5 / 8 {
        // A second entry is a bridge from one source to another, and there is room for more.
        1.8
    } else if state.problem.max_sources() == 1 {
        1.0
    } else {
        (NATURAL_BIAS / state.entry_bias).clamp(0.4, 1.5)
    }
}
