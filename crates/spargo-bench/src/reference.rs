//! A product by the plainest loop, which every contender must match.

use std::cell::RefCell;

use anyhow::{Result, bail};
use spargo::{Device, Op};
use spargo_dyn::{Matrix, Number, Vector};

use crate::clock::Contender;

pub struct Reference {
    /// Values in [-1, 1) with no short period.
    pub x: Vector,
    /// Where contenders write.
    pub y: RefCell<Vector>,
    /// Each sum, and the size of its terms.
    expected: Vec<(Number, f64)>,
}

impl Reference {
    /// For op(A)·x on `device`. The matrix is on the CPU.
    pub fn of(a: &Matrix, op: Op, device: &Device) -> Result<Self> {
        let (rows, (x_len, y_len)) =
            (a.host_rows()?, if op == Op::None { (a.shape().1, a.shape().0) } else { a.shape() });
        let part = |index: usize, step: f64| (index as f64 * step).fract() * 2.0 - 1.0;
        let varied = (0..x_len)
            .map(|at| Number::new(part(at, 0.618_033_988_749), part(at, 0.414_213_562_373)));
        let x = Vector::from_numbers(a.dtype(), &varied.collect::<Vec<_>>())?;
        let (rounded, mut expected) = (x.as_slice().numbers()?, vec![(Number::ZERO, 0.0); y_len]);
        for row in 0..a.shape().0 {
            for at in rows.row(row) {
                let (to, from) =
                    if op == Op::None { (row, rows.column(at)) } else { (rows.column(at), row) };
                let term = rows.value(at) * rounded[from];
                expected[to] = (expected[to].0 + term, expected[to].1 + term.l1_norm());
            }
        }
        Ok(Self {
            x: x.into_device(device)?,
            y: Vector::zeros(device, a.dtype(), y_len)?.into(),
            expected,
        })
    }

    /// The size of x and y.
    pub fn bytes(&self) -> usize {
        self.x.as_slice().bytes() + self.y.borrow().as_slice().bytes()
    }

    /// Runs a product over a poisoned y, and compares.
    pub fn check(&self, who: &str, product: &mut Contender<'_>) -> Result<()> {
        poison(&mut self.y.borrow_mut())?;
        product()?;
        let dtype = self.x.as_slice().dtype();
        let tiny = if dtype.is_single() { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        for (index, (found, &(expected, size))) in
            self.y.borrow().as_slice().numbers()?.into_iter().zip(&self.expected).enumerate()
        {
            let is_close = (found - expected).l1_norm() <= 128.0 * dtype.epsilon() * size + tiny;
            if size.is_finite() && !is_close {
                bail!("{who} gave y[{index}] = {found}, not {expected}");
            }
        }
        Ok(())
    }
}

/// Fills an output with NaN, so that no contender passes on what the last one wrote.
pub fn poison(output: &mut Vector) -> Result<()> {
    let items = output.as_slice();
    let nans = Vector::filled(items.device(), items.dtype(), items.len(), f64::NAN.into())?;
    Ok(output.as_mut_slice().copy_from(nans.as_slice())?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain::one_row;

    #[test]
    fn a_wrong_or_missing_result_fails_the_check() {
        let a = one_row(2, &[(0, 11.0)]).into_matrix().unwrap();
        let reference = Reference::of(&a, Op::None, &Device::cpu()).unwrap();
        let passes = |result: Option<f64>| {
            let mut product: Contender = Box::new(|| {
                result
                    .into_iter()
                    .for_each(|result| *reference.y.borrow_mut() = vec![result].into());
                Ok(())
            });
            reference.check("it", &mut product).is_ok()
        };
        assert_eq!([Some(-11.0), None, Some(-11.000_000_001)].map(passes), [true, false, false]);
    }
}
