//! The stretch of time that a problem covers, and the prior on when the worm came in.

use super::Goal;
use super::grid::{Grid, Slot};
use crate::evidence::{Tick, When};
use crate::inference::posterior::horizon::Horizon;
use crate::inference::posterior::priors::{self, LogLogistic};
use crate::inference::posterior::screen::Screened;

/// Without `not_before`, the grid goes back this many times the median time unseen.
const LOOK_BACK: f64 = 4.0;
/// At most this many early signs that nothing bears out get a slot to end at them.
const MOST_STRAYS: usize = 4;
const MOST_SLOTS: usize = 96;

pub struct Window {
    pub grid: Grid,
    /// The prior chance that an entry falls in each slot.
    pub entry_times: Vec<f32>,
    /// The slot from which the sensors see, if that is given.
    pub watch_from: Option<Slot>,
    /// How many hosts were first reported in each slot, and are borne out.
    pub signs: Vec<f32>,
    /// In how many ticks a host could have raised a false alarm.
    pub alarm_ticks: f32,
    /// The prior on the number of false alarms.
    pub false_alarms: LogLogistic,
    /// About how many ticks a reported host has had to spread.
    pub usual_age: f32,
    /// How many times slower the first reports come than the priors on the rates expect; from 1.
    pub slowness: f32,
}

impl Window {
    pub fn new(evidence: &Screened, horizon: &Horizon, goal: Goal, effort: u32) -> Self {
        let (model, Horizon { tick: horizon, signs, background, .. }) = (&evidence.model, horizon);
        let horizon = *horizon;
        let tick = |when: When| evidence.tick(when.moment());
        let ticks = |borne_out| {
            signs.iter().filter(move |sign| sign.borne_out == borne_out).map(|sign| sign.tick)
        };
        let (marks, strays): (Vec<Tick>, Vec<Tick>) =
            (ticks(true).collect(), ticks(false).collect());
        let first_sign = signs.first().map_or(horizon, |sign| sign.tick);
        let mut gaps: Vec<Tick> =
            marks.windows(2).map(|pair| pair[1] - pair[0]).filter(|&gap| gap > 0).collect();
        gaps.sort_unstable();
        let usual_gap = gaps.get(gaps.len() / 2).map_or(1.0, |&gap| gap as f32);
        let not_before = model.not_before.map(|when| tick(when).min(horizon));
        let watch_from = model.watch_from.map(tick);

        let hop = model.spread_rate.map_or(0.0, |rate| 1.0 / rate);
        let unseen = ((horizon - first_sign) as f64)
            .max(priors::LEAST_UNSEEN)
            .max(hop + model.detection_delay.unwrap_or(0.0));
        let first = not_before.unwrap_or(first_sign - (LOOK_BACK * unseen) as Tick);
        let cuts: Vec<Tick> = (strays.iter().step_by(strays.len() / MOST_STRAYS + 1))
            .filter(|&stray| marks.first().is_none_or(|mark| stray < mark))
            .map(|stray| stray + 1)
            .chain(watch_from)
            .collect();
        let grid =
            Grid::new(first..=horizon, &marks, &cuts, usual_gap, slots(&marks, goal, effort));

        // The mass up to each tick: even from the first sign on, with a heavy tail before it.
        let mass_before = |tick: Tick| match (not_before, (tick - first_sign) as f64) {
            (None, lag) if lag < 0.0 => unseen * unseen / (unseen - lag) - unseen,
            (_, lag) => lag,
        };
        let total = mass_before(evidence.tick(evidence.present()) + 1) - mass_before(first);
        let entry_times = (0..grid.len())
            .map(|slot| mass_before(grid.last_tick(slot) + 1) - mass_before(grid.first_tick(slot)))
            .map(|mass| (mass / total) as f32)
            .collect();

        let mut per_slot = vec![0.0; grid.len()];
        marks.iter().for_each(|&mark| per_slot[grid.slot(mark)] += 1.0);
        let opening = &marks[..marks.len().min(priors::USUAL_OPENING.0)];
        let span = opening.last().map_or(0, |last| last - opening[0]);
        // An outbreak grows about exponentially, so the usual span goes with the logarithm.
        let share = (opening.len().max(2) as f32).log(priors::USUAL_OPENING.0 as f32);
        let slowness = (span as f32 / (share * priors::USUAL_OPENING.1)).max(1.0);
        let alarms_from = match evidence.first_sign().filter(|_| background.start().is_some()) {
            Some(first) => evidence.tick(first),
            None => not_before.unwrap_or(first_sign),
        };
        let middle = marks.get(marks.len() / 2).map_or(0, |mark| horizon - mark);
        Self {
            entry_times,
            watch_from: watch_from.map(|tick| grid.slot(tick)),
            signs: per_slot,
            false_alarms: priors::false_alarms(signs.len()),
            alarm_ticks: (horizon + 1 - alarms_from) as f32,
            slowness,
            usual_age: middle as f32 + 2.0 * slowness,
            grid,
        }
    }
}

/// More reports can mean a longer chain of infections, and each link of it needs a slot.
fn slots(marks: &[Tick], goal: Goal, effort: u32) -> usize {
    let per_root = if goal == Goal::Outbreak { 3.0 } else { 2.0 };
    let slots = 14.0 + per_root * (marks.len() as f64).sqrt();
    (slots as usize + 4 * effort.ilog2() as usize).min(MOST_SLOTS)
}
