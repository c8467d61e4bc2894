//! What is known of one incident: reports, the responder's findings, and the model.

mod model;
mod report;
mod time;
mod timeline;

pub use model::Model;
pub use report::{Name, Report, Statement};
pub use time::{Clock, Moment, Tick, When};
pub use timeline::{Alert, Finding, Timeline, Verdict};
