//! What is known of one incident: reports, the responder's findings, and the model.

mod model;
mod report;
mod time;
mod timeline;

pub use model::{InvalidModel, Model};
pub use report::{Name, Report, Statement};
pub use time::{Clock, MAX_TICK, Moment, Scale, Tick, When};
pub use timeline::{Alert, Finding, Timeline, Verdict};
