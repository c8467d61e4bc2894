//! Sixteen chains that share one thread and one order of moves.

use fearless_simd::{f32x16, prelude::*};
use rand::{RngExt, SeedableRng};

use super::census::Census;
use super::draw::Drawing;
use super::entries::Entries;
use super::lanes::{LANES, Random};
use super::learning::Learning;
use super::state::State;
use super::tally::Tally;
use super::trees::Trees;
use crate::inference::posterior::dial;
use crate::inference::posterior::problem::Problem;
use crate::inference::posterior::upstream::{Typical, Upstream};
use crate::inference::{Cancel, Cancelled};

/// Larger trees would no longer fit in the processor's cache.
const LARGEST_TREE: usize = 160;
/// The entry bias under which the looser prior is about the true one, and its bounds.
const NATURAL_BIAS: f32 = 0.3;
const BIAS_RANGE: [f32; 2] = [1e-10, 1e8];

pub struct Pack<'a, S: Simd> {
    state: State<'a, S>,
    random: Random,
    trees: Trees,
    drawing: Drawing<S>,
    census: Census<S>,
    entries: Entries,
    learning: Option<Learning<S>>,
    sweeps: usize,
}

impl<'a, S: Simd> Pack<'a, S> {
    pub fn new(simd: S, problem: &'a Problem<'a>, seed: u64) -> Self {
        let mut random = Random::seed_from_u64(seed);
        let mut state = State::new(simd, problem, &mut random);
        state.entry_bias = NATURAL_BIAS * dial("B0", 1.0) as f32;
        Self {
            random,
            trees: Trees::new(problem.sites.len()),
            drawing: Drawing::new(&state, LARGEST_TREE),
            census: Census::new(&state),
            entries: Entries::default(),
            learning: Learning::new(&state),
            sweeps: 0,
            state,
        }
    }

    /// The tables, averaged over the chains.
    pub fn typical(&self) -> Typical {
        let mean = |table: &[f32x16<S>]| -> Vec<f32> {
            table.iter().map(|lanes| lanes.as_array().iter().sum::<f32>() / LANES as f32).collect()
        };
        let tables = &self.state.tables;
        let spread = mean(&[self.state.rates.spread])[0];
        let grid = self.state.problem.grid();
        Typical {
            pace: (0..grid.len()).map(|slot| spread * grid.step(slot)).collect(),
            silence: mean(&tables.silence),
            log_quiet_onward: mean(&tables.log_quiet_onward),
        }
    }

    pub fn set_upstream(&mut self, upstream: &Upstream) {
        self.state.entries.clone_from(&upstream.entries);
        self.state.refresh(self.state.simd);
    }

    /// Sweeps without keeping the draws, and tunes the looser prior to waste few of them.
    pub fn warm_up(&mut self, sweeps: usize, cancel: &Cancel) -> Result<(), Cancelled> {
        for _ in 0..sweeps {
            cancel.check()?;
            self.sweep();
            self.tune();
            if !self.learn() {
                self.state.refresh(self.state.simd);
            }
        }
        Ok(())
    }

    pub fn sample(&mut self, sweeps: usize, cancel: &Cancel) -> Result<Tally, Cancelled> {
        let mut tally = Tally::new(self.state.problem);
        for _ in 0..sweeps {
            cancel.check()?;
            self.sweep();
            tally.add(self.state.simd, &self.state, &self.census, &self.entries, &mut self.random);
            if self.learns_now() {
                tally.keep_rates(&self.state, &self.entries);
            }
            self.learn();
        }
        Ok(tally)
    }

    /// Redraws every site once. Large trees move the source far on a sparse network, and lone
    /// sites move more freely on a dense one, so the sweeps take turns.
    fn sweep(&mut self) {
        let Self { state, random, trees, drawing, census, entries, .. } = self;
        let sites = &state.problem.sites;
        self.sweeps += 1;
        let most = if self.sweeps.is_multiple_of(dial("SINGLE", 4.0) as usize) {
            dial("SMALL", 1.0) as usize
        } else {
            LARGEST_TREE
        };
        trees.shuffle(sites, random);
        while let Some(tree) = trees.next(sites, most, random) {
            drawing.redraw(state.simd, state, tree, random);
        }
        census.take(state.simd, state, random);
        entries.weigh(state, census, random);
    }

    fn learns_now(&self) -> bool {
        self.learning.is_some() && self.sweeps.is_multiple_of(dial("LEARN", 1.0) as usize)
    }

    /// Returns whether the rates were moved, and the state refreshed.
    fn learn(&mut self) -> bool {
        let due = self.learns_now();
        let Self { state, random, census, entries, learning, .. } = self;
        if let Some(learning) = learning.as_mut().filter(|_| due) {
            learning.counts.take(state.simd, state, census, entries, random);
            learning.step(state.simd, state, random);
            state.refresh(state.simd);
        }
        due
    }

    fn tune(&mut self) {
        let Entries { events, weights, .. } = &self.entries;
        let empty = events.iter().filter(|events| events.is_empty()).count();
        let excess = weights.iter().filter(|&&weight| weight == 0.0).count() - empty;
        let bias = &mut self.state.entry_bias;
        *bias *= if excess as f64 > dial("EXCESS", 5.0) {
            0.4
        } else if empty > LANES / 4 {
            2.5
        } else if self.state.problem.max_sources() == 1 && *bias < dial("BMAX", 0.3) as f32 {
            1.5
        } else {
            (NATURAL_BIAS / *bias).clamp(0.8, 1.5)
        };
        *bias = bias.clamp(BIAS_RANGE[0], BIAS_RANGE[1]);
        for (usual, now) in self.state.usual_infected.iter_mut().zip(&self.census.spreading) {
            let mean = now.as_array().iter().sum::<f32>() / LANES as f32;
            // The floor lets a jump come earlier than any chain has had an infection so far.
            *usual = (*usual + mean.max(0.02)) / 2.0;
        }
    }

    /// Restarts each chain whose draws the model has ruled out, from one whose draws it allows.
    pub fn revive(&mut self, tally: &Tally) {
        let alive: Vec<usize> = (0..LANES).filter(|&c| tally.chain_weights[c] > 0.0).collect();
        if !alive.is_empty() && alive.len() < LANES {
            let mut other = || alive[self.random.random_range(0..alive.len())];
            let from = std::array::from_fn(|c| if alive.contains(&c) { c } else { other() });
            self.state.copy_chains(from);
        }
    }
}
