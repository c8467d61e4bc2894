//! Reads a stream of reports, plain or as a sensor writes them.

mod choice;
mod context;
mod ecs;
mod export;
mod filter;
mod ocsf;
mod plain;
mod sensor;
mod suricata;
mod wazuh;
mod zeek;

use std::io::{self, Read};

use super::columns::no_header;
use super::kinds::Kind;
use super::records::{Fields, Record, Records};
use super::summary::Outcome;
use super::time::Times;
use super::window::Window;
use super::{Limits, ReadError, ReportOptions, Result, Summary};
use crate::evidence::Report;
use context::{Context, chosen_fields, names_its_fields};
use filter::Filter;
use sensor::Sensor;

/// What the stream has just yielded.
#[derive(Debug)]
pub enum Event {
    /// One record may hold several reports.
    Report {
        /// Where its record starts, counted from 1.
        line: u64,
        /// What the record says.
        report: Report,
    },
    /// A record could not be read; the stream goes on after it.
    Rejected(ReadError),
}

/// Hands over each report of `input` as soon as its record has arrived.
///
/// # Errors
///
/// If nothing at all can be read, or the stream breaks off. What was handed over stands.
pub fn read_reports(
    input: impl Read,
    options: &ReportOptions,
    limits: &Limits,
    mut deliver: impl FnMut(Event) -> io::Result<()>,
) -> Result<Summary> {
    let times = Times::new(options.timezone.as_deref(), options.date_order)?;
    let mut window = Window::open(input, u64::MAX, limits)?;
    let mut records = open(&mut window, options)?;
    let mut fields = plain::fields(options, names_its_fields(options));
    let (sensor, doubt) = choice::choose_sensor(&mut records, &mut window, &mut fields, options)?;
    let mut summary = Summary::new(sensor.map_or("reports", |sensor| sensor.name));
    let mut context = Context {
        options,
        limits,
        times,
        filter: Filter::new(options),
        is_export: names_its_fields(options),
    };

    let mut guessed;
    if let Records::Table(table) = &records {
        export::check_chosen(options, &table.layout.columns)?;
        if sensor.is_none() {
            guessed = options.clone();
            summary.notes = export::guess(&mut guessed, &table.layout.columns)?;
            // With no rule's name it may be a responder's own sheet, whose `status` must be exact.
            context.is_export |= names_its_fields(&guessed) && guessed.signature_field.is_some();
            context.options = &guessed;
            fields = plain::fields(&guessed, context.is_export);
        }
    }
    if let Some(sensor) = sensor {
        fields = Fields::new(sensor.fields, &chosen_fields(options));
    }

    let mut first_fault = None;
    let mut reports = Vec::new();
    while let Some(record) = records.next(&mut window, &mut fields)? {
        let read = record.and_then(|record| read_record(&record, sensor, &context, &mut reports));
        match read {
            Ok((line, outcome)) => {
                summary.count(outcome);
                reports.drain(..).try_for_each(|report| deliver(Event::Report { line, report }))
            }
            Err(error) => {
                reports.clear();
                summary.reject(&error);
                first_fault.get_or_insert(error.kind);
                deliver(Event::Rejected(error))
            }
        }
        .map_err(ReadError::interrupted)?;
    }

    if let Some(kind) = doubt.filter(|_| summary.kept == 0) {
        return Err(kind.refused_as_reports());
    }
    summary.require_something_readable(first_fault)?;
    let notes = [
        summary.why_nothing_was_kept(),
        context.filter.note(),
        context.times.note(),
        fields.unread_note(),
    ];
    summary.notes.extend(notes.into_iter().flatten());
    Ok(summary)
}

#[inline]
fn read_record(
    record: &Record,
    sensor: Option<&Sensor>,
    context: &Context,
    reports: &mut Vec<Report>,
) -> Result<(u64, Outcome)> {
    let outcome = match sensor {
        Some(sensor) => sensor.read(record, context, reports),
        None => plain::read(record, context, reports),
    };
    Ok((record.line, outcome.map_err(|error| error.at(record.line))?))
}

fn open(window: &mut Window, options: &ReportOptions) -> Result<Records> {
    let required = export::required_columns(options);
    let is_header = |names: &[String]| {
        required.iter().all(|column| column.is_among(names)) || Kind::of(names).is_some()
    };
    Records::open(window, &is_header)?
        .map_err(|preamble| no_header(&preamble, "JSON, or a table with a header", &required))
}
