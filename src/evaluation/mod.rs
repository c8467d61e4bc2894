//! The paper's experiment, on any network: simulate outbreaks over a sweep of miss rates, ask every
//! method for the source of each, and measure how well it did.

mod centrality;
mod charts;
mod estimate;
mod experiment;
mod method;
mod plot;
mod results;

pub use centrality::{jordan_centres, rumor_centres};
pub use charts::charts;
pub use estimate::Estimate;
pub use experiment::{Experiment, NoOutbreak};
pub use method::Method;
pub use results::{Calibration, Evaluation, Reliability, Row};
