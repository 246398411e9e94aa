//! Incomplete factors as preconditioners.
#![allow(unsafe_code)]

use std::fmt;

use super::source::{MatrixRef, Origin};
use crate::algo::gather::gather;
use crate::base::{Error, I32, Indices, Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::{Csr, Pattern};
use crate::operator::Operator;
use crate::ops::elementwise::add::add;
use crate::ops::reorder::transpose::transposed_with_sources;
use crate::ops::triangular::analysis::{Colouring, first_reported};
use crate::ops::triangular::factor::{Rules, factor};
use crate::ops::triangular::substitute::PackedFactors;
use crate::partition::Halo;

/// The shifts that are tried in turn. The least that avoids a bad pivot may leave a tiny one, so the steps are wide.
const SHIFTS: [f64; 9] = [0.0, 0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0, 1000.0];

/// An incomplete factorisation with no fill, and its settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Factorisation {
    is_cholesky: bool,
    shift: Option<f64>,
    is_coloured: bool,
}

impl Factorisation {
    /// A ≈ L·U, for any square matrix. The product equals A wherever A has an entry, and on the diagonal.
    pub fn ilu0() -> Self {
        Self { is_cholesky: false, shift: None, is_coloured: false }
    }

    /// A ≈ L·Lᴴ, for a matrix that is symmetric or Hermitian, and positive definite.
    pub fn ic0() -> Self {
        Self { is_cholesky: true, ..Self::ilu0() }
    }

    /// Moves each diagonal entry away from zero before factoring: for IC0 by this share of itself, and for
    /// ILU0 by this share of its row's largest entry. A bad pivot is then an [`Error::BadPivot`].
    ///
    /// The default is 0 if that works, and else the first of a rising series that does.
    pub fn shift(self, shift: f64) -> Self {
        Self { shift: Some(shift), ..self }
    }

    /// Orders the rows so that large groups are independent. A GPU then applies the factors in a few steps,
    /// where it would take hundreds or thousands, but a solver usually needs more iterations.
    pub fn multicolor(self, is_wanted: bool) -> Self {
        Self { is_coloured: is_wanted, ..self }
    }

    /// Factors A on its device, and waits for that.
    pub fn of<'a, T: Scalar, X: Indices>(
        self,
        a: impl Into<MatrixRef<'a, T, X>>,
    ) -> Result<IncompleteFactors<T, X>> {
        IncompleteFactors::new(self, a.into())
    }

    /// The factors of a process's own columns. If they fail on one process, they do on all.
    pub(crate) fn of_own_block<T: Scalar, X: Indices>(
        self,
        a: &Csr<T, X>,
        halo: &Halo,
    ) -> Result<IncompleteFactors<T, X>> {
        let factors = match halo.ghosts() {
            [] => self.of(a),
            _ => a.select(.., 0..a.shape().0).and_then(|own| self.of(&own)),
        };
        halo.processes().together(if self.is_cholesky { "ic0" } else { "ilu0" }, factors)
    }

    fn rules(self, shift: f64) -> Rules {
        Rules { is_cholesky: self.is_cholesky, shift, is_strict: true, boost: None }
    }
}

/// The factors of a [`Factorisation`]. As an [`Operator`] they multiply by the inverse of their product.
///
/// ```
/// use spargo::{Csr, Factorisation, Solver};
///
/// let mut a: Csr<f64> = Csr::new((2, 2), vec![0, 2, 4], vec![0, 1, 0, 1], vec![4.0, 1.0, -1.0, 3.0])?;
/// let mut m = Factorisation::ilu0().of(&a)?;
/// a.scale_rows(&[2.0, 1.0])?;
/// m.update(&a)?;
///
/// let (plan, mut x) = (spargo::SpmvPlan::new(&a)?, [0.0; 2]);
/// let report = Solver::gmres().solve_preconditioned((&plan, &a), &mut m, &[12.0, 5.0], &mut x)?;
/// assert!(report.converged() && report.iterations == 1);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct IncompleteFactors<T: Scalar, X: Indices = I32> {
    settings: Factorisation,
    origin: Origin,
    /// What is factored: canonical, with every diagonal entry, and in order of colour if that was asked for.
    pattern: Pattern<X>,
    /// With a vector for b and one for x in that order.
    colouring: Option<(Colouring<X>, [Vector<T>; 2])>,
    /// For Cholesky, the transpose of the pattern, with the source of each entry.
    transposed: Option<(Pattern<X>, Vector<X::Offset>)>,
    factors: PackedFactors<T, X>,
    shift: f64,
}

impl<T: Scalar, X: Indices> IncompleteFactors<T, X> {
    fn new(settings: Factorisation, a: MatrixRef<'_, T, X>) -> Result<Self> {
        let name = settings.rules(0.0).name();
        if let Some(shift) = settings.shift.filter(|shift| !(0.0..f64::INFINITY).contains(shift)) {
            let cause = format!("shift is {shift}, not a finite number from 0 up");
            return Err(Error::invalid_argument(name, cause));
        }
        with_diagonal(name, a, &mut |entries| {
            let origin = a.origin(name)?;
            let (mut pattern, mut colouring) = (entries.pattern().clone(), None);
            if settings.is_coloured {
                let (colours, vector) = (Colouring::new(pattern.view())?, || {
                    Vector::unwritten(&origin.device, origin.len)
                });
                pattern = colours.pattern.clone();
                colouring = Some((colours, [vector()?, vector()?]));
            }
            let transposed = settings
                .is_cholesky
                .then(|| transposed_with_sources(pattern.view()))
                .transpose()?;
            let upper = transposed.as_ref().map_or(&pattern, |(pattern, _)| pattern);
            let factors =
                PackedFactors::new([pattern.view(), upper.view()], !settings.is_cholesky)?;
            let mut made =
                Self { settings, origin, pattern, colouring, transposed, factors, shift: 0.0 };
            made.refactor(entries.values()).map(|()| made)
        })
    }

