//! What all sensors' formats share: from an alert to the hosts that it blames.

use std::net::IpAddr;

use compact_str::ToCompactString;

use super::context::Context;
use super::filter::Scale;
use crate::evidence::{Name, Report, Statement, When};
use crate::formats::records::{Field, Record, Value};
use crate::formats::summary::Outcome;
use crate::formats::{Blame, Limits, Result};
use crate::topology::name_with_addresses;

/// How one sensor writes its alerts.
pub(super) struct Sensor {
    pub name: &'static str,
    /// Time, host, target, signature and severity, then any more that the functions below need.
    pub fields: &'static [Field],
    /// Why a record is no new detection, if it is none.
    pub dismiss: fn(&Record) -> Option<&'static str>,
    pub subject: fn(&Record, &Limits) -> Result<Outcome<Subject>>,
    pub severity: Scale,
}

/// Whom an alert is about.
pub(super) enum Subject {
    Host {
        host: Name,
        target: Option<Name>,
    },
    /// A packet, whose ends are `None` where the record lacks them.
    Packet {
        source: Option<Name>,
        destination: Option<Name>,
        is_reply: bool,
        usual: Blame,
    },
}

impl Sensor {
    pub(super) fn read(
        &self,
        record: &Record,
        context: &Context,
        reports: &mut Vec<Report>,
    ) -> Result<Outcome> {
        let [time, host, target, signature, severity] = record.values();
        let Context { options, limits, times, filter, .. } = context;
        if let Some(reason) = (self.dismiss)(record) {
            return Ok(Outcome::Ignored(reason));
        }
        let signature = signature.optional(|it| it.label(limits))?;
        if let Some(reason) = filter.objection(signature.as_deref(), severity, self.severity)? {
            return Ok(Outcome::Ignored(reason));
        }
        let when = When::Time(time.time(times)?);
        let subject = if options.host_field.is_some() {
            let name = |value: Value| value.first().name(limits).map(Name::from);
            Subject::Host { host: name(host)?, target: target.optional(name)? }
        } else {
            match (self.subject)(record, limits)? {
                Outcome::Kept(subject) => subject,
                Outcome::Ignored(reason) => return Ok(Outcome::Ignored(reason)),
            }
        };
        for (host, target) in subject.blamed(options.blame) {
            let target = target.filter(|target| !target.eq_ignore_ascii_case(&host));
            let (sensor, signature) =
                (Some(self.name.into()), signature.as_deref().map(Name::from));
            reports.push(Report {
                when,
                statement: Statement::Detected { host, target, sensor, signature },
            });
        }
        Ok(match reports.is_empty() {
            true => Outcome::Ignored("no address for the host to blame"),
            false => Outcome::Kept(()),
        })
    }
}

impl Subject {
    /// A packet between the addresses in these fields, which usually blames its client.
    pub(super) fn packet(source: Value, destination: Value, is_reply: bool) -> Result<Self> {
        let (source, destination) = (end(source)?, end(destination)?);
        Ok(Self::Packet { source, destination, is_reply, usual: Blame::Client })
    }

    /// The infected hosts, each with the host that it attacked.
    fn blamed(self, blame: Option<Blame>) -> impl Iterator<Item = (Name, Option<Name>)> {
        let blamed = match self {
            Self::Host { host, target } => [(Some(host), target), (None, None)],
            Self::Packet { source, destination, is_reply, usual } => {
                let blame = blame.unwrap_or(usual);
                let (first, second) = match blame {
                    Blame::Client | Blame::Server | Blame::Both if is_reply => {
                        (destination, source)
                    }
                    _ => (source, destination),
                };
                match blame {
                    Blame::Client | Blame::Source => [(first, second), (None, None)],
                    Blame::Server | Blame::Destination => [(second, None), (None, None)],
                    Blame::Both => [(first, second.clone()), (second, None)],
                }
            }
        };
        blamed.into_iter().filter_map(|(host, target)| Some((host?, target)))
    }
}

/// One end of a connection, unless its address could be any host's.
pub(super) fn end(address: Value) -> Result<Option<Name>> {
    let text = address.first();
    Ok(match text.optional(Value::address)?.filter(names_one_host) {
        None => None,
        // This is the one spelling that parses, and copying it is quicker than formatting.
        Some(_) if text.split_once(':').is_none() => Some(text.text("an IP address")?.into()),
        Some(address) => Some(address.to_compact_string()),
    })
}

/// A host by its name and its addresses, since the topology may know it by either.
pub(super) fn endpoint(name: Value, addresses: Value, limits: &Limits) -> Result<Option<Name>> {
    const MOST_ADDRESSES: usize = 8;
    let addresses = addresses.list().into_iter().filter_map(|it| it.address().ok());
    let mut addresses: Vec<IpAddr> = addresses.filter(names_one_host).collect();
    // Every interface has a link-local address, and no log of traffic is likely to.
    addresses.retain(|it| !matches!(it, IpAddr::V6(it) if it.is_unicast_link_local()));
    addresses.truncate(MOST_ADDRESSES);
    Ok(match (name.first().optional(|it| it.name(limits))?, addresses.split_first()) {
        (Some(name), _) => Some(name_with_addresses(&name, &addresses)),
        (None, Some((first, rest))) => Some(name_with_addresses(&first.to_string(), rest)),
        (None, None) => None,
    })
}

fn names_one_host(address: &IpAddr) -> bool {
    !(address.is_unspecified() || address.is_loopback() || address.is_multicast())
}
