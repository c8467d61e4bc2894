//! What has been said of each host, so that no answer has to scan the reports for it.

use super::sorted::Sorted;
use super::{Alert, Finding, Moment, Verdict};
use crate::topology::HostId;

/// The notes on every host. A clone shares its memory with the original.
#[derive(Clone, Debug, Default)]
pub struct Notebook {
    notes: Sorted<(HostId, Said, Moment)>,
    earliest: Option<(Moment, HostId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Said {
    Infected,
    Clean,
    Contained,
}

/// What has been said of one host.
#[derive(Clone, Copy, Debug, Default)]
pub struct HostNotes {
    /// When a sensor or an examination first said that it is infected.
    pub first_report: Option<Moment>,
    /// When it was last found clean.
    pub clean: Option<Moment>,
    /// When it was first contained.
    pub contained: Option<Moment>,
}

impl Notebook {
    pub fn on(&self, host: HostId) -> HostNotes {
        let ends =
            |said| self.notes.ends_within((host, said, Moment::MIN)..=(host, said, Moment::MAX));
        HostNotes {
            first_report: ends(Said::Infected).map(|(first, _)| first.2),
            clean: ends(Said::Clean).map(|(_, last)| last.2),
            contained: ends(Said::Contained).map(|(first, _)| first.2),
        }
    }

    /// The first report on any host. A tie goes to the host that the topology lists first.
    pub fn earliest(&self) -> Option<(Moment, HostId)> {
        self.earliest
    }

    pub(super) fn add(&mut self, alerts: &[Alert], findings: &[Finding]) {
        let found = findings.iter().filter_map(|&Finding { at, host, verdict }| match verdict {
            Verdict::Infected { .. } => Some((host, Said::Infected, at)),
            Verdict::Clean => Some((host, Said::Clean, at)),
            Verdict::Contained => Some((host, Said::Contained, at)),
            Verdict::AttackedFromOutside => None,
        });
        let alerted = alerts.iter().map(|alert| (alert.host, Said::Infected, alert.at));
        let notes: Vec<_> = alerted.chain(found).collect();
        let reports = notes.iter().filter(|note| note.1 == Said::Infected);
        self.earliest = reports.map(|&(host, _, at)| (at, host)).chain(self.earliest).min();
        self.notes.add(notes);
    }
}
