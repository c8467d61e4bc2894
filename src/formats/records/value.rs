//! One record, and its values as names, numbers and times.

use std::borrow::Cow;
use std::net::IpAddr;

use jiff::Timestamp;
use serde_json::value::RawValue;

use super::Fields;
use crate::evidence::{MAX_TICK, Tick};
use crate::formats::time::Times;
use crate::formats::{Limits, ReadError, Result};

/// A JSON object or a row of a table.
pub struct Record<'a> {
    pub line: u64,
    pub(super) bytes: &'a [u8],
    pub(super) is_json: bool,
    pub(super) fields: &'a Fields<'a>,
}

impl<'a> Record<'a> {
    /// The values of the first `N` fields.
    pub fn values<const N: usize>(&self) -> [Value<'a>; N] {
        std::array::from_fn(|field| {
            let found = &self.fields.found[field];
            let (field, raw) = (self.fields.name(found.name), &self.bytes[found.bytes.clone()]);
            Value { field, raw, is_json: self.is_json }
        })
    }

    /// Refuses a record that would mean something else if a field's name were spelt right.
    pub fn check_spelling(&self) -> Result<()> {
        self.fields
            .misspelt
            .as_ref()
            .map_or(Ok(()), |(name, meant)| Err(ReadError::misspelt(name, meant)))
    }
}

/// What a record has in one field, which may be nothing.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    pub field: &'a str,
    raw: &'a [u8],
    is_json: bool,
}

impl<'a> Value<'a> {
    /// A value that is plain text, as in a graph file's attribute.
    pub fn plain(field: &'a str, text: &'a str) -> Self {
        Self { field, raw: text.trim().as_bytes(), is_json: false }
    }

    /// A value that is JSON text.
    pub fn json(field: &'a str, json: &'a str) -> Self {
        Self { field, raw: json.as_bytes(), is_json: true }
    }

    /// The text on either side of the first `separator`.
    pub fn split_once(self, separator: u8) -> Option<(Self, Self)> {
        let text = self.unquoted();
        let place = memchr::memchr(separator, text)?;
        let part = |raw| Self { raw, is_json: false, ..self };
        Some((part(&text[..place]), part(&text[place + 1..])))
    }

    pub fn is_present(self) -> bool {
        !self.raw.is_empty()
    }

    pub fn or(self, other: Self) -> Self {
        if self.is_present() || !other.is_present() { self } else { other }
    }

    /// Reads a value that may be absent.
    pub fn optional<T>(self, read: impl FnOnce(Self) -> Result<T>) -> Result<Option<T>> {
        self.is_present().then(|| read(self)).transpose()
    }

    /// Whether the value is `word`, in any letter case.
    pub fn is(self, word: &str) -> bool {
        self.unquoted().eq_ignore_ascii_case(word.as_bytes())
    }

    pub fn unexpected(self, expected: &str) -> ReadError {
        match self.is_present() {
            true => ReadError::unexpected(
                self.field,
                &String::from_utf8_lossy(self.unquoted()),
                expected,
            ),
            false => {
                ReadError::invalid(format!("`{}` is missing; it must be {expected}", self.field))
            }
        }
    }

