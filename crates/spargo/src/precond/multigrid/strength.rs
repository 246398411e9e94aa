//! Which links between nodes are strong. Errors that smoothing leaves vary slowly along those alone.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Program, kernel_args};

use super::launch::{launch, step_program};
use crate::algo::reduce::widened;
use crate::algo::row_teams::Teams;
use crate::base::{Index, Indices, Result, Scalar};
use crate::cpu::split::{self, GRAIN};
use crate::device::{Slice, Vector};
use crate::format::{Csr, Layout, Pattern, PatternArg};
use crate::partition::Halo;

/// A link is strong above this share of the geometric mean of its two nodes' largest links.
const THRESHOLD: f32 = 0.1;
/// The blocks of an elastic body differ widely in size, and yet the small ones carry load.
const BLOCK_THRESHOLD: f32 = 0.02;

static STRENGTH: Program<Args> = step_program!("multigrid strength", "strength.cu");

kernel_args! {
    struct Args {
        a: PatternArg,
        values: Address as "const Value*",
        /// The values of each entry.
        area: usize,
        /// Of each node's links.
        largest: Address as "float*",
        strengths: Address as "float*",
        teams: Teams,
    }
}

/// The strong links between nodes of `block` rows, with their strengths and the diagonal, and the halo that
/// numbers the nodes. A node's largest link is always strong.
pub fn strong_links<T: Scalar, X: Indices>(
    a: &Csr<T, X>,
    halo: &Halo,
    block: usize,
) -> Result<(Csr<f32, X>, Halo)> {
    if block == 1 {
        return Ok((rate(a.pattern(), halo, a.values(), 1)?.prune(THRESHOLD)?, halo.clone()));
    }
    let mut ghosts: Vec<_> = halo.ghosts().iter().map(|row| row / block).collect();
    ghosts.dedup();
    let partition = halo.partition().map(|row| row / block);
    let of_nodes = Halo::connected(halo.processes(), partition, ghosts, a.device())?;
    let padded = (of_nodes.len() * block > halo.len())
        .then(|| with_whole_ghosts(a, [halo, &of_nodes], block))
        .transpose()?;
    let nodes = padded.as_ref().unwrap_or(a).to_bsr((block, block), Layout::RowMajor)?;
    let links = rate(nodes.pattern(), &of_nodes, nodes.values(), block * block)?;
    Ok((links.prune(BLOCK_THRESHOLD)?, of_nodes))
}

/// A with a column for every row of each ghost node, even one that it never reads.
fn with_whole_ghosts<T: Scalar, X: Indices>(
    a: &Csr<T, X>,
    [rows, nodes]: [&Halo; 2],
    block: usize,
) -> Result<Csr<T, X>> {
    let own = rows.own().len();
    let place = |row: &usize| {
        own + nodes.ghosts().partition_point(|&node| node < row / block) * block + row % block
    };
    let places = (0..own).chain(rows.ghosts().iter().map(place)).map(X::Column::from_usize);
    let offsets: Vec<_> = (0..=rows.len()).map(X::Offset::from_usize).collect();
    let (shape, ones) = ((rows.len(), nodes.len() * block), vec![T::ONE; rows.len()]);
    a.matmul(&Csr::new(shape, offsets, places.collect::<Vec<_>>(), ones)?.into_device(a.device())?)
}

fn rate<T: Scalar, X: Indices>(
    pattern: &Pattern<X>,
    halo: &Halo,
    values: Slice<'_, T>,
    area: usize,
) -> Result<Csr<f32, X>> {
    let (device, nodes) = (pattern.device(), pattern.shape().0);
    let (mut largest, mut strengths) = (
        Vector::<f32>::unwritten(device, halo.len())?,
        Vector::<f32>::unwritten(device, pattern.nnz())?,
    );
    if let Some(gpu) = device.as_gpu() {
        let (teams, grid) = Teams::new(gpu, nodes, pattern.nnz());
        let args = Args {
            a: pattern.view().into(),
            values: values.address(),
            area,
            largest: largest.as_mut_slice().address(),
            strengths: strengths.as_mut_slice().address(),
            teams,
        };
        // SAFETY: the pattern is valid, and each array has its items for each column or entry.
        let run = |entry| unsafe { launch::<T, X, _>(gpu, (&STRENGTH, entry), grid, &args) };
        run("find_largest")?;
        halo.fill(largest.as_mut_slice())?;
        run("rate_links")?;
        return Csr::from_pattern(pattern.clone(), strengths);
    }

    let (rows, values) = (pattern.view().host(), values.host());
    let size_at = |at: usize| {
        let own = values[at * area..][..area].iter();
        own.fold(0.0, |size: f64, &value| size.max(widened(value).l1_norm())) as f32
    };
    split::by_rows(&mut largest.as_mut_slice().host()[..nodes], values.len(), &|first, largest| {
        for ((row, entries), largest) in
            (first..).zip(rows.each(first..first + largest.len())).zip(largest)
        {
            *largest =
                entries.filter(|&at| rows.column(at) != row).map(size_at).fold(0.0, f32::max);
        }
    });
    halo.fill(largest.as_mut_slice())?;
    let largest = largest.as_slice().host();
    split::in_pieces(strengths.as_mut_slice().host(), GRAIN, &|first, strengths| {
        for (row, entries) in rows.covering(first..first + strengths.len()) {
            for at in entries {
                let (column, size, own) = (rows.column(at), size_at(at), largest[row]);
                strengths[at - first] = match size {
                    _ if column == row => 1.0,
                    0.0 => 0.0,
                    _ if size == own => 1.0,
                    _ => size / own.sqrt() / largest[column].max(size).sqrt(),
                };
            }
        }
    });
    Csr::from_pattern(pattern.clone(), strengths)
}
