//! What all flow logs share: from records to contacts, and from those to edges.

use super::contacts::{Contact, Contacts};
use super::filter::Filter;
use crate::formats::network::Network;
use crate::formats::records::{Field, Fields, Record, Records, Value};
use crate::formats::summary::Outcome;
use crate::formats::time::Times;
use crate::formats::window::Window;
use crate::formats::{Result, Summary};

/// How one program logs traffic.
pub(crate) struct FlowLog {
    pub(super) name: &'static str,
    /// Time, source, destination, its port and the protocol, then any that the functions need.
    pub(super) fields: &'static [Field],
    /// Why a record is about no connection, if it is not.
    pub(super) dismiss: fn(&Record) -> Option<&'static str>,
    /// Why a connection shows no way from its source to its destination, if it does not.
    pub(super) fault: fn(&Record) -> Result<Option<&'static str>>,
}

pub(super) const FAILED: &str = "the connection failed or went unanswered";
pub(super) const REPLY: &str = "a reply";

impl FlowLog {
    pub(crate) fn read(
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
        summary.require_an_edge()?;
        summary.notes.extend(times.note().into_iter().chain(contacts.note()));
        contacts.add_edges(&mut network.builder);
        (network.summary, network.directed) = (summary, true);
        Ok(())
    }

    fn contact(&self, record: &Record, filter: &Filter, times: &Times) -> Result<Outcome<Contact>> {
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
        let time = match time.time(times) {
            Err(fault) if filter.needs_time() => return Err(fault),
            time => time.map_err(|fault| fault.at(record.line)),
        };
        Ok(match filter.objection(port, time.as_ref().ok().copied())? {
            Some(reason) => Outcome::Ignored(reason),
            None => Outcome::Kept(Contact { client, server, time }),
        })
    }
}

pub(super) fn is_tcp(protocol: Value) -> bool {
    protocol.is("tcp") || protocol.is("6")
}

fn is_udp(protocol: Value) -> bool {
    protocol.is("udp") || protocol.is("17")
}
