//! Finds where a worm started, and who else has it, when the sensors miss part of it.
//!
//! This example goes from a file of edges and a file of reports to the likeliest source:
//!
//! ```
//! use std::sync::Arc;
//! use wormtrace::evidence::{Ledger, Model};
//! use wormtrace::formats::{Event, read_reports, read_topology};
//! use wormtrace::inference::{Cancel, posterior::Question};
//!
//! let edges = "source,target\nvpn,desk\ndesk,files\n".as_bytes();
//! let topology = read_topology(edges, &Default::default(), &Default::default())?.topology;
//!
//! let (log, mut reports) = ("host,tick\nvpn,3\nfiles,20\n".as_bytes(), Vec::new());
//! read_reports(log, &Default::default(), &Default::default(), |event| {
//!     if let Event::Report { report, .. } = event {
//!         reports.push(Arc::new(report));
//!     }
//!     Ok(())
//! })?;
//! let mut ledger = Ledger::default();
//! ledger.add(&topology, &reports);
//!
//! let (model, timeline, cancel) = (&Model::default(), ledger.timeline(), &Cancel::default());
//! let question = Question { topology: &topology, model, timeline, effort: 1, cancel };
//! assert_eq!(topology.name(question.sources()?.candidates[0].host), "vpn");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The library is plain functions on plain data. The service, with its storage and its HTTP
//! interface, is private to the `wormtrace` binary.

mod answers;
mod cli;
pub mod correction;
pub mod evaluation;
pub mod evidence;
pub mod formats;
mod http;
pub mod inference;
mod service;
pub mod simulation;
mod store;
pub mod topology;

#[doc(hidden)]
pub use cli::main;
