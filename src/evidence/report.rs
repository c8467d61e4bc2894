//! A report as its sender made it: by host name, whatever the topology holds.

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::{Record, When};

/// The name of a host, a sensor or a signature.
pub type Name = CompactString;

/// One fact about an incident. Reports sort by time first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "Record", try_from = "Record")]
pub struct Report {
    pub when: When,
    pub statement: Statement,
}

/// What a [`Report`] says.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Statement {
    /// Time has passed, and nothing new was seen.
    Quiet,
    /// A sensor saw the worm on `host`, perhaps as it attacked `target`.
    Detected { host: Name, target: Option<Name>, sensor: Option<Name>, signature: Option<Name> },
    /// Examined, and not infected by then.
    Clean { host: Name },
    /// Examined, and found infected; from about `since`, if the examination found when.
    Infected { host: Name, since: Option<When> },
    /// Infects nobody from then on.
    Contained { host: Name },
}

impl Statement {
    /// The host that the statement is about.
    pub fn host(&self) -> Option<&Name> {
        match self {
            Self::Quiet => None,
            Self::Detected { host, .. }
            | Self::Clean { host }
            | Self::Infected { host, .. }
            | Self::Contained { host } => Some(host),
        }
    }
}
