//! `rocsparse_mat_info`: the analyses of a matrix.

use std::sync::{Mutex, MutexGuard, PoisonError};

use spargo::Op;
use spargo_dyn::SpmvPlan;

use super::triangles::Triangles;
use crate::argument::{Object, Out};
use crate::export::functions;
use crate::status::{Result, require};

/// The plan's memory belongs to the library's own stream, since the caller's may be destroyed first.
#[derive(Default)]
pub struct Info {
    product: Mutex<Option<(Subject, SpmvPlan)>>,
    scalars: Mutex<Option<Scalars>>,
    triangles: Mutex<Triangles>,
}

/// Which scalars of C = αAB + βD the last size query was given.
#[derive(Clone, Copy, Default)]
pub struct Scalars {
    pub alpha: bool,
    pub beta: bool,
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

impl Info {
    fn lock(&self) -> MutexGuard<'_, Option<(Subject, SpmvPlan)>> {
        self.product.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn scalars(&self) -> Option<Scalars> {
        *self.scalars.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note_scalars(&self, scalars: Scalars) {
        *self.scalars.lock().unwrap_or_else(PoisonError::into_inner) = Some(scalars);
    }

    /// What the triangular solves and the factorisations keep.
    pub fn triangles(&self) -> MutexGuard<'_, Triangles> {
        self.triangles.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Replaces the analysis.
    pub fn keep(&self, subject: Subject, plan: SpmvPlan) {
        *self.lock() = Some((subject, plan));
    }

    pub fn clear(&self) {
        *self.lock() = None;
    }

    pub fn is_planned_for(&self, op: Op) -> bool {
        self.lock().as_ref().is_some_and(|(subject, _)| subject.op == op)
    }

    /// The plan, if it was made for this subject.
    pub fn plan_for(&self, subject: Subject) -> Result<Option<SpmvPlan>> {
        let Some((analysed, plan)) = &*self.lock() else { return Ok(None) };
        // The interface holds only a plain product to its analysis.
        if subject.op == Op::None {
            analysed.check_is(subject)?;
        }
        Ok((*analysed == subject).then(|| plan.clone()))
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

functions! {
    fn rocsparse_create_mat_info(info: Out<Object<Info>>) {
        info.create(Info::default())
    }

    fn rocsparse_copy_mat_info(dest: Object<Info>, src: Object<Info>) {
        let (to, from) = (dest.get()?, src.get()?);
        require!(dest.address() != src.address(), InvalidPointer, "dest is src");
        from.scalars().into_iter().for_each(|scalars| to.note_scalars(scalars));
        let triangles = from.triangles().copy()?;
        *to.triangles() = triangles;
        let Some((subject, plan)) = from.lock().clone() else {
            return Ok(());
        };
        let mut to = to.lock();
        let fits = to.as_ref().is_none_or(|old| old.0.sizes == subject.sizes);
        require!(fits, InvalidPointer, "dest was analysed for a matrix of other sizes");
        *to = Some((subject, plan));
        Ok(())
    }

    fn rocsparse_destroy_mat_info(info: Object<Info>) {
        drop(info.value.take());
        Ok(())
    }
}
