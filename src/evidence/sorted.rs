//! A sorted collection that grows by whole batches, and whose clones share their memory.
//!
//! It is a few immutable runs, each less than half as long as the one before. A batch becomes a new
//! run, and runs of about one length are merged, so each item is copied a logarithmic number of
//! times, always in sequence. A shared tree would copy a scattered path of nodes for each report.

use std::ops::RangeInclusive;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(super) struct Sorted<T> {
    runs: Vec<Arc<Vec<T>>>,
}

/// What is left of each run. As an iterator, it gives their items in order.
#[derive(Clone)]
pub(super) struct Cursor<'a, T>(Vec<&'a [T]>);

impl<T> Default for Sorted<T> {
    fn default() -> Self {
        Self { runs: Vec::new() }
    }
}

impl<T: Copy + Ord> Sorted<T> {
    /// Adds every item of `batch`, even one that is there already.
    pub fn add(&mut self, mut batch: Vec<T>) {
        if batch.is_empty() {
            return;
        }
        while let Some(last) = self.runs.pop_if(|last| last.len() <= 2 * batch.len()) {
            batch = [&last[..], &batch].concat();
        }
        // The stable sort finds the runs, and only merges them.
        batch.sort();
        self.runs.push(Arc::new(batch));
    }

    /// Adds the items that are not there yet, and returns them.
    pub fn add_new(&mut self, mut batch: Vec<T>) -> Vec<T> {
        batch.sort_unstable();
        batch.dedup();
        let mut known = self.iter();
        batch.retain(|item| !known.skip_to(item).iter().any(|rest| rest.first() == Some(item)));
        self.add(batch.clone());
        batch
    }

    pub fn iter(&self) -> Cursor<'_, T> {
        Cursor::over(&self.runs)
    }

    pub fn last(&self) -> Option<&T> {
        self.runs.iter().filter_map(|run| run.last()).max()
    }

    /// The least and the greatest item in `range`.
    pub fn ends_within(&self, range: RangeInclusive<T>) -> Option<(T, T)> {
        let ends = self.runs.iter().filter_map(|run| {
            let from = &run[run.partition_point(|item| item < range.start())..];
            let within = &from[..gallop(from, |item| item <= range.end())];
            Some((*within.first()?, *within.last()?))
        });
        ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// What this set has beyond `earlier`, unless it lacks something of it. Runs that the two share
    /// are not looked at.
    pub fn gain_on(&self, earlier: &Self) -> Option<Vec<T>> {
        let pairs = self.runs.iter().zip(&earlier.runs);
        let shared = pairs.take_while(|(own, theirs)| Arc::ptr_eq(own, theirs)).count();
        let mut old = Cursor::over(&earlier.runs[shared..]).peekable();
        let own = Cursor::over(&self.runs[shared..]);
        let gain = own.filter(|item| old.next_if_eq(item).is_none()).copied().collect();
        old.peek().is_none().then_some(gain)
    }
}

impl<'a, T: Ord> Cursor<'a, T> {
    fn over(runs: &'a [Arc<Vec<T>>]) -> Self {
        Self(runs.iter().map(|run| &run[..]).collect())
    }

    /// Passes over all that is less than `least`, and returns what is left of each run.
    pub fn skip_to(&mut self, least: &T) -> &[&'a [T]] {
        self.0.retain_mut(|rest| {
            *rest = &rest[gallop(rest, |item| item < least)..];
            !rest.is_empty()
        });
        &self.0
    }
}

impl<'a, T: Ord> Iterator for Cursor<'a, T> {
    type Item = &'a T;

    fn next(&mut self) -> Option<&'a T> {
        let runs = self.0.iter_mut().filter(|rest| !rest.is_empty());
        runs.min_by_key(|rest| rest.first())?.split_off_first()
    }
}

impl<T: Ord> DoubleEndedIterator for Cursor<'_, T> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.0.iter_mut().max_by_key(|rest| rest.last())?.split_off_last()
    }
}

/// As [`slice::partition_point`], but quicker where that point is near the start.
fn gallop<T>(items: &[T], is_before: impl Fn(&T) -> bool) -> usize {
    let mut end = 1;
    while items.get(end - 1).is_some_and(&is_before) {
        end *= 2;
    }
    end / 2 + items[end / 2..(end - 1).min(items.len())].partition_point(is_before)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_matches_a_plain_set_after_every_batch() {
        let mut random = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
        let mut history = vec![(Sorted::default(), BTreeSet::new())];
        for _ in 0..300 {
            let (mut sorted, mut plain) = history[history.len() - 1].clone();
            let size = random.random_range(0..6_usize).pow(2);
            let batch: Vec<u32> = (0..size).map(|_| random.random_range(0..3000)).collect();
            let new: BTreeSet<u32> = batch.iter().copied().filter(|&it| plain.insert(it)).collect();
            assert_eq!(sorted.add_new(batch), Vec::from_iter(new));

            assert!(sorted.iter().eq(&plain) && sorted.iter().rev().eq(plain.iter().rev()));
            assert_eq!(sorted.last(), plain.last());
            assert!(sorted.runs.len() <= 12);
            let from = random.random_range(0..3000);
            let within = Vec::from_iter(plain.range(from..=from + 9).copied());
            let ends = within.first().copied().zip(within.last().copied());
            assert_eq!(sorted.ends_within(from..=from + 9), ends);

            let (earlier, earlier_plain) = &history[random.random_range(0..history.len())];
            let gain = Vec::from_iter(plain.difference(earlier_plain).copied());
            assert_eq!(earlier.gain_on(&sorted), gain.is_empty().then(Vec::new));
            assert_eq!(sorted.gain_on(earlier), Some(gain));
            history.push((sorted, plain));
        }
    }
}
