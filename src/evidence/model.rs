//! What a responder knows of the worm and of the sensors.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::{Clock, Scale, When};

const DEFAULT_TICK_SECONDS: f64 = 60.0;

/// The model of one incident. A field that is left out is learned by the posterior, and takes a
/// fixed default in the paper's method.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema, clap::Args)]
#[command(next_help_heading = "What is known of the worm and the sensors")]
#[command(about = None, long_about = None)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"false_negative_rate": 0.2, "detection_delay": 2.0})))]
pub struct Model {
    /// The chance that an infected host is never reported: the paper's `P_FN`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 0, maximum = 1)]
    #[arg(long, value_name = "NUMBER")]
    pub false_negative_rate: Option<f64>,
    /// An edge of probability `r` infects with chance `1 - (1 - r)^spread_rate` per tick.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 1e-9, maximum = 1e6)]
    #[arg(long, value_name = "NUMBER")]
    pub spread_rate: Option<f64>,
    /// The mean number of ticks from an infection to its first report.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 0, maximum = 1e9)]
    #[arg(long, value_name = "NUMBER")]
    pub detection_delay: Option<f64>,
    /// The chance that a host is reported falsely in one tick.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 0, maximum = 1)]
    #[arg(long, value_name = "NUMBER")]
    pub false_alarm_rate: Option<f64>,
    /// The chance per tick that an infected host infects a host that it has no edge to.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 0, maximum = 1)]
    #[arg(long, value_name = "NUMBER")]
    pub missing_edge_rate: Option<f64>,
    /// When the sensors learned to see this worm.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[arg(long, value_name = "TICK|TIME")]
    pub watch_from: Option<When>,
    /// The earliest that the worm can have come in.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[arg(long, value_name = "TICK|TIME")]
    pub not_before: Option<When>,
    /// The most entry points to consider.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 1, maximum = 64)]
    #[arg(long, value_name = "N")]
    pub max_sources: Option<u32>,
    /// The correction infers a host whose equation 2 exceeds this: the paper's `Th`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 0, maximum = 1)]
    #[arg(long, value_name = "NUMBER")]
    pub threshold: Option<f64>,
    /// The length of a tick, where reports carry clock times.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(minimum = 0.001, maximum = 1e7)]
    #[arg(long, value_name = "NUMBER")]
    pub tick_seconds: Option<f64>,
}

/// A model that cannot be used. The message names the field and what was expected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidModel(String);

impl Model {
    /// Reads and checks a JSON object, which may follow a byte order mark.
    pub fn from_json(json: &[u8]) -> Result<Self, InvalidModel> {
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let fields: Map<String, Value> = serde_json::from_slice(json)
            .map_err(|error| InvalidModel(format!("a model is one JSON object: {error}")))?;
        let model: Self = serde_path_to_error::deserialize(Value::Object(fields))
            .map_err(|error| InvalidModel(error.to_string()))?;
        model.check()?;
        Ok(model)
    }

    /// Checks that each field is in its range.
    pub fn check(&self) -> Result<(), InvalidModel> {
        within("false_negative_rate", self.false_negative_rate, 0.0..=1.0)?;
        within("spread_rate", self.spread_rate, 1e-9..=1e6)?;
        within("detection_delay", self.detection_delay, 0.0..=1e9)?;
        within("false_alarm_rate", self.false_alarm_rate, 0.0..=1.0)?;
        within("missing_edge_rate", self.missing_edge_rate, 0.0..=1.0)?;
        within("max_sources", self.max_sources.map(f64::from), 1.0..=64.0)?;
        within("threshold", self.threshold, 0.0..=1.0)?;
        within("tick_seconds", self.tick_seconds, 0.001..=1e7)
    }

    /// The first field that holds a clock time, which an incident in ticks cannot place.
    pub(crate) fn timed_field(&self) -> Option<&'static str> {
        [("watch_from", self.watch_from), ("not_before", self.not_before)]
            .into_iter()
            .find_map(|(field, when)| matches!(when, Some(When::Time(_))).then_some(field))
    }

    /// How the moments of an incident on `clock` map to the ticks of answers.
    pub(crate) fn scale(&self, clock: Clock) -> Scale {
        Scale::new(clock, self.tick_seconds.unwrap_or(DEFAULT_TICK_SECONDS))
    }

    /// This model with its ticks turned into times, if `clock` counts in times.
    pub(crate) fn on_clock(&self, clock: Clock) -> Self {
        let scale = self.scale(clock);
        let convert = |when| match when {
            When::Tick(tick) => scale.when(scale.start(tick)),
            time => time,
        };
        Self {
            watch_from: self.watch_from.map(convert),
            not_before: self.not_before.map(convert),
            ..self.clone()
        }
    }
}

impl InvalidModel {
    /// `field` is a time, in an incident whose reports have ticks.
    pub(crate) fn time_among_ticks(field: &str) -> Self {
        Self(format!("{field}: this incident counts in ticks, so expected a tick, got a time"))
    }
}

fn within(field: &str, value: Option<f64>, range: RangeInclusive<f64>) -> Result<(), InvalidModel> {
    match value {
        Some(value) if !range.contains(&value) => {
            let (least, most) = range.into_inner();
            Err(InvalidModel(format!("{field}: expected {least} to {most}, got {value:?}")))
        }
        _ => Ok(()),
    }
}
