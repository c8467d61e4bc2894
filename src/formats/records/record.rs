//! One record, with the fields that were found in it.

use super::fields::{Fields, Found};
use super::value::Value;
use crate::formats::{ReadError, Result};

/// A record, or why this one could not be read.
pub(super) type Parsed<'a> = Result<Record<'a>>;

/// A JSON object or a row of a table.
pub(crate) struct Record<'a> {
    pub line: u64,
    pub(super) text: &'a str,
    pub(super) fields: &'a Fields<'a>,
}

impl<'a> Record<'a> {
    /// The values of the first `N` fields.
    #[inline]
    pub(crate) fn values<const N: usize>(&self) -> [Value<'a>; N] {
        let found = &self.fields.found[..N];
        std::array::from_fn(|field| {
            let Found { name, bytes, syntax, .. } = &found[field];
            let raw = if self.fields.has(field) { &self.text[bytes.clone()] } else { "" };
            Value { field: name, raw, syntax: *syntax }
        })
    }

    /// Refuses a record that would mean something else if a field's name were spelt right.
    #[inline]
    pub(crate) fn check_spelling(&self) -> Result<()> {
        self.fields
            .misspelt
            .as_ref()
            .map_or(Ok(()), |(name, meant)| Err(ReadError::misspelt(name, meant)))
    }
}
