//! What users are told: results put into names, ticks and times. The HTTP interface and the
//! command line give the same answers, and their comments here become the OpenAPI schemas.

mod basis;
mod evidence;
mod source;
mod state;

pub use basis::{Basis, Stamp};
pub use evidence::{Counted, EvidenceSummary, Listing};
pub use source::{Candidate, FirstReport, SourceAnswer};
pub use state::{StateAnswer, StateCounts, StateRow};
