//! What has been said of each host, so that no answer has to scan the reports for it.

use super::{Finding, Moment, SharedMap, Verdict};
use crate::topology::HostId;

/// The notes on every host. A clone shares its memory with the original.
#[derive(Clone, Debug, Default)]
pub struct Notebook {
    hosts: SharedMap<HostId, HostNotes>,
    earliest: Option<(Moment, HostId)>,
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
        self.hosts.get(&host).copied().unwrap_or_default()
    }

    /// The first report on any host. A tie goes to the host that the topology lists first.
    pub fn earliest(&self) -> Option<(Moment, HostId)> {
        self.earliest
    }

    pub(super) fn note_report(&mut self, host: HostId, at: Moment) {
        // Looking first spares a repeated alert the copying of shared memory.
        let notes = self.on(host);
        if notes.first_report.is_none_or(|first| at < first) {
            self.hosts.insert(host, HostNotes { first_report: Some(at), ..notes });
            self.earliest = least(self.earliest, (at, host));
        }
    }

    pub(super) fn note_finding(&mut self, Finding { at, host, verdict }: Finding) {
        let mut notes = self.on(host);
        match verdict {
            Verdict::Clean => notes.clean = notes.clean.max(Some(at)),
            Verdict::Contained => notes.contained = least(notes.contained, at),
            Verdict::Infected { .. } => return self.note_report(host, at),
            Verdict::AttackedFromOutside => return,
        }
        self.hosts.insert(host, notes);
    }
}

fn least<T: Ord>(known: Option<T>, new: T) -> Option<T> {
    known.into_iter().chain([new]).min()
}
