//! The product's benchmark.

use std::cell::RefCell;

use anyhow::{Result, bail};
use rayon::prelude::*;
use serde_json::json;
use spargo::{
    Base, Complex, Csr, I32, I64, I64I32, Index, Indices, Op, Pattern, Scalar, Slice, SpmvPlan,
    Structure, Vector,
};

use super::Arena;
use super::clock::{Contender, race};
use super::plain::Plain;
use super::report::Measurement;
use crate::dispatch::Width;
use crate::terminal;

/// Which product.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    Plain,
    Transposed,
    /// We get the matrix's lower triangle, and the peer gets that and its mirror image.
    Symmetric,
}

pub fn measure<T: Scalar>(
    arena: &Arena,
    host: &Csr<T>,
    product: Product,
    width: Width,
) -> Result<Vec<Measurement>> {
    let op = if product == Product::Transposed { Op::Transpose } else { Op::None };
    let triangle = (product == Product::Symmetric).then(|| lower_triangle(host)).transpose()?;
    let mirrored = triangle.as_ref().map(|half| half.to_device(host.device())?.into_general());
    let mirrored = mirrored.transpose()?;
    let (ours, whole) = (triangle.as_ref().unwrap_or(host), mirrored.as_ref().unwrap_or(host));
    let x = varied(if op == Op::None { host.shape().1 } else { host.shape().0 });
    let job = Job { arena, op, ours, whole, expected: Reference::of(whole, op, &x)?, x };
    match width {
        Width::I32 => job.run::<I32>(),
        Width::I64I32 => job.run::<I64I32>(),
        Width::I64 => job.run::<I64>(),
    }
}

fn lower_triangle<T: Scalar>(a: &Csr<T>) -> Result<Csr<T>> {
    let plain = Plain::of(a)?;
    let rows = (0..).zip(plain.rows()).map(|(row, all)| all.filter(move |entry| entry.0 <= row));
    Ok(Plain::from_rows(a.shape(), rows).into_csr()?.with_structure(Structure::Symmetric)?)
}

struct Job<'a, T: Scalar> {
    arena: &'a Arena,
    op: Op,
    ours: &'a Csr<T>,
    whole: &'a Csr<T>,
    x: Vec<T>,
    expected: Reference,
}

impl<T: Scalar> Job<'_, T> {
    /// The matrix on the device, with other indices.
    fn put<X: Indices>(&self, a: &Csr<T>) -> Result<Csr<T, X>> {
        fn widened<I: Index>(indices: Slice<'_, i32>) -> Vec<I> {
            let indices = indices.as_host().unwrap_or_default();
            indices.par_iter().map(|&index| I::from_usize(index as usize)).collect()
        }
        let (offsets, columns) = (widened(a.pattern().offsets()), widened(a.pattern().columns()));
        let pattern = Pattern::new(a.shape(), Base::Zero, offsets, columns)?;
        let device = &self.arena.device;
        let a_there =
            Csr::from_pattern(pattern.to_device(device)?, Vector::from_slice(device, a.values())?)?;
        Ok(a_there.with_structure(a.structure())?)
    }

    fn run<X: Indices>(&self) -> Result<Vec<Measurement>> {
        let Self { arena, op, .. } = *self;
        let (a, x) = (&self.put::<X>(self.ours)?, &Vector::from_slice(&arena.device, &self.x)?);
        let y = &RefCell::new(Vector::zeros(&arena.device, self.expected.0.len())?);
        let whole = (!std::ptr::eq(self.ours, self.whole))
            .then(|| self.put::<X>(self.whole))
            .transpose()?;
        let mut wide = None;

        let mut plan = SpmvPlan::with_op(a, op)?;
        let (strategy, plan_bytes) = (plan.strategy(), plan.bytes());
        let mut contenders: Vec<Contender> = vec![
            Box::new(move || Ok(plan.run(T::ONE, a, x, T::ZERO, &mut *y.borrow_mut())?)),
            Box::new(|| Ok(spargo::spmv(op, T::ONE, a, x, T::ZERO, &mut *y.borrow_mut())?)),
        ];
        if let Some(cusparse) = &arena.cusparse {
            contenders.extend(match cusparse.products(op, whole.as_ref().unwrap_or(a), x, y) {
                Err(error) if size_of::<X::Offset>() > size_of::<X::Column>() => {
                    terminal::say(format_args!(
                        "with mixed indices {error}; it gets 64-bit columns"
                    ));
                    cusparse.products(op, wide.insert(self.put::<I64>(self.whole)?), x, y)?
                }
                products => products?,
            });
        }
        for (index, contender) in contenders.iter_mut().enumerate() {
            let who = ["spargo's plan", "spargo"].get(index).unwrap_or(&"cuSPARSE");
            self.expected.check(who, contender, y)?;
        }
        contenders.push(Box::new(|| Ok(SpmvPlan::with_op(a, op).map(drop)?)));

        let bytes = (a.shape().0 + 1) * size_of::<X::Offset>()
            + a.nnz() * (size_of::<X::Column>() + size_of::<T>())
            + (x.len() + self.expected.0.len()) * size_of::<T>();
        let per_entry = plan_bytes as f64 / a.nnz().max(1) as f64;
        Ok(summary(&race(&arena.device, &mut contenders)?, bytes, strategy, per_entry))
    }
}

/// The times are those with a plan, without, the peer's, and the analysis's.
fn summary(times: &[f64], bytes: usize, strategy: &str, per_entry: f64) -> Vec<Measurement> {
    let [planned, unplanned, ref peers @ .., analysis] = times[..] else {
        unreachable!("three contenders are ours")
    };
    let peer = peers.iter().copied().reduce(f64::min);
    let break_even = (planned < unplanned).then(|| (analysis / (unplanned - planned)).ceil());

    let mut with_plan = Measurement::new("plan", planned, bytes, peer);
    with_plan.remark = format!(
        "{strategy}; analysis {:.1} products, {per_entry:.2} B/entry, {}",
        analysis / planned,
        break_even.map_or("never repaid".into(), |products| format!("repaid after {products}"))
    );
    let details = [
        ("strategy", json!(strategy)),
        ("analysis_seconds", json!(analysis)),
        ("plan_bytes_per_entry", json!(per_entry)),
        ("products_to_break_even", json!(break_even)),
    ];
    with_plan.details.extend(details.map(|(name, value)| (name.into(), value)));
    vec![with_plan, Measurement::new("no plan", unplanned, bytes, peer)]
}

/// Values in [-1, 1) with no short period.
pub fn varied<T: Scalar>(len: usize) -> Vec<T> {
    let part = |index: usize, step: f64| (index as f64 * step).fract() * 2.0 - 1.0;
    (0..len)
        .map(|index| T::from_re_im(part(index, 0.618_033_988_749), part(index, 0.414_213_562_373)))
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
        let poison = vec![T::from_re_im(f64::NAN, f64::NAN); y.borrow().len()];
        y.borrow_mut().as_mut_slice().copy_from(&poison)?;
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
    let (re, im) = value.to_re_im();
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
