//! Reads a stream of reports, plain or as a sensor writes them.

mod ecs;
mod filter;
mod ocsf;
mod plain;
mod sensor;
mod suricata;
mod wazuh;
mod zeek;

use std::io::{self, Read};

use super::kinds::{Kind, Use, unrecognised};
use super::records::{Fields, Record, Records, has_field};
use super::summary::Outcome;
use super::time::Times;
use super::window::Window;
use super::{Limits, ReadError, ReportFormat, ReportOptions, Result, Summary};
use crate::evidence::Report;
use filter::Filter;
use sensor::Sensor;

/// What the stream has just yielded.
#[derive(Debug)]
pub enum Event {
    /// One record may hold several reports.
    Report { line: u64, report: Report },
    /// A record could not be read; the stream goes on after it.
    Rejected(ReadError),
}

/// What every format needs to read a record.
struct Context<'a> {
    options: &'a ReportOptions,
    limits: &'a Limits,
    times: Times,
    filter: Filter,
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
    let context = Context { options, limits, times, filter: Filter::new(options) };
    let mut window = Window::open(input, u64::MAX, limits)?;
    let mut records = open(&mut window, options)?;
    let mut fields = plain::fields(options);
    let (sensor, doubt) = choose_sensor(&mut records, &mut window, &mut fields, options)?;
    if let Some(sensor) = sensor {
        fields = Fields::new(sensor.fields, &chosen_fields(options));
    }

    let mut summary = Summary::new(sensor.map_or("reports", |sensor| sensor.name));
    let mut first_fault = None;
    let mut reports = Vec::new();
    while let Some(record) = records.next(&mut window, &mut fields)? {
        let read = record.and_then(|record| context.read(sensor, &record, &mut reports));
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
    let notes = [summary.why_nothing_was_kept(), context.times.note(), fields.unread_note()];
    summary.notes.extend(notes.into_iter().flatten());
    Ok(summary)
}

impl Context<'_> {
    #[inline]
    fn read(
        &self,
        sensor: Option<&Sensor>,
        record: &Record,
        reports: &mut Vec<Report>,
    ) -> Result<(u64, Outcome)> {
        let outcome = match sensor {
            Some(sensor) => sensor.read(record, self, reports),
            None => plain::read(record, self, reports),
        };
        Ok((record.line, outcome.map_err(|error| error.at(record.line))?))
    }
}

/// Every format's first five fields are these, so that the user can name them for any of them.
fn chosen_fields(options: &ReportOptions) -> [Option<&str>; 5] {
    let ReportOptions {
        time_field, host_field, target_field, signature_field, severity_field, ..
    } = options;
    [time_field, host_field, target_field, signature_field, severity_field].map(Option::as_deref)
}

/// Whether the user has said where the facts are, in records of some other shape.
fn names_its_fields(options: &ReportOptions) -> bool {
    options.host_field.is_some() || options.time_field.is_some()
}

fn open(window: &mut Window, options: &ReportOptions) -> Result<Records> {
    let [time, host, ..] = chosen_fields(options);
    let is_header = |names: &[String]| {
        let has = |chosen: Option<&str>, usual| match chosen {
            Some(name) => has_field(names, &[name.trim()]),
            None => has_field(names, usual),
        };
        has(host, &["host", "hosts"]) && has(time, &["tick", "time"]) || Kind::of(names).is_some()
    };
    Records::open(window, &is_header)?.map_err(|preamble| {
        let (host, time) = (host.unwrap_or("host"), time.unwrap_or("tick` or `time"));
        let expected = format!(
            "expected JSON, or a table with the columns `{host}` and `{time}` \
             (`host_field` and `time_field` name other columns)"
        );
        unrecognised(&preamble, &expected)
    })
}

/// Holds the first record against the format that was asked for. Also returns what the file looks
/// like, if that is something else but later records may yet prove it right.
fn choose_sensor(
    records: &mut Records,
    window: &mut Window,
    plain_fields: &mut Fields,
    options: &ReportOptions,
) -> Result<(Option<&'static Sensor>, Option<&'static Kind>)> {
    let asked = options.format.and_then(Sensor::of);
    let is_plain = match records {
        _ if asked.is_some() => false,
        _ if names_its_fields(options) => true,
        Records::Json(json) => json.fits(window, plain_fields)?,
        Records::Table(_) => false,
    };
    if is_plain {
        return Ok((None, None));
    }
    let Some(kind) = Kind::of(&records.names(window)?) else {
        return Ok((asked, None));
    };
    let is_json = matches!(records, Records::Json(_));
    match (options.format, kind.as_reports) {
        (None | Some(ReportFormat::Auto), Use::Plain) => Ok((None, None)),
        (Some(ReportFormat::Auto), Use::With(format)) => Ok((Sensor::of(format), None)),
        (Some(format), Use::With(seen)) if format == seen => Ok((asked, None)),
        // One stray record must not fail a shipper's batch: it may come from another of Zeek's
        // logs, or be a line that the shipper could not parse, and so wrapped as ECS.
        (_, Use::No | Use::With(ReportFormat::Ecs)) if is_json => Ok((asked, Some(kind))),
        (Some(_), Use::Plain) => Ok((asked, Some(kind))),
        _ => Err(kind.refused_as_reports()),
    }
}
