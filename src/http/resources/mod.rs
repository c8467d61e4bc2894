//! One file for each resource: its parameters, its handlers and their part of the spec.

pub mod backup;
pub mod detections;
pub mod health;
pub mod incidents;
pub mod model;
pub mod source;
pub mod state;
pub mod topologies;
