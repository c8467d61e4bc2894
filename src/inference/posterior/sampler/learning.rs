//! Moves the rates that were left out of the model, by Metropolis steps on each chain's counts.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use rand::RngExt;

use super::counts::Counts;
use super::lanes::{Lanes, Mask, Random, exp, ln, only, splat, uniform};
use super::rates::Rates;
use super::state::State;
use super::tables::Tables;
use crate::inference::posterior::priors;
use crate::inference::posterior::problem::Problem;

/// The widest and the narrowest step in a rate's logarithm. Many reports call for narrower still.
const STEPS: [f32; 2] = [2.5, 0.1];
/// Beside a sweep over this many sites, another pass over the moves costs little.
const SITES_PER_PASS: usize = 300;
const MOST_PASSES: usize = 12;
/// A learned rate stays within this factor of 1, which keeps every product finite.
const RATE_LIMIT: f32 = 1e25;

#[derive(Clone, Copy)]
enum Move {
    Spread,
    Delay,
    Miss,
    FalseAlarm,
    MissingEdge,
    WatchFrom,
    SpreadSurge,
    SensorSurge,
}

pub struct Learning<S: Simd> {
    pub counts: Counts<S>,
    moves: Vec<Move>,
    /// Slots to propose for a surge or the start of watching; those near reports come more often.
    slots: Vec<usize>,
    /// The log of the prior over the proposal, for watching from each slot.
    log_watch_odds: Vec<f32>,
    narrowest_step: f32,
    trial: Rates<S>,
    tables: Tables<S>,
}

impl<S: Simd> Learning<S> {
    /// Returns `None` where the whole model is given.
    pub fn new(state: &State<S>) -> Option<Self> {
        let (problem, model) = (state.problem, state.problem.model);
        let moves: Vec<Move> = [
            // These two leave the tables as they are, so they go while the state's are still right.
            (model.false_alarm_rate.is_none(), Move::FalseAlarm),
            (model.missing_edge_rate.is_none(), Move::MissingEdge),
            (model.spread_rate.is_none(), Move::Spread),
            (model.detection_delay.is_none(), Move::Delay),
            (model.false_negative_rate.is_none(), Move::Miss),
            (model.watch_from.is_none(), Move::WatchFrom),
            (model.spread_rate.is_none(), Move::SpreadSurge),
            (model.detection_delay.is_none(), Move::SensorSurge),
        ]
        .into_iter()
        .filter_map(|(learned, step)| learned.then_some(step))
        .collect();
        let signs = &problem.window.signs;
        let often = |slot: usize| 1 + (3.0 * signs[slot]).min(30.0) as usize;
        let slots: Vec<usize> =
            (0..problem.slots()).flat_map(|slot| std::iter::repeat_n(slot, often(slot))).collect();
        let log_watch_odds = (0..problem.slots())
            .map(|slot| {
                let from_start = f32::from(slot == 0);
                let proposal = (often(slot) as f32 / slots.len() as f32 + from_start) / 2.0;
                (watch_prior(problem, slot) / proposal).ln()
            })
            .collect();
        (!moves.is_empty()).then(|| Self {
            counts: Counts::new(state),
            moves,
            slots,
            log_watch_odds,
            narrowest_step: STEPS[1].min(signs.iter().sum::<f32>().sqrt().recip()),
            trial: state.rates.clone(),
            tables: Tables::new(state.simd, problem),
        })
    }

