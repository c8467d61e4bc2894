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
use super::tuning::Tuning;
use crate::inference::posterior::problem::{Goal, Problem};
use crate::inference::posterior::upstream::{Typical, Upstream};
use crate::inference::turn::Turn;
use crate::inference::{Cancel, Cancelled};

/// Larger trees would no longer fit in the processor's cache.
const LARGEST_TREE: usize = 160;
/// A round of more sweeps than this keeps only some of its draws of the rates.
const KEPT_RATES: usize = 600;
/// A region with more neighbours than this for each site is dense.
const DENSE: usize = 6;
/// How many chains of a pack start from a root of their own, and the log weight a slot that pulls
/// it back.
const SCATTERED: usize = 12;
const ROOT_PULL: f32 = 3.0;

pub struct Pack<'a, S: Simd> {
    state: State<'a, S>,
    random: Random,
    trees: Trees,
    drawing: Drawing<S>,
    census: Census<S>,
    entries: Entries,
    learning: Option<Learning<S>>,
    sweeps: usize,
    is_dense: bool,
    tuning: Tuning,
    turn: Turn,
}

impl<'a, S: Simd> Pack<'a, S> {
    pub fn new(simd: S, problem: &'a Problem<'a>, seed: u64) -> Self {
        let mut random = Random::seed_from_u64(seed);
        let mut state = State::new(simd, problem, &mut random);
        Self {
            random,
            trees: Trees::new(problem.sites.len()),
            drawing: Drawing::new(&state, LARGEST_TREE),
            census: Census::new(&state),
            entries: Entries::default(),
            learning: Learning::new(&state),
            sweeps: 0,
            is_dense: problem.neighbour_count() > DENSE * problem.sites.len(),
            turn: Turn::default(),
            tuning: Tuning::start(&mut state),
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

    /// Starts each chain from a root of its own.
    pub fn scatter(&mut self, sweeps: usize, cancel: &Cancel) -> Result<(), Cancelled> {
        let sites = &self.state.problem.sites;
        let reported = sites.iter().take_while(|site| site.alarms.any()).count().max(1);
        let roots = std::array::from_fn(|chain| {
            if chain < SCATTERED { self.random.random_range(0..reported) } else { usize::MAX }
        });
        self.state.favour(roots, ROOT_PULL);
        (0..sweeps).try_for_each(|_| self.sweep(cancel))?;
        self.state.refresh(self.state.simd);
        Ok(())
    }

    /// Sweeps without keeping the draws, and tunes the looser prior to waste few of them.
    /// Returns the share of the draws in which each site was spontaneous.
    pub fn warm_up(&mut self, sweeps: usize, cancel: &Cancel) -> Result<Vec<f32>, Cancelled> {
        let mut starts = vec![0.0; self.state.problem.sites.len()];
        for sweep in 0..sweeps {
            if sweep == sweeps * 2 / 3 {
                self.tuning.revive(&mut self.state, &mut self.random);
            }
            self.sweep(cancel)?;
            self.tuning.observe(&mut self.state, &self.census, &self.entries);
            self.learn();
            for event in self.entries.events.iter().flatten() {
                starts[event.site] += 1.0 / (sweeps * LANES) as f32;
            }
        }
        if self.state.problem.model.missing_edge_rate != Some(0.0) {
            self.state.refresh(self.state.simd);
        }
        Ok(starts)
    }

    pub fn sample(&mut self, sweeps: usize, cancel: &Cancel) -> Result<Tally, Cancelled> {
        let mut tally = Tally::new(self.state.problem);
        let mut steps = 0_usize;
        for _ in 0..sweeps {
            self.sweep(cancel)?;
            tally.add(self.state.simd, &self.state, &self.census, &self.entries, &mut self.random);
            if self.learns_now() {
                if steps.is_multiple_of(sweeps / KEPT_RATES + 1) {
                    tally.keep_rates(&self.state, &self.entries);
                }
                steps += 1;
            }
            self.learn();
        }
        Ok(tally)
    }

    /// Redraws every site once. Large trees move the source far on a sparse network, and lone
    /// sites move more freely on a dense one, so there the two take turns.
    fn sweep(&mut self, cancel: &Cancel) -> Result<(), Cancelled> {
        let Self { state, random, trees, drawing, census, entries, turn, .. } = self;
        let sites = &state.problem.sites;
        self.sweeps += 1;
        let most = if self.is_dense && self.sweeps % 2 == 1 { 1 } else { LARGEST_TREE };
        trees.shuffle(sites, random);
        while let Some(tree) = trees.next(sites, most, random) {
            cancel.check()?;
            drawing.redraw(state.simd, state, tree, random);
            turn.spend(tree.len() * state.problem.slots());
        }
        census.take(state.simd, state, random);
        entries.weigh(state, census, random);
        Ok(())
    }

    fn learns_now(&self) -> bool {
        let is_due = self.state.problem.goal == Goal::Outbreak || self.sweeps.is_multiple_of(2);
        self.learning.is_some() && is_due
    }

    fn learn(&mut self) {
        let due = self.learns_now();
        let Self { state, random, census, entries, learning, .. } = self;
        if let Some(learning) = learning.as_mut().filter(|_| due) {
            learning.counts.take(state.simd, state, census, entries, random);
            learning.step(state.simd, state, random);
            state.refresh(state.simd);
        }
    }
}
