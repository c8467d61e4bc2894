//! Offers the core to other threads now and then.
//!
//! A thread that wakes to take a report would otherwise wait for the scheduler's next tick, which
//! is several milliseconds. The lowest priority would do the same, but starves beside other work.

/// The updates of one vector that take about a quarter of a millisecond.
const LENGTH: usize = 12_000;

/// The work that a thread has done since it last gave way.
#[derive(Default)]
pub(super) struct Turn(usize);

impl Turn {
    pub fn spend(&mut self, work: usize) {
        self.0 += work;
        if self.0 >= LENGTH {
            self.0 = 0;
            std::thread::yield_now();
        }
    }
}
