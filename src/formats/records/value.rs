//! A record's value, as a name, a number or a time.

use std::borrow::Cow;
use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::str::FromStr;

use jiff::Timestamp;
use serde_json::value::RawValue;

use crate::evidence::{MAX_TICK, Tick};
use crate::formats::time::Times;
use crate::formats::{Limits, ReadError, Result};

/// How a value is written. As a whole word it leaves [`Value`] no padding, which is slow to copy.
#[derive(Clone, Copy, PartialEq)]
#[repr(usize)]
pub(super) enum Syntax {
    /// A table's cell, which may list several values.
    Cell,
    /// A JSON number, or the inside of a string with no escapes.
    Text,
    /// Any other JSON.
    Json,
}

impl Syntax {
    /// The part of some JSON that is its value, and how that is written; `None` if it has none.
    #[inline]
    pub(super) fn of_json(json: &str) -> Option<(&str, Self)> {
        match json.as_bytes() {
            b"null" => None,
            [b'"', inside @ .., b'"'] if !inside.contains(&b'\\') => {
                Self::of_string(&json[1..json.len() - 1]).map(|text| (text, Self::Text))
            }
            [b'-' | b'0'..=b'9', ..] => Some((json, Self::Text)),
            _ => Some((json, Self::Json)),
        }
    }

    /// The value in a JSON string that has no escapes, if it has one.
    #[inline]
    pub(super) fn of_string(inside: &str) -> Option<&str> {
        Some(trim(inside)).filter(|text| !matches!(*text, "" | "-"))
    }
}

/// What a record has in one field, which may be nothing.
#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    pub(super) field: &'a str,
    pub(super) raw: &'a str,
    pub(super) syntax: Syntax,
}

impl<'a> Value<'a> {
    /// A value that is plain text, as in a graph file's attribute.
    #[inline]
    pub(crate) fn plain(field: &'a str, text: &'a str) -> Self {
        Self { field, raw: trim(text), syntax: Syntax::Cell }
    }

    pub(crate) fn json(field: &'a str, json: &'a str) -> Self {
        let (raw, syntax) = Syntax::of_json(json).unwrap_or(("", Syntax::Text));
        Self { field, raw, syntax }
    }

    /// The text on either side of the first `separator`.
    pub(crate) fn split_once(self, separator: char) -> Option<(Self, Self)> {
        let (before, after) = self.raw.split_once(separator)?;
        Some((Self::plain(self.field, before), Self::plain(self.field, after)))
    }

    #[inline]
    pub(crate) fn is_present(self) -> bool {
        !self.raw.is_empty()
    }

    pub(crate) fn or(self, other: Self) -> Self {
        if self.is_present() || !other.is_present() { self } else { other }
    }

    /// Reads a value that may be absent.
    #[inline]
    pub(crate) fn optional<T>(self, read: impl FnOnce(Self) -> Result<T>) -> Result<Option<T>> {
        self.is_present().then(|| read(self)).transpose()
    }

    /// Whether the value is `word`, in any letter case.
    #[inline]
    pub(crate) fn is(self, word: &str) -> bool {
        self.whole().eq_ignore_ascii_case(word)
    }

    /// Whether the value starts with `stem`, in any letter case.
    pub(crate) fn starts_with(self, stem: &str) -> bool {
        self.raw.get(..stem.len()).is_some_and(|start| start.eq_ignore_ascii_case(stem))
    }

