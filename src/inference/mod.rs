//! Ways to rank the sources of an outbreak. All are plain functions on plain data.

mod cancel;
pub mod dmp;
pub mod earliest;
pub mod posterior;

pub use cancel::{Cancel, Cancelled};
