//! Roots that are taken in the order of the nodes, as by Vaněk, Mandel and Brezina.
//!
//! Where that order follows a mesh, they are packed more evenly than those of random priorities, and the solver
//! needs fewer iterations. One pass on one thread is also less work than the rounds on several.

use super::{Aggregates, join};
use crate::base::{Indices, Result};
use crate::cpu::memory::zeroed;
use crate::format::Csr;

/// Whether the finest level's roots should be a link further apart. Small aggregates make large coarse matrices,
/// which repay their cost only where the coefficients are rough. So it is for nodes on lines, and for
/// nodes with few links that are all strong. Each node has a link to itself.
pub fn suits_wide<X: Indices>(links: &Csr<f32, X>, entries: usize) -> bool {
    links.nnz() <= links.shape().0 * if links.nnz() == entries { 8 } else { 3 }
}

pub fn in_order<X: Indices>(links: &Csr<f32, X>, is_wide: bool) -> Result<Aggregates> {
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

    fn aggregates(links: &Csr<f32>, is_wide: bool) -> Vec<u32> {
        in_order(links, is_wide).unwrap().of_nodes().to_vec().unwrap()
    }

    #[test]
    fn roots_on_a_line_are_three_or_four_apart() {
        let links = line(9, &[-1, 1]);
        assert_eq!(aggregates(&links, false), [1, 1, 2, 2, 2, 3, 3, 3, 3]);
        assert_eq!(aggregates(&links, true), [1, 1, 2, 2, 2, 2, 3, 3, 3]);
    }

    #[test]
    fn links_that_run_one_way_leave_no_node_out() {
        assert_eq!(aggregates(&line(9, &[1]), true), [1, 1, 2, 2, 2, 3, 3, 3, 3]);
    }
}
