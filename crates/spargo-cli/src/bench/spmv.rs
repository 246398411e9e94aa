//! The product's benchmark.

use std::cell::RefCell;

use anyhow::{Result, bail};
use serde_json::json;
use spargo::{Complex, Csr, Op, Scalar, SpmvPlan, Vector};

use super::clock::{Contender, race};
use super::report::Measurement;
use super::{Arena, bytes_of};

pub fn measure<T: Scalar>(arena: &Arena, host: &Csr<T>, op: Op) -> Result<Vec<Measurement>> {
    let device = &arena.device;
    let (y_len, x_len) =
        if op == Op::None { host.shape() } else { (host.shape().1, host.shape().0) };
    let x = varied(x_len);
    let expected = Reference::of(host, op, &x)?;
    let (a, x, y) = (
        &host.to_device(device)?,
        &Vector::from_slice(device, &x)?,
        &RefCell::new(Vector::zeros(device, y_len)?),
    );

    let mut plan = SpmvPlan::with_op(a, op)?;
    let (strategy, plan_bytes) = (plan.strategy(), plan.bytes());
    let mut contenders: Vec<Contender> = vec![
        Box::new(move || Ok(plan.run(T::ONE, a, x, T::ZERO, &mut *y.borrow_mut())?)),
        Box::new(|| Ok(spargo::spmv(op, T::ONE, a, x, T::ZERO, &mut *y.borrow_mut())?)),
    ];
    if let Some(cusparse) = &arena.cusparse {
        contenders.extend(cusparse.products(op, a, x, y)?);
    }
    for (index, contender) in contenders.iter_mut().enumerate() {
        expected.check(
            ["spargo's plan", "spargo"].get(index).unwrap_or(&"cuSPARSE"),
            contender,
            y,
        )?;
    }
    contenders.push(Box::new(|| Ok(SpmvPlan::with_op(a, op).map(drop)?)));

    let times = race(device, &mut contenders)?;
    let [planned, unplanned, ref peers @ .., analysis] = times[..] else {
        unreachable!("three contenders are ours")
    };
    let peer = peers.iter().copied().reduce(f64::min);
    let bytes = bytes_of(a) + (x_len + y_len) * size_of::<T>();

    let mut with_plan = Measurement::new("plan", planned, bytes, peer);
    let (products, per_entry) = (analysis / planned, plan_bytes as f64 / a.nnz().max(1) as f64);
    with_plan.remark =
        format!("{strategy}; analysis {products:.1} products, {per_entry:.2} B/entry");
    let details = [
        ("strategy", json!(strategy)),
        ("analysis_seconds", json!(analysis)),
        ("plan_bytes", json!(plan_bytes)),
    ];
    with_plan.details.extend(details.map(|(name, value)| (name.into(), value)));
    Ok(vec![with_plan, Measurement::new("no plan", unplanned, bytes, peer)])
}

/// Values in [-1, 1) with no short period.
pub fn varied<T: Scalar>(len: usize) -> Vec<T> {
    let part = |index: usize, step: f64| (index as f64 * step).fract() * 2.0 - 1.0;
    (0..len)
        .map(|index| T::from_parts(part(index, 0.618_033_988_749), part(index, 0.414_213_562_373)))
        .collect()
}

/// A product by the plainest loop, with the size of each sum's terms.
pub struct Reference(Vec<(Complex<f64>, f64)>);

impl Reference {
    pub fn of<T: Scalar>(a: &Csr<T>, op: Op, x: &[T]) -> Result<Self> {
        let pattern = a.pattern();
        let (Some(offsets), Some(columns), Some(values)) =
            (pattern.offsets().as_host(), pattern.columns().as_host(), a.values().as_host())
        else {
            bail!("the reference product needs a matrix on the CPU");
        };
        let mut y =
            vec![(Complex::ZERO, 0.0); if op == Op::None { a.shape().0 } else { a.shape().1 }];
        for (row, ends) in offsets.windows(2).enumerate() {
            for at in ends[0] as usize..ends[1] as usize {
                let (to, from) = if op == Op::None {
                    (row, columns[at] as usize)
                } else {
                    (columns[at] as usize, row)
                };
                let term = widen(values[at]) * widen(x[from]);
                y[to] = (y[to].0 + term, y[to].1 + term.l1_norm());
            }
        }
        Ok(Self(y))
    }

    /// Runs a product over a poisoned `y`, and compares.
    pub fn check<T: Scalar>(
        &self,
        who: &str,
        product: &mut Contender<'_>,
        y: &RefCell<Vector<T>>,
    ) -> Result<()> {
        let poison = vec![T::from_parts(f64::NAN, f64::NAN); y.borrow().len()];
        y.borrow_mut().as_slice_mut().copy_from(&poison)?;
        product()?;
        let single = size_of::<T::Real>() == 4;
        let (epsilon, tiny) = if single {
            (f32::EPSILON.into(), f32::MIN_POSITIVE.into())
        } else {
            (f64::EPSILON, f64::MIN_POSITIVE)
        };
        for (index, (found, &(expected, size))) in
            y.borrow().to_vec()?.into_iter().zip(&self.0).enumerate()
        {
            let is_close = (widen(found) - expected).l1_norm() <= 128.0 * epsilon * size + tiny;
            if size.is_finite() && !is_close {
                bail!("{who} gave y[{index}] = {found:?}, not {expected}");
            }
        }
        Ok(())
    }
}

fn widen<T: Scalar>(value: T) -> Complex<f64> {
    let (re, im) = value.to_parts();
    Complex::new(re, im)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_or_missing_result_fails_the_check() {
        let a = Csr::<f64>::new((1, 2), vec![0, 2], vec![0, 1], vec![1.0, 2.0]).unwrap();
        let (expected, y) =
            (Reference::of(&a, Op::None, &[3.0, 4.0]).unwrap(), RefCell::new(vec![11.0].into()));
        let passes = |result: Option<f64>| {
            let mut product: Contender = Box::new(|| {
                result.into_iter().for_each(|result| *y.borrow_mut() = vec![result].into());
                Ok(())
            });
            expected.check("it", &mut product, &y).is_ok()
        };
        assert_eq!([None, Some(11.000_000_001), Some(11.0)].map(passes), [false, false, true]);
    }
}
