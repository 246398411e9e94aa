//! Patterns of any index types, with the plans that have been made for them.
#![allow(unsafe_code)]

use std::any::Any;
use std::sync::{Arc, OnceLock};

use arc_swap::ArcSwap;
use spargo::internal::{Edges, transposed_with_sources};
use spargo::{Base, Device, Dtype, Error, I32, I64, I64I32, Indices, Op, Result, Structure};

use crate::array::{Slice, Vector};
use crate::dispatch::{Width, with_exact_indices, with_indices};

/// Refuses to analyse a pattern for a stream that is being captured.
pub(crate) fn check_warm(user: &Device) -> Result<()> {
    if user.as_gpu().map_or(Ok(false), |gpu| gpu.is_capturing())? {
        let cause = "the first such call analyses the matrix; make one before the capture";
        return Err(Error::invalid_argument("capture", cause.into()));
    }
    Ok(())
}

/// Gives `work` copies of two arrays of indices, which it validates and nothing else can change. 64-bit ones
/// on `device` are narrowed if the matrix's `width` allows it.
pub(crate) fn with_narrowed<R>(
    (device, width): (&Device, Width),
    given @ [first, second]: [Slice<'_>; 2],
    work: &dyn Fn([Vector; 2]) -> Result<R>,
) -> Result<R> {
    if width == Width::I32
        && given.iter().all(|it| it.dtype() == Dtype::I64 && it.device() == device)
    {
        match work([first.cast(Dtype::I32)?, second.cast(Dtype::I32)?]) {
            // The error should name the index as it was given.
            Err(Error::InvalidMatrix { .. }) => {}
            result => return result,
        }
    }
    work([first.to_device(device)?, second.to_device(device)?])
}

/// A valid pattern that counts from 0. Clones share the arrays and the plans.
#[derive(Clone)]
pub struct Pattern(Arc<Shared>);

struct Shared {
    // First, since a plan may wait for its runs before the arrays go.
    plans: ArcSwap<Vec<(Purpose, Plan)>>,
    own: Owned,
    /// A copy that is made when a result or another operand needs it.
    wide: OnceLock<spargo::Pattern<I64>>,
    transposed: OnceLock<(Pattern, Vector)>,
}

/// A borrowed pattern.
#[derive(Clone, Copy)]
pub struct PatternView<'a>(Borrowed<'a>);

/// The products that a plan serves. The last is whether they are with dense matrices.
pub(crate) type Purpose = (Dtype, Op, Structure, bool);

/// One of the library's plans, of any types.
pub(crate) type Plan = Arc<dyn Any + Send + Sync>;

/// A pair of index types, which a pattern may turn out to have.
pub(crate) trait Known: Indices {
    fn erase(pattern: spargo::Pattern<Self>) -> Pattern;
    fn erase_view(view: spargo::PatternView<'_, Self>) -> PatternView<'_>;
    /// The pattern in these types, which are its own or the widest.
    fn of(pattern: &Pattern) -> Result<&spargo::Pattern<Self>>;
    fn of_view(view: PatternView<'_>) -> Result<spargo::PatternView<'_, Self>>;
}

macro_rules! pairs {
    ($($X:ident),*) => {
        enum Owned { $($X(spargo::Pattern<$X>)),* }

        #[derive(Clone, Copy)]
        enum Borrowed<'a> { $($X(spargo::PatternView<'a, $X>)),* }

        $(impl Known for $X {
            fn erase(pattern: spargo::Pattern<Self>) -> Pattern {
                let (plans, own) = (ArcSwap::default(), Owned::$X(pattern));
                Pattern(Arc::new(Shared { plans, own, wide: OnceLock::new(), transposed: OnceLock::new() }))
            }

            fn erase_view(view: spargo::PatternView<'_, Self>) -> PatternView<'_> {
                PatternView(Borrowed::$X(view))
            }

            fn of(pattern: &Pattern) -> Result<&spargo::Pattern<Self>> {
                match &pattern.0.own {
                    Owned::$X(own) => Ok(own),
                    _ => Ok((pattern.widened()? as &dyn Any).downcast_ref().expect("a pattern is only widened")),
                }
            }

            fn of_view(view: PatternView<'_>) -> Result<spargo::PatternView<'_, Self>> {
                let Borrowed::$X(own) = view.0 else { return Err(unsupported(view.width().dtypes())) };
                Ok(own)
            }
        })*

        impl Pattern {
            /// Lends the pattern.
            pub fn view(&self) -> PatternView<'_> {
                match &self.0.own { $(Owned::$X(own) => $X::erase_view(own.view())),* }
            }
        }

        impl<'a> PatternView<'a> {
            /// Its index types.
            pub fn width(self) -> Width {
                match self.0 { $(Borrowed::$X(_) => Width::$X),* }
            }

            /// The pattern as one of any stream of its card, with no order between the two.
            pub(crate) fn awaited_on(self, device: &'a Device) -> Self {
                match self.0 {
                    $(Borrowed::$X(own) if own.device() != device => $X::erase_view(own.awaited_on(device)),)*
                    _ => self,
                }
            }

            pub(crate) fn edges(self) -> Edges<'a> {
                match self.0 { $(Borrowed::$X(own) => own.into()),* }
            }

            /// The numbers of rows and of columns.
            pub fn shape(self) -> (usize, usize) {
                match self.0 { $(Borrowed::$X(own) => own.shape()),* }
            }

            /// Where each row starts, and then where the last one ends.
            pub fn offsets(self) -> Slice<'a> {
                match self.0 { $(Borrowed::$X(own) => Slice::of(own.offsets())),* }
            }

