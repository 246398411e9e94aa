//! The benchmark of the product with a dense matrix.
//!
//! The columns of X are unequal multiples of one vector x, so a weighted sum of Y's must be A·x.
//! That checks gigabytes of output on their device.

use std::cell::RefCell;

use anyhow::Result;
use spargo::{Layout, Op};
use spargo_dyn::{Dense, Matrix, Vector, axpby, spmm};

use crate::arena::Arena;
use crate::clock::{Contender, race};
use crate::measurement::Measurement;
use crate::reference::{Reference, poison};

pub fn measure(
    arena: &Arena,
    host: &Matrix,
    operands: &[(usize, Layout)],
) -> Result<Vec<Measurement>> {
    let (reference, a) =
        (Reference::of(host, Op::None, &arena.device)?, host.clone().into_device(&arena.device)?);
    operands.iter().map(|&operand| measure_one(arena, &a, &reference, operand)).collect()
}

fn measure_one(
    arena: &Arena,
    a: &Matrix,
    reference: &Reference,
    (k, layout): (usize, Layout),
) -> Result<Measurement> {
    let (device, (rows, cols), is_by_rows) = (&arena.device, a.shape(), layout == Layout::RowMajor);
    let weight = |j: usize| 1.0 + j as f64 / k as f64;
    let mut x = Vector::zeros(device, a.dtype(), cols * k)?;
    for j in 0..k {
        axpby(
            weight(j).into(),
            reference.x.as_slice(),
            0.0.into(),
            x.as_mut_slice().slice(j * cols..(j + 1) * cols),
        )?;
    }
    if is_by_rows {
        x = Dense::packed((cols, k), Layout::ColumnMajor, x.as_slice()).in_other_layout(false)?;
    }
    let (x, y) = (
        Dense::packed((cols, k), layout, x.as_slice()),
        &RefCell::new(Vector::zeros(device, a.dtype(), rows * k)?),
    );

    let ours: Contender = Box::new(|| {
        let mut y = y.borrow_mut();
        Ok(spmm(
            Op::None,
            1.0.into(),
            a.view(),
            x,
            0.0.into(),
            Dense::packed((rows, k), layout, y.as_mut_slice()),
        )?)
    });
    let mut entrants = vec![("spargo", ours)];
    if let Some(cusparse) = &arena.cusparse {
        entrants.extend(cusparse.dense_products(a, x, y)?);
    }
    let squares = (0..k).map(|j| weight(j).powi(2)).sum::<f64>();
    for (name, product) in &mut entrants {
        let mut summed: Contender = Box::new(|| {
            poison(&mut y.borrow_mut())?;
            product()?;
            let (y, mut sum) = (y.borrow(), reference.y.borrow_mut());
            let copy = is_by_rows
                .then(|| Dense::packed((rows, k), layout, y.as_slice()).in_other_layout(false))
                .transpose()?;
            (0..k).try_for_each(|j| {
                let column = copy.as_ref().unwrap_or(&y).as_slice().slice(j * rows..(j + 1) * rows);
                Ok(axpby(
                    (weight(j) / squares).into(),
                    column,
                    f64::from(j > 0).into(),
                    sum.as_mut_slice(),
                )?)
            })
        });
        reference.check(name, &mut summed)?;
    }

    let (names, mut contenders): (Vec<_>, Vec<_>) = entrants.into_iter().unzip();
    let times = race(device, &mut contenders)?;
    let best = times.iter().zip(names).skip(1).min_by(|a, b| a.0.total_cmp(b.0));
    let case = format!("{k}, {}", if is_by_rows { "row" } else { "col" });
    let measurement = Measurement::new(
        case,
        times[0],
        a.bytes() + k * reference.bytes(),
        best.map(|best| *best.0),
    );
    Ok(Measurement { remark: best.map_or("", |best| best.1).into(), ..measurement })
}
