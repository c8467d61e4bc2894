//! What a responder knows of the worm and of the sensors.

use super::When;

/// The model of one incident. A field that is left out is learned by the posterior, and takes a
/// fixed default in the paper's method.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// The chance that an infected host is never reported: the paper's `P_FN`.
    pub false_negative_rate: Option<f64>,
    /// An edge of probability `r` infects with chance `1 - (1 - r)^spread_rate` per tick.
    pub spread_rate: Option<f64>,
    /// The mean number of ticks from an infection to its first report.
    pub detection_delay: Option<f64>,
    /// The chance that a host is reported falsely in one tick.
    pub false_alarm_rate: Option<f64>,
    /// The chance per tick that an infected host infects a host that it has no edge to.
    pub missing_edge_rate: Option<f64>,
    /// When the sensors learned to see this worm.
    pub watch_from: Option<When>,
    /// The earliest that the worm can have come in.
    pub not_before: Option<When>,
    /// The most entry points to consider.
    pub max_sources: Option<u32>,
    /// The correction infers a host whose equation 2 exceeds this: the paper's `Th`.
    pub threshold: Option<f64>,
    /// The length of a tick, where reports carry clock times.
    pub tick_seconds: Option<f64>,
}
