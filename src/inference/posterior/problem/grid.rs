//! Cuts time into a few dozen slots: one tick each near the reports, and wider far from them.
//!
//! The sampler's cost follows the number of slots, so a week of minutes costs no more than an hour.
//! The worm crosses at most one edge per slot.

use crate::evidence::Tick;

/// A slot's place in its grid. The number of slots stands for "not by the horizon".
pub type Slot = usize;

/// Consecutive runs of ticks, up to the horizon.
pub struct Grid {
    /// The first tick of each slot, then the tick after the horizon.
    bounds: Vec<Tick>,
}

impl Grid {
    /// Covers `first..=last` with about `slots` slots. They are finest at and just before each of
    /// the ascending `marks`, and one starts at `cut`.
    pub fn new(first: Tick, last: Tick, marks: &[Tick], cut: Option<Tick>, slots: usize) -> Self {
        let mut ends: Vec<Tick> =
            marks.iter().copied().filter(|mark| (first..last).contains(mark)).collect();
        ends.dedup();
        if ends.len() > slots / 2 && last - first >= slots as Tick {
            ends = (0..slots / 2).map(|kept| ends[kept * ends.len() / (slots / 2)]).collect();
        }
        ends.extend(cut.map(|cut| cut - 1).filter(|end| (first..last).contains(end)));
        ends.push(last);
        ends.sort_unstable();
        ends.dedup();

        // Reports that are far apart need no slots of a single tick between them.
        let mut gaps: Vec<Tick> = ends.windows(2).map(|pair| pair[1] - pair[0]).collect();
        gaps.sort_unstable();
        let usual_gap = gaps.get(gaps.len() / 3).map_or(1.0, |&gap| gap as f64);
        let mut coarseness = 0.02;
        loop {
            if let Some(bounds) = lay_out(first, &ends, usual_gap, coarseness, slots + 2) {
                return Self { bounds };
            }
            coarseness *= 1.2;
        }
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
            let width = coarseness * (usual_gap + (end + 1 - next) as f64);
            next = next.saturating_sub((width as Tick).max(1));
        }
    }
    bounds.push(first);
    bounds.reverse();
    Some(bounds)
}
