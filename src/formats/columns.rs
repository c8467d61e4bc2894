//! The columns that a table must have, and what to say of a table that lacks one.

use super::error::quoted;
use super::records::{Field, Preamble, has_field};
use super::{ErrorKind, ReadError};

/// A column that an option can name.
#[derive(Clone, Copy)]
pub(super) struct Column<'a> {
    pub option: &'static str,
    pub chosen: Option<&'a str>,
    pub usual: Field,
}

impl Column<'_> {
    pub(super) fn is_among(&self, names: &[String]) -> bool {
        match self.chosen {
            Some(name) => has_field(names, &[name.trim()]),
            None => has_field(names, self.usual),
        }
    }
}

/// Asks for each of the `unsettled` columns, and lists the `names` to choose from.
pub(super) fn ask_for(unsettled: &[Column], names: &[String]) -> ReadError {
    const MOST_SHOWN: usize = 50;
    let fault = |column: &Column| match column.chosen {
        Some(name) => format!("`{}` is {}, which is no column", column.option, quoted(name)),
        None => format!("set `{}` to the column with the {}", column.option, column.usual[0]),
    };
    let faults: Vec<String> = unsettled.iter().map(fault).collect();
    let shown: Vec<String> = names.iter().take(MOST_SHOWN).map(|name| quoted(name)).collect();
    let more = if names.len() > MOST_SHOWN { " and more" } else { "" };
    let (faults, shown) = (faults.join("; "), shown.join(", "));
    ReadError::wrong_kind(format!("{faults}; the columns are {shown}{more}"))
}

/// Refuses a text in which no line has all of `columns`, by the line that is most like a header.
pub(super) fn no_header(preamble: &Preamble, expected: &str, columns: &[Column]) -> ReadError {
    let Some(first) = preamble.lines.first() else {
        return ReadError::new(ErrorKind::Empty, "the input has only comments and empty lines");
    };
    if preamble.is_binary() {
        let message = "this is not text; send JSON or a table, plain or as gzip or zstd";
        return ReadError::wrong_kind(message);
    }
    let (_, rows) = preamble.rows();
    let lacking = |row: &[String]| -> Vec<Column> {
        columns.iter().copied().filter(|column| !column.is_among(row)).collect()
    };
    let likeness = |row: &&Vec<String>| (columns.len() - lacking(row).len(), row.len());
    let header = rows.iter().rev().filter(|row| row.len() > 1).max_by_key(likeness);
    let mut error = match header.map(|header| (lacking(header), header)) {
        Some((lacking, header)) if !lacking.is_empty() => ask_for(&lacking, header),
        _ => {
            ReadError::wrong_kind(format!("expected {expected}; the text starts {}", quoted(first)))
        }
    };
    if preamble.has_no_line_end {
        error.message += &format!("; {}", Preamble::NO_LINE_END);
    }
    error
}
