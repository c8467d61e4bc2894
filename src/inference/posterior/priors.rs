//! Everything that the posterior assumes before it sees a report. `docs/posterior.md` has the same
//! figures in words.

/// A distribution whose logarithm is logistic: wide, with tails that data can always overrule.
#[derive(Clone, Copy)]
pub struct LogLogistic {
    pub median: f32,
    pub width: f32,
}

/// The next two priors suit an outbreak whose first so many reports come within so many ticks. For
/// a slower one they are stretched to match, so that the length of a tick does not matter.
pub const USUAL_OPENING: (usize, f32) = (12, 6.0);
pub const SPREAD_RATE: LogLogistic = LogLogistic { median: 0.3, width: 1.5 };
pub const DETECTION_DELAY: LogLogistic = LogLogistic { median: 2.0, width: 1.2 };
/// Of the odds of a miss, so that the median miss rate is a quarter.
pub const MISS_ODDS: LogLogistic = LogLogistic { median: 1.0 / 3.0, width: 0.5 };

/// Of the missing-edge rate over the spread rate, so that it suits slow worms and fast ones.
pub const MISSING_EDGES: LogLogistic = LogLogistic { median: 0.005, width: 1.5 };

/// A learned missing-edge rate stays below this. Beyond it, the map would say nothing.
pub const MOST_MISSING_EDGES: f32 = 0.2;

/// Of the number of false alarms to expect in the whole incident, given how many hosts were
/// reported. A responder who has only a couple of alerts has them for a reason.
pub fn false_alarms(reported: usize) -> LogLogistic {
    LogLogistic { median: 0.3 * (reported as f32 / 10.0).min(1.0).powi(2), width: 1.0 }
}

/// The chance that the sensors saw the worm from its start.
pub const ALWAYS_WATCHED: f32 = 0.7;

/// The chance that a learned rate is out of step for one slot: a pause, a burst or a scan.
pub const SURGE_CHANCE: f32 = 0.02;
/// The logarithm of a surge's factor is even between this and its negative.
pub const SURGE_RANGE: f32 = 7.0;

pub const MAX_SOURCES: u32 = 8;

/// The weight of one more entry point, which makes `count` of them. A second and a third are each
/// a fifth as likely as one fewer, and from there the prior falls faster.
pub fn further_entry(count: usize) -> f64 {
    0.2 * count.min(3) as f64
}

/// The time unseen, in ticks, has a median of the reports' span or this, whichever is longer.
pub const LEAST_UNSEEN: f64 = 16.0;

/// An attack from outside adds this many ticks' worth of entry weight, then and just after.
pub const OUTSIDE_ATTACK: f32 = 10.0;
/// The hazard of a seen attack, in its own tick and the next: four in five succeed.
pub const ATTACK_HAZARD: f32 = 0.8;
/// An attacker with more targets than this is scanning, and shares this many attacks among them.
pub const AIMED_ATTACKS: f32 = 2.0;

/// A host's alerts count as at most this many independent false alarms.
pub const MOST_DOUBTS: u8 = 2;

/// The chance that an examination calls an infected host clean.
pub const WRONGLY_CLEAN: f32 = 1e-3;
/// The scale of the Cauchy error on `since`, in ticks: four in five are exact.
pub const SINCE_ERROR: f64 = 0.15;

/// The chance that an examination calls a healthy host infected. It falls with the size of the
/// network so that a finding always outweighs the small prior of any one host.
pub fn wrongly_infected(hosts: usize) -> f32 {
    WRONGLY_CLEAN.min(0.01 / hosts as f32)
}
