//! Finds the host, the time and the rule's name in a table that a portal or a person has made.
//!
//! JSON is never guessed at: shippers add a `hostname` and a `timestamp` of their own.

use super::context::chosen_fields;
use crate::formats::columns::{Column, ask_for};
use crate::formats::error::quoted;
use crate::formats::records::{Field, has_field};
use crate::formats::{ReportOptions, Result};

/// For each of the [`chosen_fields`]: its option, its own names, and the names that others give it.
#[rustfmt::skip]
const NAMES: [(&str, Field, Field); 5] = [
    ("time_field", &["time", "tick"], &[
        "time", "tick", "timestamp", "@timestamp", "date time", "event time", "detection time",
        "time generated", "first seen", "first activity",
    ]),
    ("host_field", &["host", "hosts"], &[
        "host", "hosts", "host name", "device", "device name", "computer", "computer name",
        "endpoint", "endpoint name", "machine", "machine name",
    ]),
    ("target_field", &[], &[]),
    ("signature_field", &["signature"], &[
        "title", "threat", "threat name", "alert name", "alert title", "rule name", "detect name",
        "detection name",
    ]),
    ("severity_field", &[], &[]),
];

fn columns(options: &ReportOptions) -> [Column<'_>; 5] {
    let chosen = chosen_fields(options);
    std::array::from_fn(|it| Column { option: NAMES[it].0, chosen: chosen[it], usual: NAMES[it].2 })
}

/// The columns that make a line the header.
pub(super) fn required_columns(options: &ReportOptions) -> [Column<'_>; 2] {
    let [time, host, ..] = columns(options);
    [host, time]
}

/// Refuses an option that names none of a table's columns, and so would do nothing.
pub(super) fn check_chosen(options: &ReportOptions, names: &[String]) -> Result<()> {
    let mut lacking = columns(options).to_vec();
    lacking.retain(|column| column.chosen.is_some() && !column.is_among(names));
    if lacking.is_empty() { Ok(()) } else { Err(ask_for(&lacking, names)) }
}

/// Fills in each field that exactly one column fits, and returns a note on each.
pub(super) fn guess(options: &mut ReportOptions, names: &[String]) -> Result<Vec<String>> {
    if options.host_field.is_none() && is_splunks_with_other_hosts(names) {
        let mut error = ask_for(&required_columns(options)[..1], names);
        error.message += "; in Splunk's exports, \"host\" is often the machine that sent the log";
        return Err(error);
    }
    let mut notes = Vec::new();
    let ReportOptions { time_field, host_field, signature_field, .. } = options;
    let [time, host, _, signature, _] = NAMES;
    for (field, (option, own, usual), is_required) in
        [(host_field, host, true), (time_field, time, true), (signature_field, signature, false)]
    {
        if field.is_some() || has_field(names, own) {
            continue;
        }
        let mut fitting = names.chunks(1).filter(|name| has_field(name, usual)).flatten();
        match (fitting.next(), fitting.next()) {
            (Some(name), None) => {
                notes.push(format!("the column {} was taken for `{option}`", quoted(name)));
                *field = Some(name.clone());
            }
            _ if is_required => {
                return Err(ask_for(&[Column { option, chosen: None, usual }], names));
            }
            _ => {}
        }
    }
    Ok(notes)
}

fn is_splunks_with_other_hosts(names: &[String]) -> bool {
    const ENDS: Field = &["dest", "dest_host", "dest_ip", "src", "src_host", "src_ip"];
    names.iter().any(|name| name == "_time")
        && has_field(names, &["host"])
        && has_field(names, ENDS)
}
