//! Finds where a worm started, and who else has it, when the sensors miss part of it.
//!
//! ```
//! use wormtrace::evidence::{Alert, Model, Timeline};
//! use wormtrace::formats::read_topology;
//! use wormtrace::inference::Cancel;
//! use wormtrace::inference::posterior::Question;
//!
//! let edges = "source,target\nvpn,desk\ndesk,files\n".as_bytes();
//! let topology = read_topology(edges, &Default::default(), &Default::default())?.topology;
//! let mut timeline = Timeline::default();
//! for (name, at) in [("vpn", 3), ("files", 20)] {
//!     let host = topology.find(name).unwrap();
//!     timeline.add_alerts([Alert { at, host, target: None, signature: 0 }]);
//! }
//!
//! let (model, cancel) = (&Model::default(), &Cancel::default());
//! let question = Question { topology: &topology, model, timeline: &timeline, effort: 1, cancel };
//! assert_eq!(topology.name(question.sources()?.candidates[0].host), "vpn");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`service`] adds named topologies, storage and caching to that, and [`http`] serves them.

pub mod answers;
#[doc(hidden)]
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
