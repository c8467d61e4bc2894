//! The rows of a table as records: CSV and its kin, Zeek's logs, and columns set off by spaces.

use std::net::IpAddr;

use super::cells::{Cells, Dialect};
use super::fields::{Candidates, Fields};
use super::header::{Layout, is_comment, zeek_columns};
use super::record::{Parsed, Record};
use super::value::{Syntax, is_absent};
use crate::formats::window::Window;
use crate::formats::{ReadError, Result};

pub(crate) struct Table {
    pub layout: Layout,
    /// Whether the columns go by their numbers, for want of a header.
    is_numbered: bool,
    /// The columns that some field wants, and under which names; unknown under a new header.
    wanted: Option<Vec<(usize, Candidates)>>,
    cells: Cells,
}

/// What a line turned out to be.
enum Row {
    Plain { length: usize },
    Unquoted,
    NoData,
    Broken(ReadError),
}

impl Table {
    pub(crate) fn new(layout: Layout) -> Self {
        let is_numbered = layout.columns.first().is_some_and(|first| first == "1");
        Self { cells: Cells::new(layout.dialect), layout, is_numbered, wanted: None }
    }

    #[inline]
    pub(crate) fn next<'a>(
        &'a mut self,
        window: &'a mut Window,
        fields: &'a mut Fields,
    ) -> Result<Option<Parsed<'a>>> {
        while window.skip_line_ends()?.is_some() {
            self.wanted.get_or_insert_with(|| wanted_columns(&self.layout.columns, fields));
            let line = window.line();
            let length = match self.read_row(window)? {
                Row::Plain { length } => Some(length),
                Row::Unquoted => None,
                Row::NoData => continue,
                Row::Broken(error) => return Ok(Some(Err(error.at(line)))),
            };
            match self.holds_data(self.row(length, window)) {
                Ok(true) => return Ok(Some(Ok(self.record(line, length, window, fields)))),
                Ok(false) => {}
                Err(error) => return Ok(Some(Err(error.at(line)))),
            }
        }
        Ok(None)
    }

    #[inline]
    fn row<'a>(&'a self, plain_length: Option<usize>, window: &'a Window) -> &'a str {
        plain_length.map_or_else(|| self.cells.unquoted(), |length| window.just_read(length))
    }

    #[inline]
    fn record<'a>(
        &'a self,
        line: u64,
        plain_length: Option<usize>,
        window: &'a Window,
        fields: &'a mut Fields,
    ) -> Record<'a> {
        let text = self.row(plain_length, window);
        fields.start_row();
        for &(column, names) in self.wanted.as_deref().unwrap_or_default() {
            let cell = self.cells.get(text, column);
            if !is_absent(cell) {
                fields.set(names, text, cell, Syntax::Cell);
            }
        }
        Record { line, text, fields }
    }

    /// Advances over one row.
    #[inline]
    fn read_row(&mut self, window: &mut Window) -> Result<Row> {
        let mut line = self.cells.split(window.pending());
        let length = match line.length {
            Some(length) => length,
            None => {
                let length = window.find_line_end(0)?;
                line = self.cells.split(&window.pending()[..length]);
                length
            }
        };
        if let Err(error) = window.limits.check_record(length) {
            return window.skip_line().map(|()| Row::Broken(error));
        }
        let text = window.text(0..length);
        if is_comment(text) && !self.starts_with_a_cell(text) {
            if let Some((_, columns)) = zeek_columns(text) {
                (self.layout.columns, self.wanted) = (columns, None);
            }
            return window.skip_line().map(|()| Row::NoData);
        }
        if text.starts_with("Summary")
            && self.cells.iter(text).filter(|it| !it.is_empty()).eq(["Summary"])
        {
            return skip_nfdump_totals(window).map(|()| Row::NoData);
        }
        if self.is_total(text) && window.find_text(length)? == window.pending().len() {
            return window.skip_line().map(|()| Row::NoData);
        }
        if !line.has_quotes {
            window.advance_within_line(length);
            return Ok(Row::Plain { length });
        }
        if self.cells.unquote_from(window, length)? {
            return Ok(Row::Unquoted);
        }
        window.skip_line()?;
        Ok(Row::Broken(ReadError::malformed("a quote opens here and is never closed")))
    }

    /// Whether the `#` that starts `row` belongs to a ticket's number or a spreadsheet's error.
    fn starts_with_a_cell(&self, row: &str) -> bool {
        let is_read = matches!(self.wanted.as_deref(), Some([(0, _), ..]));
        match self.cells.get(row, 0) {
            _ if self.cells.len() < self.layout.columns.len() => false,
            "#N/A" => true,
            cell => !is_read && matches!(cell.as_bytes(), [b'#', b'0'..=b'9', ..]),
        }
    }

    /// Whether `row` is like the sums that a spreadsheet puts under its columns.
    #[inline]
    fn is_total(&self, row: &str) -> bool {
        let is_sum =
            |cell: &str| !cell.contains(char::is_alphabetic) && cell.parse::<IpAddr>().is_err();
        row.starts_with(['T', 'G'])
            && matches!(self.cells.get(row, 0), "Total" | "TOTAL" | "Grand Total")
            && self.cells.iter(row).skip(1).all(is_sum)
    }

    #[inline]
    fn holds_data(&self, row: &str) -> Result<bool> {
        let (cells, columns) = (self.cells.len(), self.layout.columns.len());
        let is_filled = |column| !self.cells.get(row, column).is_empty();
        // Programs write every column, so a row that lacks one has the rest out of place.
        let is_short = cells < columns && !matches!(self.layout.dialect, Dialect::Delimited(_));
        if !(0..cells).any(is_filled) {
            return Ok(false);
        }
        if !self.is_numbered && (is_short || (columns..cells).any(is_filled)) {
            let advice = if is_short { "" } else { "; quote a cell that holds the separator" };
            let message = format!("the row has {cells} cells under {columns} columns{advice}");
            return Err(ReadError::malformed(message));
        }
        // Files that were joined repeat their header, and its byte order mark.
        let repeats = |(cell, name): (&str, &String)| {
            cell.ends_with(name) && cell.trim_start_matches('\u{feff}').trim_matches('"') == name
        };
        let is_header = || cells > 1 && self.cells.iter(row).zip(&self.layout.columns).all(repeats);
        Ok(self.is_numbered || !is_header())
    }
}

fn wanted_columns(columns: &[String], fields: &mut Fields) -> Vec<(usize, Candidates)> {
    let mut wanted = Vec::new();
    let mut taken = 0;
    for (column, name) in columns.iter().enumerate() {
        // Of two columns with one name, the first is read.
        match fields.of_column(name) & !taken {
            0 => fields.pass_over(name),
            names => {
                wanted.push((column, names));
                taken |= names;
            }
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
