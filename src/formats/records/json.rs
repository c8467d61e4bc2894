//! JSON objects as records: one alone, arrays of them, one on each line, or simply joined.

use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::extent::{Extent, discard, measure};
use super::fields::Fields;
use super::flat::project_flat;
use super::projection::{ENVELOPE, project};
use super::record::{Parsed, Record};
use crate::formats::window::Window;
use crate::formats::{ErrorKind, ReadError, Result};

const NOT_AN_OBJECT: &str = "expected a JSON object";

pub(crate) struct JsonRecords {
    in_array: bool,
    /// Whether the records end with their array, which is part of a larger document.
    is_member: bool,
    /// Set once a broken record has run on into later lines. Parsing first could then read those
    /// lines again and again.
    measures_first: bool,
    /// How many records in a row have been too rich for the short cut.
    rich_records: u32,
}

impl JsonRecords {
    /// The records from here to the end of the input.
    pub(crate) fn stream() -> Self {
        Self { in_array: false, is_member: false, measures_first: false, rich_records: 0 }
    }

    /// The records of the array that starts `window`.
    pub(crate) fn array(window: &mut Window) -> Self {
        window.advance(1);
        Self { in_array: true, is_member: true, ..Self::stream() }
    }

    pub(super) fn is_in_array(&self) -> bool {
        self.in_array
    }

    /// Parses the value at the start of `window`, and returns it with its length.
    pub(crate) fn peek<T: DeserializeOwned>(window: &mut Window) -> Result<Result<(T, usize)>> {
        let extent = measure(window)?;
        Ok(within_limits(&extent, window).and_then(|()| {
            let value = serde_json::from_slice(&window.pending()[..extent.length]);
            Ok((value.map_err(syntax_error)?, extent.length))
        }))
    }

    pub(super) fn peek_names(&mut self, window: &mut Window) -> Result<Vec<String>> {
        let mut names = Vec::new();
        if self.reach_record(window)? {
            let record = match Self::peek(window)? {
                Ok((record @ Json::Object(_), _)) => record,
                Err(error) if error.kind == ErrorKind::LimitExceeded => Json::Null,
                _ => later_record(window)?,
            };
            collect_names(&record, "", &mut names);
        }
        Ok(names)
    }

    /// Whether the next record has all arrived, and has no key but those of `fields`.
    pub(crate) fn fits(&mut self, window: &mut Window, fields: &mut Fields) -> Result<bool> {
        let is_sound = self.reach_record(window)? && project(window.pending_text(), fields).is_ok();
        Ok(is_sound && fields.unread_note().is_none())
    }