    fn unquoted(self) -> &'a [u8] {
        match self.raw {
            [b'"', text @ .., b'"'] if self.is_json => text.trim_ascii(),
            text => text,
        }
    }

    /// The text of a string or a number; `expected` words the refusal of anything else.
    pub fn text(self, expected: &str) -> Result<Cow<'a, str>> {
        match self.raw {
            [] => Err(self.unexpected(expected)),
            [b'{' | b'[' | b't' | b'f', ..] if self.is_json => Err(self.unexpected(expected)),
            raw if self.is_json && raw.contains(&b'\\') => serde_json::from_slice::<String>(raw)
                .map(|text| text.trim().to_owned().into())
                .map_err(|_| self.unexpected(expected)),
            _ => str::from_utf8(self.unquoted())
                .map(|text| text.trim().into())
                .map_err(|_| self.unexpected("UTF-8 text; save the file as UTF-8")),
        }
    }

    /// Free text such as a rule's name, on one line and cut to the length of a name.
    pub fn label(self, limits: &Limits) -> Result<Cow<'a, str>> {
        let text = match self.is_json {
            true => self.first()?.text("text")?,
            false => String::from_utf8_lossy(self.raw),
        };
        if limits.check_name(self.field, &text).is_ok() {
            return Ok(text);
        }
        let text = &text[..text.floor_char_boundary(limits.name_bytes)];
        let words = text.split(|it: char| it.is_ascii_control()).filter(|it| !it.is_empty());
        Ok(words.collect::<Vec<_>>().join(" ").into())
    }

    pub fn name(self, limits: &Limits) -> Result<Cow<'a, str>> {
        let name = self.text("a host's name or address")?;
        limits.check_name(self.field, &name)?;
        Ok(name)
    }

    pub fn address(self) -> Result<IpAddr> {
        self.parse("an IP address").map(|address: IpAddr| address.to_canonical())
    }

    pub fn parse<T: std::str::FromStr>(self, expected: &str) -> Result<T> {
        self.text(expected)?.parse().map_err(|_| self.unexpected(expected))
    }

    pub fn port(self) -> Result<u16> {
        self.parse("a port from 0 to 65535")
    }

    /// A number within `range`, with a decimal point or comma, or a percentage.
    pub fn number(self, range: std::ops::RangeInclusive<f64>, expected: &str) -> Result<f64> {
        let text = self.text(expected)?;
        let spelt = || match text.replace(',', ".").trim_end_matches('%').trim_end() {
            digits if text.ends_with('%') => format!("{digits}e-2").parse().ok(),
            digits => digits.parse().ok(),
        };
        let number = text.parse().ok().or_else(spelt).filter(|number| range.contains(number));
        // Adding zero turns -0 into 0.
        number.map(|number: f64| number + 0.0).ok_or_else(|| self.unexpected(expected))
    }

    pub fn probability(self) -> Result<f64> {
        self.number(0.0..=1.0, "a probability from 0 to 1")
    }

    pub fn tick(self) -> Result<Tick> {
        const EXPECTED: &str = "a whole number within 10^15 of 0; a clock time goes in `time`";
        let text = self.text(EXPECTED)?;
        let whole = match text.split_once(['.', ',']) {
            // Three zeros may as well be a thousands group.
            Some((whole, "0" | "00")) => whole,
            _ => &text,
        };
        let tick = whole.parse().ok().filter(|tick| (-MAX_TICK..=MAX_TICK).contains(tick));
        tick.ok_or_else(|| self.unexpected(EXPECTED))
    }

    pub fn time(self, times: &Times) -> Result<Timestamp> {
        times.parse(self.field, &self.first()?.text("a time")?)
    }

    /// The elements of a JSON array, or of a cell that lists them with commas, semicolons or bars.
    pub fn list(self) -> Result<Vec<Self>> {
        let raws: Vec<&[u8]> = match self.raw {
            [b'[', .., b']'] => serde_json::from_slice::<Vec<&RawValue>>(self.raw)
                .map(|raws| raws.iter().map(|raw| raw.get().as_bytes()).collect())
                .map_err(|_| self.unexpected("a list"))?,
            raw if self.is_json => vec![raw],
            raw => raw.split(|byte| b",;|".contains(byte)).map(<[u8]>::trim_ascii).collect(),
        };
        let is_json = self.is_json || self.raw.starts_with(b"[");
        let present = raws.into_iter().filter(|raw| !is_absent(raw, is_json));
        Ok(present.map(|raw| Self { raw, is_json, ..self }).collect())
    }

    /// Elasticsearch wraps single values in arrays.
    pub fn first(self) -> Result<Self> {
        match self.raw {
            [b'[', ..] if self.is_json => {
                Ok(*self.list()?.first().unwrap_or(&Self { raw: &[], ..self }))
            }
            _ => Ok(self),
        }
    }
}

/// Whether `raw` is one of the ways in which files say that there is no value.
pub(super) fn is_absent(raw: &[u8], is_json: bool) -> bool {
    match is_json {
        true => matches!(raw, b"" | b"null" | b"\"\"" | b"\"-\""),
        false => matches!(raw, b"" | b"-" | b"(empty)" | b"NULL" | b"null" | b"N/A" | b"#N/A"),
    }
}