    /// Tries each move once a pass, or half the time for those that matter less. The caller
    /// refreshes the state afterwards.
    #[simd]
    pub fn step(&mut self, simd: S, state: &mut State<S>, random: &mut Random) {
        let problem = state.problem;
        let mut current = self.counts.log_likelihood(state, &state.rates, &state.tables)
            + state.rates.log_prior(problem);
        let passes = problem.sites.len().div_ceil(SITES_PER_PASS).min(MOST_PASSES);
        for place in 0..passes * self.moves.len() {
            let step = self.moves[place % self.moves.len()];
            let is_rare = matches!(
                step,
                Move::Miss | Move::WatchFrom | Move::SpreadSurge | Move::SensorSurge
            );
            if is_rare && random.random() {
                continue;
            }
            self.trial.adopt(Mask::splat(simd, true), &state.rates);
            let log_odds = self.propose(simd, step, random);
            let keeps_tables = matches!(step, Move::FalseAlarm | Move::MissingEdge);
            let tables = if keeps_tables && place < self.moves.len() {
                &state.tables
            } else {
                self.tables.fill(simd, problem, &self.trial);
                &self.tables
            };
            let proposed = self.counts.log_likelihood(state, &self.trial, tables)
                + self.trial.log_prior(problem);
            let accepted = ln(uniform(simd, random)).simd_lt(proposed - current + log_odds);
            state.rates.adopt(accepted, &self.trial);
            current = accepted.select(proposed, current);
        }
    }

    /// Changes `trial`, and returns the log of the prior over the proposal, new over old, for the
    /// parts that [`Rates::log_prior`] leaves out.
    #[inline(always)]
    fn propose(&mut self, simd: S, step: Move, random: &mut Random) -> Lanes<S> {
        let trial = &mut self.trial;
        let slot = self.slots[random.random_range(0..self.slots.len())];
        let (draw, coin) = (uniform(simd, random), uniform(simd, random));
        let rate = match step {
            Move::Spread => &mut trial.spread,
            Move::Delay => &mut trial.delay,
            Move::Miss => &mut trial.miss_odds,
            Move::FalseAlarm => &mut trial.false_alarm,
            Move::MissingEdge => &mut trial.missing_edge,
            Move::SpreadSurge => return propose_surge(&mut trial.spread_surges[slot], draw, coin),
            Move::SensorSurge => return propose_surge(&mut trial.sensor_surges[slot], draw, coin),
            Move::WatchFrom => {
                let old = trial.watch_from;
                let slots = draw.to_array().map(|at| {
                    self.slots[(at * self.slots.len() as f32) as usize % self.slots.len()]
                });
                trial.watch_from = only(coin.simd_lt(0.5), slots.map(|slot| slot as f32));
                let odds =
                    |slots: Lanes<S>| slots.to_array().map(|at| self.log_watch_odds[at as usize]);
                return Lanes::load_array(simd, odds(trial.watch_from))
                    - Lanes::load_array(simd, odds(old));
            }
        };
        let width = exp(coin * coin * (self.narrowest_step / STEPS[0]).ln()) * STEPS[0];
        let moved = *rate * exp(draw.mul_add(2.0, -1.0) * width);
        let most = match step {
            Move::FalseAlarm => 1.0,
            Move::MissingEdge => priors::MOST_MISSING_EDGES,
            _ => RATE_LIMIT,
        };
        let within = moved.simd_lt(most) & moved.simd_gt(1.0 / RATE_LIMIT);
        *rate = within.select(moved, *rate);
        splat(simd, 0.0)
    }
}

/// Half the time proposes no surge, and else a factor drawn from the prior.
#[inline(always)]
fn propose_surge<S: Simd>(factor: &mut Lanes<S>, draw: Lanes<S>, coin: Lanes<S>) -> Lanes<S> {
    let log_odds = (priors::SURGE_CHANCE / (1.0 - priors::SURGE_CHANCE)).ln();
    let (surged, surges) = (factor.simd_ne(1.0), coin.simd_lt(0.5));
    let drawn = exp(draw.mul_add(2.0, -1.0) * priors::SURGE_RANGE);
    *factor = surges.select(drawn, splat(draw.simd, 1.0));
    only(surges, log_odds) - only(surged, log_odds)
}

/// Watching begins with the grid, or else as an entry might.
fn watch_prior(problem: &Problem, slot: usize) -> f32 {
    let times = &problem.window.entry_times;
    let later = (1.0 - priors::ALWAYS_WATCHED) * times[slot] / times.iter().sum::<f32>();
    later + if slot == 0 { priors::ALWAYS_WATCHED } else { 0.0 }
}
