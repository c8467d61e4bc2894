//! Tells what a file looks like from the names of its fields, so that one sent to the wrong
//! reader is refused with the parameter that it needs.

use super::error::quoted;
use super::records::{Preamble, has_field};
use super::{ErrorKind, ReadError, ReportFormat, TopologyFormat};

/// A kind of file, and how it can be used.
pub(super) struct Kind {
    looks_like: &'static str,
    /// The file has a field from each of these.
    marks: &'static [&'static [&'static str]],
    pub as_reports: Use<ReportFormat>,
    pub as_topology: Use<TopologyFormat>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use<Format> {
    No,
    Plain,
    With(Format),
}

/// Shippers add fields of their own, which look like ECS, so the more particular kinds come first.
const KINDS: [Kind; 9] = [
    Kind {
        looks_like: "Suricata's EVE log",
        marks: &[&["event_type"], &["timestamp"], &["src_ip", "flow_id", "alert", "stats"]],
        as_reports: Use::With(ReportFormat::Suricata),
        as_topology: Use::With(TopologyFormat::Suricata),
    },
    Kind {
        looks_like: "a Zeek notice log",
        marks: &[&["ts"], &["note"]],
        as_reports: Use::With(ReportFormat::Zeek),
        as_topology: Use::No,
    },
    Kind {
        looks_like: "a Zeek conn log",
        marks: &[&["id.orig_h"], &["id.resp_h"]],
        as_reports: Use::No,
        as_topology: Use::With(TopologyFormat::Zeek),
    },
    Kind {
        looks_like: "Wazuh's alerts",
        marks: &[&["rule.level"], &["agent.id", "agent.name"]],
        as_reports: Use::With(ReportFormat::Wazuh),
        as_topology: Use::No,
    },
    Kind {
        looks_like: "OCSF events",
        marks: &[&["class_uid", "finding_info", "finding_info.title"]],
        as_reports: Use::With(ReportFormat::Ocsf),
        as_topology: Use::No,
    },
    Kind {
        looks_like: "a flow log of nfdump or AWS",
        marks: &[&["sa", "srcaddr"], &["da", "dstaddr"], &["dp", "dstport"]],
        as_reports: Use::No,
        as_topology: Use::With(TopologyFormat::Flows),
    },
    Kind {
        looks_like: "plain reports",
        marks: &[&["host", "hosts"], &["tick", "time"]],
        as_reports: Use::Plain,
        as_topology: Use::No,
    },
    Kind {
        looks_like: "ECS documents",
        marks: &[&["@timestamp"], &["host.name", "host.hostname", "host.ip", "source.ip"]],
        as_reports: Use::With(ReportFormat::Ecs),
        as_topology: Use::No,
    },
    Kind::GRAPH,
];

impl Kind {
    pub const GRAPH: Self = Self {
        looks_like: "a graph",
        marks: &[&["edges", "links", "nodes", "source"], &["edges", "links", "nodes", "target"]],
        as_reports: Use::No,
        as_topology: Use::Plain,
    };

    pub fn of(names: &[String]) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.marks.iter().all(|field| has_field(names, field)))
    }

    pub fn refused_as_reports(&self) -> ReadError {
        let advice = self.as_reports.advice();
        self.refused(&advice.unwrap_or("it holds no alerts, but it makes a topology".into()))
    }

    pub fn refused_as_topology(&self) -> ReadError {
        let advice = self.as_topology.advice();
        self.refused(&advice.unwrap_or("it holds no edges, but it can be sent as reports".into()))
    }

    fn refused(&self, advice: &str) -> ReadError {
        wrong_kind(format!("this looks like {}; {advice}", self.looks_like))
    }
}

impl<Format: clap::ValueEnum> Use<Format> {
    fn advice(&self) -> Option<String> {
        match self {
            Self::No => None,
            Self::Plain => Some("leave `format` out".into()),
            Self::With(it) => Some(format!("set format={}", it.to_possible_value()?.get_name())),
        }
    }
}

/// Refuses a text that has no header, by what its first line shows if that is telling.
pub(super) fn unrecognised(preamble: &Preamble, expected: &str) -> ReadError {
    let Some(first) = preamble.lines.first() else {
        return ReadError::new(ErrorKind::Empty, "the input has only comments and empty lines");
    };
    wrong_kind(match preamble.is_binary() {
        true => "this is not text; send JSON or a table, plain or as gzip or zstd".into(),
        false => format!("{expected}; the text starts {}", quoted(first)),
    })
}

pub(super) fn wrong_kind(message: impl Into<String>) -> ReadError {
    ReadError::new(ErrorKind::WrongKind, message)
}
