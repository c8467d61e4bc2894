//! The Elastic Common Schema, from an agent on the host or from a sensor on the network.

use super::sensor::{Sensor, Subject, end, endpoint};
use crate::formats::records::{Record, Value};
use crate::formats::summary::Outcome;
use crate::formats::{Limits, Result, Severity, connection};

pub(super) static SENSOR: Sensor = Sensor {
    name: "ecs",
    fields: &[
        // In Kibana's alerts, `@timestamp` is when the rule ran.
        &["kibana.alert.original_time", "signal.original_time", "@timestamp"],
        &["host.name", "host.hostname"],
        &["destination.ip"],
        &["kibana.alert.rule.name", "signal.rule.name", "rule.name", "message"],
        &["kibana.alert.severity", "signal.rule.severity", "event.severity"],
        &["event.kind"],
        &["host.ip"],
        &["source.ip"],
        &["source.port"],
        &["destination.port"],
        &["observer.type", "observer.product", "observer.name", "observer.hostname"],
        &["event.module"],
    ],
    dismiss,
    subject,
    // The bands of Elastic's risk scores.
    severity: |score| match score {
        0..=21 => Some(Severity::Low),
        22..=47 => Some(Severity::Medium),
        48..=73 => Some(Severity::High),
        _ => Some(Severity::Critical),
    },
};

fn dismiss(record: &Record) -> Option<&'static str> {
    let [.., kind] = record.values::<6>();
    let kind = Some(kind.first()).filter(|kind| kind.is_present())?;
    (!kind.is("alert") && !kind.is("signal")).then_some("`event.kind` is not alert or signal")
}

fn subject(record: &Record, limits: &Limits) -> Result<Outcome<Subject>> {
    let [
        _,
        name,
        destination,
        _,
        _,
        _,
        addresses,
        source,
        source_port,
        destination_port,
        observer,
        module,
    ] = record.values();
    let is_reply = connection::is_reply(source_port, destination_port)?;
    // A network sensor puts its own machine in `host`.
    let module = module.first();
    let is_observed = observer.is_present() || module.is("suricata") || module.is("zeek");
    let host = endpoint(name, addresses, limits)?.filter(|_| !(is_observed && source.is_present()));
    let Some(host) = host else {
        return Subject::packet(source, destination, is_reply).map(Outcome::Kept);
    };
    let source = source.first().address().ok();
    let is_source = |address: &Value| source.is_some() && address.address().ok() == source;
    let attacks = !is_reply && addresses.list().iter().any(is_source);
    let target = if attacks { end(destination)? } else { None };
    Ok(Outcome::Kept(Subject::Host { host, target }))
}
