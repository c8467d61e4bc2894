//! The paper's correction of missed reports, equations 1 to 4.
//!
//! A host that no sensor reported is inferred to be infected when its infected neighbours make
//! that likelier than a threshold, and then counts against its own targets in turn.
//!
//! [`Correction`] applies that rule report by report, and hands out [`CorrectedState`]s.
//! [`traverse`] is the paper's own batch form. Both reach the same hosts.

mod exposure;
mod host;
mod incremental;
mod rule;
mod state;
mod traversal;

pub use incremental::Correction;
pub use rule::Rule;
pub use state::{CorrectedState, Counts, HostState, Status};
pub use traversal::{Order, Strategy, Traversal, traverse};
