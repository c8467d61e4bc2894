//! Reads a topology from whichever kind of file it is given.

use std::io::Read;

use super::error::quoted;
use super::graphs::{self, EDGE_FIELDS};
use super::kinds::{Kind, Use, unrecognised};
use super::options::items;
use super::records::{Records, has_field};
use super::traffic::{self, FlowLog};
use super::window::Window;
use super::{Limits, ReadError, Result, Summary, TopologyFormat, TopologyOptions};
use crate::topology::{HostId, HostTraits, Match, Role, Topology, TopologyBuilder};

/// A topology, and the account of the file that it came from.
#[derive(Debug)]
pub struct LoadedTopology {
    /// The name that the file gives the network, if it is wormtrace's own JSON.
    pub name: Option<String>,
    pub topology: Topology,
    pub summary: Summary,
}

/// A topology as a reader fills it, within the limits.
pub(super) struct Network<'a> {
    pub options: &'a TopologyOptions,
    pub limits: &'a Limits,
    pub builder: TopologyBuilder,
    pub summary: Summary,
    pub name: Option<String>,
    /// What the file says; the user's option overrules it.
    pub directed: bool,
}

/// Reads a graph file, an edge table or a flow log.
///
/// # Errors
///
/// A graph or an edge table is refused at its first fault, since a hole in the map would mislead.
/// A flow log is refused only if it yields no edge.
pub fn read_topology(
    input: impl Read,
    options: &TopologyOptions,
    limits: &Limits,
) -> Result<LoadedTopology> {
    let (builder, summary) = Default::default();
    let mut network = Network { options, limits, builder, summary, name: None, directed: false };
    network.add_aliases()?;
    read(&mut Window::open(input, limits.topology_bytes, limits)?, &mut network)?;
    network.add_roles()?;
    let Network { builder, summary, name, directed, .. } = network;
    Ok(LoadedTopology {
        name,
        topology: builder.build(options.directed.unwrap_or(directed)),
        summary,
    })
}

fn read(window: &mut Window, network: &mut Network) -> Result<()> {
    let options = network.options;
    let asked = options.format.and_then(FlowLog::of);
    if let Some(read_markup) = graphs::markup_reader(window)? {
        refuse_flow_options(options)?;
        return read_markup(window, network);
    }
    let is_header = |names: &[String]| names_edges(names, options) || Kind::of(names).is_some();
    let mut records = match Records::open(window, &is_header)? {
        Ok(records) => records,
        Err(preamble) if let Some(records) = traffic::headerless(&preamble) => records,
        Err(preamble) if asked.is_some() => {
            return Err(unrecognised(&preamble, "expected a flow log, with its header"));
        }
        Err(preamble) => {
            refuse_flow_options(options)?;
            return graphs::read_edge_list(preamble, window, network);
        }
    };
    let names = records.names_if_short(window)?;
    if let Some(log) = choose_flow_log(&names, options)? {
        return log.read(records, window, network);
    }
    refuse_flow_options(options)?;
    match records.starts_with_object() && !names_edges(&names, options) {
        true => graphs::read_json(window, network),
        false => graphs::read_edge_table(records, window, network),
    }
}

/// Holds the first record against the format that was asked for.
fn choose_flow_log(
    names: &[String],
    options: &TopologyOptions,
) -> Result<Option<&'static FlowLog>> {
    let asked = options.format.and_then(FlowLog::of);
    let is_named = options.source_field.is_some() || options.target_field.is_some();
    let Some(kind) = Kind::of(names).filter(|_| !(is_named && names_edges(names, options))) else {
        return Ok(asked);
    };
    match (options.format, kind.as_topology) {
        (None | Some(TopologyFormat::Auto), Use::Plain) => Ok(None),
        (Some(TopologyFormat::Auto), Use::With(seen)) => Ok(FlowLog::of(seen)),
        (Some(format), Use::With(seen)) if format == seen => Ok(asked),
        _ => Err(kind.refused_as_topology()),
    }
}

/// A filter that did nothing would leave the user with edges that they meant to drop.
fn refuse_flow_options(options: &TopologyOptions) -> Result<()> {
    if options.format.and_then(FlowLog::of).is_some() {
        return Err(Kind::GRAPH.refused_as_topology());
    }
    let TopologyOptions { ports, inside, from, until, .. } = options;
    let filters = [("ports", ports), ("inside", inside), ("from", from), ("until", until)];
    filters.iter().find(|(_, value)| value.is_some()).map_or(Ok(()), |(option, _)| {
        Err(ReadError::invalid(format!("`{option}` filters a flow log, but this is a graph")))
    })
}

fn names_edges(names: &[String], options: &TopologyOptions) -> bool {
    let chosen = [&options.source_field, &options.target_field];
    chosen.into_iter().zip(EDGE_FIELDS).all(|(chosen, usual)| match chosen {
        // A number is a column of a table with no header.
        Some(name) => name.parse::<u32>().is_err() && has_field(names, &[name.trim()]),
        None => has_field(names, usual),
    })
}

impl Network<'_> {
    pub fn host(&mut self, name: &str) -> Result<HostId> {
        let host = self.builder.host(name);
        self.limits.check_hosts(self.builder.host_count())?;
        Ok(host)
    }

    /// As [`host`](Self::host), for a name straight from `field`.
    pub fn checked_host(&mut self, field: &str, name: &str) -> Result<HostId> {
        self.limits.check_name(field, name)?;
        self.host(name)
    }

    pub fn alias(&mut self, host: HostId, alias: &str) -> Result<()> {
        self.builder.alias(host, alias).map_err(|owner| {
            let [alias, host, owner] =
                [alias, self.builder.name(host), self.builder.name(owner)].map(quoted);
            ReadError::invalid(format!(
                "{alias} cannot be an alias of {host}: it means {owner} already"
            ))
        })
    }

    pub fn note(&mut self, note: impl Into<Option<String>>) {
        self.summary.notes.extend(note.into());
    }

    /// Comes before the file, so that its edges meet at one host whichever name they use.
    fn add_aliases(&mut self) -> Result<()> {
        for group in items(self.options.aliases.as_deref(), ',') {
            let names: Vec<&str> = items(Some(group), '=').collect();
            let [name, _, ..] = names[..] else {
                return Err(ReadError::unexpected("aliases", group, "like dc1=10.0.0.4"));
            };
            let host = self.host(name)?;
            for name in names {
                self.limits.check_name("aliases", name)?;
                self.alias(host, name)?;
            }
        }
        Ok(())
    }

    fn add_roles(&mut self) -> Result<()> {
        let TopologyOptions { scanners, proxies, resolvers, .. } = self.options;
        for (option, list, role) in [
            ("scanners", scanners, Role::Scanner),
            ("proxies", proxies, Role::Proxy),
            ("resolvers", resolvers, Role::Resolver),
        ] {
            for name in items(list.as_deref(), ',') {
                self.limits.check_name(option, name)?;
                let host = match self.builder.resolve(name) {
                    Match::Host(host) => host,
                    Match::Ambiguous(_) => {
                        return Err(ReadError::unexpected(
                            option,
                            name,
                            "a name that fits one host",
                        ));
                    }
                    Match::Unknown => {
                        self.note(format!(
                            "{} of `{option}` is not in the file, and was added",
                            quoted(name)
                        ));
                        self.host(name)?
                    }
                };
                let traits = HostTraits { role: Some(role), ..self.builder.traits(host) };
                self.builder.set_traits(host, traits);
            }
        }
        Ok(())
    }
}