    #[inline]
    pub(crate) fn next<'a>(
        &mut self,
        window: &'a mut Window,
        fields: &'a mut Fields,
    ) -> Result<Option<Parsed<'a>>> {
        if !self.reach_record(window)? {
            let cut_short = std::mem::take(&mut self.in_array)
                .then(|| ReadError::malformed("the input ends inside an array").at(window.line()));
            return Ok(cut_short.map(Err));
        }
        let line = window.line();
        if let Some(length) = self.try_short_cut(window.pending_text(), fields)
            && is_surely_within_limits(length, window)
        {
            window.advance_within_line(length);
            return Ok(Some(Ok(Record { line, text: window.just_read(length), fields })));
        }
        if !self.in_array && !window.pending().starts_with(b"{") {
            // Pieces of such a line may look like records, but are none.
            window.skip_line()?;
            return Ok(Some(Err(ReadError::malformed(NOT_AN_OBJECT).at(line))));
        }
        // Nearly every record is sound and has arrived whole, so it is parsed before it is measured.
        let parsed = (!self.measures_first).then(|| project(window.pending_text(), fields));
        let length = match parsed {
            Some(Ok(length)) if is_surely_within_limits(length, window) => length,
            _ => match self.measure_and_parse(window, fields).map_err(|error| error.at(line))? {
                Ok(length) => length,
                Err(error) => return Ok(Some(Err(error.at(line)))),
            },
        };
        window.advance(length);
        Ok(Some(Ok(Record { line, text: window.just_read(length), fields })))
    }

    /// Gives up on a stream of rich records, such as a sensor's, lest each be read twice.
    #[inline]
    fn try_short_cut(&mut self, text: &str, fields: &mut Fields) -> Option<usize> {
        const MOST_TRIES: u32 = 16;
        if self.rich_records == MOST_TRIES {
            return None;
        }
        let length = project_flat(text, fields);
        self.rich_records = if length.is_some() { 0 } else { self.rich_records + 1 };
        length
    }

    /// Advances to the next record, and returns whether there is one.
    #[inline]
    pub(crate) fn reach_record(&mut self, window: &mut Window) -> Result<bool> {
        loop {
            match window.skip_while(|byte| byte.is_ascii_whitespace() || byte == b',')? {
                None => return Ok(false),
                Some(b'[') if !self.in_array => self.in_array = true,
                Some(b']') if self.in_array => self.in_array = false,
                Some(_) => return Ok(true),
            }
            window.advance(1);
            if self.is_member {
                return Ok(false);
            }
        }
    }

    /// Returns the length of a sound record, or advances past a broken one.
    fn measure_and_parse(
        &mut self,
        window: &mut Window,
        fields: &mut Fields,
    ) -> Result<Result<usize>> {
        let extent = measure(window)?;
        let parsed = within_limits(&extent, window)
            .and_then(|()| project(window.text(0..extent.length), fields).map_err(syntax_error));
        match (&parsed, extent.next_record) {
            (Ok(_), _) => {}
            (Err(_), None) => discard(window)?,
            (Err(_), Some(next_record)) => {
                window.advance(next_record);
                self.measures_first = true;
            }
        }
        Ok(parsed)
    }
}

/// Stands in for a broken first record, such as that of a log whose start was cut off.
fn later_record(window: &mut Window) -> Result<Json> {
    const MOST_LINES: usize = 8;
    let mut end = window.find_line_end(0)?;
    for _ in 0..MOST_LINES {
        let start = window.find_text(end)?;
        end = window.find_line_end(start)?;
        // Further than that, what is in view depends on how the input happened to arrive.
        if end > window.limits.record_bytes {
            break;
        }
        if let Ok(record @ Json::Object(_)) = serde_json::from_str(window.text(start..end)) {
            return Ok(record);
        }
    }
    Ok(Json::Null)
}

fn within_limits(extent: &Extent, window: &Window) -> Result<()> {
    window.limits.check_record(extent.length)?;
    window.limits.check_nesting(extent.depth)
}

#[inline]
fn is_surely_within_limits(length: usize, window: &Window) -> bool {
    let limits = &window.limits;
    let brackets = || memchr::memchr2_iter(b'{', b'[', &window.pending()[..length]).count();
    length <= limits.record_bytes && (length / 2 <= limits.nesting || brackets() <= limits.nesting)
}

/// serde_json's own position is left out: it counts from the start of the record.
fn syntax_error(error: serde_json::Error) -> ReadError {
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
    ReadError::malformed(match error.classify() {
        serde_json::error::Category::Eof => "the JSON breaks off before its end".into(),
        serde_json::error::Category::Data => NOT_AN_OBJECT.into(),
        _ => format!("not valid JSON: {message}"),
    })
}

fn collect_names(value: &Json, prefix: &str, names: &mut Vec<String>) {
    /// Enough to tell any format, and a bound on the work that a hostile record can cause.
    const MOST_NAMES: usize = 2_000;
    const LONGEST_NAME: usize = 200;
    for (key, member) in value.as_object().into_iter().flatten() {
        if key == ENVELOPE {
            collect_names(member, prefix, names);
        } else if names.len() < MOST_NAMES && prefix.len() + key.len() <= LONGEST_NAME {
            names.push(format!("{prefix}{key}"));
            collect_names(member, &format!("{prefix}{key}."), names);
        }
    }
}
