//! The block product on the CPU.

mod rows;

use rayon::prelude::*;

use self::rows::Product;
use crate::base::{Indices, Result, Scalar, scaled};
use crate::cpu::split::{self, GRAIN, take};
use crate::cpu::{memory, threads};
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
    split::map(parts.collect(), |(rows, y)| product.run(rows, y));
}

/// The first part of the rows adds to y itself, and each other part to a vector of its own.
fn scatter<T: Scalar, X: Indices>(product: &Product<'_, T, X>, y: &mut [T]) -> Result<()> {
    // A sum costs about as much to clear and add as a value does to multiply.
    let count = split::part_count(product.values.len(), 1)
        .min(1 + product.values.len() / (4 * y.len().max(1)));
    let mut others =
        (1..count).map(|_| memory::zeroed(y.len())).collect::<Result<Vec<Vec<T>>>>()?;
    let sums = std::iter::once(&mut *y).chain(others.iter_mut().map(Vec::as_mut_slice));
    split::map(product.parts(count).into_iter().zip(sums).collect(), |(rows, sums)| {
        product.run(rows, sums)
    });
    if !others.is_empty() {
        let add = |(index, y): (usize, &mut [T])| {
            for sums in &others {
                y.iter_mut().zip(&sums[index * GRAIN..]).for_each(|(y, &sum)| *y += sum);
            }
        };
        threads::install(|| y.par_chunks_mut(GRAIN).enumerate().for_each(add));
    }
    Ok(())
}
