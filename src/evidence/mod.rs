//! What is known of one incident: reports, the responder's findings, and the model.

mod archive;
mod ledger;
mod model;
mod notebook;
mod record;
mod report;
mod sorted;
mod tally;
mod time;
mod timeline;

pub(crate) use ledger::look_up;
pub use ledger::{Ledger, Misfit};
pub use model::{InvalidModel, Model};
pub(crate) use notebook::{HostNotes, Notebook};
pub(crate) use record::Record;
pub use report::{Name, Report, Statement};
pub(crate) use tally::Tally;
pub use time::{Clock, MAX_TICK, Moment, Scale, Tick, When};
pub use timeline::{Alert, Finding, Timeline, Verdict};
