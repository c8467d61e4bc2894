//! A node or an edge of GraphML or GML, whose attributes arrive one by one as text.

use super::draft::{Draft, HOST_ATTRIBUTES, Node, is_serial};
use crate::formats::network::Network;
use crate::formats::records::Value;
use crate::formats::{Result, TopologyOptions};

/// An attribute's place in an [`Element`].
pub(super) type Attribute = usize;

pub(super) const ID: Attribute = 0;
pub(super) const LABEL: Attribute = 1;
pub(super) const SOURCE: Attribute = 7;
pub(super) const TARGET: Attribute = 8;
pub(super) const PROBABILITY: Attribute = 9;
const ATTRIBUTES: usize = 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Node,
    Edge,
}

#[derive(Clone)]
pub(super) struct Element<'a> {
    names: [&'a str; ATTRIBUTES],
    texts: [String; ATTRIBUTES],
}

impl<'a> Element<'a> {
    pub(super) fn new(options: &'a TopologyOptions) -> Self {
        let probability = options.probability_field.as_deref().unwrap_or("probability");
        let [aliases, miss_rate, entry_weight, role] = HOST_ATTRIBUTES;
        let names = [
            "id",
            "label",
            "name",
            aliases,
            miss_rate,
            entry_weight,
            role,
            "source",
            "target",
            probability,
        ];
        Self { names, texts: Default::default() }
    }

    /// The attribute that a file calls `name`, if it is one that is read.
    pub(super) fn attribute(&self, name: &str) -> Option<Attribute> {
        self.names.iter().position(|it| it.eq_ignore_ascii_case(name))
    }

    pub(super) fn text(&mut self, attribute: Attribute) -> &mut String {
        &mut self.texts[attribute]
    }

    /// Starts on another element, from `defaults`.
    pub(super) fn reset(&mut self, defaults: &Self) {
        self.texts.iter_mut().zip(&defaults.texts).for_each(|(text, it)| text.clone_from(it));
    }

    pub(super) fn add(
        &self,
        shape: Shape,
        line: u64,
        draft: &mut Draft,
        network: &Network,
    ) -> Result<()> {
        let values: [Value; ATTRIBUTES] =
            std::array::from_fn(|it| Value::plain(self.names[it], &self.texts[it]));
        let [id, label, name, attributes @ .., source, target, probability] = values;
        // igraph and Neo4j count their nodes out, and keep what they are called in `name`.
        let is_named = shape == Shape::Node && is_serial(self.texts[ID].trim());
        let label = if is_named { label.or(name) } else { label };
        match shape {
            Shape::Node => Node::read(line, id, label, attributes, network.limits)
                .and_then(|node| draft.node(node, network.limits)),
            Shape::Edge => draft.edge([source, target, probability], network),
        }
        .map_err(|error| error.at(line))
    }
}
