//! The benchmark of the product with a dense matrix.
//!
//! The columns of X are unequal multiples of one vector x, so a weighted sum of Y's must be A·x.
//! That checks gigabytes of output on their device.

use std::cell::RefCell;

use anyhow::Result;
use clap::{Args, ValueEnum};
use spargo::internal::in_other_layout;
use spargo::{Csr, Dense, Layout, Op, Scalar, Slice, Vector, axpby};

use super::clock::{Contender, race};
use super::report::Measurement;
use super::spmv::{Reference, varied};
use super::{Arena, bytes_of};

/// The dense operands of `spmm`.
#[derive(Args)]
pub struct Batches {
    /// The columns of X and Y in spmm
    #[arg(long, value_name = "K", value_delimiter = ',', default_value = "8,32,128", value_parser = clap::value_parser!(u16).range(1..))]
    columns: Vec<u16>,
    /// The order of X and Y in spmm
    #[arg(long, value_delimiter = ',', default_value = "row,col")]
    layout: Vec<Order>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Order {
    Row,
    Col,
}

impl Batches {
    pub fn measure<T: Scalar>(&self, arena: &Arena, host: &Csr<T>) -> Result<Vec<Measurement>> {
        let x = varied(host.shape().1);
        let expected = Reference::of(host, Op::None, &x)?;
        let (a, x) = (host.to_device(&arena.device)?, Vector::from_slice(&arena.device, &x)?);
        let cases = self
            .layout
            .iter()
            .flat_map(|&order| self.columns.iter().map(move |&k| (k.into(), order)));
        cases.map(|case| measure(arena, &a, x.as_slice(), &expected, case)).collect()
    }
}

fn measure<T: Scalar>(
    arena: &Arena,
    a: &Csr<T>,
    column: Slice<'_, T>,
    expected: &Reference,
    (k, order): (usize, Order),
) -> Result<Measurement> {
    let (device, (rows, cols)) = (&arena.device, a.shape());
    let weight = |j: usize| 1.0 + j as f64 / k as f64;
    let mut x = Dense::zeros(device, (cols, k), Layout::ColumnMajor)?;
    for j in 0..k {
        axpby(
            T::from_re_im(weight(j), 0.0),
            column,
            T::ZERO,
            x.values_mut().slice(j * cols..(j + 1) * cols),
        )?;
    }
    if order == Order::Row {
        x = in_other_layout(x.view(), false)?;
    }
    let (x, y) = (&x, &RefCell::new(Dense::zeros(device, (rows, k), x.layout())?));

    let ours: Contender =
        Box::new(|| Ok(spargo::spmm(Op::None, T::ONE, a, x, T::ZERO, &mut *y.borrow_mut())?));
    let mut entrants = vec![("spargo", ours)];
    if let Some(cusparse) = &arena.cusparse {
        entrants.extend(cusparse.dense_products(a, x, y)?);
    }
    let (sum, squares) = (
        &RefCell::new(Vector::zeros(device, rows)?),
        (0..k).map(|j| weight(j).powi(2)).sum::<f64>(),
    );
    for (name, product) in &mut entrants {
        let mut summed: Contender = Box::new(|| {
            // No contender may pass on what the last one wrote.
            let poison = T::from_re_im(f64::NAN, 0.0);
            y.borrow_mut().values_mut().copy_from(&Vector::filled(device, rows * k, poison)?)?;
            product()?;
            let y = y.borrow();
            let copy =
                (order == Order::Row).then(|| in_other_layout(y.view(), false)).transpose()?;
            (0..k).try_for_each(|j| {
                let column = copy.as_ref().unwrap_or(&y).values().slice(j * rows..(j + 1) * rows);
                let (share, kept) = (
                    T::from_re_im(weight(j) / squares, 0.0),
                    if j == 0 { T::ZERO } else { T::ONE },
                );
                Ok(axpby(share, column, kept, &mut *sum.borrow_mut())?)
            })
        });
        expected.check(name, &mut summed, sum)?;
    }

    let (names, mut contenders): (Vec<_>, Vec<_>) = entrants.into_iter().unzip();
    let times = race(device, &mut contenders)?;
    let best = times.iter().zip(names).skip(1).min_by(|a, b| a.0.total_cmp(b.0));
    let (case, bytes) =
        (if order == Order::Row { "row" } else { "col" }, (rows + cols) * k * size_of::<T>());
    let mut measurement = Measurement::new(
        format!("{k}, {case}"),
        times[0],
        bytes_of(a) + bytes,
        best.map(|best| *best.0),
    );
    measurement.remark = best.map_or("", |best| best.1).into();
    Ok(measurement)
}
