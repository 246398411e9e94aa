//! The order in which LU eliminates columns.

use faer::dyn_stack::{MemStack, StackReq};
use faer::perm::PermRef;
use faer::sparse::SymbolicSparseColMatRef;
use faer::sparse::linalg::{colamd, qr};

use crate::{Result, filled, no_room, workspace};

type Pattern<'a> = SymbolicSparseColMatRef<'a, usize>;

/// More entries than this make a row or a column dense.
pub fn dense_above(n: usize) -> usize {
    (10 * n.isqrt()).max(128)
}

/// What is at each place, and the place of each.
pub struct Order(pub Vec<usize>, pub Vec<usize>);

impl Order {
    pub fn blank(n: usize) -> Result<Self> {
        Ok(Self(filled(n, 0)?, filled(n, 0)?))
    }

    pub fn of(sequence: Vec<usize>) -> Result<Self> {
        let mut places = filled(sequence.len(), 0)?;
        sequence.iter().enumerate().for_each(|(place, &item)| places[item] = place);
        Ok(Self(sequence, places))
    }

    /// An order that keeps the fill low, and each subtree of the elimination together.
    pub fn of_columns(b: Pattern<'_>) -> Result<Self> {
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
        sequence.iter_mut().for_each(|place| *place = order.0[*place]);
        Self::of(sequence)
    }

    /// The place of each place's parent in the elimination tree. That of a root is past the end.
    pub fn parents(&self, b: Pattern<'_>) -> Result<Vec<usize>> {
        let n = b.ncols();
        let (mut parents, mut memory) =
            (filled(n, 0)?, workspace(qr::col_etree_scratch::<usize>(n, n))?);
        qr::col_etree(b, Some(self.view()), &mut parents, MemStack::new(&mut memory));
        Ok(parents)
    }

    pub fn view(&self) -> PermRef<'_, usize> {
        PermRef::new_checked(&self.0, &self.1, self.0.len())
    }
}
