//! Tells an outbreak from the steady, unrelated alerts that a log may hold long before it.
//!
//! Left in, they would set the scale of time and use up the reports that decide the source.

mod groups;

use foldhash::HashMap;

use self::groups::Groups;
use super::screen::Screened;
use crate::evidence::Tick;
use crate::topology::{HostId, Topology};

/// It takes this many signs before the outbreak to make a background.
const LEAST_STRAYS: usize = 8;
/// The search ends with this many signs that stand out, or this many in all.
const MOST_STANDING_OUT: usize = 300;
const MOST_SIGNS: usize = 50_000;
/// From this many signs on, it also ends if they do not come steadily.
const FIRST_LOOK: usize = 256;

/// The alerts that look unrelated to the outbreak. It is empty unless a steady run of them came first.
#[derive(Default)]
pub struct Background {
    start: Option<Tick>,
    /// The hosts whose first alert is in no group that stands out.
    strays: HashMap<HostId, Stray>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stray {
    /// It could still be tied to such a group, so it is worth weighing.
    Near,
    Far,
}

impl Background {
    /// Where the log begins with the outbreak, this ends within a few signs.
    pub fn find(topology: &Topology, evidence: &Screened) -> Self {
        if evidence.model.false_alarm_rate == Some(0.0) {
            return Self::default();
        }
        let mut groups = Groups::new(topology);
        for (tick, host) in evidence.signs(|_, _| true).take(MOST_SIGNS) {
            let group = groups.add(tick, host);
            if group.stands_out && group.first < LEAST_STRAYS && group.size >= LEAST_STRAYS {
                return Self::default();
            }
            let signs = groups.signs();
            let is_due = signs.len() >= FIRST_LOOK && signs.len().is_power_of_two();
            if groups.standing_out() >= MOST_STANDING_OUT || is_due && !is_steady(signs) {
                break;
            }
        }
        let mut background = Self::around(&groups);
        evidence.found_infected.iter().for_each(|(_, host)| _ = background.strays.remove(host));
        background
    }

    fn around(groups: &Groups) -> Self {
        let (signs, in_outbreak) = (groups.signs(), groups.members_of_outbreak());
        let start = in_outbreak.iter().position(|&is_in| is_in);
        let Some(start) = start.filter(|&start| is_steady(&signs[..=start])) else {
            return Self::default();
        };
        // Backwards, so that a chain of ties is followed towards the source.
        let mut is_tied = in_outbreak.clone();
        for &[earlier, later] in groups.ties().iter().rev() {
            let either = is_tied[earlier] || is_tied[later];
            (is_tied[earlier], is_tied[later]) = (either, either);
        }
        let strays = (0..signs.len()).filter(|&sign| !in_outbreak[sign]);
        let kind = |sign: usize| if is_tied[sign] { Stray::Near } else { Stray::Far };
        let strays = strays.map(|sign| (signs[sign].1, kind(sign))).collect();
        Self { start: Some(signs[start].0), strays }
    }

    /// The tick at which the outbreak rises out of the background, if there is one.
    pub fn start(&self) -> Option<Tick> {
        self.start
    }

    pub fn has(&self, host: HostId) -> bool {
        self.strays.contains_key(&host)
    }

    /// Whether nothing ties the first alert on `host` to the outbreak.
    pub fn is_far(&self, host: HostId) -> bool {
        self.strays.get(&host) == Some(&Stray::Far)
    }

    /// Whether an alert is counted as false without being weighed: it is far, and came first.
    pub fn dismisses(&self, tick: Tick, host: HostId) -> bool {
        Some(tick) < self.start && self.is_far(host)
    }
}

/// Whether many signs came at a rate that did not grow. Where all hosts are near each other, the
/// start of an outbreak looks random on the map too, but only about the square root of its signs
/// come in the first half of the time.
fn is_steady(signs: &[(Tick, HostId)]) -> bool {
    let middle = signs[0].0.midpoint(signs[signs.len() - 1].0);
    let early = &signs[..signs.partition_point(|sign| sign.0 <= middle)];
    let ticks = early.chunk_by(|a, b| a.0 == b.0).count();
    let expected = (signs.len() / 3).min(2 * signs.len().isqrt());
    signs.len() > LEAST_STRAYS && 2 * ticks >= LEAST_STRAYS && early.len() >= expected
}
