//! The block product on the CPU.

mod rows;

use self::rows::Product;
use crate::base::{Indices, Result, Scalar, scaled};
use crate::cpu::memory;
use crate::cpu::split::{self, GRAIN, take};
use crate::format::BsrView;
use crate::ops::product::spmv::Op;

pub fn multiply<T: Scalar, X: Indices>(
    op: Op,
    alpha: T,
    a: BsrView<'_, T, X>,
    x: &[T],
    beta: T,
    y: &mut [T],
) -> Result<()> {
    let product = Product {
        op,
        alpha,
        blocking: a.blocking,
        a: a.pattern.host(),
        values: a.values.host(),
        x,
        beta,
    };
    if alpha == T::ZERO || op != Op::None {
        y.iter_mut().for_each(|y| *y = scaled(beta, *y));
    }
    match op {
        _ if alpha == T::ZERO => {}
        Op::None => gather(&product, y),
        _ => scatter(&product, y)?,
    }
    Ok(())
}

fn gather<T: Scalar, X: Indices>(product: &Product<'_, T, X>, mut y: &mut [T]) {
    let parts = product
        .parts(split::part_count(product.values.len() + y.len(), 4))
        .into_iter()
        .map(|rows| {
            let len = y.len().min(rows.len() * product.blocking.block.0);
            (rows, take(&mut y, len))
        });
    split::map(parts, |(rows, y)| product.run(rows, y));
}

/// The first part of the rows adds to y itself, and each other part to a vector of its own.
fn scatter<T: Scalar, X: Indices>(product: &Product<'_, T, X>, y: &mut [T]) -> Result<()> {
    // A sum costs about as much to clear and add as a value does to multiply.
    let count = split::part_count(product.values.len(), 1)
        .min(1 + product.values.len() / (4 * y.len().max(1)));
    let len = y.len().max(1);
    let mut others = memory::zeroed((count - 1) * len)?;
    let sums = std::iter::once(&mut *y).chain(others.chunks_mut(len));
    split::map(product.parts(count).into_iter().zip(sums), |(rows, sums)| product.run(rows, sums));
    if !others.is_empty() {
        split::in_pieces(y, GRAIN, &|start, y| {
            for sums in others.chunks(len) {
                y.iter_mut().zip(&sums[start..]).for_each(|(y, &sum)| *y += sum);
            }
        });
    }
    Ok(())
}
