//! Topologies from logs of traffic: an edge from each client to each server that it reached.

mod contacts;
mod filter;
mod flows;
mod suricata;
mod zeek;

pub(super) use flows::headerless;

use super::network::Network;
use super::records::{Field, Fields, Record, Records, Value};
use super::summary::Outcome;
use super::time::Times;
use super::window::Window;
use super::{ErrorKind, ReadError, Result, Summary, TopologyFormat};
use contacts::Contacts;
use filter::Filter;

/// How one program logs traffic.
pub(super) struct FlowLog {
    name: &'static str,
    /// Time, source, destination, its port and the protocol, then any that the functions need.
    fields: &'static [Field],
    /// Why a record is about no connection, if it is not.
    dismiss: fn(&Record) -> Option<&'static str>,
    /// Why a connection shows no way from its source to its destination, if it does not.
    fault: fn(&Record) -> Result<Option<&'static str>>,
}

const FAILED: &str = "the connection failed or went unanswered";
const REPLY: &str = "a reply";

impl FlowLog {
    pub fn of(format: TopologyFormat) -> Option<&'static Self> {
        match format {
            TopologyFormat::Auto => None,
            TopologyFormat::Zeek => Some(&zeek::LOG),
            TopologyFormat::Suricata => Some(&suricata::LOG),
            TopologyFormat::Flows => Some(&flows::LOG),
        }
    }

    pub fn read(
        &self,
        mut records: Records,
        window: &mut Window,
        network: &mut Network,
    ) -> Result<()> {
        let options = network.options;
        let times = Times::new(options.timezone.as_deref(), options.date_order)?;
        let filter = Filter::new(options, &times)?;
        let mut fields = Fields::new(
            self.fields,
            &[None, options.source_field.as_deref(), options.target_field.as_deref()],
        );
        let mut contacts = Contacts::default();
        let mut summary = Summary::new(self.name);
        let mut first_fault = None;
        while let Some(record) = records.next(window, &mut fields)? {
            let contact = record.and_then(|record| {
                self.contact(&record, &filter, &times).map_err(|error| error.at(record.line))
            });
            match contact {
                Ok(Outcome::Kept(contact)) => {
                    contacts.add(contact, network)?;
                    summary.count(Outcome::Kept(()));
                }
                Ok(Outcome::Ignored(reason)) => summary.count(Outcome::Ignored(reason)),
                Err(error) => {
                    summary.reject(&error);
                    first_fault.get_or_insert(error.kind);
                }
            }
        }
        summary.require_something_readable(first_fault)?;
        if summary.kept == 0 {
            let why = summary.why_nothing_was_kept().unwrap_or("the log has no records".into());
            return Err(ReadError::new(ErrorKind::NothingKept, why));
        }
        summary.notes.extend(times.note());
        contacts.add_edges(&mut network.builder);
        (network.summary, network.directed) = (summary, true);
        Ok(())
    }

    fn contact(
        &self,
        record: &Record,
        filter: &Filter,
        times: &Times,
    ) -> Result<Outcome<contacts::Contact>> {
        if let Some(reason) = (self.dismiss)(record) {
            return Ok(Outcome::Ignored(reason));
        }
        let [time, client, server, port, protocol] = record.values();
        let (client, server) = (client.address()?, server.address()?);
        let objection = match filter.objection_to_ends(client, server) {
            None if protocol.is_present() && !is_tcp(protocol) && !is_udp(protocol) => {
                Some("neither TCP nor UDP")
            }
            None => (self.fault)(record)?,
            objection => objection,
        };
        if let Some(reason) = objection {
            return Ok(Outcome::Ignored(reason));
        }
        let time = time.time(times)?;
        Ok(match filter.objection(port, time)? {
            Some(reason) => Outcome::Ignored(reason),
            None => Outcome::Kept(contacts::Contact { client, server, time }),
        })
    }
}

fn is_tcp(protocol: Value) -> bool {
    protocol.is("tcp") || protocol.is("6")
}

fn is_udp(protocol: Value) -> bool {
    protocol.is("udp") || protocol.is("17")
}