    /// The text less the decimal that pandas and spreadsheets may give a whole number. Three
    /// zeros are left, since they may as well be a group of thousands.
    #[inline]
    fn whole(self) -> &'a str {
        let zeros = match self.raw.as_bytes() {
            [.., b'.' | b',', b'0'] => 2,
            [.., b'.' | b',', b'0', b'0'] => 3,
            _ => 0,
        };
        &self.raw[..self.raw.len() - zeros]
    }

    #[cold]
    pub(crate) fn unexpected(self, expected: &str) -> ReadError {
        match self.is_present() {
            true => ReadError::unexpected(self.field, self.raw, expected),
            false => {
                ReadError::invalid(format!("`{}` is missing; it must be {expected}", self.field))
            }
        }
    }

    /// The text of a string or a number; `expected` words the refusal of anything else.
    #[inline]
    pub(crate) fn text(self, expected: &str) -> Result<Cow<'a, str>> {
        match self.is_present() && self.syntax != Syntax::Json {
            true => Ok(self.raw.into()),
            false => self.unescaped(expected).map(Cow::Owned),
        }
    }

    fn unescaped(self, expected: &str) -> Result<String> {
        let text =
            serde_json::from_str::<String>(self.raw).map_err(|_| self.unexpected(expected))?;
        Ok(text.trim().to_owned())
    }

    /// Free text such as a rule's name, on one line and cut to the length of a name.
    pub(crate) fn label(self, limits: &Limits) -> Result<Cow<'a, str>> {
        let text = self.first().text("text")?;
        if limits.is_plain_name(&text) {
            return Ok(text);
        }
        let words = text.split(char::is_control).filter(|words| !words.is_empty());
        let mut line = words.collect::<Vec<_>>().join(" ");
        line.truncate(line.floor_char_boundary(limits.name_bytes));
        Ok(line.trim().to_owned().into())
    }

    #[inline]
    pub(crate) fn name(self, limits: &Limits) -> Result<Cow<'a, str>> {
        if self.syntax != Syntax::Json && limits.is_plain_name(self.raw) {
            return Ok(self.raw.into());
        }
        self.unusual_name(limits)
    }

    fn unusual_name(self, limits: &Limits) -> Result<Cow<'a, str>> {
        let name = self.unchecked_name()?;
        limits.check_name(self.field, &name)?;
        Ok(name)
    }

    /// A name to look up: one that is found has been checked before.
    #[inline]
    pub(crate) fn unchecked_name(self) -> Result<Cow<'a, str>> {
        self.text("a host's name or address")
    }

    #[inline]
    pub(crate) fn address(self) -> Result<IpAddr> {
        let address: Result<IpAddr, _> = self.raw.parse();
        address.map(|it| it.to_canonical()).map_err(|_| self.unexpected("an IP address"))
    }

    #[inline]
    pub(crate) fn integer<T: FromStr>(self) -> Option<T> {
        self.whole().parse().ok()
    }

    #[inline]
    pub(crate) fn port(self) -> Result<u16> {
        let port = self.integer().or_else(|| self.grouped_port());
        port.ok_or_else(|| self.unexpected("a port from 0 to 65535"))
    }

    /// Kibana and spreadsheets may write 50123 as 50,123. But 22.000 may as well be 22.
    fn grouped_port(self) -> Option<u16> {
        let (thousands, rest) = self.raw.split_once([',', '.', '\'', ' ', '\u{a0}', '\u{202f}'])?;
        (rest.len() == 3 && rest != "000").then(|| format!("{thousands}{rest}").parse().ok())?
    }

    /// A number within `range`, with a decimal point or comma, or a percentage.
    #[inline]
    pub(crate) fn number(self, range: RangeInclusive<f64>, expected: &str) -> Result<f64> {
        let spelt = || match self.raw.replace(',', ".").trim_end_matches('%').trim_end() {
            digits if self.raw.ends_with('%') => format!("{digits}e-2").parse().ok(),
            digits => digits.parse().ok(),
        };
        let number = self.raw.parse().ok().or_else(spelt).filter(|number| range.contains(number));
        // Adding zero turns -0 into 0.
        number.map(|number: f64| number + 0.0).ok_or_else(|| self.unexpected(expected))
    }

    #[inline]
    pub(crate) fn probability(self) -> Result<f64> {
        self.number(0.0..=1.0, "a probability from 0 to 1")
    }

    #[inline]
    pub(crate) fn tick(self) -> Result<Tick> {
        self.integer().filter(|tick| (-MAX_TICK..=MAX_TICK).contains(tick)).ok_or_else(|| {
            self.unexpected("a whole number within 10^15 of 0; a clock time goes in `time`")
        })
    }

    pub(crate) fn time(self, times: &Times) -> Result<Timestamp> {
        times.parse(self.field, &self.first().text("a time")?)
    }

    /// The elements of a JSON array, or of a cell that lists them with commas, semicolons or bars.
    pub(crate) fn list(self) -> Vec<Self> {
        let mut values = match (self.array(), self.syntax) {
            (Some(elements), _) => elements,
            (None, Syntax::Cell) => {
                self.raw.split([',', ';', '|']).map(|it| Self::plain(self.field, it)).collect()
            }
            (None, _) => vec![self],
        };
        values.retain(|value| value.is_present());
        values
    }

    /// Elasticsearch wraps single values in arrays.
    #[inline]
    pub(crate) fn first(self) -> Self {
        let first = |elements: Vec<Self>| *elements.first().unwrap_or(&Self { raw: "", ..self });
        self.array().map_or(self, first)
    }

    #[inline]
    fn array(self) -> Option<Vec<Self>> {
        let json =
            Some(self.raw).filter(|it| self.syntax != Syntax::Text && it.starts_with('['))?;
        let elements: Vec<&RawValue> = serde_json::from_str(json).ok()?;
        Some(elements.into_iter().map(|element| Self::json(self.field, element.get())).collect())
    }
}

/// Whether a table's cell is one of the ways in which files say that there is no value.
#[inline]
pub(super) fn is_absent(cell: &str) -> bool {
    matches!(cell, "" | "-" | "(empty)" | "NULL" | "null" | "N/A" | "#N/A")
}

/// As `str::trim`, but quick where there is nothing to trim.
#[inline]
pub(super) fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [] | [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}
