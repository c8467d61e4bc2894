//! What users are told: results put into names, ticks and times. The HTTP interface and the
//! command line give the same answers, and their comments here become the OpenAPI schemas.

mod basis;
mod checks;
mod doubts;
mod evidence;
mod host;
mod inference;
mod remarks;
mod source;
mod spread;
mod stamp;
mod state;
mod suspects;

pub use basis::Basis;
pub use checks::{ChecksAnswer, NextCheck};
pub use doubts::{DoubtfulAlert, FalseAlarmsAnswer};
pub use evidence::{Counted, EvidenceSummary, Known, Listing};
pub use host::{HostAnswer, HostReport};
pub use inference::{Inference, ModelField, ModelFields, Origin, Sampling, WatchFrom};
pub use remarks::{Remark, RemarkKind};
pub use source::{Candidate, CredibleSet, EntryPoints, FirstReport, SourceAnswer};
pub use spread::{Link, SpreadAnswer, SpreadHost};
pub use stamp::{Interval, Stamp};
pub use state::{StateAnswer, StateCounts, StateRow};
pub use suspects::{Chance, Suspect, SuspectsAnswer};
