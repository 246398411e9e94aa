//! Which work is certain to precede which, by vector clocks.
//!
//! The emulator runs each call at once, but a card need not. Two uses of the same bytes, of which one
//! writes, must be ordered by a stream, by an event, or by a wait of the host.

use std::collections::HashMap;
use std::ops::Range;

/// For each stream's handle, how many of its steps are certain to be done.
#[derive(Clone, Default)]
pub(crate) struct Clock(HashMap<usize, u64>);

impl Clock {
    fn join(&mut self, other: &Self) {
        for (&stream, &time) in &other.0 {
            let own = self.0.entry(stream).or_default();
            *own = time.max(*own);
        }
    }

    fn has_passed(&self, step: Step) -> bool {
        self.0.get(&step.stream).is_some_and(|&time| time >= step.time)
    }
}

/// One piece of work on a stream.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    stream: usize,
    time: u64,
}

/// A step's access to some bytes of an allocation.
pub(crate) struct Use {
    pub(crate) step: Step,
    pub(crate) bytes: Range<usize>,
    pub(crate) writes: bool,
}

#[derive(Default)]
pub(crate) struct Streams {
    clocks: HashMap<usize, Clock>,
    /// What the host has waited for, and so precedes all that it queues.
    host: Clock,
}

impl Streams {
    pub(crate) fn queue(&mut self, stream: usize) -> Step {
        let clock = self.clocks.entry(stream).or_default();
        clock.join(&self.host);
        let time = clock.0.entry(stream).or_default();
        *time += 1;
        Step { stream, time: *time }
    }

    /// What an event that is recorded now stands for.
    pub(crate) fn now(&self, stream: usize) -> Clock {
        self.clocks.get(&stream).cloned().unwrap_or_default()
    }

    pub(crate) fn follow(&mut self, stream: usize, event: &Clock) {
        self.clocks.entry(stream).or_default().join(event);
    }

    pub(crate) fn wait(&mut self, event: &Clock) {
        self.host.join(event);
    }

    pub(crate) fn wait_for_all(&mut self) {
        self.clocks.values().for_each(|clock| self.host.join(clock));
    }

    /// Adds a use by the latest step of its stream to those of an allocation, or says what it races with.
    pub(crate) fn record(&self, uses: &mut Vec<Use>, new: Use) -> Result<(), String> {
        let clock = &self.clocks[&new.step.stream];
        let races = |old: &&Use| {
            let overlaps = old.bytes.start < new.bytes.end && new.bytes.start < old.bytes.end;
            overlaps && (old.writes || new.writes) && !clock.has_passed(old.step)
        };
        if let Some(old) = uses.iter().find(races) {
            let [old, new] = [old, &new].map(|it| {
                format!("{} on stream {}", if it.writes { "write" } else { "read" }, it.step.stream)
            });
            return Err(format!("unordered: nothing makes this {new} follow the {old}"));
        }
        // Whatever races with a superseded use races with the new one too.
        let is_superseded = |old: &Use| {
            let is_covered = new.bytes.start <= old.bytes.start && old.bytes.end <= new.bytes.end;
            is_covered && (new.writes || !old.writes) && clock.has_passed(old.step)
        };
        uses.retain(|old| !is_superseded(old) && !self.host.has_passed(old.step));
        uses.push(new);
        Ok(())
    }
}
