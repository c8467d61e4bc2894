//! The rows of a table as records: CSV and its kin, Zeek's logs, and columns set off by spaces.

use std::ops::Range;

use csv_core::ReadRecordResult;

use super::fields::Candidates;
use super::header::{Layout, is_comment, zeek_columns};
use super::value::is_absent;
use super::{Fields, Parsed, Record};
use crate::formats::window::Window;
use crate::formats::{ReadError, Result};

/// How a table separates its cells.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// By this byte, with quoting as in CSV.
    Delimited(u8),
    /// By tabs, with no quoting.
    Zeek,
    /// By runs of white space.
    Spaced,
}

pub struct Table {
    pub layout: Layout,
    /// The columns that some field wants, and under which names; unknown under a new header.
    wanted: Option<Vec<(usize, Candidates)>>,
    cells: Cells,
    /// Only files that have quotes pay for setting this up.
    csv: Option<csv_core::Reader>,
}

/// Where the cells of the current row are.
#[derive(Clone, Copy)]
enum Row {
    InWindow { length: usize },
    Unquoted,
}

impl Table {
    pub fn new(layout: Layout) -> Self {
        Self { layout, wanted: None, cells: Cells::default(), csv: None }
    }

    pub fn next<'a>(
        &'a mut self,
        window: &'a mut Window,
        fields: &'a mut Fields,
    ) -> Result<Option<Parsed<'a>>> {
        let (line, row) = loop {
            if window.skip_while(|byte| matches!(byte, b'\n' | b'\r'))?.is_none() {
                return Ok(None);
            }
            let line = window.line();
            match self.read_row(window)? {
                Ok(Some(row)) => break (line, row),
                Ok(None) => {}
                Err(error) => return Ok(Some(Err(error.at(line)))),
            }
        };
        let wanted =
            self.wanted.get_or_insert_with(|| wanted_columns(&self.layout.columns, fields));
        let bytes = self.cells.bytes(row, window);
        fields.clear();
        for &(column, names) in &*wanted {
            let cell = self.cells.places.get(column).map(|cell| trimmed(bytes, cell));
            if let Some(cell) = cell.filter(|cell| !is_absent(&bytes[cell.clone()], false)) {
                fields.set(names, cell);
            }
        }
        Ok(Some(Ok(Record { line, bytes, is_json: false, fields })))
    }

    /// Advances over one row, and returns it if it holds data.
    fn read_row(&mut self, window: &mut Window) -> Result<Result<Option<Row>>> {
        let length = window.find_line_end(0)?;
        if let Err(error) = window.limits.check_record(length) {
            window.skip_line()?;
            return Ok(Err(error));
        }
        let line = &window.pending()[..length];
        if is_comment(line) {
            if let Some(columns) = zeek_columns(line) {
                (self.layout.columns, self.wanted) = (columns, None);
            }
            window.advance(length);
            return Ok(Ok(None));
        }
        if line.trim_ascii() == b"Summary" {
            return skip_nfdump_totals(window).map(|()| Ok(None));
        }
        let row = match (self.cells.split(line, self.layout.dialect), self.layout.dialect) {
            (Quotes::Some, Dialect::Delimited(delimiter)) => {
                let csv = self.csv.get_or_insert_with(|| csv_reader(delimiter));
                if !self.cells.unquote_from(window, csv)? {
                    window.skip_line()?;
                    return Ok(Err(ReadError::malformed("a quote opens here and is never closed")));
                }
                Row::Unquoted
            }
            _ => {
                window.take_within_line(length);
                Row::InWindow { length }
            }
        };
        Ok(self.holds_data(self.cells.bytes(row, window)).map(|holds| holds.then_some(row)))
    }

    fn holds_data(&self, bytes: &[u8]) -> Result<bool> {
        let columns = &self.layout.columns;
        let cells = self.cells.places.iter().map(|cell| &bytes[trimmed(bytes, cell)]);
        let is_numbered = self.layout.is_numbered();
        if !is_numbered && cells.clone().skip(columns.len()).any(|cell| !cell.is_empty()) {
            let (cells, columns) = (cells.len(), columns.len());
            return Err(ReadError::malformed(format!(
                "the row has {cells} cells under {columns} columns; quote a cell that holds the separator"
            )));
        }
        // Files that were joined repeat their header, and its byte order mark.
        let repeats = |(cell, name): (&[u8], &String)| {
            cell.strip_prefix("\u{feff}".as_bytes()).unwrap_or(cell) == name.as_bytes()
        };
        let is_header = !is_numbered && cells.len() > 1 && cells.clone().zip(columns).all(repeats);
        Ok(!is_header && !cells.clone().all(<[u8]>::is_empty))
    }
}

impl Layout {
    /// Whether the columns go by their numbers, for want of a header.
    fn is_numbered(&self) -> bool {
        self.columns.first().is_some_and(|first| first == "1")
    }
}

