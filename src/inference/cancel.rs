//! Lets the caller of a long inference end it early.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// A flag that inference checks between pieces of work. Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

/// The inference was ended by its [`Cancel`] flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the inference was cancelled")]
pub struct Cancelled;

impl Cancel {
    /// Ends every inference that holds this flag, at its next check.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Fails once the flag has been raised.
    pub fn check(&self) -> Result<(), Cancelled> {
        if self.0.load(Ordering::Relaxed) { Err(Cancelled) } else { Ok(()) }
    }
}
