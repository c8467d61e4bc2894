//! What the posterior answers. Hosts are numbers and times are moments; callers name them.

use crate::evidence::{Moment, Scale};
use crate::topology::HostId;

/// The share of the probability that a credible set or an interval holds.
pub const CREDIBLE_LEVEL: f64 = 0.9;

/// A median, with the interval that holds [`CREDIBLE_LEVEL`] of the probability.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate<T> {
    pub median: T,
    pub low: T,
    pub high: T,
}

/// Where the worm came in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sources {
    /// Most probable first.
    pub candidates: Vec<Candidate>,
    /// How many of the first candidates make up the credible set.
    pub credible: usize,
    /// The probability of one entry point, of two, and so on.
    pub entry_points: Vec<f64>,
    /// Absent where nothing has been reported.
    pub basis: Option<Basis>,
}

/// A host that may be an entry point.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub host: HostId,
    /// The chance that it is an entry point. With several of those, the chances add up to more than 1.
    pub probability: f64,
    /// When it was infected, if it is an entry point.
    pub infected: Estimate<Moment>,
}

/// Who has the worm, and from whom.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outbreak {
    /// Most probably infected first. A host that is left out is very unlikely to be infected.
    pub hosts: Vec<Belief>,
    /// Absent where nothing has been reported.
    pub basis: Option<Basis>,
}

/// What the evidence implies of one host.
#[derive(Clone, Debug, PartialEq)]
pub struct Belief {
    pub host: HostId,
    /// Whether a sensor or an examination has said that it is infected.
    pub reported: bool,
    /// The chance that it is infected now: the sum of `entry`, `off_map` and `infectors`, but for
    /// infectors too unlikely to list.
    pub probability: f64,
    /// When it was infected, if it is.
    pub infected: Estimate<Moment>,
    /// The chance that the worm came in here.
    pub entry: f64,
    /// The chance that it was infected along an edge that the topology lacks.
    pub off_map: f64,
    /// The chance that each of these hosts infected it, highest first.
    pub infectors: Vec<(HostId, f64)>,
}

/// The hosts whose examination would tell most about the source.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Checks {
    /// The most telling first.
    pub hosts: Vec<Check>,
    /// Absent where nothing has been reported.
    pub basis: Option<Basis>,
}

/// A host worth examining.
#[derive(Clone, Debug, PartialEq)]
pub struct Check {
    pub host: HostId,
    /// By how much the true source's probability is expected to rise, once an examination has
    /// shown whether this host is infected, and since when.
    pub gain: f64,
    /// The chance that it is an entry point.
    pub source_probability: f64,
}

/// What an answer rests on, and how far it can be trusted.
#[derive(Clone, Debug, PartialEq)]
pub struct Basis {
    /// The ticks that the answer counts in.
    pub scale: Scale,
    /// The latest moment of any report whose clock is believed.
    pub present: Moment,
    /// Alerts after this moment were not needed.
    pub evidence_until: Moment,
    pub fields: Fields,
    pub agreement: Agreement,
    /// The chance that each alert up to `evidence_until` is false, in order of time.
    pub doubts: Vec<Doubt>,
    pub notes: Vec<Note>,
}

/// The model behind an answer, in its ticks.
#[derive(Clone, Debug, PartialEq)]
pub struct Fields {
    pub spread_rate: Field<f64>,
    pub detection_delay: Field<f64>,
    pub false_negative_rate: Field<f64>,
    pub false_alarm_rate: Field<f64>,
    pub missing_edge_rate: Field<f64>,
    /// Learned as `None` where the sensors saw the worm from its start.
    pub watch_from: Field<Option<Moment>>,
}

/// One field of the model.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Field<T> {
    Given(T),
    Learned(Estimate<T>),
}

/// The sampler's verdict on its own work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Agreement {
    /// Whether the chains tell one story. The less they do, the flatter the sources' probabilities.
    pub agreed: bool,
    /// The largest standard error of any probability, from the spread among the chains. For an
    /// outbreak, the worst host in 25 is passed over.
    pub error: f64,
    pub chains: usize,
    /// How often each chain redrew every host.
    pub sweeps: usize,
    /// How many hosts were sampled one by one. The rest were summed out.
    pub hosts: usize,
}

/// The chance that the alerts on a host at one moment are false.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Doubt {
    pub host: HostId,
    pub at: Moment,
    pub probability: f64,
}

/// Something in the evidence that a responder should know of.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// A report, or an empty tick, dated far from all the rest. It was set aside.
    WrongClock { host: Option<HostId>, at: Moment },
    /// A host was found clean after it was reported, or found, to be infected. Both were weighed.
    Contradiction { host: HostId, infected_at: Moment, clean_at: Moment },
    /// The given model cannot explain the reports on `hosts`, so `fields` were learned instead.
    ModelRelaxed { fields: Vec<&'static str>, hosts: Vec<HostId> },
    /// These hosts are probably infected and unreported, which the given model all but rules out.
    UnexplainedSilence { hosts: Vec<HostId> },
    /// These hosts were probably reached along edges that the topology lacks, or through a row of
    /// unreported hosts that the region left out.
    OffMap { hosts: Vec<HostId> },
    /// The alerts on this many hosts before `until` looked like a steady background, and were
    /// counted as false.
    Background { hosts: usize, until: Moment },
    /// There were too many reports to search those after this moment for further entry points.
    LaterEntriesUnsearched { after: Moment },
}
