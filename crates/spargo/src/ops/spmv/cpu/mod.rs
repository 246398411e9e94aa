//! The product on the CPU.

mod gather;
mod scatter;

use super::form::{Form, Operands};
use crate::format::Rows;
use crate::primitives::split::{self, GRAIN};
use crate::{Indices, PatternView, Result, Scalar};

pub enum Plan<T> {
    Gather,
    Scatter(scatter::Parts<T>),
}

/// The inputs of a product, in host memory.
struct Product<'a, T, X: Indices> {
    form: Form,
    alpha: T,
    rows: Rows<'a, X>,
    values: &'a [T],
    x: &'a [T],
    beta: T,
}

impl<T: Scalar> Plan<T> {
    pub fn new<X: Indices>(pattern: PatternView<'_, X>, form: Form) -> Result<Self> {
        Ok(if form.scatters {
            Self::Scatter(scatter::Parts::new(pattern, form)?)
        } else {
            Self::Gather
        })
    }

    /// The operands have been checked, against each other and against this plan.
    pub fn run<X: Indices>(&mut self, operands: Operands<'_, T, X>) {
        let Operands { form, alpha, a, x, beta, y } = operands;
        let (alpha, beta, y) = (alpha.host(), beta.host(), y.host());
        let product = Product {
            form,
            alpha,
            rows: a.pattern.host(),
            values: a.values.host(),
            x: x.host(),
            beta,
        };
        match self {
            _ if alpha == T::ZERO => scale(beta, y),
            Self::Gather => product.gather(0, y),
            Self::Scatter(parts) => {
                scale(beta, y);
                parts.run(&product, y);
            }
        }
    }

    pub fn strategy(&self) -> &'static str {
        match self {
            Self::Gather => "rows",
            Self::Scatter(parts) if parts.bytes() == 0 => "scatter",
            Self::Scatter(_) => "scatter, private sums",
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Gather => 0,
            Self::Scatter(parts) => parts.bytes(),
        }
    }
}

/// β·y, which does not depend on y if β is 0.
#[inline]
fn scaled<T: Scalar>(beta: T, y: T) -> T {
    match beta {
        _ if beta == T::ZERO => T::ZERO,
        _ if beta == T::ONE => y,
        _ => beta * y,
    }
}

fn scale<T: Scalar>(beta: T, y: &mut [T]) {
    if beta != T::ONE {
        split::in_pieces(y, 4 * GRAIN, &|_, y| y.iter_mut().for_each(|y| *y = scaled(beta, *y)));
    }
}
