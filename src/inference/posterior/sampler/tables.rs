//! What each chain's rates imply for each slot, worked out once for all hosts.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::lanes::{Lanes, chance, exp, ln, only, slot_value, splat};
use super::rates::{Rates, soft_miss};
use crate::inference::posterior::problem::Problem;
use crate::inference::posterior::problem::outskirts::{DEGREES, HAZARDS};
use crate::inference::posterior::problem::site::Site;

/// Sensors with no delay miss their tick once in ten million.
const FASTEST_SENSOR: f32 = 16.0;

/// Every table has an entry for each slot, and a last one for "not by the horizon".
pub struct Tables<S: Simd> {
    /// Multiplies an edge's hazard into that of the step that ends in the slot.
    pub pace: Vec<Lanes<S>>,
    /// Whether the next slot has the same pace in every chain, so that what follows from it is too.
    pub keeps_pace: Vec<bool>,
    /// The hazard of a first report, for a visible host that is infected throughout the slot.
    pub sensing: Vec<Lanes<S>>,
    /// The chance of that report; and of one in the very slot of the infection.
    pub seen: Vec<[Lanes<S>; 2]>,
    /// The chance that a host infected in the slot has no report by the horizon.
    pub silence: Vec<Lanes<S>>,
    /// For each class of the outskirts, the log chance that an edge of it leads to no report.
    pub log_quiet: Vec<Vec<Lanes<S>>>,
    /// The same for a typical edge further out.
    pub log_quiet_onward: Vec<Lanes<S>>,
    /// The chance that infecting a host of the outskirts in the slot leads to a report.
    pub noticed: Vec<Lanes<S>>,
    /// For each class, the chance of no report from the slot on, where the edge is yet to carry.
    quiet: Vec<Lanes<S>>,
}

impl<S: Simd> Tables<S> {
    pub fn new(simd: S, problem: &Problem) -> Self {
        let zeros = vec![splat(simd, 0.0); problem.slots() + 1];
        let classes = problem.outskirts.classes.len();
        Self {
            pace: zeros.clone(),
            keeps_pace: vec![false; zeros.len()],
            sensing: zeros.clone(),
            seen: vec![[zeros[0]; 2]; zeros.len()],
            silence: vec![splat(simd, 1.0); zeros.len()],
            log_quiet: vec![zeros.clone(); classes],
            log_quiet_onward: zeros.clone(),
            quiet: vec![zeros[0]; classes],
            noticed: zeros,
        }
    }

    #[simd]
    pub fn fill(&mut self, simd: S, problem: &Problem, rates: &Rates<S>) {
        let grid = problem.grid();
        let one = splat(simd, 1.0);
        let speed = ln(one / rates.delay.max(1e-9) + 1.0);
        let speed = rates.delay.simd_gt(100.0).select(one / (rates.delay + 0.5), speed);
        let miss = rates.miss();
        let mut unseen_later = one;
        for slot in (0..grid.len()).rev() {
            self.pace[slot] = rates.spread * rates.spread_surges[slot] * grid.step(slot);
            self.keeps_pace[slot] = self.pace[slot].simd_eq(self.pace[slot + 1]).all_true();
            let per_tick = speed.min(FASTEST_SENSOR) * rates.sensor_surges[slot];
            let watched = rates.watch_from.simd_le(slot_value(slot));
            let sensing = only(watched, per_tick * grid.width(slot));
            let seen = chance(sensing);
            let own = own_share(grid.width(slot));
            let seen_at_once = if own == 1.0 { seen } else { chance(sensing * own) };
            (self.sensing[slot], self.seen[slot]) = (sensing, [seen, seen_at_once]);
            self.silence[slot] = (one - miss).mul_add((one - seen_at_once) * unseen_later, miss);
            unseen_later *= one - seen;
        }
        self.fill_outskirts(simd, problem);
    }

    /// Goes back from the horizon, since what follows an infection depends on later slots only.
    #[inline(always)]
    fn fill_outskirts(&mut self, simd: S, problem: &Problem) {
        let outskirts = &problem.outskirts;
        let one = splat(simd, 1.0);
        self.quiet.fill(one);
        let mut carries = [one; HAZARDS];
        let mut goes_unseen = [one; DEGREES.len()];
        for slot in (0..problem.slots()).rev() {
            let onward = self.log_quiet_onward[slot];
            self.noticed[slot] = one - self.silence[slot] * exp(onward * DEGREES[2]);
            let Some(before) = slot.checked_sub(1).filter(|_| !self.quiet.is_empty()) else {
                continue;
            };
            if !self.keeps_pace[slot] {
                for (carries, hazard) in carries.iter_mut().zip(outskirts.hazards) {
                    *carries = chance(self.pace[slot] * hazard);
                }
            }
            for &degree in &outskirts.degrees {
                goes_unseen[degree] = self.silence[slot] * exp(onward * DEGREES[degree]);
            }
            let mut onward = splat(simd, 0.0);
            let tables = self.quiet.iter_mut().zip(&mut self.log_quiet);
            for (class, (quiet, log_quiet)) in outskirts.classes.iter().zip(tables) {
                *quiet = carries[class.hazard].mul_add(goes_unseen[class.degree] - *quiet, *quiet);
                log_quiet[before] = ln(*quiet);
                onward = log_quiet[before].mul_add(class.onward_share, onward);
            }
            self.log_quiet_onward[before] = onward;
        }
    }

    /// Adds the log likelihood of the site's alerts, or of its silence, for each slot of infection.
    #[inline(always)]
    pub fn add_log_alarms(
        &self,
        problem: &Problem,
        rates: &Rates<S>,
        site: &Site,
        log_weights: &mut [Lanes<S>],
    ) {
        let one = splat(rates.spread.simd, 1.0);
        let miss = miss_of(site, rates);
        let all_false = false_alarms(rates, site.alarms.doubts);
        let never = problem.slots();
        log_weights[never] += ln(all_false);
        // The weight of the alerts, for a visible host that is infected and unseen so far.
        let mut later = all_false;
        let mut sightings = site.alarms.sightings.iter().rev().peekable();
        for slot in (0..never).rev() {
            let here = match sightings.next_if(|sighting| sighting.slot == slot) {
                Some(first) => false_alarms(rates, first.doubts) / problem.grid().width(slot),
                None => splat(one.simd, 0.0),
            };
            let [seen, seen_at_once] = self.seen[slot];
            let visible = seen_at_once.mul_add(here, (one - seen_at_once) * later);
            log_weights[slot] += ln((one - miss).mul_add(visible, miss * all_false));
            later = seen.mul_add(here, (one - seen) * later);
        }
    }
}

/// The share of a slot that is left, on average, from the tick of an infection in it.
pub fn own_share(width: f32) -> f32 {
    (width + 1.0) / (2.0 * width)
}

#[inline(always)]
pub fn miss_of<S: Simd>(site: &Site, rates: &Rates<S>) -> Lanes<S> {
    match site.miss {
        Some(miss) => splat(rates.spread.simd, soft_miss(miss.into()) as f32),
        None => rates.miss(),
    }
}

/// The chance of `count` false alarms.
#[inline(always)]
pub fn false_alarms<S: Simd>(rates: &Rates<S>, count: u8) -> Lanes<S> {
    let mut product = splat(rates.spread.simd, 1.0);
    for _ in 0..count {
        product *= rates.false_alarm;
    }
    product
}
