//! The passes on the CPU. Each is a few plain loops over a piece that stays in the nearest cache.

use std::mem::take;
use std::ops::Range;

use super::state::{Pass, State, quotient};
use super::workspace::Workspace;
use crate::host::simd::vectorised;
use crate::primitives::sums::{self, LEAF, Sums, inner, narrowed, widened};
use crate::{Complex, Scalar};

/// The vectors that a pass reads. One that it writes, or that the method lacks, is empty.
#[derive(Clone, Copy)]
struct Inputs<'a, T> {
    b: &'a [T],
    r: &'a [T],
    p: &'a [T],
    v: &'a [T],
    d: &'a [T],
    shadow: &'a [T],
    t: &'a [T],
}

/// Runs a pass, and leaves its total in the workspace.
pub fn sweep<T: Scalar>(pass: Pass, workspace: &mut Workspace<'_, T>) {
    let Workspace { b, x, r, p, v, d, shadow, z, t, sums, state } = workspace;
    let state = state.as_slice().host()[0];
    if !state.runs(pass) {
        return;
    }
    let [x, mut r, mut p, mut d, z] =
        [x.reborrow(), r.into(), p.into(), d.into(), z.into()].map(|own| own.host());
    let outputs = match pass {
        Pass::Invert => [take(&mut d), &mut []],
        Pass::Restart => [take(&mut r), take(&mut p)],
        Pass::Project | Pass::BiSmooth => Default::default(),
        Pass::CgDescend | Pass::BiHalve => [take(&mut r), z],
        Pass::CgTurn | Pass::BiTurn => [x, take(&mut p)],
        Pass::BiDescend => [x, take(&mut r)],
    };
    let [v, shadow, t] = [v, shadow, t].map(|own| own.as_slice().host());
    let inputs = Inputs { b: b.host(), r, p, v, d, shadow, t };
    let total = sums::sweep(0..b.len(), outputs, &|range, outputs| {
        vectorised(
            #[inline(always)]
            || leaf(pass, &state, inputs.part(range), outputs),
        )
    });
    sums.as_mut_slice().host().copy_from_slice(&total.0);
}

pub fn absorb<T: Scalar>(pass: Pass, Workspace { sums, state, .. }: &mut Workspace<'_, T>) {
    state.as_mut_slice().host()[0].absorb(pass, bytemuck::cast_slice(sums.as_slice().host())[0]);
}

impl<T> Inputs<'_, T> {
    #[inline(always)]
    fn part(&self, range: Range<usize>) -> Self {
        let Self { b, r, p, v, d, shadow, t } = *self;
        let [b, r, p, v, d, shadow, t] =
            [b, r, p, v, d, shadow, t].map(|all| all.get(range.clone()).unwrap_or(&[]));
        Self { b, r, p, v, d, shadow, t }
    }
}

#[inline(always)]
fn leaf<T: Scalar>(
    pass: Pass,
    state: &State,
    inputs: Inputs<'_, T>,
    outputs: [&mut [T]; 2],
) -> Sums {
    let Inputs { b, r, p, v, d, shadow, t } = inputs;
    let [alpha, beta, omega] = [state.alpha, state.beta, state.omega].map(narrowed::<T>);
    let (scale, room) = (state.scale, &mut None);
    let (mut first, mut second) = (Complex::ZERO, Complex::ZERO);
    match (pass, outputs) {
        (Pass::Invert, [d, _]) => {
            for item in d {
                match widened(*item) {
                    Complex::ZERO => first.re += 1.0,
                    wide if T::DTYPE.is_complex() => *item = narrowed(quotient(Complex::ONE, wide)),
                    wide => *item = T::from_re_im(1.0 / wide.re, 0.0),
                }
            }
        }
        (Pass::Restart, [r, p]) => {
            r.copy_from_slice(b);
            add(r, -T::ONE, v);
            p.copy_from_slice(preconditioned(d, r, room));
            (first, second) = (inner(scale, r, r), inner(scale, r, p));
        }
        (Pass::Project, _) => first = inner(scale, if state.is_cg != 0 { p } else { shadow }, v),
        (Pass::CgDescend, [r, _]) => {
            add(r, -alpha, v);
            first = inner(scale, r, r);
            second = if d.is_empty() { first } else { inner(scale, r, preconditioned(d, r, room)) };
        }
        (Pass::CgTurn, [x, p]) => {
            for ((x, p), &z) in x.iter_mut().zip(p).zip(preconditioned(d, r, room)) {
                (*x, *p) = (*x + alpha * *p, z + beta * *p);
            }
        }
        (Pass::BiHalve, [r, z]) => {
            add(r, -alpha, v);
            multiply(z, d, r);
        }
        (Pass::BiSmooth, _) => (first, second) = (inner(scale, t, t), inner(scale, t, r)),
        (Pass::BiDescend, [x, r]) => {
            add(x, alpha, p);
            add(x, omega, preconditioned(d, r, room));
            add(r, -omega, t);
            (first, second) = (inner(scale, r, r), inner(scale, shadow, r));
        }
        (Pass::BiTurn, [_, p]) => {
            add(p, -omega, preconditioned(d, v, room));
            for (p, &z) in p.iter_mut().zip(preconditioned(d, r, room)) {
                *p = z + beta * *p;
            }
        }
    }
    Sums::pair(first, second)
}

/// y += factor·x
#[inline(always)]
fn add<T: Scalar>(y: &mut [T], factor: T, x: &[T]) {
    for (y, &x) in y.iter_mut().zip(x) {
        *y += factor * x;
    }
}

#[inline(always)]
fn multiply<T: Scalar>(products: &mut [T], d: &[T], items: &[T]) {
    for ((product, &d), &item) in products.iter_mut().zip(d).zip(items) {
        *product = d * item;
    }
}

/// D·items, in `room` if there is a preconditioner.
#[inline(always)]
fn preconditioned<'a, T: Scalar>(
    d: &[T],
    items: &'a [T],
    room: &'a mut Option<[T; LEAF]>,
) -> &'a [T] {
    if d.is_empty() {
        return items;
    }
    let products = &mut room.get_or_insert([T::ZERO; LEAF])[..items.len()];
    multiply(products, d, items);
    products
}
