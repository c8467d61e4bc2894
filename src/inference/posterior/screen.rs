//! Readies an incident for inference: picks the tick, sets wrong clocks aside, and finds the
//! evidence that contradicts itself.

use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};

use super::answer::Note;

use crate::evidence::{Alert, Clock, Finding, Model, Moment, Scale, Tick, Timeline, Verdict};
use crate::topology::{HostId, Topology};

const TICK_SECONDS: [f64; 9] = [60.0, 30.0, 15.0, 5.0, 2.0, 1.0, 0.5, 0.1, 0.01];
/// The tick must tell apart at least half of the first this many distinct times.
const PACE_SETTERS: usize = 12;

/// A gap is measured against the span of the other reports, or this many ticks if that is longer.
const LEAST_SPAN: i64 = 50;
/// A gap of this many spans marks a wrong clock, unless an edge ties the host to the first reports.
const FAR: i64 = 20;
/// A gap of this many spans marks a wrong clock whatever the edges say.
const ABSURD: i64 = 1000;
/// How many distinct moments at each end are looked at.
const ENDS: usize = 4;

/// An incident's evidence, less what cannot be believed.
pub struct Screened<'a> {
    timeline: &'a Timeline,
    believed: RangeInclusive<Moment>,
    pub scale: Scale,
    /// The given model, with its rates per tick of `scale`.
    pub model: Model,
    pub findings: HashMap<HostId, Vec<Finding>>,
    /// The hosts found infected, each with the earliest moment that the finding vouches for; in order.
    pub found_infected: Vec<(Moment, HostId)>,

    pub notes: Vec<Note>,
}

impl<'a> Screened<'a> {
    /// Returns `None` where nothing says that any host is infected.
    pub fn new(topology: &Topology, model: &Model, timeline: &'a Timeline) -> Option<Self> {
        let scale = model.scale(timeline.clock());
        let mut screened = Self {
            timeline,
            believed: believed_moments(topology, timeline, scale)?,
            scale,
            model: model.on_clock(timeline.clock()),
            findings: HashMap::default(),
            found_infected: Vec::new(),

            notes: Vec::new(),
        };
        screened.note_wrong_clocks();
        screened.gather_findings();
        screened.note_contradictions();
        screened.refine_tick(|_| true);
        screened.first_sign().map(|_| screened)
    }

    pub fn present(&self) -> Moment {
        *self.believed.end()
    }

    pub fn tick(&self, moment: Moment) -> Tick {
        self.scale.tick(moment)
    }

    /// Whether the model has every report follow from one source.
    pub fn has_one_cluster(&self) -> bool {
        self.model.false_alarm_rate == Some(0.0) && self.model.max_sources == Some(1)
    }

    /// The believed alerts, earliest first.
    pub fn alerts(&self) -> impl Iterator<Item = &'a Alert> {
        let early = |alert: &&Alert| alert.at < *self.believed.start();
        self.timeline.alerts().skip_while(early).take_while(|alert| alert.at <= self.present())
    }

    /// The first sign of infection on each host, earliest first: a finding, or an alert to `keep`.
    pub fn signs(
        &self,
        keep: impl Fn(Tick, HostId) -> bool,
    ) -> impl Iterator<Item = (Tick, HostId)> {
        let alerts = self.alerts().map(|alert| (alert.at, alert.host));
        let mut alerts = alerts.filter(move |&(at, host)| keep(self.tick(at), host)).peekable();
        let mut found = self.found_infected.iter().copied().peekable();
        let in_order = std::iter::from_fn(move || {
            let is_next = |found: &_| alerts.peek().is_none_or(|alert| found < alert);
            found.next_if(is_next).or_else(|| alerts.next())
        });
        let mut seen = HashSet::default();
        in_order.filter(move |sign| seen.insert(sign.1)).map(|(at, host)| (self.tick(at), host))
    }

    /// The earliest moment at which some host is said to be infected.
    pub fn first_sign(&self) -> Option<Moment> {
        let alert = self.alerts().next().map(|alert| alert.at);
        alert.into_iter().chain(self.found_infected.first().map(|found| found.0)).min()
    }

    fn note_wrong_clocks(&mut self) {
        let timeline = self.timeline;
        let alerts = || timeline.alerts().map(|alert| (Some(alert.host), alert.at));
        let findings = || timeline.findings().map(|finding| (Some(finding.host), finding.at));
        let quiet = || timeline.quiet().map(|at| (None, at));
        let early = |report: &(_, Moment)| report.1 < *self.believed.start();
        let late = |report: &(_, Moment)| report.1 > *self.believed.end();
        let strays = (alerts().take_while(early))
            .chain(quiet().take_while(early))
            .chain(findings().take_while(early))
            .chain(alerts().rev().take_while(late))
            .chain(quiet().rev().take_while(late));
        self.notes.extend(strays.map(|(host, at)| Note::WrongClock { host, at }));
    }

    /// An examination may be made weeks after the logs end, so one dated far ahead counts as now.
    fn gather_findings(&mut self) {
        let believed = self.timeline.findings().filter(|found| found.at >= *self.believed.start());
        for finding in believed {
            let at = finding.at.min(*self.believed.end());
            self.findings.entry(finding.host).or_default().push(Finding { at, ..*finding });
            if let Verdict::Infected { since } = finding.verdict {
                self.found_infected.push((since.unwrap_or(at).min(at), finding.host));
            }
        }
        self.found_infected.sort_unstable();
    }

    fn note_contradictions(&mut self) {
        let mut clean: HashMap<HostId, Moment> = (self.timeline.findings())
            .filter(|finding| finding.verdict == Verdict::Clean)
            .map(|finding| (finding.host, finding.at))
            .collect();
        let Some(&last) = clean.values().max() else { return };
        let alerts = self.alerts().take_while(|alert| alert.at <= last);
        let mut notes = Vec::new();
        for (infected_at, host) in
            alerts.map(|a| (a.at, a.host)).chain(self.found_infected.iter().copied())
        {
            if let Some(&clean_at) = clean.get(&host).filter(|&&at| at >= infected_at) {
                notes.push(Note::Contradiction { host, infected_at, clean_at });
                clean.remove(&host);
            }
        }
        self.notes.extend(notes);
    }

    /// A worm moves one edge a tick, so a tick that holds a whole chain of reports is too long. It
    /// is chosen by the first of the hosts that set the pace. Returns whether it changed.
    pub fn refine_tick(&mut self, sets_pace: impl Fn(HostId) -> bool) -> bool {
        let is_free = self.model.tick_seconds.is_none();
        let Some(before) = self.scale.tick_seconds().filter(|_| is_free) else { return false };
        let mut seen = HashSet::default();
        let alerts = self.alerts().filter(|alert| sets_pace(alert.host));
        let mut firsts: Vec<Moment> = (alerts.take(100 * PACE_SETTERS))
            .filter_map(|alert| seen.insert(alert.host).then_some(alert.at))
            .collect();
        firsts.dedup();
        firsts.truncate(PACE_SETTERS);
        let parts_them = |&seconds: &f64| {
            let scale = Scale::new(Clock::Times, seconds);
            let ticks = firsts.chunk_by(|&a, &b| scale.tick(a) == scale.tick(b)).count();
            3 * ticks >= 2 * firsts.len()
        };
        let finest = TICK_SECONDS[TICK_SECONDS.len() - 1];
        let seconds = TICK_SECONDS.into_iter().find(parts_them).unwrap_or(finest);
        self.scale = Scale::new(Clock::Times, seconds);

        // Given rates must go on meaning the same.
        let share = seconds / before;
        let model = &mut self.model;
        for rate in
            [&mut model.spread_rate, &mut model.false_alarm_rate, &mut model.missing_edge_rate]
        {
            *rate = rate.map(|rate| rate * share);
        }
        model.detection_delay = model.detection_delay.map(|delay| delay / share);
        seconds != before
    }
}

