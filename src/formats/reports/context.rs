//! What every format needs to read a record.

use super::filter::Filter;
use crate::formats::time::Times;
use crate::formats::{Limits, ReportOptions};

pub(super) struct Context<'a> {
    pub options: &'a ReportOptions,
    pub limits: &'a Limits,
    pub times: Times,
    pub filter: Filter,
    /// Whether the records are another program's, whose other fields may mean anything.
    pub is_export: bool,
}

/// Every format's first five fields are these, so that the user can name them for any of them.
pub(super) fn chosen_fields(options: &ReportOptions) -> [Option<&str>; 5] {
    let ReportOptions {
        time_field, host_field, target_field, signature_field, severity_field, ..
    } = options;
    [time_field, host_field, target_field, signature_field, severity_field].map(Option::as_deref)
}

/// Whether the options say where the facts are, in records of some other shape.
pub(super) fn names_its_fields(options: &ReportOptions) -> bool {
    options.host_field.is_some() || options.time_field.is_some()
}
