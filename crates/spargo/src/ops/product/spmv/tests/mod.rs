mod cpu_plans;
mod errors;
mod known_faults;
mod plans;
mod products;
mod sorted_later;

use fastrand::Rng;

use crate::testing::{Sample, assert_same, real, small_values};
use crate::{Coefficient, CsrView, Indices, Op, Scalar, SpmvPlan, Structure, Vector, spmv};

const OPS: [Op; 3] = [Op::None, Op::Transpose, Op::ConjugateTranspose];

/// The definition: expand the structure, apply the op, multiply entry by entry.
fn oracle<T: Scalar>(
    op: Op,
    structure: Structure,
    alpha: T,
    a: &Sample<T>,
    x: &[T],
    beta: T,
    y: &[T],
) -> Vec<T> {
    let mut y: Vec<T> =
        y.iter().map(|&y| if beta == T::ZERO { T::ZERO } else { beta * y }).collect();
    let mut add = |row: usize, column: usize, value: T| match op {
        Op::None => y[row] += alpha * value * x[column],
        Op::Transpose => y[column] += alpha * value * x[row],
        Op::ConjugateTranspose => y[column] += alpha * value.conj() * x[row],
    };
    for (row, column, value) in a.entries() {
        add(row, column, value);
        match structure {
            Structure::Symmetric if row != column => add(column, row, value),
            Structure::Hermitian if row != column => add(column, row, value.conj()),
            _ => {}
        }
    }
    y
}

/// The product without a plan, and with one.
fn both_paths<T: Scalar, X: Indices>(
    op: Op,
    alpha: T,
    a: CsrView<'_, T, X>,
    x: &[T],
    beta: T,
    y: &[T],
) -> [Vec<T>; 2] {
    let put = |items: &[T]| Vector::from_slice(a.device(), items).unwrap();
    let (x, mut unplanned, mut planned) = (put(x), put(y), put(y));
    // One path reads α from the device and the other β.
    let scalars = put(&[alpha, beta]);
    let on_device = |at: usize| Coefficient::Device(scalars.as_slice().slice(at..at + 1));
    spmv(op, on_device(0), a, &x, beta, &mut unplanned).unwrap();
    SpmvPlan::with_op(a, op).unwrap().run(alpha, a, &x, on_device(1), &mut planned).unwrap();
    [unplanned, planned].map(|y| y.into_vec().unwrap())
}

/// Checks both paths against the oracle, with random vectors and scalars.
#[track_caller]
fn check<T: Scalar, X: Indices>(
    rng: &mut Rng,
    op: Op,
    sample: &Sample<T>,
    a: CsrView<'_, T, X>,
    name: &str,
) {
    let (y_len, x_len) =
        if op == Op::None { sample.shape } else { (sample.shape.1, sample.shape.0) };
    let alpha = rng.choice([T::ONE, T::from_re_im(-2.0, 1.0)]).unwrap();
    let beta = rng.choice([T::ZERO, T::ONE, T::from_re_im(3.0, -1.0)]).unwrap();
    let x = small_values(rng, x_len);
    let y = if beta == T::ZERO { vec![real(f64::NAN); y_len] } else { small_values(rng, y_len) };
    let expected = oracle(op, a.structure(), alpha, sample, &x, beta, &y);
    for (found, path) in both_paths(op, alpha, a, &x, beta, &y).iter().zip(["no plan", "plan"]) {
        assert_same(
            found,
            &expected,
            (name, path, op, a.structure(), a.pattern().base(), alpha, beta),
        );
    }
}
