//! Topologies from files that list their edges: tables, JSON, GraphML and GML.

mod batch;
mod draft;
mod edges;
mod element;
mod gml;
mod graphml;
mod json;
mod table;

pub(super) use edges::end_columns;
pub(super) use json::read_json;
pub(super) use table::{read_edge_list, read_edge_table};

use super::Result;
use super::network::Network;
use super::window::Window;

type Reader = fn(&mut Window, &mut Network) -> Result<()>;

/// The reader for `window`, if it starts as GraphML or GML does.
pub(super) fn markup_reader(window: &mut Window) -> Result<Option<Reader>> {
    const SNIFFED_BYTES: usize = 4096;
    while window.pending().len() < SNIFFED_BYTES && window.fill()? {}
    let start = &window.pending()[..window.pending().len().min(SNIFFED_BYTES)];
    Ok(match start.trim_ascii_start() {
        [b'<', ..] => Some(graphml::read),
        start if gml::starts_a_graph(start) => Some(gml::read),
        _ => None,
    })
}
