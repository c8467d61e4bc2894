//! Cuts time into a few dozen slots: one tick each near the reports, and wider far from them.
//!
//! The sampler's cost follows the number of slots, so a week of minutes costs no more than an hour.
//! The worm crosses at most one edge per slot.

use std::ops::RangeInclusive;

use crate::evidence::Tick;

/// Slots widen in proportion to the distance from a mark, and faster beyond this many usual gaps.
const FAR_GAPS: f64 = 24.0;

/// A slot's place in its grid. The number of slots stands for "not by the horizon".
pub type Slot = usize;

/// Consecutive runs of ticks, up to the horizon.
pub struct Grid {
    /// The first tick of each slot, then the tick after the horizon.
    bounds: Vec<Tick>,
}

impl Grid {
    /// Covers `ticks` with about `slots` slots. They are finest at and just before each of the
    /// ascending `marks`, which are usually `gap` apart, and one starts at each of `cuts`.
    pub fn new(
        ticks: RangeInclusive<Tick>,
        marks: &[Tick],
        cuts: &[Tick],
        gap: f32,
        slots: usize,
    ) -> Self {
        let (first, last) = ticks.into_inner();
        let mut ends: Vec<Tick> =
            marks.iter().copied().filter(|mark| (first..last).contains(mark)).collect();
        ends.dedup();
        let most_ends = if last - first < slots as Tick { slots } else { slots / 2 };
        if ends.len() > most_ends {
            ends = (0..most_ends).map(|kept| ends[kept * ends.len() / most_ends]).collect();
        }
        ends.push(last);

        let mut coarseness = std::iter::successors(Some(0.01), |finer| Some(finer * 1.2));
        let laid_out =
            coarseness.find_map(|coarseness| lay_out(first, &ends, gap.into(), coarseness, slots));
        let mut bounds = laid_out.expect("one slot for each end fits");
        bounds.extend(cuts.iter().filter(|cut| (first..=last).contains(cut)));
        bounds.sort_unstable();
        bounds.dedup();
        Self { bounds }
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn first_tick(&self, slot: Slot) -> Tick {
        self.bounds[slot]
    }

    pub fn last_tick(&self, slot: Slot) -> Tick {
        self.bounds[slot + 1] - 1
    }

    pub fn horizon(&self) -> Tick {
        self.last_tick(self.len() - 1)
    }

    pub fn width(&self, slot: Slot) -> f32 {
        (self.bounds[slot + 1] - self.bounds[slot]) as f32
    }

    /// The ticks of exposure that end in `slot`: from the middle of the one before to its own.
    pub fn step(&self, slot: Slot) -> f32 {
        (self.width(slot.saturating_sub(1)) + self.width(slot)) / 2.0
    }

    /// The slot that holds `tick`: the first for any earlier tick, and `len` for any later one.
    pub fn slot(&self, tick: Tick) -> Slot {
        self.bounds[1..].partition_point(|&next| next <= tick)
    }

    /// The tick by which `share` of the `weights`, one per slot, has passed.
    pub fn quantile(&self, weights: &[f64], share: f64) -> Tick {
        let mut left = share * weights.iter().sum::<f64>();
        for (slot, &weight) in weights.iter().enumerate() {
            if weight > left {
                let into = left / weight * f64::from(self.width(slot));
                return (self.first_tick(slot) + into as Tick).min(self.last_tick(slot));
            }
            left -= weight;
        }
        self.horizon()
    }
}

/// Slots that widen going back from each of `ends`, unless that takes more than `most`.
fn lay_out(
    first: Tick,
    ends: &[Tick],
    usual_gap: f64,
    coarseness: f64,
    most: usize,
) -> Option<Vec<Tick>> {
    let mut bounds = Vec::with_capacity(most + 1);
    for (place, &end) in ends.iter().enumerate().rev() {
        let floor = if place == 0 { first } else { ends[place - 1] + 1 };
        let mut next = end + 1;
        while next > floor {
            if bounds.len() == most {
                return None;
            }
            bounds.push(next);
            let gaps = (end + 1 - next) as f64 / usual_gap;
            let width = coarseness * usual_gap * (2.0 + gaps + gaps * gaps / FAR_GAPS);
            next = next.saturating_sub((width as Tick).max(1));
        }
    }
    bounds.push(first);
    Some(bounds)
}
