//! Wazuh's alerts, which blame the agent's host. Agent 000 is the manager, which reads the logs of
//! others, so its alerts blame the connection that they describe.

use super::sensor::{Sensor, Subject, end, endpoint};
use crate::formats::records::{Record, Value};
use crate::formats::summary::Outcome;
use crate::formats::{Limits, Result, Severity, connection};

pub(super) static SENSOR: Sensor = Sensor {
    name: "wazuh",
    fields: &[
        &["timestamp"],
        &["agent.name"],
        &["data.dstip", "data.dest_ip"],
        &["rule.description"],
        &["rule.level"],
        &["agent.id"],
        &["agent.ip"],
        &["data.srcip", "data.src_ip"],
        &["data.srcport", "data.src_port"],
        &["data.dstport", "data.dest_port"],
    ],
    dismiss: |_| None,
    subject,
    severity: |level| match level {
        0..=6 => Some(Severity::Low),
        7..=11 => Some(Severity::Medium),
        12..=14 => Some(Severity::High),
        _ => Some(Severity::Critical),
    },
};

fn subject(record: &Record, limits: &Limits) -> Result<Outcome<Subject>> {
    let [_, name, destination, _, _, id, address, source, source_port, destination_port] =
        record.values();
    // A spreadsheet saves 000 as 0.
    if !id.is("000") && !id.is("0") {
        let host = endpoint(name, address, limits)?.ok_or_else(|| name.unexpected("a name"))?;
        return Ok(Outcome::Kept(Subject::Host { host, target: None }));
    }
    let (source, source_port) = with_port(source, source_port);
    let (destination, destination_port) = with_port(destination, destination_port);
    if end(source).ok().flatten().is_none() {
        return Ok(Outcome::Ignored("from the manager (agent 000), and names no other host"));
    }
    // Decoders put anything in a port, which is no cause to lose the alert.
    let is_reply = connection::is_reply(source_port, destination_port).unwrap_or(false);
    Subject::packet(source, destination, is_reply).map(Outcome::Kept)
}

/// Some decoders leave the port on the address.
fn with_port<'a>(address: Value<'a>, port: Value<'a>) -> (Value<'a>, Value<'a>) {
    address.split_once(':').filter(|(it, _)| it.address().is_ok()).unwrap_or((address, port))
}
