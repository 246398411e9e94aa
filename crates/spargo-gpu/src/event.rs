//! Points in a stream.
#![allow(unsafe_code)]

use std::sync::Arc;

use crate::Result;
use crate::card::Card;
use crate::driver::Handle;

/// A point in a stream.
pub struct Event {
    pub(crate) card: Arc<Card>,
    pub(crate) handle: Handle,
}

impl Event {
    /// Waits until the card has passed this point.
    pub fn wait(&self) -> Result<()> {
        self.seconds_since(self).map(drop)
    }

    /// Waits for this event, and gives the seconds that the card took from `start` to it.
    ///
    /// # Panics
    ///
    /// If `start` belongs to another card.
    pub fn seconds_since(&self, start: &Self) -> Result<f64> {
        assert!(Arc::ptr_eq(&self.card, &start.card), "events of different cards");
        // SAFETY: both events are live and belong to this card.
        unsafe { self.card.driver.seconds_between(start.handle, self.handle) }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is ours.
        let _ = unsafe { self.card.driver.destroy_event(self.handle) };
    }
}

/// A point in a stream that keeps no time, and so costs the card less than an [`Event`].
pub struct UntimedEvent(pub(crate) Event);

impl UntimedEvent {
    /// Whether the work queued before it is done. It does not wait.
    pub fn has_passed(&self) -> Result<bool> {
        // SAFETY: the event is live and belongs to this card.
        unsafe { self.0.card.driver.has_passed(self.0.handle) }
    }
}
