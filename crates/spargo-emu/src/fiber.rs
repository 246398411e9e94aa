//! A thread of a block, as a coroutine.
#![allow(unsafe_code)]

use std::io;

use corosensei::stack::{DefaultStack, Stack, StackPointer};
use corosensei::{Coroutine, CoroutineResult, Yielder};

use crate::hooks::{Offer, Seat, Stop, Thread};
use crate::module::Entry;

/// The compiler refuses a kernel that needs more than half of this.
const STACK_BYTES: usize = 256 << 10;

/// A stack that starts some way into its page. If all started alike, the lanes of a warp would
/// fight for the same few sets of the cache.
pub(crate) struct Staggered {
    stack: DefaultStack,
    offset: usize,
}

impl Staggered {
    pub(crate) fn new(thread: usize) -> io::Result<Self> {
        Ok(Self { stack: DefaultStack::new(STACK_BYTES)?, offset: thread * 7 % 64 * 64 })
    }
}

// SAFETY: this is the inner stack, guard page and all, less a multiple of 64 bytes at its start.
unsafe impl Stack for &mut Staggered {
    fn base(&self) -> StackPointer {
        StackPointer::new(self.stack.base().get() - self.offset).expect("the stack is above 0")
    }

    fn limit(&self) -> StackPointer {
        self.stack.limit()
    }
}

/// Plays the thread of one index in each block of a seat in turn.
pub(crate) struct Fiber<'a> {
    coroutine: Coroutine<u64, (Stop, Offer), (), &'a mut Staggered>,
    pub(crate) stop: Stop,
    pub(crate) offer: Offer,
    /// What it is told next: the result of its collective or, once it has exited, its next block.
    pub(crate) reply: u64,
    /// Whether nothing holds it back.
    pub(crate) is_due: bool,
}

impl<'a> Fiber<'a> {
    /// # Safety
    ///
    /// `entry` is a loaded kernel whose parameter has the size of `args`.
    pub(crate) unsafe fn new(
        seat: &'a Seat<'a>,
        entry: Entry,
        args: &'a [u8],
        index: u32,
        stack: &'a mut Staggered,
    ) -> Self {
        let bounds = stack.stack.limit().get()..stack.stack.base().get();
        let body = move |yielder: &Yielder<u64, (Stop, Offer)>, mut block: u64| {
            loop {
                let thread = Thread::new(seat, block as u32, index, bounds.clone(), yielder);
                // SAFETY: the caller vouches for the kernel, and hooks check each of its accesses.
                unsafe { entry(&thread, args.as_ptr()) };
                block = yielder.suspend((Stop::Exited, Offer::default()));
            }
        };
        // SAFETY: the fiber cannot outlive what `body` borrows.
        let coroutine = unsafe { Coroutine::with_stack_unchecked(stack, body) };
        Self { coroutine, stop: Stop::Exited, offer: Offer::default(), reply: 0, is_due: false }
    }

    /// Runs the thread to its next stop.
    #[inline]
    pub(crate) fn advance(&mut self) {
        match self.coroutine.resume(self.reply) {
            CoroutineResult::Yield(stopped) => (self.stop, self.offer) = stopped,
            CoroutineResult::Return(()) => unreachable!("a fiber loops for ever"),
        }
    }
}

impl Drop for Fiber<'_> {
    fn drop(&mut self) {
        // SAFETY: nothing on the stack has a destructor, and a kernel's frames cannot be unwound.
        unsafe { self.coroutine.force_reset() };
    }
}
