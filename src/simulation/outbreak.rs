//! A simulated outbreak: the truth, and what the sensors made of it.

use crate::evidence::{Alert, Clock, Model, Report, Statement, Tick, Timeline, When};
use crate::topology::{HostId, Topology};

/// How one host came to be infected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Infection {
    pub tick: Tick,
    pub host: HostId,
    /// Absent for a source.
    pub infector: Option<HostId>,
}

/// An outbreak up to the tick `now`. Ticks count from the model's `not_before`, which is 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Outbreak {
    pub sources: Vec<HostId>,
    /// Every infected host, reported or not, earliest first.
    pub infections: Vec<Infection>,
    /// The reports, false alarms among them, earliest first.
    pub alerts: Vec<Alert>,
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

    /// The evidence, as sensors would send it: the alerts in order, then the present tick.
    pub fn reports(&self, topology: &Topology) -> Vec<Report> {
        let detected = |alert: &Alert| {
            let host = topology.name(alert.host).into();
            let statement =
                Statement::Detected { host, target: None, sensor: None, signature: None };
            Report { when: When::Tick(alert.at), statement }
        };
        let present = Report { when: When::Tick(self.now), statement: Statement::Quiet };
        self.alerts.iter().map(detected).chain([present]).collect()
    }
}
