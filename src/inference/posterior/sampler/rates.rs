//! Each chain's values for the model's fields, whether given or learned.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::lanes::{Lanes, Mask, Random, exp, ln, only, splat, uniform};
use crate::inference::posterior::priors::{self, LogLogistic};
use crate::inference::posterior::problem::Problem;

/// What a rate that is given as 0 counts as, so that evidence against it is unlikely and not void.
const LEAST_FALSE_ALARM: f64 = 1e-12;
const LEAST_MISS: f64 = 1e-7;

#[derive(Clone)]
pub struct Rates<S: Simd> {
    pub spread: Lanes<S>,
    pub delay: Lanes<S>,
    pub miss_odds: Lanes<S>,
    pub false_alarm: Lanes<S>,
    pub missing_edge: Lanes<S>,
    /// The slot from which the sensors see.
    pub watch_from: Lanes<S>,
    /// Each slot's factor on a learned spread rate: 1 but for a pause or a burst.
    pub spread_surges: Vec<Lanes<S>>,
    /// Each slot's factor on the sensors' learned speed: 1 but for an outage or a scan.
    pub sensor_surges: Vec<Lanes<S>>,
}

/// A miss rate that is never quite 0 or 1.
pub fn soft_miss(miss: f64) -> f64 {
    miss.clamp(LEAST_MISS, 1.0 - LEAST_MISS)
}

impl<S: Simd> Rates<S> {
    /// The given values, and for the rest a rough guess that differs from chain to chain.
    #[simd]
    pub fn start(simd: S, problem: &Problem, random: &mut Random) -> Self {
        let (model, window) = (problem.model, &problem.window);
        let mut start = |given: Option<f64>, guess: f32| match given {
            Some(value) => splat(simd, value as f32),
            None => exp(uniform(simd, random).mul_add(2.0, -1.0)) * guess,
        };
        let odds = model.false_negative_rate.map(soft_miss).map(|miss| miss / (1.0 - miss));
        let false_alarm = model.false_alarm_rate.map(|rate| rate.max(LEAST_FALSE_ALARM));
        let spread = start(model.spread_rate, problem.spread_guess);
        let mut rates = Self {
            spread,
            delay: start(model.detection_delay, window.slowness),
            miss_odds: start(odds, priors::MISS_ODDS.median),
            false_alarm: start(
                false_alarm,
                (window.false_alarms.median + problem.dismissed as f32) / alarm_chances(problem),
            ),
            missing_edge: start(
                model.missing_edge_rate,
                priors::MISSING_EDGES.median * spread[0].min(3.0),
            ),
            watch_from: splat(simd, window.watch_from.unwrap_or(0) as f32),
            spread_surges: vec![splat(simd, 1.0); problem.slots()],
            sensor_surges: vec![splat(simd, 1.0); problem.slots()],
        };
        if window.watch_from.is_none() {
            let first_sign = window.signs.iter().position(|&signs| signs > 0.0).unwrap_or(0);
            rates.watch_from = only(uniform(simd, random).simd_lt(0.5), first_sign as f32);
        }
        rates
    }

    #[inline(always)]
    pub fn miss(&self) -> Lanes<S> {
        self.miss_odds / (self.miss_odds + 1.0)
    }

    /// The log prior of the logarithms of the learned rates.
    #[inline(always)]
    pub fn log_prior(&self, problem: &Problem) -> Lanes<S> {
        let model = problem.model;
        let mut sum = splat(self.spread.simd, 0.0);
        for (given, value, prior) in [
            (model.spread_rate, self.spread * problem.window.slowness, priors::SPREAD_RATE),
            (model.detection_delay, self.delay / problem.window.slowness, priors::DETECTION_DELAY),
            (model.false_negative_rate, self.miss_odds, priors::MISS_ODDS),
            (
                model.false_alarm_rate,
                self.false_alarm * alarm_chances(problem),
                problem.window.false_alarms,
            ),
            (model.missing_edge_rate, self.missing_edge / self.spread, priors::MISSING_EDGES),
        ] {
            if given.is_none() {
                sum += log_density(prior, value);
            }
        }
        sum
    }

    /// Takes the values of `other` in the chains of `mask`.
    #[inline(always)]
    pub fn adopt(&mut self, mask: Mask<S>, other: &Self) {
        for (own, theirs) in self.all_mut().zip(other.all()) {
            *own = mask.select(*theirs, *own);
        }
    }

    fn all(&self) -> impl Iterator<Item = &Lanes<S>> {
        [&self.spread, &self.delay, &self.miss_odds, &self.false_alarm, &self.missing_edge]
            .into_iter()
            .chain([&self.watch_from])
            .chain(&self.spread_surges)
            .chain(&self.sensor_surges)
    }

    pub fn all_mut(&mut self) -> impl Iterator<Item = &mut Lanes<S>> {
        [&mut self.spread, &mut self.delay, &mut self.miss_odds, &mut self.false_alarm]
            .into_iter()
            .chain([&mut self.missing_edge, &mut self.watch_from])
            .chain(&mut self.spread_surges)
            .chain(&mut self.sensor_surges)
    }
}

/// How many times a false alarm could have been raised.
pub fn alarm_chances(problem: &Problem) -> f32 {
    problem.window.alarm_ticks * problem.topology.host_count() as f32
}

#[inline(always)]
fn log_density<S: Simd>(prior: LogLogistic, value: Lanes<S>) -> Lanes<S> {
    let distance = (ln(value / prior.median) / prior.width).abs();
    -distance - ln(exp(-distance) + 1.0) * 2.0
}
