//! LU with partial pivoting, in the order of COLAMD.
//!
//! faer stores by columns, so it factors B = Aᵀ. Whatever the pivots, L and U fit in the patterns of
//! the factors H and R of B's QR factorisation (George and Ng). Those bound the work and the memory.

use faer::dyn_stack::{MemStack, StackReq};
use faer::perm::PermRef;
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::lu::{simplicial, supernodal};
use faer::sparse::linalg::{LuError, colamd, qr};
use faer::{Conj, MatMut, Par};

use crate::matrix::Matrix;
use crate::number::Number;
use crate::stretch::{dense_above, stretched};
use crate::{Fault, Limits, Result, System, copied, filled, no_room, threads_for, workspace};

/// Dense blocks pay once each entry of the factors takes part in so many products.
const SUPERNODAL_ABOVE: f64 = 20.0;

type Pattern<'a> = SymbolicSparseColMatRef<'a, usize>;

pub struct Lu<T> {
    rows: Order,
    columns: Order,
    factors: Storage<T>,
}

enum Storage<T> {
    Simplicial(Box<simplicial::SimplicialLu<usize, T>>),
    Supernodal(Box<supernodal::SupernodalLu<usize, T>>),
}

/// A permutation and its inverse.
struct Order(Vec<usize>, Vec<usize>);

impl Order {
    fn blank(n: usize) -> Result<Self> {
        Ok(Self(filled(n, 0)?, filled(n, 0)?))
    }

    fn view(&self) -> PermRef<'_, usize> {
        PermRef::new_checked(&self.0, &self.1, self.0.len())
    }

    /// An order of the columns that keeps the fill low, and each subtree of the elimination together.
    fn of_columns(b: Pattern<'_>) -> Result<Self> {
        let (n, entries) = (b.ncols(), b.row_idx().len());
        let need = colamd::order_scratch::<usize>(n, n, entries).or(StackReq::new::<usize>(3 * n));
        let (mut order, mut memory) = (Self::blank(n)?, workspace(need)?);
        let stack = MemStack::new(&mut memory);
        let share = dense_above(n) as f64 / n as f64;
        let control = colamd::Control { dense_row: share, dense_col: share, aggressive: true };
        colamd::order(&mut order.0, &mut order.1, b, control, stack)
            .map_err(no_room(need.size_bytes() as f64))?;

        let (mut parents, mut sequence) = (filled(n, 0)?, filled(n, 0)?);
        let tree = qr::col_etree(b, Some(order.view()), &mut parents, stack);
        qr::postorder(&mut sequence, tree, stack);
        for (place, column) in sequence.iter_mut().enumerate() {
            *column = order.0[*column];
            order.1[*column] = place;
        }
        Ok(Self(sequence, order.1))
    }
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
        let order = Order::of_columns(a.transposed().symbolic())?;
        match stretched(a, &order.0)? {
            None => Self::in_order(a, order, limits),
            Some(a) => Self::in_order(&a, Order::of_columns(a.transposed().symbolic())?, limits),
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
