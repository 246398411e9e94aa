//! A solve whose matrix is spread over several processes.

use super::{Preconditioner, SolveReport, Solver};
use crate::base::{Indices, Result, Scalar};
use crate::device::{Slice, SliceMut};
use crate::format::Csr;
use crate::operator::Operator;
use crate::partition::{Halo, operator};
use crate::precond::{Factorisation, Multigrid};

impl Solver<'_> {
    /// As [`solve`](Self::solve), for a matrix on several processes. Each gives its own rows of A, b and x, and
    /// the same settings, and all get the same report. A preconditioner `m` that you keep replaces that of the settings.
    ///
    /// Multigrid is of the whole matrix, and incomplete factors are of each process's own columns. Direct factors
    /// are made on the first process, where [`auto`](Self::auto) brings at most 20 million entries.
    pub fn solve_across<'b, T: Scalar, X: Indices>(
        &mut self,
        a: &Csr<T, X>,
        halo: &Halo,
        m: Option<&mut dyn Operator<T>>,
        b: impl Into<Slice<'b, T>>,
        x: impl Into<SliceMut<'b, T>>,
    ) -> Result<SolveReport> {
        let (b, x, rows, processes) = (b.into(), x.into(), a.shape().0, halo.processes().clone());
        let checked = halo.check("solve", a).and(self.check(
            (rows, rows),
            m.as_ref().map(|m| m.shape()),
            b,
            &x,
        ));
        let on_device = a.device().check_holds("solve", "the matrix", &[("b", b.device())]);
        processes.together("solve", checked.and(on_device))?;
        let given = self.global_sum.replace(Box::new(move |mut sums: SliceMut<'_, f64>| {
            let mut numbers = sums.as_slice().to_vec()?;
            processes.sum_each(&mut numbers)?;
            sums.copy_from(&numbers[..])
        }));
        let report = match m {
            Some(m) => {
                operator(a, halo).and_then(|mut a| self.run(&mut *a, Some(("custom", m)), b, x))
            }
            None => self.run_across(a, halo, b, x),
        };
        self.global_sum = given;
        report
    }

    fn run_across<T: Scalar, X: Indices>(
        &mut self,
        a: &Csr<T, X>,
        halo: &Halo,
        b: Slice<'_, T>,
        x: SliceMut<'_, T>,
    ) -> Result<SolveReport> {
        if self.chooses() {
            return self.search(a.into(), halo, b, x);
        }
        let m: Option<(_, &mut dyn Operator<T>)> = match self.preconditioner {
            Preconditioner::Ilu0 => {
                Some(("ilu0", &mut Factorisation::ilu0().of_own_block(a, halo)?))
            }
            Preconditioner::Ic0 => Some(("ic0", &mut Factorisation::ic0().of_own_block(a, halo)?)),
            Preconditioner::Amg => Some(("amg", &mut Multigrid::across(a, halo, 1, None)?)),
            Preconditioner::None | Preconditioner::Jacobi => None,
        };
        self.run(&mut *operator(a, halo)?, m, b, x)
    }
}
