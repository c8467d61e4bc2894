//! Settles which format a stream of reports is read as.

use std::borrow::Cow;

use super::context::{chosen_fields, names_its_fields};
use super::sensor::Sensor;
use super::{ecs, export, ocsf, plain, suricata, wazuh, zeek};
use crate::formats::columns::no_header;
use crate::formats::kinds::{Kind, Use};
use crate::formats::records::{Fields, Records};
use crate::formats::window::Window;
use crate::formats::{ReportFormat, ReportOptions, Result};

/// How one stream is read.
pub(super) struct Choice<'a> {
    /// Absent for plain reports and exports.
    pub sensor: Option<&'static Sensor>,
    /// What the first record looks like, if that is something else. Later ones may prove it wrong.
    pub doubt: Option<&'static Kind>,
    /// The user's, with the columns that were guessed.
    pub options: Cow<'a, ReportOptions>,
    pub is_export: bool,
    pub notes: Vec<String>,
}

impl Choice<'_> {
    pub(super) fn fields(&self) -> Fields<'_> {
        match self.sensor {
            Some(sensor) => Fields::new(sensor.fields, &chosen_fields(&self.options)),
            None => plain::fields(&self.options, self.is_export),
        }
    }
}

/// Advances to the first record, and looks at it or at the header.
pub(super) fn open<'a>(
    window: &mut Window,
    options: &'a ReportOptions,
) -> Result<(Records, Choice<'a>)> {
    let required = export::required_columns(options);
    let is_header = |names: &[String]| {
        required.iter().all(|column| column.is_among(names)) || Kind::of(names).is_some()
    };
    let mut records = Records::open(window, &is_header)?
        .map_err(|preamble| no_header(&preamble, "JSON, or a table with a header", &required))?;
    let (sensor, doubt) = choose_sensor(&mut records, window, options)?;
    let is_export = names_its_fields(options);
    let mut choice =
        Choice { sensor, doubt, options: Cow::Borrowed(options), is_export, notes: Vec::new() };
    if let Records::Table(table) = &records {
        export::check_chosen(options, &table.layout.columns)?;
        if sensor.is_none() {
            let guessed = choice.options.to_mut();
            choice.notes = export::guess(guessed, &table.layout.columns)?;
            // With no rule's name it may be a responder's own sheet, whose `status` must be exact.
            choice.is_export |= names_its_fields(guessed) && guessed.signature_field.is_some();
        }
    }
    Ok((records, choice))
}

/// Holds the first record against the format that was asked for, and returns the sensor and the doubt.
fn choose_sensor(
    records: &mut Records,
    window: &mut Window,
    options: &ReportOptions,
) -> Result<(Option<&'static Sensor>, Option<&'static Kind>)> {
    let asked = options.format.and_then(sensor);
    let is_plain = match records {
        _ if asked.is_some() => false,
        _ if names_its_fields(options) => true,
        Records::Json(json) => json.fits(window, &mut plain::fields(options, false))?,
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
        (Some(ReportFormat::Auto), Use::With(format)) => Ok((sensor(format), None)),
        (Some(format), Use::With(seen)) if format == seen => Ok((asked, None)),
        // One stray record must not fail a shipper's batch: it may come from another of Zeek's
        // logs, or be a line that the shipper could not parse, and so wrapped as ECS.
        (_, Use::No(_) | Use::With(ReportFormat::Ecs)) if is_json => Ok((asked, Some(kind))),
        (Some(_), Use::Plain) => Ok((asked, Some(kind))),
        _ => Err(kind.refused_as_reports()),
    }
}

fn sensor(format: ReportFormat) -> Option<&'static Sensor> {
    match format {
        ReportFormat::Auto => None,
        ReportFormat::Suricata => Some(&suricata::SENSOR),
        ReportFormat::Zeek => Some(&zeek::SENSOR),
        ReportFormat::Ecs => Some(&ecs::SENSOR),
        ReportFormat::Ocsf => Some(&ocsf::SENSOR),
        ReportFormat::Wazuh => Some(&wazuh::SENSOR),
    }
}
