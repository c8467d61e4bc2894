//! Finds where a worm started, and who else has it, when the sensors miss part of it.

pub mod answers;
pub mod cli;
pub mod correction;
pub mod evaluation;
pub mod evidence;
pub mod formats;
pub mod http;
pub mod inference;
pub mod service;
pub mod simulation;
pub mod store;
pub mod topology;
