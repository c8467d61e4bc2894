//! Weighs each chain's draw back to the true prior, and draws which of its spontaneous infections
//! are entries and which are jumps.

use fearless_simd::prelude::*;
use rand::RngExt;

use super::census::Census;
use super::lanes::{LANES, Random};
use super::state::State;
use crate::inference::posterior::priors;

/// With more spontaneous infections than this, a weight's swings cost more than its bias, and it
/// is damped.
const FULLY_WEIGHED: f64 = 10.0;

/// No draw weighs more than this many times its pack's median, or a lone entry's weight of 1, lest
/// one chain drown the rest.
const HEAVIEST: f64 = 30.0;

/// A spontaneous infection in one chain.
#[derive(Clone, Copy)]
pub struct Event {
    pub site: usize,
    pub slot: usize,
    pub is_entry: bool,
    /// Its true weights as an entry and as a jump, over the weight under which it was drawn.
    as_entry: f64,
    as_jump: f64,
}

#[derive(Default)]
pub struct Entries {
    pub events: [Vec<Event>; LANES],
    /// 0 for a draw that the model rules out: one with no entry, or with too many.
    pub weights: [f64; LANES],
    /// Row `i` has the weight of the first `i` events for each number of entries among them.
    ways: Vec<f64>,
}

impl Entries {
    pub fn weigh<S: Simd>(&mut self, state: &State<S>, census: &Census<S>, random: &mut Random) {
        let grid = state.problem.grid();
        self.events.iter_mut().for_each(Vec::clear);
        for (site, (cause, infection)) in census.causes.iter().zip(&state.infections).enumerate() {
            let mut chains = cause.spontaneous.to_bitmask();
            while chains != 0 {
                let chain = chains.trailing_zeros() as usize;
                chains &= chains - 1;
                let slot = infection.slot[chain] as usize;
                let drawn_under = f64::from(infection.spontaneous[chain]);
                let jump_rate = state.rates.missing_edge[chain] * state.jump_share();
                let jump =
                    f64::from(jump_rate * census.spreading[slot][chain] * grid.step(slot)).min(5.0);
                self.events[chain].push(Event {
                    site,
                    slot,
                    is_entry: false,
                    // The state has every host escape the jumps of its own slot; these undo that.
                    as_entry: f64::from(state.entries[site][slot]) * jump.exp() / drawn_under,
                    as_jump: jump.exp_m1() / drawn_under,
                });
            }
        }
        for chain in 0..LANES {
            let labelled = self.label(chain, state.problem.max_sources(), random);
            let weight =
                labelled * f64::from(state.entry_bias) * escape_error(state, census, chain);
            let first = self.events[chain].iter_mut().min_by_key(|event| event.slot);
            if let Some(first) = first.filter(|_| weight == 0.0 && state.problem.is_vast()) {
                (first.is_entry, self.weights[chain]) = (true, 1.0);
                continue;
            }
            let events = self.events[chain].len() as f64;
            self.weights[chain] =
                if events > FULLY_WEIGHED { weight.powf(FULLY_WEIGHED / events) } else { weight };
        }
        let mut sorted = self.weights;
        sorted.sort_unstable_by(|a, b| b.total_cmp(a));
        let usual = sorted[sorted.iter().filter(|&&weight| weight > 0.0).count() / 2];
        self.weights = self.weights.map(|weight| weight.min(HEAVIEST * usual.max(1.0)));
    }

    /// Returns the sum over all labellings, and draws one.
    fn label(&mut self, chain: usize, max_sources: usize, random: &mut Random) -> f64 {
        let events = &mut self.events[chain];
        let counts = max_sources.min(events.len()) + 1;
        self.ways.clear();
        self.ways.resize(counts * (events.len() + 1), 0.0);
        self.ways[0] = 1.0;
        for (row, event) in events.iter().enumerate() {
            let (before, after) = self.ways[row * counts..].split_at_mut(counts);
            for count in 0..counts {
                let prior = if count > 1 { priors::further_entry(count) } else { 1.0 };
                let entering = count.checked_sub(1).map_or(0.0, |fewer| before[fewer]);
                after[count] = before[count] * event.as_jump + entering * event.as_entry * prior;
            }
        }
        let totals = &self.ways[events.len() * counts..];
        let total: f64 = totals[1..].iter().sum();
        if !total.is_normal() {
            return 0.0;
        }
        let mut left = random.random::<f64>() * total;
        let passes = |&count: &usize| {
            left -= totals[count];
            left <= 0.0
        };
        let mut count = (1..counts).find(passes).unwrap_or(counts - 1);
        for (row, event) in events.iter_mut().enumerate().rev() {
            let as_jump = self.ways[row * counts + count] * event.as_jump;
            let either = self.ways[(row + 1) * counts + count];
            event.is_entry = count > 0 && random.random::<f64>() * either >= as_jump;
            count -= usize::from(event.is_entry);
        }
        total
    }
}

/// The true chance that the healthy sites escaped all jumps, over the looser prior's.
fn escape_error<S: Simd>(state: &State<S>, census: &Census<S>, chain: usize) -> f64 {
    let rate = state.rates.missing_edge[chain] * state.jump_share();
    if rate == 0.0 {
        return 1.0;
    }
    let sites = state.problem.sites.len() as f32;
    let excess: f32 = (0..state.problem.slots())
        .map(|slot| {
            let healthy = sites - census.infected[slot][chain];
            let unusual = census.spreading[slot][chain] - state.usual_infected[slot][chain];
            healthy * unusual * state.problem.grid().step(slot)
        })
        .sum();
    f64::from(-rate * excess).clamp(-6.0, 6.0).exp()
}
