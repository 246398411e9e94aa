//! LU with partial pivoting, in the order of COLAMD.
//!
//! faer stores by columns, so it factors B = Aᵀ. Whatever the pivots, L and U fit in the patterns of
//! the factors H and R of B's QR factorisation (George and Ng). Those bound the work and the memory.

use faer::dyn_stack::{MemStack, StackReq};
use faer::sparse::linalg::lu::{simplicial, supernodal};
use faer::sparse::linalg::{LuError, qr};
use faer::{Conj, MatMut, Par};

use crate::matrix::Matrix;
use crate::number::Number;
use crate::order::Order;
use crate::stretch::stretched;
use crate::{Fault, Limits, Result, System, copied, filled, no_room, threads_for, workspace};

/// Dense blocks pay once each entry of the factors takes part in so many products.
const SUPERNODAL_ABOVE: f64 = 20.0;

pub struct Lu<T> {
    rows: Order,
    columns: Order,
    factors: Storage<T>,
}

enum Storage<T> {
    Simplicial(Box<simplicial::SimplicialLu<usize, T>>),
    Supernodal(Box<supernodal::SupernodalLu<usize, T>>),
}

/// The most entries in each column of L, given the place of the first entry of each of B's rows.
fn heights(first_columns: &[usize], parents: &[isize]) -> Result<Vec<usize>> {
    let mut heights = filled(parents.len(), 0_usize)?;
    first_columns.iter().for_each(|&column| heights[column] += 1);
    for (column, &parent) in parents.iter().enumerate().filter(|it| *it.1 >= 0) {
        heights[parent as usize] += heights[column].saturating_sub(1);
    }
    Ok(heights)
}

impl<T: Number> Lu<T> {
    /// The pattern must not be singular. A zero pivot is no error: it makes solutions infinite or NaN.
    pub fn new(a: &Matrix<T>, limits: Limits) -> Result<Self> {
        match stretched(a)? {
            None => Self::in_order(a, Order::of_columns(a.transposed().symbolic())?, limits),
            Some((a, order)) => Self::in_order(&a, order, limits),
        }
    }

    fn in_order(a: &Matrix<T>, columns: Order, limits: Limits) -> Result<Self> {
        let (n, image) = (a.size(), a.transpose()?);
        let (b, by_rows, order) = (a.transposed(), image.transposed(), columns.view());
        let mut memory = workspace(StackReq::any_of(&[
            qr::column_counts_aat_scratch::<usize>(n, n),
            qr::supernodal::factorize_supernodal_symbolic_qr_scratch::<usize>(n, n),
            supernodal::factorize_supernodal_symbolic_lu_scratch::<usize>(n, n),
            simplicial::factorize_simplicial_numeric_lu_scratch::<usize, T>(n, n),
        ]))?;
        let stack = MemStack::new(&mut memory);
        let (mut parents, mut sequence) = (filled(n, 0)?, filled(n, 0)?);
        let tree = qr::col_etree(b.symbolic(), Some(order), &mut parents, stack);
        qr::postorder(&mut sequence, tree, stack);
        let (mut widths, mut firsts) = (filled(n, 0)?, filled(n, 0)?);
        let pattern = by_rows.symbolic();
        qr::column_counts_ata(
            &mut widths,
            &mut firsts,
            pattern,
            Some(order),
            tree,
            &sequence,
            stack,
        );

        let heights = heights(&firsts, tree.into_inner())?;
        let front = |column: usize| heights[column] as f64 * widths[column] as f64;
        let products: f64 = (0..n).map(front).sum();
        let entries: f64 = heights.iter().chain(&widths).map(|&count| count as f64).sum();
        let (flops, bytes) = (T::FLOPS * products, entries * size_of::<(usize, T)>() as f64);
        limits.admit(flops, bytes)?;

        let fault = |error| match error {
            LuError::SymbolicSingular { index } => Fault::StructurallySingular(columns.0[index]),
            LuError::Generic(error) => no_room(bytes)(error),
        };
        let mut rows = Order::blank(n)?;
        if products <= SUPERNODAL_ABOVE * entries {
            let mut lu = Box::default();
            simplicial::factorize_simplicial_numeric_lu(
                &mut rows.0,
                &mut rows.1,
                &mut lu,
                b,
                order,
                stack,
            )
            .map_err(fault)?;
            return Ok(Self { rows, columns, factors: Storage::Simplicial(lu) });
        }

        // faer holds each supernode's update until it ends. Only the analysis for QR tells where the
        // supernodes are, so that is run if an update for every column would not fit.
        let with_updates = |items: f64| bytes + items * size_of::<T>() as f64;
        let (pattern, relaxed) = (b.symbolic(), Default::default());
        if with_updates(products) > limits.bytes {
            let firsts = copied(&firsts)?;
            let qr = qr::supernodal::factorize_supernodal_symbolic_qr(
                pattern,
                Some(order),
                firsts,
                tree,
                &widths,
                stack,
                relaxed,
            )
            .map_err(no_room(bytes))?;
            let updates = qr.R_adjoint().supernode_end().iter().map(|&end| front(end - 1));
            limits.admit(flops, with_updates(updates.sum()))?;
        }
        let symbolic = supernodal::factorize_supernodal_symbolic_lu(
            pattern,
            Some(order),
            &firsts,
            tree,
            &widths,
            stack,
            relaxed,
        )
        .map_err(no_room(bytes))?;
        let (mut lu, tuning) = (Box::default(), Default::default());
        let mut memory = workspace(
            supernodal::factorize_supernodal_numeric_lu_scratch::<usize, T>(&symbolic, tuning),
        )?;
        let (threads, stack) = (threads_for(flops), MemStack::new(&mut memory));
        supernodal::factorize_supernodal_numeric_lu(
            &mut rows.0,
            &mut rows.1,
            &mut lu,
            b,
            by_rows,
            order,
            &symbolic,
            threads,
            stack,
            Default::default(),
        )
        .map_err(fault)?;
        Ok(Self { rows, columns, factors: Storage::Supernodal(lu) })
    }

    /// The number of unknowns, which stretching may have raised.
    pub fn size(&self) -> usize {
        self.rows.0.len()
    }

    pub fn solve(&self, system: System, x: MatMut<'_, T>) -> Result<()> {
        let need = supernodal::solve_in_place_scratch::<usize, T>(x.nrows(), x.ncols(), Par::Seq);
        let mut memory = workspace(need)?;
        let (stack, conj) =
            (MemStack::new(&mut memory), if system.conjugated { Conj::Yes } else { Conj::No });
        let (rows, columns) = (self.rows.view(), self.columns.view());
        match (&self.factors, system.transposed) {
            (Storage::Simplicial(lu), true) => {
                lu.solve_in_place_with_conj(rows, columns, conj, x, Par::Seq, stack)
            }
            (Storage::Supernodal(lu), true) => {
                lu.solve_in_place_with_conj(rows, columns, conj, x, Par::Seq, stack)
            }
            (Storage::Simplicial(lu), false) => {
                lu.solve_transpose_in_place_with_conj(rows, columns, conj, x, Par::Seq, stack)
            }
            (Storage::Supernodal(lu), false) => {
                lu.solve_transpose_in_place_with_conj(rows, columns, conj, x, Par::Seq, stack)
            }
        }
        Ok(())
    }
}
