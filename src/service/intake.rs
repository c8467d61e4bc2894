//! Carries one body of reports from its reader to the writer, in batches.

use std::collections::VecDeque;

use super::{Added, Committed, Error, Misfit, Pending, Writer};
use crate::evidence::{Name, Report};

const BATCH: usize = 4096;

/// The batches that may await their commit. Reading goes on meanwhile, and stops beyond this.
const IN_FLIGHT: usize = 8;

/// How many of the rejected reports are explained.
pub const EXPLAINED: usize = 10;

/// The reports of one body, on their way into one incident.
#[derive(Debug)]
pub struct Intake {
    writer: Writer,
    incident: Name,
    batch: Vec<(u64, Report)>,
    in_flight: VecDeque<Pending<Added>>,
    totals: Totals,
}

/// What became of the reports of one body.
#[derive(Debug, Default)]
pub struct Totals {
    pub accepted: u64,
    pub duplicates: u64,
    pub unmatched: u64,
    pub rejected: u64,
    /// The first few rejected reports: each one's line, and why.
    pub misfits: Vec<(u64, Misfit)>,
    pub revision: u64,
}

impl Intake {
    pub fn new(writer: Writer, incident: Name) -> Self {
        let totals = Totals { revision: writer.view().revision, ..Totals::default() };
        Self { writer, incident, batch: Vec::new(), in_flight: VecDeque::new(), totals }
    }

    pub fn push(&mut self, line: u64, report: Report) {
        self.batch.push((line, report));
    }

    pub fn has_full_batch(&self) -> bool {
        self.batch.len() >= BATCH
    }

    /// Sends on the reports in hand, and blocks while the writer is too far behind.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.submit()?;
        while self.in_flight.len() > IN_FLIGHT
            && let Some(oldest) = self.in_flight.pop_front()
        {
            self.totals.add(oldest.wait())?;
        }
        Ok(())
    }

    /// Sends on the rest, and waits until all is on disk.
    pub async fn finish(mut self) -> Result<Totals, Error> {
        self.submit()?;
        for pending in self.in_flight {
            self.totals.add(pending.committed().await)?;
        }
        Ok(self.totals)
    }

    fn submit(&mut self) -> Result<(), Error> {
        if !self.batch.is_empty() {
            let (incident, batch) = (self.incident.clone(), std::mem::take(&mut self.batch));
            let pending = self.writer.submit(move |draft| draft.add_reports(&incident, batch))?;
            self.in_flight.push_back(pending);
        }
        Ok(())
    }
}

impl Totals {
    fn add(&mut self, committed: Committed<Added>) -> Result<(), Error> {
        let (added, view) = committed?;
        self.accepted += added.accepted;
        self.duplicates += added.duplicates;
        self.unmatched += added.unmatched;
        self.rejected += added.rejected.len() as u64;
        self.misfits.extend(added.rejected.into_iter().take(EXPLAINED - self.misfits.len()));
        self.revision = view.revision;
        Ok(())
    }
}
