//! How a simulated worm spreads, how well it is watched, and when the question is asked.

use crate::evidence::Tick;

/// The conditions of an outbreak. Start from a preset, and change what differs:
/// `Scenario { sources: 3, ..Scenario::stream(60) }`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scenario {
    /// The outbreak is stopped at the first tick by which this many hosts are truly reported.
    pub reports: usize,
    /// An outbreak that has not got that far in so many ticks is drawn again.
    pub longest: Tick,
    /// An edge of probability `r` infects with chance `1 - (1 - r)^spread_rate` per tick.
    pub spread_rate: f64,
    /// The chance that an infected host is never reported, unless it has a rate of its own.
    pub false_negative_rate: f64,
    /// The mean number of ticks until a sensor reports what it can see.
    pub detection_delay: f64,
    /// The sensors learn to see the worm once this share of `reports` is there to be seen.
    pub blind_share: f64,
    /// How many alerts fall on random hosts at random ticks.
    pub false_alarms: usize,
    /// How many hosts the worm enters at, all in the same tick.
    pub sources: usize,
}

impl Scenario {
    /// The sensors watch from the start. They miss one host in five, and are two ticks late.
    pub fn stream(reports: usize) -> Self {
        Self {
            reports,
            longest: 48,
            spread_rate: 1.0,
            false_negative_rate: 0.2,
            detection_delay: 2.0,
            blind_share: 0.0,
            false_alarms: 0,
            sources: 1,
        }
    }

    /// The sensors miss half of the hosts, and are five ticks late.
    pub fn stealth(reports: usize) -> Self {
        Self { false_negative_rate: 0.5, detection_delay: 5.0, ..Self::stream(reports) }
    }

    /// The signature arrives when the outbreak is under way.
    pub fn late(reports: usize) -> Self {
        Self { detection_delay: 1.0, blind_share: 0.15, ..Self::stream(reports) }
    }

    /// One sweep of the whole network, so that every report has the same tick.
    pub fn snapshot(reports: usize) -> Self {
        Self { detection_delay: 0.0, blind_share: 1.0, ..Self::stream(reports) }
    }

    /// A stream with five false alarms.
    pub fn noisy(reports: usize) -> Self {
        Self { false_alarms: 5, ..Self::stream(reports) }
    }
}
