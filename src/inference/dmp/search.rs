//! Takes the candidates through the kernel: the most central first, in waves, within a budget.
//!
//! The waves, their batches and the bar that each must clear are all fixed by the evidence, so
//! the answer is the same on any number of threads.

use std::array;
use std::sync::{Mutex, PoisonError};

use fearless_simd::{Level, Simd, dispatch};
use rayon::prelude::*;

use super::batch::{Scored, Scorer};
use super::messages::{LANES, Messages};
use super::region::Region;
use super::{Candidate, Ranking, keep_best};
use crate::correction::CorrectedState;
use crate::inference::{Cancel, Cancelled};

/// No wave is begun that would take the updates of links and hosts past this: about a second's work.
const BUDGET: usize = 150_000_000;

/// The batches of the first wave, which sets the bar. Each later wave is twice as large.
const FIRST_WAVE: usize = 2;

/// The infected hosts from which distances are measured, to tell the centre from the fringe.
const LANDMARKS: usize = 16;
const FAR: u8 = u8::MAX;

/// The `limit` likeliest sources of the corrected state. It runs on the caller's rayon pool, with
/// the widest vectors that the processor has.
pub fn rank(state: &CorrectedState, limit: usize, cancel: &Cancel) -> Result<Ranking, Cancelled> {
    dispatch!(Level::new(), simd => search(simd, state, limit, cancel))
}

fn search<S: Simd>(
    simd: S,
    state: &CorrectedState,
    limit: usize,
    cancel: &Cancel,
) -> Result<Ranking, Cancelled> {
    let mut region = Region::new(state);
    let queue = most_central_first(&region);
    let spare = Mutex::default();
    let mut candidates: Vec<Candidate> = Vec::new();
    let (mut scored, mut spent, mut cut_short) = (0, 0, false);
    let mut batches = FIRST_WAVE;
    while scored < queue.len() && batches > 0 {
        let wave = &queue[scored..queue.len().min(scored + batches * LANES)];
        let last_kept = candidates.last().filter(|_| candidates.len() == limit);
        let bar = last_kept.map_or(f64::NEG_INFINITY, |candidate| candidate.score);
        let scorer = Scorer { region: &region, bar, cancel };
        let Some(results) = score_wave(simd, &scorer, wave, &spare)? else {
            region.grow_to(2 * region.layers.len() + 6);
            continue;
        };
        let work: usize = results.iter().map(|batch| batch.work).sum();
        cut_short |= results.iter().any(|batch| batch.cut_short);
        candidates.extend(results.into_iter().flat_map(|batch| batch.candidates));
        keep_best(&mut candidates, limit);
        scored += wave.len();
        spent += work;
        let affordable = BUDGET.saturating_sub(spent) / (work / batches).max(1);
        batches = affordable.min(2 * batches);
    }
    let counts = state.counts();
    let infected = counts.detected + counts.inferred;
    let bounded = cut_short || scored < infected || region.step.ran_out(&candidates);
    Ok(Ranking { candidates, infected, scored, bounded })
}

/// Scores the batches side by side. They hand on their `spare` buffers, as fresh pages of memory
/// cost more than the arithmetic on them.
fn score_wave<S: Simd>(
    simd: S,
    scorer: &Scorer,
    wave: &[u32],
    spare: &Mutex<Vec<Messages<S>>>,
) -> Result<Option<Vec<Scored>>, Cancelled> {
    let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
    let score = |sources| {
        let mut messages = spare().pop().unwrap_or_else(Messages::new);
        let scored = scorer.score(simd, &mut messages, sources);
        spare().push(messages);
        scored
    };
    wave.par_chunks(LANES).with_max_len(1).map(score).collect()
}

/// The candidates' places, by their squared hops to a few landmarks. Good candidates then set the
/// bar early, and are not the ones left out if the budget runs out.
fn most_central_first(region: &Region) -> Vec<u32> {
    let layer = region.layers[0];
    let mut hops = vec![[FAR; LANDMARKS]; layer.hosts];
    if region.infected > FIRST_WAVE * LANES {
        (0..LANDMARKS).for_each(|mark| hops[mark * region.infected / LANDMARKS][mark] = 0);
        while shorten(&mut hops, region) {}
    }
    let mut places: Vec<u32> = (0..region.infected as u32).collect();
    places.sort_by_cached_key(|&place| {
        hops[place as usize].iter().map(|&hops| u32::from(hops).pow(2)).sum::<u32>()
    });
    places
}

/// One round of Bellman-Ford towards the landmarks. Returns whether any path got shorter.
fn shorten(hops: &mut [[u8; LANDMARKS]], region: &Region) -> bool {
    let mut shortened = false;
    for link in &region.links[..region.layers[0].links] {
        for end in (0..2).filter(|&end| link.transmission[end] > 0.0) {
            let (from, to) = (link.ends[end] as usize, link.ends[1 - end] as usize);
            let best =
                array::from_fn(|mark| hops[from][mark].min(hops[to][mark].saturating_add(1)));
            shortened |= best != hops[from];
            hops[from] = best;
        }
    }
    shortened
}
