//! The two ways in which an incident counts time: ticks, or a clock.

use jiff::Timestamp;

/// A step of the spread model.
pub type Tick = i64;

/// A point on an incident's own axis: a tick, or microseconds since the Unix epoch.
pub type Moment = i64;

/// When something happened, as its sender gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum When {
    Tick(Tick),
    Time(Timestamp),
}

/// What an incident's [`Moment`]s count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Clock {
    #[default]
    Ticks,
    Times,
}

impl When {
    pub fn clock(self) -> Clock {
        match self {
            Self::Tick(_) => Clock::Ticks,
            Self::Time(_) => Clock::Times,
        }
    }

    pub fn moment(self) -> Moment {
        match self {
            Self::Tick(tick) => tick,
            Self::Time(time) => time.as_microsecond(),
        }
    }
}
