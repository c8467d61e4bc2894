//! Scores one batch of candidates, over as many elapsed times as can matter.

use fearless_simd::Simd;

use super::messages::Messages;
use super::region::Region;
use super::{Candidate, HORIZON};
use crate::inference::turn::Turn;
use crate::inference::{Cancel, Cancelled};

/// What all the batches of one wave share.
pub(super) struct Scorer<'a> {
    pub region: &'a Region<'a>,
    /// A candidate that cannot reach this score is of no interest.
    pub bar: f64,
    pub cancel: &'a Cancel,
}

/// A batch whose candidates each have their score, or else one that is under the bar as theirs is.
pub(super) struct Scored {
    pub candidates: Vec<Candidate>,
    /// The updates of links and hosts that it took.
    pub work: usize,
    /// Whether the worm got to where the region was cut short.
    pub cut_short: bool,
}

impl Scorer<'_> {
    /// Scores the hosts at these places of the region, one in each lane. There is no result if the
    /// worm gets to the edge of a region that can still grow.
    pub fn score<S: Simd>(
        &self,
        simd: S,
        messages: &mut Messages<S>,
        sources: &[u32],
    ) -> Result<Option<Scored>, Cancelled> {
        let region = self.region;
        let unscored = |&place: &u32| Candidate {
            host: region.hosts[place as usize],
            score: f64::NEG_INFINITY,
            elapsed: 0,
        };
        let mut candidates: Vec<Candidate> = sources.iter().map(unscored).collect();
        let (mut depth, mut work, mut turn) = (0, 0, Turn::default());
        messages.restart(simd, region.layers[0], sources);
        for steps in 0..=HORIZON {
            self.cancel.check()?;
            let elapsed = u64::from(steps) * region.step.ticks;
            let [infected, healthy] = messages.likelihoods(simd, region.infected);
            let mut hope = false;
            for (lane, best) in candidates.iter_mut().enumerate() {
                let score = infected[lane] + healthy[lane];
                if score > best.score {
                    *best = Candidate { score, elapsed, ..*best };
                }
                // The healthy hosts only ever get less likely, so they bound all later scores.
                hope |= healthy[lane] > best.score && healthy[lane] >= self.bar;
            }
            if !hope {
                break;
            }
            if messages.has_passed(simd, region.layers[depth]) {
                if depth + 1 < region.layers.len() {
                    depth += 1;
                } else if region.can_grow() {
                    return Ok(None);
                }
            }
            let layer = region.layers[depth];
            messages.advance(simd, layer, &region.links);
            work += layer.links + layer.hosts;
            // An update here is about a quarter of one of the sampler's.
            turn.spend((layer.links + layer.hosts) / 4);
        }
        Ok(Some(Scored { candidates, work, cut_short: region.layers[depth].cut_short }))
    }
}
