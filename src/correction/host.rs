//! What the incremental correction remembers of one host that a report has touched.
//!
//! Invariant: a host's exposure holds exactly those infectors whose `felt` tick is before its own.

use super::exposure::Exposure;
use super::rule::Hazard;
use super::state::{Mark, Status};
use crate::evidence::Tick;

#[derive(Debug, Default)]
pub(super) struct Host {
    pub mark: Option<Mark>,
    /// The tick from which its targets count it as infected.
    pub felt: Option<Tick>,
    /// The latest tick at which it was found clean.
    pub clean: Option<Tick>,
    /// Absent until an infected host has an edge to it, and for good if the bound rules it out.
    pub exposure: Option<Box<Exposure>>,
}

impl Host {
    pub fn inferred(&self) -> Option<Tick> {
        self.mark.filter(|mark| mark.status() != Status::Detected).map(|mark| mark.tick)
    }

    pub fn set_mark(&mut self, mark: Mark) {
        self.mark = Some(mark);
        if let Some(exposure) = &mut self.exposure {
            exposure.truncate(mark.tick);
        }
    }

    /// Records that an infector's tick has moved.
    pub fn shift_infector(
        &mut self,
        old: Option<Tick>,
        new: Option<Tick>,
        hazard: impl Fn() -> Hazard,
    ) {
        let Some(exposure) = &mut self.exposure else { return };
        let comes_first = |tick: &Tick| self.mark.is_none_or(|mark| *tick < mark.tick);
        if let Some(old) = old.filter(comes_first) {
            exposure.remove(old, hazard());
        }
        if let Some(new) = new.filter(comes_first) {
            exposure.add(new, hazard());
        }
    }

    /// Makes the host's tick earlier if its exposure calls for that, and returns the new tick.
    pub fn infer(&mut self, present: Tick) -> Option<Tick> {
        let exposure = self.exposure.as_ref()?;
        let not_before = match self.clean {
            Some(clean) if clean >= present => return None,
            Some(clean) => clean + 1,
            None => Tick::MIN,
        };
        let tick = exposure.first_excess(not_before)?;
        self.mark.is_none_or(|mark| tick < mark.tick).then(|| {
            self.set_mark(Mark { tick, detected: self.mark.and_then(|mark| mark.detected) });
            tick
        })
    }
}
