//! `rocsparse_mat_info`: the analysis of a matrix for products.

use std::any::Any;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use spargo::{Device, Error, Indices, Op, Scalar, SpmvPlan};

use super::Handle;
use crate::argument::{Object, Out};
use crate::export::functions;
use crate::status::{Result, require};

#[derive(Default)]
pub struct Info(Mutex<Option<Analysis>>);

struct Analysis {
    subject: Subject,
    /// A copy has none: it could not share this one's scratch, and copying has no handle to analyse with.
    plan: Option<Plan>,
}

/// What was analysed, as far as the interface compares it with a product's arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Subject {
    pub op: Op,
    /// Rows, columns and entries.
    pub sizes: [usize; 3],
    /// The descriptor's address.
    pub descr: usize,
    /// The addresses of the offsets and of the columns.
    pub arrays: [usize; 2],
}

/// A `SpmvPlan` of any types. Its memory belongs to the library's own stream, since the caller's
/// may be destroyed first.
struct Plan {
    typed: Box<dyn Any + Send>,
    home: Device,
    /// Products on two streams could overlap in the plan's scratch, so it serves the first to ask.
    user: Option<Queue>,
}

/// A stream. `cudaStreamPerThread` and its HIP twin name another on each thread.
#[derive(PartialEq)]
struct Queue(Option<usize>, Option<ThreadId>);

impl Info {
    fn lock(&self) -> MutexGuard<'_, Option<Analysis>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Replaces the analysis with a plan that was made on the handle's home.
    pub fn keep<T: Scalar, X: Indices>(
        &self,
        handle: &Handle,
        subject: Subject,
        plan: SpmvPlan<T, X>,
    ) {
        let plan = Plan { typed: Box::new(plan), home: handle.home().clone(), user: None };
        *self.lock() = Some(Analysis { subject, plan: Some(plan) });
    }

    pub fn clear(&self) {
        *self.lock() = None;
    }

    /// Has `product` use the plan, and says whether there was one that it could use.
    pub fn try_plan<T: Scalar, X: Indices>(
        &self,
        handle: &Handle,
        subject: Subject,
        product: impl FnOnce(&mut SpmvPlan<T, X>) -> spargo::Result<()>,
    ) -> Result<bool> {
        let mut analysis = self.lock();
        let Some(analysis) = &mut *analysis else { return Ok(false) };
        // The interface holds only a plain product to its analysis.
        if subject.op == Op::None {
            analysis.subject.check_is(subject)?;
        }
        let plan = analysis.plan.as_mut().filter(|_| analysis.subject == subject);
        match plan.and_then(|plan| plan.claim(handle)).map(product) {
            // The descriptor's base or type may have changed since.
            None | Some(Err(Error::WrongPlan { .. })) => Ok(false),
            Some(done) => Ok(done.map(|()| true)?),
        }
    }
}

impl Subject {
    fn check_is(self, other: Self) -> Result {
        let Self { op, sizes, descr, arrays } = self;
        require!(op == other.op, InvalidValue, "info was analysed for {op:?}");
        require!(sizes == other.sizes, InvalidSize, "info was analysed with m, n, nnz = {sizes:?}");
        require!(descr == other.descr, InvalidValue, "info was analysed with another descriptor");
        require!(
            arrays == other.arrays,
            InvalidPointer,
            "info was analysed with other index arrays"
        );
        Ok(())
    }
}

impl Plan {
    fn claim<T: Scalar, X: Indices>(&mut self, handle: &Handle) -> Option<&mut SpmvPlan<T, X>> {
        const PER_THREAD: usize = 2;
        let typed = self.typed.downcast_mut().filter(|_| self.home == *handle.home())?;
        let stream = handle.device().stream().map(|stream| stream.addr());
        let queue = || Queue(stream, (stream == Some(PER_THREAD)).then(|| thread::current().id()));
        (*self.user.get_or_insert_with(queue) == queue()).then_some(typed)
    }
}

impl Drop for Plan {
    /// Products may still be queued: on a stream since destroyed, or on any that replays a graph.
    fn drop(&mut self) {
        if let (Some(gpu), Some(_)) = (self.home.as_gpu(), &self.user) {
            // It fails only on a lost card, which the next call reports.
            let _ = gpu.synchronize_card();
        }
    }
}

functions! {
    fn rocsparse_create_mat_info(info: Out<Object<Info>>) {
        info.create(Info::default())
    }

    fn rocsparse_copy_mat_info(dest: Object<Info>, src: Object<Info>) {
        let (to, from) = (dest.get()?, src.get()?);
        require!(dest.address() != src.address(), InvalidPointer, "dest is src");
        let Some(subject) = from.lock().as_ref().map(|analysis| analysis.subject) else {
            return Ok(());
        };
        let mut to = to.lock();
        let fits = to.as_ref().is_none_or(|old| old.subject.sizes == subject.sizes);
        require!(fits, InvalidPointer, "dest was analysed for a matrix of other sizes");
        *to = Some(Analysis { subject, plan: None });
        Ok(())
    }

    fn rocsparse_destroy_mat_info(info: Object<Info>) {
        drop(info.value.take());
        Ok(())
    }
}
