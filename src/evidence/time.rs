//! The two ways in which an incident counts time: ticks, or a clock.

use std::fmt;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, de};
use utoipa::ToSchema;

/// A step of the spread model.
pub type Tick = i64;

/// A point on an incident's own axis: a tick, or microseconds since the Unix epoch.
pub type Moment = i64;

/// The furthest that a tick may be from 0. Sums of ticks then never overflow, and JavaScript
/// reads them exactly.
pub const MAX_TICK: Tick = 1_000_000_000_000_000;

const EXPECTED: &str = "a whole tick or an RFC 3339 time such as 2027-01-02T09:14:05Z";

/// When something happened, as its sender gave it. In JSON it is a number or an RFC 3339 string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, ToSchema)]
#[serde(untagged)]
pub enum When {
    #[schema(value_type = i64)]
    Tick(Tick),
    #[schema(value_type = String, format = DateTime)]
    Time(Timestamp),
}

/// What an incident's [`Moment`]s count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    #[default]
    Ticks,
    Times,
}

/// Converts between the moments of one incident and its ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    clock: Clock,
    moments_per_tick: i64,
}

impl When {
    pub fn clock(self) -> Clock {
        match self {
            Self::Tick(_) => Clock::Ticks,
            Self::Time(_) => Clock::Times,
        }
    }

    /// The tick itself, or the time in microseconds.
    pub fn moment(self) -> Moment {
        match self {
            Self::Tick(tick) => tick,
            Self::Time(time) => time.as_microsecond(),
        }
    }

    /// Refuses a tick beyond [`MAX_TICK`].
    pub(crate) fn check(self) -> Result<Self, String> {
        match self {
            Self::Tick(tick) if !(-MAX_TICK..=MAX_TICK).contains(&tick) => {
                Err(format!("expected a tick within 10^15 of 0, got {tick}"))
            }
            _ => Ok(self),
        }
    }
}

impl FromStr for When {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(tick) = text.parse() {
            return Self::Tick(tick).check();
        }
        let time = match text.rsplit_once(' ') {
            // In a query string, the plus sign of an offset arrives as a space.
            Some((clock, offset)) if clock.contains(':') => format!("{clock}+{offset}").parse(),
            _ => text.parse(),
        };
        time.map(Self::Time).map_err(|_| format!("expected {EXPECTED}, got {text:?}"))
    }
}

impl<'de> Deserialize<'de> for When {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(WhenVisitor)
    }
}

struct WhenVisitor;

impl de::Visitor<'_> for WhenVisitor {
    type Value = When;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(EXPECTED)
    }

    fn visit_i64<E: de::Error>(self, tick: i64) -> Result<When, E> {
        When::Tick(tick).check().map_err(E::custom)
    }

    fn visit_u64<E: de::Error>(self, tick: u64) -> Result<When, E> {
        self.visit_i64(tick.try_into().unwrap_or(Tick::MAX))
    }

    fn visit_f64<E: de::Error>(self, tick: f64) -> Result<When, E> {
        self.visit_str(&tick.to_string())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<When, E> {
        text.parse().map_err(E::custom)
    }
}

impl fmt::Display for When {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Tick(tick) => write!(formatter, "tick {tick}"),
            Self::Time(time) => time.fmt(formatter),
        }
    }
}

impl Scale {
    pub(crate) fn new(clock: Clock, tick_seconds: f64) -> Self {
        let moments_per_tick = match clock {
            Clock::Ticks => 1,
            Clock::Times => ((tick_seconds * 1e6).round() as i64).max(1),
        };
        Self { clock, moments_per_tick }
    }

    /// The length of a tick, if the incident counts in times.
    pub fn tick_seconds(self) -> Option<f64> {
        (self.clock == Clock::Times).then(|| self.moments_per_tick as f64 / 1e6)
    }

    /// The tick in which `moment` falls.
    pub fn tick(self, moment: Moment) -> Tick {
        moment.div_euclid(self.moments_per_tick)
    }

    /// The first moment of `tick`.
    pub fn start(self, tick: Tick) -> Moment {
        tick.saturating_mul(self.moments_per_tick)
    }

    /// The last moment of `tick`.
    pub fn end(self, tick: Tick) -> Moment {
        self.start(tick).saturating_add(self.moments_per_tick - 1)
    }

    /// The clock time of `moment`, if the incident counts in times.
    pub fn time(self, moment: Moment) -> Option<Timestamp> {
        let nearest = if moment < 0 { Timestamp::MIN } else { Timestamp::MAX };
        (self.clock == Clock::Times).then(|| Timestamp::from_microsecond(moment).unwrap_or(nearest))
    }

    /// `moment` as a report would give it.
    pub fn when(self, moment: Moment) -> When {
        self.time(moment).map_or(When::Tick(moment), When::Time)
    }
}
