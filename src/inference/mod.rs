//! Ways to rank the sources of an outbreak. All are plain functions on plain data.

mod cancel;
pub mod dmp;
pub mod earliest;
pub mod posterior;
mod turn;

pub use cancel::{Cancel, Cancelled};
