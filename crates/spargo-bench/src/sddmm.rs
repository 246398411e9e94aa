//! The benchmark of the sampled product.
//!
//! U and V are each a vector times a row of weights, so every entry of the result is a product of three
//! known numbers. That makes gigabytes of input on their device, and checks the output cheaply.

use std::cell::RefCell;

use anyhow::{Result, ensure};
use spargo::{Device, Layout};
use spargo_dyn::{Dense, Matrix, Number, Vector, axpby, sddmm};

use crate::arena::Arena;
use crate::clock::{Contender, race};
use crate::measurement::Measurement;
use crate::reference::poison;

/// Every entry is checked in one of this many rows.
const CHECKED_ROWS: usize = 13;
/// They make the items of U's vector, of V's, and of their weights differ.
const STEPS: [f64; 4] =
    [0.618_033_988_749, 0.414_213_562_373, 0.732_050_807_568, 0.236_067_977_499];

/// A number from 1 to 2, with no short period.
fn varied(at: usize, step: f64) -> f64 {
    1.0 + (at as f64 * step).fract()
}

pub fn measure(
    arena: &Arena,
    host: &Matrix,
    operands: &[(usize, Layout)],
) -> Result<Vec<Measurement>> {
    let a = host.clone().into_device(&arena.device)?;
    let vector = |len: usize, step: f64| {
        let items: Vec<_> = (0..len).map(|at| varied(at, step)).collect();
        Vector::from(items).into_device(&arena.device)?.as_slice().cast(a.dtype())
    };
    let vectors = [vector(a.shape().0, STEPS[0])?, vector(a.shape().1, STEPS[1])?];
    operands.iter().map(|&operand| measure_one(arena, host, &a, &vectors, operand)).collect()
}

/// The vector times k weights.
fn outer(vector: &Vector, (k, layout): (usize, Layout), step: f64) -> Result<Vector> {
    let (items, len) = (vector.as_slice(), vector.as_slice().len());
    let mut columns = Vector::zeros(items.device(), items.dtype(), len * k)?;
    for j in 0..k {
        let column = columns.as_mut_slice().slice(j * len..(j + 1) * len);
        axpby(varied(j, step).into(), items, 0.0.into(), column)?;
    }
    if layout == Layout::ColumnMajor {
        return Ok(columns);
    }
    Ok(Dense::packed((len, k), Layout::ColumnMajor, columns.as_slice()).in_other_layout(false)?)
}

fn measure_one(
    arena: &Arena,
    host: &Matrix,
    a: &Matrix,
    vectors: &[Vector; 2],
    (k, layout): (usize, Layout),
) -> Result<Measurement> {
    let (device, (rows, cols)) = (&arena.device, a.shape());
    let (u, v) =
        (outer(&vectors[0], (k, layout), STEPS[2])?, outer(&vectors[1], (k, layout), STEPS[3])?);
    let bytes = a.bytes() + u.as_slice().bytes() + v.as_slice().bytes();
    let u = Dense::packed((rows, k), layout, u.as_slice());
    let v = Dense::packed((cols, k), layout, v.as_slice());
    let values = &RefCell::new(Vector::zeros(device, a.dtype(), a.nnz())?);

    let ours: Contender = Box::new(|| {
        let mut values = values.borrow_mut();
        Ok(sddmm(1.0.into(), u, v, 0.0.into(), a.pattern().view(), values.as_mut_slice())?)
    });
    let mut entrants = vec![("spargo", ours)];
    if let Some(cusparse) = &arena.cusparse {
        let c = a.with_values(values.borrow().clone())?;
        entrants.push(("cuSPARSE", cusparse.sampled_product(&c, u, v)?));
    }
    for (name, product) in &mut entrants {
        poison(&mut values.borrow_mut())?;
        product()?;
        let found = values.borrow().as_slice().to_device(&Device::cpu())?;
        check(name, &host.with_values(found)?, k)?;
    }
    let mut contenders: Vec<_> = entrants.into_iter().map(|(_, product)| product).collect();
    let times = race(device, &mut contenders)?;
    let case = format!("{k}, {}", if layout == Layout::RowMajor { "row" } else { "col" });
    Ok(Measurement::new(case, times[0], bytes, times.get(1).copied()))
}

fn check(who: &str, found: &Matrix, k: usize) -> Result<()> {
    let weight: f64 = (0..k).map(|j| varied(j, STEPS[2]) * varied(j, STEPS[3])).sum();
    let (rows, tolerance) = (found.host_rows()?, (k + 8) as f64 * found.dtype().epsilon());
    for row in (0..found.shape().0).rev().step_by(CHECKED_ROWS) {
        for at in rows.row(row) {
            let (value, column) = (rows.value(at), rows.column(at));
            let expected = weight * varied(row, STEPS[0]) * varied(column, STEPS[1]);
            ensure!(
                (value - Number::from(expected)).l1_norm() <= tolerance * expected,
                "{who} gave {value} at ({row}, {column}), not {expected}"
            );
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain::one_row;

    #[test]
    fn our_result_passes_the_check_and_a_wrong_one_fails() {
        let a = one_row(5, &[(1, 11.0), (4, 2.0)]).into_matrix().unwrap();
        let operands = [(3, Layout::RowMajor), (9, Layout::ColumnMajor)];
        assert_eq!(measure(&Arena::alone(Device::cpu()), &a, &operands).unwrap().len(), 2);
        assert!(check("it", &a, 3).is_err());
    }
}