fn wanted_columns(columns: &[String], fields: &mut Fields) -> Vec<(usize, Candidates)> {
    let mut wanted = Vec::new();
    for (column, name) in columns.iter().enumerate() {
        match fields.narrow(Candidates::MAX, 0, name) {
            [0, _] => fields.pass_over(name),
            [names, _] => wanted.push((column, names)),
        }
    }
    wanted
}

/// nfdump ends its table with the word `Summary`, a line of names and a line of totals.
fn skip_nfdump_totals(window: &mut Window) -> Result<()> {
    window.skip_line()?;
    window.skip_space()?;
    window.find_line_end(0)?;
    if window.pending().starts_with(b"flows") {
        window.skip_line()?;
        window.skip_space()?;
        window.skip_line()?;
    }
    Ok(())
}

fn csv_reader(delimiter: u8) -> csv_core::Reader {
    csv_core::ReaderBuilder::new().delimiter(delimiter).build()
}

/// A cell without its padding, and without quotes that padding hid from the CSV parser.
fn trimmed(bytes: &[u8], cell: &Range<usize>) -> Range<usize> {
    let text = bytes[cell.clone()].trim_ascii_start();
    let start = cell.end - text.len();
    match text.trim_ascii_end() {
        [b'"', inner @ .., b'"'] if start > cell.start => start + 1..start + 1 + inner.len(),
        text => start..start + text.len(),
    }
}

/// The cells of one row.
#[derive(Default)]
pub struct Cells {
    places: Vec<Range<usize>>,
    /// The text of a row that had quotes, without them.
    unquoted: Vec<u8>,
}

enum Quotes {
    None,
    Some,
}

impl Cells {
    /// The cells of one line, up to the last that is not empty.
    pub fn of(line: &[u8], dialect: Dialect) -> Vec<String> {
        let mut cells = Self::default();
        let mut bytes = line;
        if let (Quotes::Some, Dialect::Delimited(delimiter)) = (cells.split(line, dialect), dialect)
        {
            let mut csv = csv_reader(delimiter);
            cells.clear();
            cells.unquote(line, &mut csv);
            cells.unquote(b"\n", &mut csv);
            bytes = &cells.unquoted;
        }
        let text = |cell| String::from_utf8_lossy(&bytes[trimmed(bytes, cell)]).trim().to_owned();
        let mut texts: Vec<String> = cells.places.iter().map(text).collect();
        texts.truncate(texts.iter().rposition(|text| !text.is_empty()).map_or(0, |last| last + 1));
        texts
    }

    fn clear(&mut self) {
        self.places.clear();
        self.unquoted.clear();
    }

    fn bytes<'a>(&'a self, row: Row, window: &'a Window) -> &'a [u8] {
        match row {
            Row::InWindow { length } => window.just_read(length),
            Row::Unquoted => &self.unquoted,
        }
    }

    /// Splits a line in place, which is all that a line with no quotes needs.
    fn split(&mut self, line: &[u8], dialect: Dialect) -> Quotes {
        let [one, other] = match dialect {
            Dialect::Delimited(delimiter) => [delimiter; 2],
            Dialect::Zeek => [b'\t'; 2],
            Dialect::Spaced => [b' ', b'\t'],
        };
        self.places.clear();
        let (mut start, mut quotes) = (0, Quotes::None);
        for (place, &byte) in line.iter().enumerate() {
            if byte == one || byte == other {
                self.places.push(start..place);
                start = place + 1;
            } else if byte == b'"' {
                quotes = Quotes::Some;
            }
        }
        self.places.push(start..line.len());
        if dialect == Dialect::Spaced {
            self.places.retain(|cell| !cell.is_empty());
        }
        quotes
    }

    /// Advances over a row that may span lines, unless its quotes are never closed.
    fn unquote_from(&mut self, window: &mut Window, csv: &mut csv_core::Reader) -> Result<bool> {
        self.clear();
        csv.reset();
        let mut length = 0;
        loop {
            let (read, ended) = self.unquote(&window.pending()[length..], csv);
            length += read;
            if length > window.limits.record_bytes + 1 {
                return Ok(false);
            }
            if !ended && window.fill()? {
                continue;
            }
            let ended = ended || self.unquote(b"\n", csv).1;
            if ended {
                window.advance(length);
            }
            return Ok(ended);
        }
    }

    /// Takes more of a row, and returns how much, and whether the row has ended.
    fn unquote(&mut self, input: &[u8], csv: &mut csv_core::Reader) -> (usize, bool) {
        let (mut output, mut ends) = ([0; 512], [0; 32]);
        let mut taken = 0;
        while taken < input.len() {
            let (result, read, written, ended) =
                csv.read_record(&input[taken..], &mut output, &mut ends);
            taken += read;
            self.unquoted.extend_from_slice(&output[..written]);
            for &end in &ends[..ended] {
                self.places.push(self.places.last().map_or(0, |cell| cell.end)..end);
            }
            if result == ReadRecordResult::Record {
                return (taken, true);
            }
        }
        (taken, false)
    }
}
