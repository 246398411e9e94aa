//! Applying a function on the CPU.

use super::{Binary, Step};
use crate::base::{Complex, Scalar};
use crate::cpu::split::{self, GRAIN};

#[inline(always)]
fn widened<T: Scalar>(item: T) -> Complex<f64> {
    let (re, im) = item.to_re_im();
    Complex::new(re, im)
}

#[inline(always)]
fn pair<T: Scalar>(function: Binary, a: T, b: T) -> T {
    let (a, b) = (widened(a), widened(b));
    let Complex { re, im } =
        if T::DTYPE.is_complex() { function.of::<true>(a, b) } else { function.of::<false>(a, b) };
    T::from_re_im(re, im)
}

pub fn apply<T: Scalar>(items: &[T], step: Step<'_, T>, results: &mut [T]) {
    split::in_pieces(results, GRAIN, &|first, results| {
        let each = results.iter_mut().zip(&items[first..]);
        match step {
            Step::Alone(function) => each.for_each(|(result, &item)| {
                let Complex { re, im } = match widened(item) {
                    z if T::DTYPE.is_complex() => function.of_complex(z),
                    z => function.of_real(z.re).into(),
                };
                *result = T::from_re_im(re, im);
            }),
            Step::WithNumber(function, number) => {
                each.for_each(|(result, &item)| *result = pair(function, item, number));
            }
            Step::WithItems(function, others) => each
                .zip(&others.host()[first..])
                .for_each(|((result, &item), &other)| *result = pair(function, item, other)),
        }
    });
}
