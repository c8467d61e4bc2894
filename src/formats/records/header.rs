//! Finds where a file's records start, and how a table separates its cells.

use super::cells::{Cells, Dialect};
use crate::formats::window::Window;
use crate::formats::{ReadError, Result};

/// How many lines that are not comments may stand above a header.
const MOST_TITLE_LINES: usize = 30;
/// Comments past these are only searched for Zeek's `#fields`.
const MOST_COMMENTS: usize = 100;
const DIALECTS: [Dialect; 5] = [
    Dialect::Delimited(b','),
    Dialect::Delimited(b';'),
    Dialect::Delimited(b'\t'),
    Dialect::Delimited(b'|'),
    Dialect::Spaced,
];

pub(super) enum Start {
    Json,
    Table(Layout),
    Unknown(Preamble),
}

/// The shape of a table.
pub(crate) struct Layout {
    pub dialect: Dialect,
    pub columns: Vec<String>,
    /// The comment lines above the table.
    pub comments: Vec<String>,
}

/// The first lines of a text in which no header was found.
#[derive(Default)]
pub(crate) struct Preamble {
    pub comments: Vec<String>,
    pub lines: Vec<String>,
    pub has_no_line_end: bool,
}

impl Preamble {
    pub(crate) const NO_LINE_END: &str =
        "the text has no line end; curl's -d drops them, and its --data-binary keeps them";

    pub(crate) fn is_binary(&self) -> bool {
        self.lines.iter().any(|line| line.contains('\0'))
    }

    /// The lines as rows, in the dialect that splits the most of them.
    pub(crate) fn rows(&self) -> (Dialect, Vec<Vec<String>>) {
        let rows = |dialect| self.lines.iter().map(move |line| Cells::of(line, dialect));
        let split = |&dialect: &Dialect| rows(dialect).filter(|row| row.len() > 1).count();
        let dialect = DIALECTS.into_iter().rev().max_by_key(split).unwrap_or(Dialect::Spaced);
        // `a;b;0,3` splits at its comma too, but a semicolon is never part of a number.
        let semicolons = Dialect::Delimited(b';');
        let dialect = [Dialect::Delimited(b'\t'), semicolons]
            .into_iter()
            .find(|other| split(other) == split(&dialect))
            .unwrap_or(dialect);
        (dialect, rows(dialect).collect())
    }
}

/// Advances past the header if there is one, and else not at all.
pub(super) fn find(window: &mut Window, is_header: &dyn Fn(&[String]) -> bool) -> Result<Start> {
    let mut preamble = Preamble::default();
    let mut end = 0;
    while preamble.lines.len() < MOST_TITLE_LINES && end <= window.limits.record_bytes {
        let text = window.find_text(end)?;
        if text == window.pending().len() {
            break;
        }
        if starts_json(window, text)? {
            return Ok(Start::Json);
        }
        let blank = &window.pending()[end..text];
        let start = end + memchr::memrchr2(b'\n', b'\r', blank).map_or(0, |place| place + 1);
        end = window.find_line_end(text)?;
        if let Err(error) = window.limits.check_record(end - start) {
            window.advance(start);
            return Err(error.at(window.line()));
        }
        preamble.has_no_line_end = start == 0 && end == window.pending().len();
        let line = window.text(start..end);
        if line.starts_with("Content-Disposition: form-data") {
            let message =
                "this is a form upload; send the file itself, as curl's --data-binary does";
            return Err(ReadError::wrong_kind(message));
        }
        if preamble.comments.len() == MOST_COMMENTS
            && is_comment(line)
            && zeek_columns(line).is_none()
        {
            continue;
        }
        if let Some((dialect, columns)) = header(window, start..end, is_header)? {
            if preamble.has_no_line_end {
                return Err(ReadError::wrong_kind(Preamble::NO_LINE_END));
            }
            window.advance(end);
            return Ok(Start::Table(Layout { dialect, columns, comments: preamble.comments }));
        }
        match window.text(start..end) {
            line if is_comment(line) => preamble.comments.push(line.into()),
            line => preamble.lines.push(line.into()),
        }
    }
    Ok(Start::Unknown(preamble))
}

fn starts_json(window: &mut Window, at: usize) -> Result<bool> {
    Ok(match window.pending()[at] {
        b'{' => true,
        // A title may start with a bracket too.
        b'[' => {
            let next = window.find_text(at + 1)?;
            window.pending().get(next).is_none_or(|byte| !byte.is_ascii_alphabetic())
        }
        _ => false,
    })
}

fn header(
    window: &mut Window,
    line: std::ops::Range<usize>,
    is_header: &dyn Fn(&[String]) -> bool,
) -> Result<Option<(Dialect, Vec<String>)>> {
    let text = window.text(line.clone());
    if let Some(header) = zeek_columns(text) {
        return Ok(Some(header));
    }
    let is_commented = is_comment(text);
    let names = if is_commented { text.trim_ascii()[1..].trim_ascii() } else { text };
    let mut split = DIALECTS.into_iter().map(|dialect| (dialect, Cells::of(names, dialect)));
    let Some((dialect, columns)) = split.find(|(_, columns)| is_header(columns)) else {
        return Ok(None);
    };
    if is_commented || dialect == Dialect::Spaced {
        // A sentence may hold the words of a header, so the next line must have its shape.
        let start = window.find_text(line.end)?;
        let end = window.find_line_end(start)?;
        let next = window.text(start..end);
        if !next.is_empty() && (is_comment(next) || Cells::of(next, dialect).len() != columns.len())
        {
            return Ok(None);
        }
    }
    Ok(Some((dialect, columns)))
}

/// The columns of Zeek's `#fields` line, which a spreadsheet may have saved with other separators.
pub(super) fn zeek_columns(line: &str) -> Option<(Dialect, Vec<String>)> {
    let (separator, names) = line.trim_ascii().strip_prefix("#fields")?.split_at_checked(1)?;
    Some(match separator.as_bytes() {
        &[separator @ (b',' | b';')] => {
            let dialect = Dialect::Delimited(separator);
            (dialect, Cells::of(names, dialect))
        }
        _ => (Dialect::Zeek, Cells::of(names, Dialect::Spaced)),
    })
}

/// `#` starts a comment in SNAP's and Zeek's files, and `%` in KONECT's.
#[inline]
pub(super) fn is_comment(line: &str) -> bool {
    matches!(line.as_bytes().trim_ascii_start(), [b'#', ..] | [b'%', b' ', ..] | [b'%'])
}
