//! The paper's method against independent answers, and the simulator against its model.

mod cases;
mod command;
mod correction;
mod dmp;
mod earliest;
mod evaluation;
mod simulation;