    /// Factors a matrix that shares the first one's pattern, on the same analysis. If it fails, the old
    /// factors stay.
    pub fn update<'a>(&mut self, a: impl Into<MatrixRef<'a, T, X>>) -> Result<()> {
        let (a, name) = (a.into(), self.origin.name);
        self.origin.check_update(a)?;
        with_diagonal(name, a, &mut |entries| self.refactor(entries.values()))
    }

    /// The [shift](Factorisation::shift) that the factors were made with.
    pub fn shift(&self) -> f64 {
        self.shift
    }

    /// The memory that the solves read, on the matrix's device.
    pub fn bytes(&self) -> usize {
        self.factors.bytes()
    }

    fn refactor(&mut self, given: Slice<'_, T>) -> Result<()> {
        let (device, pattern) = (given.device(), self.pattern.view());
        let mut values = Vector::unwritten(device, given.len())?;
        let mut failure = (0, 0.0);
        for &shift in self.settings.shift.as_ref().map_or(&SHIFTS[..], std::slice::from_ref) {
            match &self.colouring {
                Some((colours, _)) => {
                    // SAFETY: the sources are the positions of the entries that have these values.
                    unsafe { gather(colours.sources.as_slice(), given, values.as_mut_slice()) }?
                }
                None => values.as_mut_slice().copy_from(given)?,
            }
            let bad_row = first_reported(device, &mut |bad_row| {
                let matrix = (pattern, values.as_mut_slice());
                factor(self.factors.lower(), matrix, self.settings.rules(shift), bad_row)
            })?;
            match bad_row {
                Some(row) => failure = (row, shift),
                None => return self.keep(values.as_slice()).map(|()| self.shift = shift),
            }
        }
        Err(self.bad_pivot(failure)?)
    }

    fn keep(&mut self, values: Slice<'_, T>) -> Result<()> {
        let lower = (self.pattern.view(), values);
        let Some((pattern, sources)) = &self.transposed else {
            return self.factors.fill([lower, lower], false);
        };
        let mut moved = Vector::unwritten(values.device(), values.len())?;
        // SAFETY: the sources are the positions of the entries that have these values.
        unsafe { gather(sources.as_slice(), values, moved.as_mut_slice()) }?;
        self.factors.fill([lower, (pattern.view(), moved.as_slice())], true)
    }

    fn bad_pivot(&self, (mut row, shift): (usize, f64)) -> Result<Error> {
        if let Some((colours, _)) = &self.colouring {
            row = colours.rows.as_slice().slice(row..row + 1).to_vec()?[0].into() as usize;
        }
        let fault = if self.settings.is_cholesky { "is not positive" } else { "is zero" };
        let remedy = match (self.settings.shift, self.settings.is_cholesky) {
            (Some(_), _) => format!("with a shift of {shift}"),
            (None, true) => "whatever the shift; IC0 needs a positive definite matrix".into(),
            (None, false) => "whatever the shift".into(),
        };
        let cause = format!("{fault}, or the row is not finite, {remedy}");
        Ok(Error::BadPivot { operation: self.origin.name, row, cause })
    }
}

/// Lends `work` the matrix's entries, with a zero wherever the diagonal has none.
fn with_diagonal<T: Scalar, X: Indices, R>(
    name: &'static str,
    a: MatrixRef<'_, T, X>,
    work: &mut dyn FnMut(&Csr<T, X>) -> Result<R>,
) -> Result<R> {
    let Origin { len, device, .. } = a.origin(name)?;
    a.as_entries(&mut |a| match a.pattern().has_full_diagonal()? {
        true => work(a),
        false => work(&add(T::ONE, a, T::ZERO, &Csr::identity(&device, len)?)?),
    })
}

impl<T: Scalar, X: Indices> Operator<T> for IncompleteFactors<T, X> {
    fn shape(&self) -> (usize, usize) {
        (self.origin.len, self.origin.len)
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        self.origin.check_vectors(x, &y)?;
        let Some((colours, [right, solution])) = &mut self.colouring else {
            return self.factors.solve(x, y);
        };
        // SAFETY: both are permutations of the rows, of which each vector has an item.
        unsafe {
            gather(colours.rows.as_slice(), x, right.as_mut_slice())?;
            self.factors.solve(right.as_slice(), solution.as_mut_slice())?;
            gather(colours.places.as_slice(), solution.as_slice(), y)
        }
    }
}

impl<T: Scalar, X: Indices> fmt::Debug for IncompleteFactors<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("IncompleteFactors").field("settings", &self.settings))
            .field("rows", &self.origin.len)
            .field("shift", &self.shift)
            .finish()
    }
}
