//! Tells what a file looks like from the names of its fields, so that one sent to the wrong
//! reader is refused with the parameter that it needs.

use super::records::has_field;
use super::{ReadError, ReportFormat, TopologyFormat};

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
    /// It cannot, and this says what to do.
    No(&'static str),
    Plain,
    With(Format),
}

const NO_ALERTS: Use<ReportFormat> = Use::No("it holds no alerts, but it makes a topology");
const NO_EDGES: Use<TopologyFormat> = Use::No("it holds no edges, but it can be sent as reports");
const UNWRAP_HITS: &str = "take the documents out of it, as with jq '.hits.hits'";

/// Shippers add fields of their own, which look like ECS, so the more particular kinds come first.
const KINDS: [Kind; 10] = [
    Kind {
        looks_like: "a search answer of Elasticsearch or OpenSearch",
        marks: &[&["hits.hits"]],
        as_reports: Use::No(UNWRAP_HITS),
        as_topology: Use::No(UNWRAP_HITS),
    },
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
        as_topology: NO_EDGES,
    },
    Kind {
        looks_like: "a Zeek conn log",
        marks: &[&["id.orig_h"], &["id.resp_h"]],
        as_reports: NO_ALERTS,
        as_topology: Use::With(TopologyFormat::Zeek),
    },
    Kind {
        looks_like: "Wazuh's alerts",
        marks: &[&["rule.level"], &["agent.id", "agent.name"]],
        as_reports: Use::With(ReportFormat::Wazuh),
        as_topology: NO_EDGES,
    },
    Kind {
        looks_like: "OCSF events",
        marks: &[&["class_uid", "finding_info", "finding_info.title"]],
        as_reports: Use::With(ReportFormat::Ocsf),
        as_topology: NO_EDGES,
    },
    Kind {
        looks_like: "a flow log of nfdump or AWS",
        marks: &[&["sa", "srcaddr"], &["da", "dstaddr"], &["dp", "dstport"]],
        as_reports: NO_ALERTS,
        as_topology: Use::With(TopologyFormat::Flows),
    },
    Kind {
        looks_like: "plain reports",
        marks: &[&["host", "hosts"], &["tick", "time"]],
        as_reports: Use::Plain,
        as_topology: NO_EDGES,
    },
    Kind {
        looks_like: "ECS documents",
        marks: &[&["@timestamp"], &["host.name", "host.hostname", "host.ip", "source.ip"]],
        as_reports: Use::With(ReportFormat::Ecs),
        as_topology: NO_EDGES,
    },
    Kind::GRAPH,
];

impl Kind {
    pub(super) const GRAPH: Self = Self {
        looks_like: "a graph",
        marks: &[&["edges", "links", "nodes", "source"], &["edges", "links", "nodes", "target"]],
        as_reports: NO_ALERTS,
        as_topology: Use::Plain,
    };

    pub(super) fn of(names: &[String]) -> Option<&'static Self> {
        KINDS.iter().find(|kind| kind.marks.iter().all(|field| has_field(names, field)))
    }

    pub(super) fn refused_as_reports(&self) -> ReadError {
        self.refused(self.as_reports)
    }

    pub(super) fn refused_as_topology(&self) -> ReadError {
        self.refused(self.as_topology)
    }

    fn refused(&self, right_use: Use<impl clap::ValueEnum>) -> ReadError {
        let advice = match right_use {
            Use::No(advice) => advice.into(),
            Use::Plain => "leave `format` out".into(),
            Use::With(format) => {
                let format = format.to_possible_value().expect("no format is hidden");
                format!("set format={}", format.get_name())
            }
        };
        ReadError::wrong_kind(format!("this looks like {}; {advice}", self.looks_like))
    }
}
