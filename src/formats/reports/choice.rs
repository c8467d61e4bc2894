//! Settles which format a stream of reports is read as.

use super::context::names_its_fields;
use super::sensor::Sensor;
use super::{ecs, ocsf, suricata, wazuh, zeek};
use crate::formats::kinds::{Kind, Use};
use crate::formats::records::{Fields, Records};
use crate::formats::window::Window;
use crate::formats::{ReportFormat, ReportOptions, Result};

/// Holds the first record against the format that was asked for. Also returns what the file looks
/// like, if that is something else but later records may yet prove it right.
pub fn choose_sensor(
    records: &mut Records,
    window: &mut Window,
    plain_fields: &mut Fields,
    options: &ReportOptions,
) -> Result<(Option<&'static Sensor>, Option<&'static Kind>)> {
    let asked = options.format.and_then(sensor);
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