            /// The column of each entry.
            pub fn columns(self) -> Slice<'a> {
                match self.0 { $(Borrowed::$X(own) => Slice::of(own.columns())),* }
            }
        }
    };
}

pairs!(I32, I64I32, I64);

fn unsupported([offset, column]: [Dtype; 2]) -> Error {
    Error::invalid_argument(
        "pattern",
        format!("this takes no {offset} offsets with {column} columns"),
    )
}

fn width_of(offsets: Slice<'_>, columns: Slice<'_>) -> Result<Width> {
    let dtypes = [offsets.dtype(), columns.dtype()];
    Width::of(dtypes).ok_or_else(|| unsupported(dtypes))
}

impl<'a> PatternView<'a> {
    /// # Safety
    ///
    /// As for [`spargo::PatternView::new_unchecked`].
    pub unsafe fn new_unchecked(
        shape: (usize, usize),
        base: Base,
        offsets: Slice<'a>,
        columns: Slice<'a>,
    ) -> Result<Self> {
        with_exact_indices!(width_of(offsets, columns)?, |X| {
            let (offsets, columns) = (offsets.typed("the offsets")?, columns.typed("the columns")?);
            // SAFETY: the caller vouches for the contents.
            unsafe { spargo::PatternView::new_unchecked(shape, base, offsets, columns) }
                .map(X::erase_view)
        })
    }
}

impl Pattern {
    /// Copies the arrays to `device`, and validates them there.
    pub fn new(
        device: &Device,
        shape: (usize, usize),
        offsets: Slice<'_>,
        columns: Slice<'_>,
    ) -> Result<Self> {
        Self::owning(shape, [offsets.to_device(device)?, columns.to_device(device)?])
    }

    fn owning(shape: (usize, usize), [offsets, columns]: [Vector; 2]) -> Result<Self> {
        with_exact_indices!(width_of(offsets.as_slice(), columns.as_slice())?, |X| {
            let (offsets, columns) = (offsets.typed("the offsets")?, columns.typed("the columns")?);
            spargo::Pattern::new(shape, Base::Zero, offsets, columns).map(X::erase)
        })
    }

    /// As [`new`](Self::new), but 64-bit arrays on that device are narrowed if the matrix allows it.
    pub fn narrowed(
        device: &Device,
        shape: (usize, usize),
        offsets: Slice<'_>,
        columns: Slice<'_>,
    ) -> Result<Self> {
        let width = Width::fitting(shape, columns.len());
        with_narrowed((device, width), [offsets, columns], &|own| Self::owning(shape, own))
    }

    /// Where the arrays are.
    pub fn device(&self) -> &Device {
        self.view().offsets().device()
    }

    /// The transposed pattern, and for each of its entries the position in this one. They are made on first
    /// use, and kept. The host waits for them only if their `user` is another stream than the pattern's.
    pub fn transposed(&self, user: &Device) -> Result<&(Self, Vector)> {
        if let Some(transposed) = self.0.transposed.get() {
            return Ok(transposed);
        }
        check_warm(user)?;
        let made = with_indices!(self.width(), |X| {
            let (pattern, sources) = transposed_with_sources(X::of(self)?.view())?;
            (X::erase(pattern), Vector::of(sources))
        });
        if user != self.device() {
            self.device().synchronize()?;
        }
        Ok(self.0.transposed.get_or_init(|| made))
    }

    /// Whether the two are clones of one pattern.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(crate) fn width(&self) -> Width {
        self.view().width()
    }

    /// Whether every row's columns ascend, with none repeated.
    pub fn is_canonical(&self) -> bool {
        with_exact_indices!(self.width(), |X| X::of(self).is_ok_and(spargo::Pattern::is_canonical))
    }

    pub(crate) fn to_device(&self, device: &Device) -> Result<Self> {
        if self.device() == device {
            return Ok(self.clone());
        }
        with_exact_indices!(self.width(), |X| X::of(self)?.to_device(device).map(X::erase))
    }

    pub(crate) fn with_width(&self, width: Width) -> Result<Self> {
        if width == self.width() {
            return Ok(self.clone());
        }
        with_exact_indices!(self.width(), |X| with_exact_indices!(width, |Y| X::of(self)?
            .cast()
            .map(Y::erase)))
    }

    fn widened(&self) -> Result<&spargo::Pattern<I64>> {
        if let Some(wide) = self.0.wide.get() {
            return Ok(wide);
        }
        let wide = with_exact_indices!(self.width(), |X| X::of(self)?.cast())?;
        // Any stream may read it next.
        self.device().synchronize()?;
        Ok(self.0.wide.get_or_init(|| wide))
    }

    /// The plan for this purpose, which `make` gives the first time. No lock is held, so a fork is safe.
    pub(crate) fn plan(&self, purpose: Purpose, make: &dyn Fn() -> Result<Plan>) -> Result<Plan> {
        let find = |plans: &[(Purpose, Plan)]| {
            plans.iter().find(|known| known.0 == purpose).map(|known| known.1.clone())
        };
        if let Some(plan) = find(&self.0.plans.load()) {
            return Ok(plan);
        }
        let made = [(purpose, make()?)];
        // If another thread was quicker, this plan serves one product.
        self.0.plans.rcu(|plans| {
            if find(plans).is_some() { plans.to_vec() } else { [&plans[..], &made].concat() }
        });
        Ok(made[0].1.clone())
    }
}
