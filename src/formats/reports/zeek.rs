//! Zeek's notices. One that is about no single connection, such as a scan, has `src` alone.

use super::sensor::{Sensor, Subject};
use crate::formats::records::Record;
use crate::formats::summary::Outcome;
use crate::formats::{Limits, Result};

pub(super) static SENSOR: Sensor = Sensor {
    name: "zeek",
    fields: &[
        &["ts"],
        &["src", "id.orig_h"],
        &["dst"],
        &["note"],
        &["severity"],
        &["id.orig_h"],
        &["id.resp_h"],
    ],
    dismiss,
    subject,
    severity: |_| None,
};

fn dismiss(record: &Record) -> Option<&'static str> {
    let [time, _, _, note] = record.values();
    (time.is_present() && !note.is_present()).then_some("not a notice")
}

fn subject(record: &Record, _: &Limits) -> Result<Outcome<Subject>> {
    let [_, source, destination, _, _, originator, responder] = record.values();
    let is_responder = source.address().ok() == responder.address().ok();
    let other_end = if is_responder { originator } else { responder };
    Subject::packet(source, destination.or(other_end), false).map(Outcome::Kept)
}