/// The span of the reports, less a lone moment at either end that is far from all the rest.
fn believed_moments(
    topology: &Topology,
    timeline: &Timeline,
    scale: Scale,
) -> Option<RangeInclusive<Moment>> {
    let mut moments = Vec::new();
    push_ends(&mut moments, timeline.alerts().map(|alert| alert.at));
    push_ends(&mut moments, timeline.findings().map(|finding| finding.at));
    push_ends(&mut moments, timeline.quiet());
    moments.sort_unstable();
    moments.dedup();
    let (&first, &last) = (moments.first()?, moments.last()?);

    // A moment at which several hosts were reported is no one sensor's wrong clock.
    let is_lone = |at: Moment, alerts: &mut dyn Iterator<Item = &Alert>| {
        let mut hosts = alerts.take_while(|alert| alert.at == at).map(|alert| alert.host);
        hosts.next().is_none_or(|host| hosts.all(|other| other == host))
    };
    let lone_first = is_lone(first, &mut timeline.alerts());
    let lone_last = is_lone(last, &mut timeline.alerts().rev());
    let spans = |gap: [Moment; 2], rest: &[Moment]| {
        let ticks = |from, to| scale.tick(to) - scale.tick(from);
        ticks(gap[0], gap[1]) / ticks(rest[0], rest[rest.len() - 1]).max(LEAST_SPAN)
    };
    let far_back = if leads_into_rest(topology, timeline, first) { ABSURD } else { FAR };

    for (drop_first, drop_last) in [(true, true), (false, true), (true, false)] {
        let kept = usize::from(drop_first)..moments.len() - usize::from(drop_last);
        let Some(rest @ &[from, ..]) = moments.get(kept) else { continue };
        let to = rest[rest.len() - 1];
        let signs = timeline.alerts().filter(|alert| (from..=to).contains(&alert.at));
        if signs.take(2).count() == 2
            && (!drop_first || lone_first && spans([first, from], rest) >= far_back)
            && (!drop_last || lone_last && spans([to, last], rest) >= FAR)
        {
            return Some(from..=to);
        }
    }
    Some(first..=last)
}

fn push_ends(moments: &mut Vec<Moment>, mut sorted: impl DoubleEndedIterator<Item = Moment>) {
    let mut push_distinct = |end: &mut dyn Iterator<Item = Moment>| {
        let mut last = None;
        moments.extend(end.filter(|&at| last.replace(at) != Some(at)).take(ENDS));
    };
    push_distinct(&mut sorted.by_ref().rev());
    push_distinct(&mut sorted);
}

/// Whether the host reported at `first` could have infected one of the next hosts reported. A
/// patient zero that lay quiet for a week looks like a wrong clock in every other way.
fn leads_into_rest(topology: &Topology, timeline: &Timeline, first: Moment) -> bool {
    let mut alerts = timeline.alerts();
    let Some(lone) = alerts.next().filter(|alert| alert.at == first) else { return false };
    let targets = topology.targets(lone.host);
    alerts.take(ENDS).any(|next| targets.probability(next.host).is_some())
}
