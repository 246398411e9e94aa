//! Roots that are taken in the order of the nodes, as by Vaněk, Mandel and Brezina.
//!
//! Where that order follows a mesh, they are packed more evenly than those of random priorities, and the solver
//! needs fewer iterations. One pass on one thread is also less work than the rounds on several.

use super::{Aggregates, join};
use crate::algo::reduce::widened;
use crate::base::{Index, Indices, Result, Scalar};
use crate::cpu::memory::zeroed;
use crate::format::Csr;

/// About so many rows are compared with their columns.
const SAMPLES: usize = 1000;
/// The most by which a row's magnitudes may differ from its column's in all, beside a diagonal of 1.
const SKEW: f64 = 0.25;
/// A hub has more than so many times the mean number of links.
const HUB: usize = 4;
/// The links of an even stencil are at least this strong.
const EVEN: f32 = 0.25;

/// How far apart a sweep's roots are.
#[derive(Clone, Copy, PartialEq)]
pub enum Spacing {
    Close,
    /// One link further. Small aggregates make large coarse matrices, which repay their cost only where the
    /// coefficients are rough.
    Wide,
}

impl Spacing {
    /// There is none if the rounds suit A better: a hub would take all its neighbours, and a regular pattern of
    /// roots makes coarse levels unstable under convection.
    pub fn of<T: Scalar, X: Indices>(
        a: &Csr<T, X>,
        links: &Csr<f32, X>,
        is_finest: bool,
    ) -> Option<Self> {
        let (nodes, nnz) = (links.shape().0, links.nnz());
        let has_hub = || {
            links.pattern().view().host().each(0..nodes).any(|row| row.len() * nodes > HUB * nnz)
        };
        if a.device().is_gpu() || has_hub() || !is_nearly_symmetric(a) {
            return None;
        }
        // Each node has a link to itself.
        let is_even = || nnz == a.nnz() && links.values().host().iter().all(|&it| it >= EVEN);
        let has_few_links = nnz <= 3 * nodes || nnz <= 8 * nodes && is_even();
        Some(if is_finest && nodes == a.shape().0 && has_few_links {
            Self::Wide
        } else {
            Self::Close
        })
    }
}

fn is_nearly_symmetric<T: Scalar, X: Indices>(a: &Csr<T, X>) -> bool {
    let (rows, values) = (a.pattern().view().host(), a.values().host());
    let size = |at: usize| widened(values[at]).norm();
    let mirrored = |row: usize, column: usize| {
        let entries = rows.entries(column..column + 1);
        let found =
            rows.columns[entries.clone()].binary_search(&X::Column::from_usize(row + rows.base));
        found.map_or(0.0, |at| size(entries.start + at))
    };
    (0..rows.count()).step_by((rows.count() / SAMPLES) | 1).all(|row| {
        let own = rows.entries(row..row + 1).filter(|&at| rows.column(at) < rows.count());
        own.map(|at| (size(at) - mirrored(row, rows.column(at))).abs()).sum::<f64>() <= SKEW
    })
}

pub fn in_order<X: Indices>(links: &Csr<f32, X>, spacing: Spacing) -> Result<Aggregates> {
    let is_wide = spacing == Spacing::Wide;
    let (rows, (nodes, with_ghosts)) = (links.pattern().view().host(), links.shape());
    let around = |node: usize| rows.entries(node..node + 1).map(|at| rows.column(at));
    let own_around = |node: usize| around(node).filter(|&other| other < nodes);
    // A root claims its neighbours, and theirs too if it is wide. No later root is next to a claim.
    let (mut keys, mut claims, mut count) = (zeroed(with_ghosts)?, zeroed(with_ghosts)?, 0);
    for node in 0..nodes {
        if around(node).len() > 1 && around(node).all(|other| claims[other] == 0) {
            count += 1;
            for member in own_around(node) {
                (keys[member], claims[member]) = (count, count);
                if is_wide {
                    own_around(member).for_each(|other| claims[other] = count);
                }
            }
        }
    }
    if is_wide {
        join(links, &mut keys)?;
        // Where a link runs one way, a claimed node may have found none to follow.
        let unplaced = keys.iter_mut().zip(claims).filter(|(key, _)| **key == 0);
        unplaced.for_each(|(key, claim)| *key = claim);
    }
    join(links, &mut keys)?;
    Ok(Aggregates { keys: keys.into(), nodes, count: count as usize, adopted: Vec::new() })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each node has a link to itself, and to the nodes that are so many after it.
    fn line(nodes: i32, steps: &[i32]) -> Csr<f32> {
        let links = (0..nodes).flat_map(|i| [0].iter().chain(steps).map(move |step| (i, i + step)));
        let (rows, columns): (Vec<_>, Vec<_>) =
            links.filter(|it| (0..nodes).contains(&it.1)).unzip();
        Csr::from_triplets(
            (nodes as usize, nodes as usize),
            &rows,
            &columns,
            &vec![1.0; rows.len()],
        )
        .unwrap()
    }

    fn aggregates(links: &Csr<f32>, spacing: Spacing) -> Vec<u32> {
        in_order(links, spacing).unwrap().of_nodes().to_vec().unwrap()
    }

    #[test]
    fn roots_on_a_line_are_three_or_four_apart() {
        let links = line(9, &[-1, 1]);
        assert_eq!(aggregates(&links, Spacing::Close), [1, 1, 2, 2, 2, 3, 3, 3, 3]);
        assert_eq!(aggregates(&links, Spacing::Wide), [1, 1, 2, 2, 2, 2, 3, 3, 3]);
    }

    #[test]
    fn links_that_run_one_way_leave_no_node_out() {
        assert_eq!(aggregates(&line(9, &[1]), Spacing::Wide), [1, 1, 2, 2, 2, 3, 3, 3, 3]);
    }
}
