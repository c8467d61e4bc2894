//! Splits a row into cells: in place if it has no quotes, and else with the CSV library.

use std::ops::Range;

use csv_core::ReadRecordResult;

use super::value::trim;
use crate::formats::Result;
use crate::formats::window::Window;

/// How a table separates its cells.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// By this byte, with quoting as in CSV.
    Delimited(u8),
    /// By tabs, with no quoting.
    Zeek,
    /// By runs of white space.
    Spaced,
}

/// The cells of the current row.
pub(super) struct Cells {
    dialect: Dialect,
    places: Vec<Range<usize>>,
    /// The text of a row that had quotes, without them.
    unquoted: Vec<u8>,
    /// Only files that have quotes pay for setting this up.
    csv: Option<csv_core::Reader>,
    unclosed_quotes: u32,
}

/// What [`Cells::split`] found.
pub(super) struct Line {
    /// Absent if the line has not all arrived.
    pub length: Option<usize>,
    pub has_quotes: bool,
}

impl Cells {
    pub(super) fn new(dialect: Dialect) -> Self {
        Self { dialect, places: Vec::new(), unquoted: Vec::new(), csv: None, unclosed_quotes: 0 }
    }

    /// The cells of one line, up to the last that is not empty.
    pub(super) fn of(line: &str, dialect: Dialect) -> Vec<String> {
        let mut cells = Self::new(dialect);
        let mut row = line;
        if cells.split(line.as_bytes()).has_quotes {
            cells.start_unquoting();
            cells.unquote(line.as_bytes());
            cells.unquote(b"\n");
            row = cells.unquoted();
        }
        let mut texts: Vec<String> = cells.iter(row).map(String::from).collect();
        texts.truncate(texts.iter().rposition(|text| !text.is_empty()).map_or(0, |last| last + 1));
        texts
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.places.len()
    }

    /// A cell of `row` without its padding, or the quotes that padding hid from the CSV library.
    #[inline]
    pub(super) fn get<'a>(&self, row: &'a str, column: usize) -> &'a str {
        let padded = self.places.get(column).and_then(|it| row.get(it.clone())).unwrap_or_default();
        match trim(padded) {
            cell if cell.len() == padded.len() => cell,
            cell => cell.strip_prefix('"').and_then(|it| it.strip_suffix('"')).map_or(cell, trim),
        }
    }

    pub(super) fn iter<'a>(&self, row: &'a str) -> impl Iterator<Item = &'a str> {
        (0..self.len()).map(move |column| self.get(row, column))
    }

    /// Splits the first line of `text`, as far as it goes, taking no notice of quotes.
    #[inline]
    pub(super) fn split(&mut self, text: &[u8]) -> Line {
        let (separator, is_spaced) = (self.separator(), self.dialect == Dialect::Spaced);
        let mut line = Line { length: None, has_quotes: false };
        let mut start = 0;
        self.places.clear();
        'line: for (word, eight) in text.chunks(8).enumerate() {
            let mut marks = notable_bytes(eight, separator);
            while marks != 0 {
                let place = word * 8 + marks.trailing_zeros() as usize / 8;
                marks &= marks - 1;
                match text[place] {
                    byte if byte == separator || is_spaced && byte == b'\t' => {
                        if !is_spaced || start < place {
                            self.places.push(start..place);
                        }
                        start = place + 1;
                    }
                    b'\n' | b'\r' => {
                        line.length = Some(place);
                        break 'line;
                    }
                    b'"' => line.has_quotes = matches!(self.dialect, Dialect::Delimited(_)),
                    _ => {}
                }
            }
        }
        self.places.push(start..line.length.unwrap_or(text.len()));
        line
    }

    fn separator(&self) -> u8 {
        match self.dialect {
            Dialect::Delimited(delimiter) => delimiter,
            Dialect::Zeek => b'\t',
            Dialect::Spaced => b' ',
        }
    }

    /// Advances over a row that starts with a line of `line_length`, unless a quote is never closed.
    pub(super) fn unquote_from(&mut self, window: &mut Window, line_length: usize) -> Result<bool> {
        /// Each costs a search as long as a record, so after these a row must end with its line.
        const MOST_UNCLOSED: u32 = 8;
        let longest = match self.unclosed_quotes {
            ..MOST_UNCLOSED => window.limits.record_bytes,
            _ => line_length,
        };
        self.start_unquoting();
        let mut length = 0;
        let ended = loop {
            let within = window.pending().len().min(longest.saturating_add(1));
            let (read, ended) = self.unquote(&window.pending()[length..within]);
            length += read;
            if ended || length > longest {
                break ended;
            }
            if !window.fill()? {
                break self.unquote(b"\n").1;
            }
        };
        match ended {
            true => window.advance(length),
            false => self.unclosed_quotes = self.unclosed_quotes.saturating_add(1),
        }
        Ok(ended)
    }

    /// The row that was last unquoted.
    pub(super) fn unquoted(&self) -> &str {
        str::from_utf8(&self.unquoted).expect("only whole ASCII characters were taken out")
    }

    fn start_unquoting(&mut self) {
        self.places.clear();
        self.unquoted.clear();
        self.csv.as_mut().map(csv_core::Reader::reset);
    }

    /// Takes more of a row, and returns how much, and whether the row has ended.
    fn unquote(&mut self, input: &[u8]) -> (usize, bool) {
        let separator = self.separator();
        let csv = self
            .csv
            .get_or_insert_with(|| csv_core::ReaderBuilder::new().delimiter(separator).build());
        let (mut output, mut ends) = ([0; 256], [0; 16]);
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

/// Sets the top bit of each of up to eight bytes that is `separator`, a quote or a control code.
#[inline]
fn notable_bytes(bytes: &[u8], separator: u8) -> u64 {
    const EACH: u64 = u64::from_le_bytes([1; 8]);
    let word = u64::from_le_bytes(
        bytes
            .try_into()
            .unwrap_or_else(|_| std::array::from_fn(|place| *bytes.get(place).unwrap_or(&b'a'))),
    );
    // Adding to the low seven bits carries into the top one unless the byte is below `bound`.
    let below = |word: u64, bound: u64| {
        !(((word & (EACH * 0x7f)) + EACH * (0x80 - bound)) | word) & (EACH * 0x80)
    };
    let equal = |byte: u8| below(word ^ (EACH * u64::from(byte)), 1);
    equal(separator) | equal(b'"') | below(word, b' '.into())
}
