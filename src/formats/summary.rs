//! The account of one file: what was kept, what was not, and why.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{ErrorKind, ReadError, Result};

const REJECTIONS_SHOWN: usize = 10;

/// What became of each record of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = ReadSummary)]
pub struct Summary {
    /// The format that the file was read as.
    #[schema(value_type = String, example = "zeek")]
    pub format: Cow<'static, str>,
    /// The records in the file. Each was kept, ignored or rejected.
    pub records: u64,
    /// The records that were used.
    pub kept: u64,
    /// Sound records that were left out, by reason.
    pub ignored: Vec<Ignored>,
    /// The records that could not be read.
    pub rejected: u64,
    /// The first few of those.
    pub rejections: Vec<Rejection>,
    /// What had to be assumed, and which option changes it.
    pub notes: Vec<String>,
}

/// The records that were left out for one reason.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = IgnoredRecords)]
pub struct Ignored {
    /// Why they were left out.
    #[schema(value_type = String, example = "the connection failed")]
    pub reason: Cow<'static, str>,
    /// How many they are.
    pub records: u64,
}

/// A record that could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = RejectedRecord)]
pub struct Rejection {
    /// The line on which the record starts, counted from 1.
    pub line: u64,
    /// What is wrong with it.
    pub reason: String,
}

/// What a format made of a sound record.
pub(super) enum Outcome<T = ()> {
    Kept(T),
    Ignored(&'static str),
}

impl Summary {
    pub(super) fn new(format: &'static str) -> Self {
        Self { format: format.into(), ..Self::default() }
    }

    /// The records that were left out for any reason.
    pub fn ignored_count(&self) -> u64 {
        self.ignored.iter().map(|ignored| ignored.records).sum()
    }

    #[inline]
    pub(super) fn count(&mut self, outcome: Outcome) {
        self.records += 1;
        let Outcome::Ignored(reason) = outcome else {
            return self.kept += 1;
        };
        match self.ignored.iter_mut().find(|ignored| ignored.reason == reason) {
            Some(ignored) => ignored.records += 1,
            None => self.ignored.push(Ignored { reason: reason.into(), records: 1 }),
        }
    }

    pub(super) fn reject(&mut self, error: &ReadError) {
        self.records += 1;
        self.rejected += 1;
        if self.rejections.len() < REJECTIONS_SHOWN {
            let line = error.line.unwrap_or_default();
            self.rejections.push(Rejection { line, reason: error.message.clone() });
        }
    }

    /// Refuses a file whose every record was rejected, for the fault of the first.
    pub(super) fn require_something_readable(&self, first_fault: Option<ErrorKind>) -> Result<()> {
        match first_fault.zip(self.rejections.first()) {
            Some((kind, first)) if self.rejected == self.records => {
                Err(ReadError::new(kind, &first.reason).at(first.line))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a file that yields no edge, since it would replace a map with nothing.
    pub(super) fn require_an_edge(&self) -> Result<()> {
        if self.kept > 0 {
            return Ok(());
        }
        let why = self.why_nothing_was_kept().unwrap_or("the file has no edges".into());
        Err(ReadError::new(ErrorKind::NothingKept, why))
    }

    /// Says where the records went, if the filters left none.
    pub(super) fn why_nothing_was_kept(&self) -> Option<String> {
        if self.kept > 0 || self.ignored.is_empty() {
            return None;
        }
        let ignored = self.ignored.iter().map(|it| format!("{}: {}", it.reason, it.records));
        let rejected = self.rejections.first().map(|first| {
            format!("unreadable, as on line {} ({}): {}", first.line, first.reason, self.rejected)
        });
        let causes: Vec<String> = ignored.chain(rejected).collect();
        Some(format!("no record was kept; {}", causes.join("; ")))
    }
}
