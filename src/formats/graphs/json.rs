//! wormtrace's own JSON and networkx's node-link JSON, which differ in little but their keys.
//!
//! The document is walked member by member, so that its arrays stream like any other records.

use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::draft::{Draft, HOST_ATTRIBUTES, Naming, Node, read_role};
use super::edges::{DENIED, edge_fields};
use crate::formats::error::quoted;
use crate::formats::network::Network;
use crate::formats::records::{Field, Fields, JsonRecords, Record, Value};
use crate::formats::summary::Outcome;
use crate::formats::window::Window;
use crate::formats::{ReadError, Result, Summary, connection};

const NODE_FIELDS: [Field; 6] = {
    let [aliases, miss_rate, entry_weight, role] = &HOST_ATTRIBUTES;
    use std::slice::from_ref as only;
    [&["id"], &["name", "label"], only(aliases), only(miss_rate), only(entry_weight), only(role)]
};

pub(crate) fn read_json(window: &mut Window, network: &mut Network) -> Result<()> {
    network.summary = Summary::new("json");
    let mut document = Document::default();
    document.read(window, network).map_err(|error| error.at(window.line()))?;
    if !document.has_edges {
        let found = document.unread.first().map(|key| format!(", but found {key}"));
        return Err(ReadError::wrong_kind(format!(
            "expected a topology with `edges` or `links` at its top{}",
            found.unwrap_or_default()
        )));
    }
    if document.has_nodes {
        document.draft.take_ends_for_places();
    }
    if !document.unread.is_empty() {
        network.note(format!("these members were not read: {}", document.unread.join(", ")));
    }
    document.draft.finish(document.naming, |_| false, network)
}

#[derive(Default)]
struct Document {
    draft: Draft,
    naming: Naming,
    has_edges: bool,
    has_nodes: bool,
    unread: Vec<String>,
}

impl Document {
    fn read(&mut self, window: &mut Window, network: &mut Network) -> Result<()> {
        expect(window, b'{', "an object")?;
        while window.skip_while(|byte| byte.is_ascii_whitespace() || byte == b',')? == Some(b'"') {
            let key: String = take(window)?;
            expect(window, b':', "`:` after the key")?;
            window.skip_space()?;
            self.read_member(&key, window, network)?;
        }
        expect(window, b'}', "a key or `}`")?;
        match window.skip_space()? {
            Some(_) => Err(ReadError::malformed("text follows the end of the topology")),
            None => Ok(()),
        }
    }

    fn read_member(&mut self, key: &str, window: &mut Window, network: &mut Network) -> Result<()> {
        let is_list = window.pending().starts_with(b"[");
        match key.to_ascii_lowercase().as_str() {
            "edges" | "links" if is_list => self.read_edges(window, network)?,
            "hosts" if is_list => self.read_nodes(Self::read_host, window, network)?,
            "nodes" if is_list => self.read_nodes(Self::read_node, window, network)?,
            key => match (key, take(window)?) {
                ("name", Json::String(name)) => network.name = Some(name),
                ("directed", Json::Bool(directed)) => network.directed = directed,
                ("graph" | "multigraph", _) | ("name" | "directed" | "hosts", Json::Null) => {}
                ("name", it) => {
                    return Err(ReadError::unexpected(key, &it.to_string(), "a string"));
                }
                ("directed", it) => {
                    return Err(ReadError::unexpected(key, &it.to_string(), "true or false"));
                }
                ("edges" | "links" | "hosts" | "nodes", it) => {
                    return Err(ReadError::unexpected(key, &it.to_string(), "an array"));
                }
                _ if strsim::osa_distance(key, "directed") == 1 => {
                    return Err(ReadError::misspelt(key, "directed"));
                }
                _ if self.unread.len() < 10 => self.unread.push(quoted(key)),
                _ => {}
            },
        }
        Ok(())
    }

    fn read_edges(&mut self, window: &mut Window, network: &mut Network) -> Result<()> {
        self.has_edges = true;
        let mut fields = edge_fields(network.options);
        let mut records = JsonRecords::array(window);
        for place in 0.. {
            let Some(record) = records.next(window, &mut fields)? else { break };
            let record = record.map_err(|error| error.within("edges", place))?;
            let [source, target, probability, action] = record.values();
            if connection::is_denied(action) {
                network.summary.count(Outcome::Ignored(DENIED));
                continue;
            }
            let added = record
                .check_spelling()
                .and_then(|()| self.draft.edge([source, target, probability], network));
            added.map_err(|error| error.within("edges", place).at(record.line))?;
        }
        network.note(fields.unread_note());
        Ok(())
    }

    fn read_nodes(
        &mut self,
        read: fn(&mut Self, &Record, &Network) -> Result<Node>,
        window: &mut Window,
        network: &mut Network,
    ) -> Result<()> {
        let mut fields = Fields::new(&NODE_FIELDS, &[]).watching_unread(&HOST_ATTRIBUTES[..3]);
        let mut records = JsonRecords::array(window);
        while records.reach_record(window)? {
            let (line, place) = (window.line(), self.draft.node_count());
            let node = if window.pending().starts_with(b"{") {
                let Some(record) = records.next(window, &mut fields)? else { break };
                record.and_then(|record| read(self, &record, network))
            } else {
                let name: Box<serde_json::value::RawValue> = take(window)?;
                let none = Value::plain("", "");
                Node::read(line, Value::json("name", name.get()), none, [none; 4], network.limits)
            };
            self.draft.node(
                node.map_err(|error| error.within("hosts", place).at(line))?,
                network.limits,
            )?;
        }
        Ok(())
    }

    /// An entry of wormtrace's `hosts`, where nothing may be passed over.
    fn read_host(&mut self, record: &Record, network: &Network) -> Result<Node> {
        record.check_spelling()?;
        let [id, name, attributes @ ..] = record.values::<6>();
        let [.., role] = attributes;
        if role.is_present() && read_role(role).is_none() {
            return Err(role.unexpected("scanner, proxy or resolver"));
        }
        Node::read(record.line, name.or(id), id, attributes, network.limits)
    }

    /// An entry of `nodes`. D3's have no id, and its links count them from 0.
    fn read_node(&mut self, record: &Record, network: &Network) -> Result<Node> {
        let [id, name, attributes @ ..] = record.values::<6>();
        self.has_nodes = true;
        let place = self.draft.node_count().to_string();
        if !id.is_present() {
            self.naming = Naming::LabelsIfUnique;
        }
        Node::read(record.line, id.or(Value::plain("id", &place)), name, attributes, network.limits)
    }
}

fn expect(window: &mut Window, byte: u8, expected: &str) -> Result<()> {
    match window.skip_space()? {
        Some(found) if found == byte => window.advance(1),
        Some(_) => {
            return Err(ReadError::malformed(format!("not valid JSON: expected {expected}")));
        }
        None => return Err(ReadError::malformed("the JSON breaks off before its end")),
    }
    Ok(())
}

fn take<T: DeserializeOwned>(window: &mut Window) -> Result<T> {
    let (value, length) = JsonRecords::peek(window)??;
    window.advance(length);
    Ok(value)
}
