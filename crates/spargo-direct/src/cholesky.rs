//! A = L·Lᴴ, in the order of approximate minimum degree.

use faer::dyn_stack::MemStack;
use faer::perm::PermRef;
use faer::sparse::linalg::amd;
use faer::sparse::linalg::cholesky::{
    LltRef, SymbolicCholesky, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::{Conj, MatMut, Par, Side};

use crate::matrix::Matrix;
use crate::number::Number;
use crate::{Limits, Result, System, filled, no_room, threads_for, workspace};

/// The factor of Aᵀ, which is the conjugate of A.
pub struct Cholesky<T> {
    symbolic: SymbolicCholesky<usize>,
    values: Vec<T>,
}

impl<T: Number> Cholesky<T> {
    /// None if the matrix turns out not to be positive definite.
    pub fn new(a: &Matrix<T>, limits: Limits) -> Result<Option<Self>> {
        let (n, a) = (a.size(), a.transposed());
        let (pattern, entries) = (a.symbolic(), a.val().len());
        let (mut order, mut places) = (filled(n, 0)?, filled(n, 0)?);
        let counts = {
            let mut memory = workspace(amd::order_scratch::<usize>(n, entries))?;
            let stack = MemStack::new(&mut memory);
            amd::order(&mut order, &mut places, pattern, Default::default(), stack)
                .map_err(no_room(size_of_val(a.val()) as f64))?
        };
        // The ordering's counts come first, since the exact analysis takes a step for each entry of L.
        let flops = T::FLOPS * (counts.n_mult_subs_ldl + counts.n_div + n as f64);
        let bytes = (counts.n_div + n as f64) * size_of::<T>() as f64;
        limits.admit(flops, bytes)?;

        let order = SymmetricOrdering::Custom(PermRef::new_checked(&order, &places, n));
        let symbolic = factorize_symbolic_cholesky(pattern, Side::Lower, order, Default::default())
            .map_err(no_room(bytes))?;
        let threads = threads_for(flops);
        let need = symbolic.factorize_numeric_llt_scratch::<T>(threads, Default::default());
        limits.admit(flops, (symbolic.len_val() * size_of::<T>() + need.size_bytes()) as f64)?;

        let (mut values, mut memory) =
            (filled(symbolic.len_val(), T::default())?, workspace(need)?);
        let (stack, no_shift) = (MemStack::new(&mut memory), Default::default());
        let is_definite = symbolic
            .factorize_numeric_llt(
                &mut values,
                a,
                Side::Lower,
                no_shift,
                threads,
                stack,
                Default::default(),
            )
            .is_ok();
        Ok(is_definite.then_some(Self { symbolic, values }))
    }

    pub fn solve(&self, system: System, x: MatMut<'_, T>) -> Result<()> {
        let conj = if system.transposed == system.conjugated { Conj::Yes } else { Conj::No };
        let mut memory = workspace(self.symbolic.solve_in_place_scratch::<T>(x.ncols(), Par::Seq))?;
        let factor = LltRef::new(&self.symbolic, &self.values);
        factor.solve_in_place_with_conj(conj, x, Par::Seq, MemStack::new(&mut memory));
        Ok(())
    }
}
