//! The sampled product on the CPU. Threads take equally many entries, so they share a hub.

use crate::base::{Element, Scalar, scaled};
use crate::cpu::simd::vectorised;
use crate::cpu::split::{self, GRAIN};
use crate::format::DenseView;
use crate::ops::product::graph::{Edges, dot};

pub fn sample<S: Element>(
    [alpha, beta]: [S::Accumulator; 2],
    u: DenseView<'_, S>,
    v: DenseView<'_, S>,
    a: Edges<'_>,
    values: &mut [S::Accumulator],
) {
    let width = u.shape().1;
    if alpha == Scalar::ZERO || width == 0 {
        return values.iter_mut().for_each(|value| *value = scaled(beta, *value));
    }
    let (a, u_items, v_items) = (a.host(), u.values.host(), v.values.host());
    let (u_leading, v_leading) = (u.frame.leading, v.frame.leading);
    split::in_pieces(values, (16 * GRAIN).div_ceil(width.max(16)), &|first, values| {
        vectorised(
            #[inline(always)]
            || {
                let (mut row, mut end) = (a.row_of(first), first);
                let mut own = &u_items[..0];
                for (at, value) in (first..).zip(values) {
                    while at >= end {
                        (own, end) = (&u_items[row * u_leading..][..width], a.start(row + 1));
                        row += 1;
                    }
                    a.foresee(at, v_items, v_leading, width);
                    let other = &v_items[a.column(at) * v_leading..][..width];
                    *value = alpha * dot(own, other) + scaled(beta, *value);
                }
            },
        );
    });
}
