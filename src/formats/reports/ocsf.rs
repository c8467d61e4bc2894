//! OCSF's Detection Finding, and the Security Finding that it replaced.

use super::sensor::{Sensor, Subject, endpoint};
use crate::formats::records::Record;
use crate::formats::summary::Outcome;
use crate::formats::{Limits, Result, Severity, connection};

pub(super) static SENSOR: Sensor = Sensor {
    name: "ocsf",
    fields: &[
        // `time` is when the finding was written.
        &["start_time", "finding_info.first_seen_time", "finding.first_seen_time", "time"],
        &["device.hostname", "device.name"],
        &["evidences.dst_endpoint.ip", "dst_endpoint.ip"],
        &["finding_info.title", "finding_info.analytic.name", "finding.title", "message"],
        &["severity_id", "severity"],
        &["class_uid"],
        &["activity_id", "activity_name"],
        &["device.ip"],
        &["evidences.src_endpoint.ip", "src_endpoint.ip"],
        &["evidences.src_endpoint.port", "src_endpoint.port"],
        &["evidences.dst_endpoint.port", "dst_endpoint.port"],
    ],
    dismiss,
    subject,
    severity: |id| match id {
        2 => Some(Severity::Low),
        3 => Some(Severity::Medium),
        4 => Some(Severity::High),
        5 | 6 => Some(Severity::Critical),
        _ => Some(Severity::Info),
    },
};

fn dismiss(record: &Record) -> Option<&'static str> {
    let [.., class, activity] = record.values::<7>();
    if class.integer::<u32>().is_some_and(|class| class != 2004 && class != 2001) {
        return Some("not a detection finding");
    }
    let is_old = ["2", "3", "update", "close"].iter().any(|it| activity.is(it));
    is_old.then_some("updates or closes an earlier finding")
}

fn subject(record: &Record, limits: &Limits) -> Result<Outcome<Subject>> {
    let [_, name, destination, _, _, class, _, address, source, source_port, destination_port] =
        record.values();
    if class.is_present() && class.integer::<u32>().is_none() {
        return Err(class.unexpected("a whole number, such as 2004"));
    }
    if let Some(host) = endpoint(name, address, limits)? {
        return Ok(Outcome::Kept(Subject::Host { host, target: None }));
    }
    let is_reply = connection::is_reply(source_port, destination_port)?;
    Subject::packet(source, destination, is_reply).map(Outcome::Kept)
}
