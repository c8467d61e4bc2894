//! Edge tables: CSV and its kin under a header, and bare lists such as SNAP's.

use super::batch::{self, Batch};
use super::edges::{Probabilities, edge_fields, end_columns};
use crate::formats::columns::no_header;
use crate::formats::error::quoted;
use crate::formats::network::Network;
use crate::formats::records::{Fields, Layout, Preamble, Records};
use crate::formats::time::parse_time;
use crate::formats::window::Window;
use crate::formats::{ReadError, Result, Summary};

const EXPECTED: &str = "JSON, GraphML, GML, or a table with the columns `source` and `target`";

pub(crate) fn read_edge_table(
    records: Records,
    window: &mut Window,
    network: &mut Network,
) -> Result<()> {
    network.summary = Summary::new("edge table");
    let mut fields = edge_fields(network.options);
    read_rows(records, &mut fields, window, network)?;
    network.note(fields.unread_note());
    Ok(())
}

/// Reads a table with no header, whose columns go by their numbers.
pub(crate) fn read_edge_list(
    preamble: Preamble,
    window: &mut Window,
    network: &mut Network,
) -> Result<()> {
    let (dialect, rows) = preamble.rows();
    let options = network.options;
    let chosen = [&options.source_field, &options.target_field, &options.probability_field]
        .map(Option::as_deref);
    let is_numbered = chosen.iter().flatten().all(|column| column.parse::<u32>().is_ok());
    let is_sentence =
        |row: &[String]| row.len() > 3 && row.iter().all(|it| shape(it) == Shape::Word);
    let is_edge = |first: &&Vec<String>| {
        first.len() > 1 && !is_sentence(first) && !stands_apart(first, &rows[1..])
    };
    let Some(first) = rows.first().filter(|_| is_numbered && !preamble.is_binary()).filter(is_edge)
    else {
        return Err(no_header(&preamble, EXPECTED, &end_columns(options)));
    };
    if chosen[0].is_none() && is_like_a_log(first) {
        return Err(ReadError::wrong_kind(format!(
            "{} looks like a log with no header; add the header, or set `source_field` and \
             `target_field` to the numbers of the columns",
            quoted(&preamble.lines[0])
        )));
    }
    network.summary = Summary::new("edge list");
    let [source, target] = [0, 1].map(|column| quoted(&first[column]));
    network.note(format!(
        "there is no header, so the first row, which starts {source}, {target}, is an edge"
    ));
    if first.len() > 2 && chosen[2].is_none() {
        network.note(
            "column 3 was not read; if it holds probabilities, set probability_field=3".to_owned(),
        );
    }
    let widest = rows.iter().map(Vec::len).max().unwrap_or_default();
    let columns = (1..=widest).map(|number| number.to_string()).collect();
    let records = Records::table(Layout { dialect, columns, comments: preamble.comments });
    let mut fields = Fields::new(&[&["1"], &["2"], &["probability"], &["action"]], &chosen);
    read_rows(records, &mut fields, window, network)
}

fn read_rows(
    mut records: Records,
    fields: &mut Fields,
    window: &mut Window,
    network: &mut Network,
) -> Result<()> {
    // SNAP states the direction in a comment.
    network.directed = records.comments().iter().any(|line| line.starts_with("# Directed graph"));
    let mut probabilities = Probabilities::default();
    let limits = network.limits;
    let next_batch = || {
        let mut batch = Batch::default();
        while !batch.is_full()
            && let Some(record) = records.next(window, fields)?
        {
            let record = record?;
            batch
                .push(&record, &mut probabilities, limits)
                .map_err(|error| error.at(record.line))?;
        }
        Ok(batch)
    };
    batch::add_all(next_batch, network)?;
    network.summary.require_an_edge()?;
    probabilities.finish(network)
}

/// Whether `row` has more columns than any list of edges, or a time where its source should be.
fn is_like_a_log(row: &[String]) -> bool {
    /// KONECT adds a weight and a time; networkx adds its attributes in braces.
    const MOST_COLUMNS: usize = 4;
    let is_time = |cell: &str| cell.parse::<u64>().is_err() && parse_time(cell).is_ok();
    row.iter().take_while(|cell| !cell.starts_with('{')).count() > MOST_COLUMNS
        || is_time(&row[0])
        || is_time(&row[..2].join(" "))
}

#[derive(PartialEq)]
enum Shape {
    Number,
    HasDigits,
    Word,
}

fn shape(cell: &str) -> Shape {
    let is_numeric = |byte: u8| byte.is_ascii_digit() || b".,-+eE%".contains(&byte);
    match cell.bytes().any(|byte| byte.is_ascii_digit()) {
        true if cell.bytes().all(is_numeric) => Shape::Number,
        true => Shape::HasDigits,
        false => Shape::Word,
    }
}

/// Whether the first row is unlike the rest, as an unknown header or a title would be.
fn stands_apart(first: &[String], rest: &[Vec<String>]) -> bool {
    let rest: Vec<&Vec<String>> = rest.iter().filter(|row| !row.is_empty()).collect();
    let below = |column: usize| rest.iter().map(move |row| row.get(column).map(|it| shape(it)));
    let heads_numbers = |(column, cell): (usize, &String)| {
        shape(cell) != Shape::Number && below(column).all(|it| it == Some(Shape::Number))
    };
    let heads_names = |column: usize| {
        shape(&first[column]) == Shape::Word && below(column).all(|it| it != Some(Shape::Word))
    };
    let recurs = rest.iter().any(|row| row.iter().take(2).any(|cell| first[..2].contains(cell)));
    let is_unlike = first.iter().enumerate().any(heads_numbers)
        || heads_names(0) && heads_names(1)
        || rest.iter().all(|row| row.len() != first.len());
    !rest.is_empty() && !recurs && is_unlike
}
