//! Splits JSON and tables alike into records, and finds in each the fields that a format wants.
//!
//! Nothing here waits for input while a whole record is in hand, and a broken record costs only
//! itself.

mod cells;
mod extent;
mod fields;
mod flat;
mod header;
mod json;
mod projection;
mod record;
mod table;
mod value;

pub(super) use fields::{Field, Fields, has_field};
pub(super) use header::{Layout, Preamble};
pub(super) use json::JsonRecords;
pub(super) use record::Record;
pub(super) use value::Value;

use super::Result;
use super::window::Window;
use record::Parsed;
use table::Table;

/// The records of one file.
pub(super) enum Records {
    Json(JsonRecords),
    Table(Box<Table>),
}

impl Records {
    /// Reads `window` as JSON if it looks so, and else as a table under the first line whose names
    /// satisfy `is_header`. With no such line, returns how the text begins.
    pub(super) fn open(
        window: &mut Window,
        is_header: &dyn Fn(&[String]) -> bool,
    ) -> Result<Result<Self, Preamble>> {
        Ok(match header::find(window, is_header)? {
            header::Start::Json => Ok(Self::Json(JsonRecords::stream())),
            header::Start::Table(layout) => Ok(Self::table(layout)),
            header::Start::Unknown(preamble) => Err(preamble),
        })
    }

    pub(super) fn table(layout: Layout) -> Self {
        Self::Table(Box::new(Table::new(layout)))
    }

    /// The names of the columns, or the dotted keys of the next sound record.
    pub(super) fn names(&mut self, window: &mut Window) -> Result<Vec<String>> {
        match self {
            Self::Json(json) => json.peek_names(window),
            Self::Table(table) => Ok(table.layout.columns.clone()),
        }
    }

    /// As [`names`](Self::names), but none for an object so long that it is a whole document.
    pub(super) fn names_if_short(&mut self, window: &mut Window) -> Result<Vec<String>> {
        const LONGEST_EVENT: usize = 64 << 10;
        let limits = window.limits;
        window.limits.record_bytes = limits.record_bytes.min(LONGEST_EVENT);
        let names = self.names(window);
        window.limits = limits;
        names
    }

    /// Whether this is JSON that does not start with an array.
    pub(super) fn starts_with_object(&self) -> bool {
        matches!(self, Self::Json(json) if !json.is_in_array())
    }

    /// The comment lines above a table.
    pub(super) fn comments(&self) -> &[String] {
        match self {
            Self::Json(_) => &[],
            Self::Table(table) => &table.layout.comments,
        }
    }

    /// The next record. The outer error ends the file; the inner one only that record.
    #[inline]
    pub(super) fn next<'a>(
        &'a mut self,
        window: &'a mut Window,
        fields: &'a mut Fields,
    ) -> Result<Option<Parsed<'a>>> {
        match self {
            Self::Json(json) => json.next(window, fields),
            Self::Table(table) => table.next(window, fields),
        }
    }
}
