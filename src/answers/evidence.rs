//! A summary of an incident's reports, in which unrelated or misnamed ones stand out.

use serde::Serialize;
use utoipa::ToSchema;

use crate::evidence::{Ledger, Tally};

/// The reports behind an answer.
#[derive(Debug, Serialize, ToSchema)]
pub struct EvidenceSummary<'a> {
    /// How many different reports the incident holds.
    pub reports: usize,
    /// The rules whose alerts blame a host. Filter out or retract those that are not this worm's.
    pub signatures: Listing<'a>,
    /// Reported names that no host has. They take effect if a later topology has them.
    pub unmatched: Listing<'a>,
    /// Reported names that several hosts could have.
    pub ambiguous: Listing<'a>,
    /// Scanners, proxies and resolvers that set off alerts, and are not blamed for them.
    pub excused: Listing<'a>,
}

/// The most frequent of some names.
#[derive(Debug, Serialize, ToSchema)]
pub struct Listing<'a> {
    /// How many different names there are.
    pub count: usize,
    /// Up to twenty of them, the most frequent first.
    pub names: Vec<Counted<'a>>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Counted<'a> {
    pub name: &'a str,
    pub reports: u64,
}

impl<'a> EvidenceSummary<'a> {
    pub fn new(ledger: &'a Ledger) -> Self {
        Self {
            reports: ledger.report_count(),
            signatures: Listing::new(&ledger.signatures),
            unmatched: Listing::new(&ledger.unmatched),
            ambiguous: Listing::new(&ledger.ambiguous),
            excused: Listing::new(&ledger.excused),
        }
    }
}

impl<'a> Listing<'a> {
    fn new(tally: &'a Tally) -> Self {
        let names = tally.most_frequent().map(|(name, reports)| Counted { name, reports });
        Self { count: tally.distinct(), names: names.collect() }
    }
}
