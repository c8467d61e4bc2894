//! Counts names, and keeps the most frequent at hand so that no answer has to scan them all.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::fast::RandomState;
use imbl::GenericHashMap;
use imbl::shared_ptr::DefaultSharedPtr;

use super::Name;

const LEADERS: usize = 20;

/// How often each name was seen. A clone shares its memory with the original.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    counts: GenericHashMap<Name, u64, RandomState, DefaultSharedPtr>,
    leaders: Arc<Vec<(Reverse<u64>, Name)>>,
}

impl Tally {
    pub(super) fn count(&mut self, name: &Name) {
        let count = self.counts.entry(name.clone()).or_default();
        *count += 1;
        let standing = (Reverse(*count), name.clone());
        // Counts only rise, so a name can join the leaders only as it is counted.
        if self.leaders.get(LEADERS - 1).is_some_and(|last| *last < standing) {
            return;
        }
        let leaders = Arc::make_mut(&mut self.leaders);
        if let Ok(place) = leaders.binary_search(&(Reverse(*count - 1), name.clone())) {
            leaders.remove(place);
        }
        leaders.insert(leaders.partition_point(|leader| *leader < standing), standing);
        leaders.truncate(LEADERS);
    }

    /// The number of different names.
    pub fn distinct(&self) -> usize {
        self.counts.len()
    }

    /// The twenty most frequent names with their counts; ties are in order of name.
    pub fn most_frequent(&self) -> impl Iterator<Item = (&str, u64)> {
        self.leaders.iter().map(|(Reverse(count), name)| (name.as_str(), *count))
    }
}
