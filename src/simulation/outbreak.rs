//! A simulated outbreak: the truth, and what the sensors made of it.

use crate::evidence::{Alert, Clock, Model, Tick, Timeline};
use crate::topology::HostId;

/// How one host came to be infected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Infection {
    pub tick: Tick,
    pub host: HostId,
    /// The host that infected it; absent for a source.
    pub infector: Option<HostId>,
}

/// An outbreak up to the tick `now`. Ticks count from the model's `not_before`, which is 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Outbreak {
    /// Where the worm entered, in ascending order.
    pub sources: Vec<HostId>,
    /// Every infected host, reported or not, earliest first.
    pub infections: Vec<Infection>,
    /// The reports, false alarms among them, earliest first.
    pub alerts: Vec<Alert>,
    /// The tick at which the question is asked.
    pub now: Tick,
    /// The model that it was drawn from.
    pub model: Model,
}

impl Outbreak {
    /// The evidence, as inference takes it.
    pub fn timeline(&self) -> Timeline {
        let mut timeline = Timeline::new(Clock::Ticks);
        timeline.add_alerts(self.alerts.iter().copied());
        timeline.add_quiet([self.now]);
        timeline
    }
}
