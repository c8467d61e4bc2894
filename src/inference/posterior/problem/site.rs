//! One host of the region: its evidence on the grid, and its edges to the other members.

use std::f64::consts::PI;

use super::grid::{Grid, Slot};
use crate::evidence::{Alert, Finding, Moment, Scale, Tick, Verdict};
use crate::inference::posterior::priors;
use crate::topology::HostId;

/// A rough chance that a host healthy at the horizon is infected in any one later tick.
const LATER_INFECTION: f64 = 0.1;

/// A host that the sampler follows.
pub struct Site {
    pub host: HostId,
    pub alarms: Alarms,
    /// Its own miss rate.
    pub miss: Option<f32>,
    pub examined: Examined,
    pub neighbours: Vec<Neighbour>,
    /// How many edges of each class lead from it out of the region.
    pub outskirts: Vec<(usize, f32)>,
}

/// A host's alerts, one sighting for each slot that has any.
#[derive(Default)]
pub struct Alarms {
    pub sightings: Vec<Sighting>,
    /// How many false alarms it takes for all of them to be false.
    pub doubts: u8,
    /// The tick of the first.
    pub first: Option<Tick>,
    signatures: Vec<u32>,
}

#[derive(Clone, Copy)]
pub struct Sighting {
    pub slot: Slot,
    /// How many false alarms it takes for this to be the first true one.
    pub doubts: u8,
}

/// What the findings on a host imply.
#[derive(Clone)]
pub struct Examined {
    /// The log likelihood of the findings for each slot of infection and for none, if any bear on it.
    pub log_weights: Option<Vec<f32>>,
    /// The slots in which it was attacked from outside.
    pub attacked: Vec<Slot>,
    /// It infects nobody in this slot or later.
    pub stops: Slot,
    pub found_infected: bool,
}

/// The edges between a site and one other.
#[derive(Clone, Copy)]
pub struct Neighbour {
    pub site: usize,
    pub inbound: Channel,
    pub outbound: Channel,
}

/// The ways in which one host can infect another.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Channel {
    /// Per tick, before the spread rate.
    pub hazard: f32,
    /// The edge works in the slots before this one.
    pub until: u16,
    /// A seen attack adds `attack` to the hazard of this slot and the next.
    pub attack_slot: u16,
    pub attack: f32,
}

impl Channel {
    pub fn exists(self) -> bool {
        self.hazard > 0.0 || self.attack > 0.0
    }

    /// The slots, of `slots` in all, in which a seen attack works.
    pub fn attack_slots(self, slots: usize) -> std::ops::Range<Slot> {
        let from = usize::from(self.attack_slot);
        from..if self.attack > 0.0 { slots.min(from + 2) } else { from }
    }
}

impl Alarms {
    /// Alerts must come in order of time. One from before the grid can only be false.
    pub fn add(&mut self, alert: &Alert, grid: &Grid, scale: Scale) {
        let tick = scale.tick(alert.at);
        let slot = grid.slot(tick);
        self.first.get_or_insert(tick);
        if tick >= grid.first_tick(0) && self.sightings.last().is_none_or(|last| last.slot < slot) {
            self.sightings.push(Sighting { slot, doubts: self.doubts });
        }
        if self.doubts < priors::MOST_DOUBTS && !self.signatures.contains(&alert.signature) {
            self.signatures.push(alert.signature);
            self.doubts += 1;
        }
    }

    pub fn any(&self) -> bool {
        self.doubts > 0
    }
}

impl Examined {
    pub fn new(findings: &[Finding], grid: &Grid, scale: Scale, hosts: usize) -> Self {
        let never = grid.len();
        let mut examined =
            Self { log_weights: None, attacked: Vec::new(), stops: never, found_infected: false };
        for finding in findings {
            let slot = grid.slot(scale.tick(finding.at));
            let in_grid = scale.tick(finding.at) >= grid.first_tick(0);
            match finding.verdict {
                Verdict::Contained => examined.stops = examined.stops.min(slot),
                Verdict::AttackedFromOutside if in_grid && slot < never => {
                    examined.attacked.push(slot);
                }
                Verdict::Clean if in_grid => examined.weigh(never, |infected| {
                    let share = share_by(grid, infected, scale.tick(finding.at));
                    1.0 - share + share * priors::WRONGLY_CLEAN
                }),
                Verdict::Infected { since } => {
                    examined.found_infected = true;
                    let wrong = priors::wrongly_infected(hosts);
                    examined.weigh(never, |infected| {
                        let timing = |since| dating(grid, scale, infected, since);
                        let (right, wrong) = (since.map_or(1.0, timing), wrong);
                        if infected <= slot { right } else { wrong * right.min(1.0) }
                    });
                }
                Verdict::AttackedFromOutside | Verdict::Clean => {}
            }
        }
        examined.attacked.dedup();
        examined
    }

    fn weigh(&mut self, never: Slot, likelihood: impl Fn(Slot) -> f32) {
        let log_weights = self.log_weights.get_or_insert_with(|| vec![0.0; never + 1]);
        for (slot, log_weight) in log_weights.iter_mut().enumerate() {
            // However many examinations agree, they share their blind spots.
            *log_weight = (*log_weight + likelihood(slot).ln()).max(-40.0);
        }
    }

    /// The likelihood of the findings, for an infection in `slot`.
    pub fn weight(&self, slot: Slot) -> f32 {
        self.log_weights.as_ref().map_or(1.0, |log_weights| log_weights[slot].exp())
    }

    /// By how much attacks from outside raise the chance of an entry in `slot`.
    pub fn entry_boost(&self, slot: Slot, grid: &Grid) -> f32 {
        let near = |&attacked: &Slot| (attacked..=attacked + 1).contains(&slot);
        let boost = if self.attacked.iter().any(near) { priors::OUTSIDE_ATTACK } else { 0.0 };
        1.0 + boost / grid.width(slot)
    }
}

/// The share of `slot` that has passed by the end of `tick`.
fn share_by(grid: &Grid, slot: Slot, tick: i64) -> f32 {
    if slot == grid.len() {
        return 0.0;
    }
    ((tick + 1 - grid.first_tick(slot)) as f32 / grid.width(slot)).clamp(0.0, 1.0)
}

/// The chance that an examination dates an infection in `slot` to `since`.
fn dating(grid: &Grid, scale: Scale, slot: Slot, since: Moment) -> f32 {
    let before = |tick: i64| {
        let error = (tick - scale.tick(since)) as f64 - 0.5;
        0.5 + (error / priors::SINCE_ERROR).atan() / PI
    };
    let from = before(grid.first_tick(slot));
    let chance = if slot == grid.len() {
        (1.0 - from) * LATER_INFECTION
    } else {
        (before(grid.last_tick(slot) + 1) - from) / f64::from(grid.width(slot))
    };
    chance.max(1e-12) as f32
}
