//! Suricata's EVE alerts. `src_ip` and `dest_ip` follow the packet, not the attack, and the
//! top-level `host` is the sensor.

use super::sensor::{Sensor, Subject, end};
use crate::formats::records::Record;
use crate::formats::summary::Outcome;
use crate::formats::{Blame, Limits, Result, Severity, connection};

pub(super) static SENSOR: Sensor = Sensor {
    name: "suricata",
    fields: &[
        &["timestamp"],
        &["src_ip"],
        &["dest_ip"],
        &["alert.signature"],
        &["alert.severity"],
        &["event_type"],
        &["alert.signature_id"],
        &["flow.src_ip"],
        &["direction"],
        &["src_port"],
        &["dest_port"],
    ],
    dismiss,
    subject,
    severity: |priority| match priority {
        0 | 1 => Some(Severity::High),
        2 => Some(Severity::Medium),
        3 => Some(Severity::Low),
        _ => Some(Severity::Info),
    },
};

/// Rules that see an implant answer its controller, which shows both to be infected.
const IMPLANT_RESPONSES: [&str; 1] = ["2024216"];

fn dismiss(record: &Record) -> Option<&'static str> {
    let [.., event_type] = record.values::<6>();
    (event_type.is_present() && !event_type.is("alert")).then_some("not an alert")
}

fn subject(record: &Record, _: &Limits) -> Result<Outcome<Subject>> {
    let [
        _,
        source,
        destination,
        _,
        _,
        event_type,
        rule,
        client,
        direction,
        source_port,
        destination_port,
    ] = record.values();
    if !event_type.is_present() {
        return Err(event_type.unexpected("`alert`"));
    }
    let (source, destination) = (end(source)?, end(destination)?);
    let is_reply = if client.is_present() {
        end(client)? != source
    } else if direction.is("to_client") || direction.is("to_server") {
        direction.is("to_client")
    } else {
        connection::is_reply(source_port, destination_port)?
    };
    let is_implant = IMPLANT_RESPONSES.iter().any(|id| rule.is(id));
    let usual = if is_implant { Blame::Both } else { Blame::Client };
    Ok(Outcome::Kept(Subject::Packet { source, destination, is_reply, usual }))
}
