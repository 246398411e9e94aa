//! Scales a level's matrix to a unit diagonal, so that no later step feels the units of its rows.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Program, kernel_args};

use super::launch::{launch, step_program};
use crate::algo::reduce::{narrowed, widened};
use crate::algo::row_teams::Teams;
use crate::base::{Complex, Indices, Result, Scalar};
use crate::cpu::split::{self, GRAIN, take};
use crate::device::Vector;
use crate::format::{Csr, PatternArg, Rows};
use crate::partition::Halo;

/// A row is *detached* if its other entries add up to less than this share of its diagonal, as those of
/// boundary values do. It is solved by itself, and the other rows take its unknown to be zero.
const DETACHED: f64 = 1e-6;
/// A coarse diagonal entry is rounding alone if it is below this share of its row's weight. That happens
/// where a whole singular part of the matrix has become one unknown.
pub const NOISE: f64 = 32.0 * f64::EPSILON;
/// The rounding error of a row's sum grows with its length, which matters at the hubs of a graph.
const WEIGHT_OF_ENTRY: f64 = 1.0 / 16.0;

static EQUILIBRATE: Program<Args> = step_program!("multigrid scales", "equilibrate.cu");

kernel_args! {
    struct Args {
        a: PatternArg,
        values: Address as "Value*",
        left: Address as "Value*",
        right: Address as "Value*",
        vectors: Address as "Value*",
        width: usize,
        weights: Address as "double*",
        noise: f64,
        is_finest: usize,
        detached: f64,
        weight_of_entry: f64,
        teams: Teams,
    }
}

/// The vectors that a level's matrix takes to nearly zero, which the coarser levels must hold.
pub struct NearNull<T> {
    /// `width` items for each row. Ghosts may follow, as they may after the weights.
    pub vectors: Vector<T>,
    pub width: usize,
    /// For each row, the rounding error of its sums, as the scaling of coarse levels has magnified it;
    /// 0 if it is detached.
    pub weights: Vector<f64>,
}

/// A matrix with a unit diagonal: diag(left)·A·diag(right).
pub struct Equilibrated<T: Scalar, X: Indices> {
    pub a: Csr<T, X>,
    pub left: Vector<T>,
    pub right: Vector<T>,
}

/// Scales the near-null vectors to match. On the finest level a row with no diagonal keeps its scale, so
/// that the preconditioner stays regular. On the others it is dropped. The right scales, the weights and a
/// single near-null vector gain their ghosts.
pub fn equilibrate<T: Scalar, X: Indices>(
    mut a: Csr<T, X>,
    halo: &Halo,
    near: &mut NearNull<T>,
    is_finest: bool,
) -> Result<Equilibrated<T, X>> {
    let pattern = a.pattern().clone();
    let (device, rows) = (pattern.device(), a.shape().0);
    let noise = if is_finest { 0.0 } else { NOISE };
    let (mut left, mut right) =
        (Vector::unwritten(device, rows)?, Vector::unwritten(device, rows)?);
    let extend = |right: &mut Vector<T>, near: &mut NearNull<T>| {
        halo.extend(right)?;
        halo.extend(&mut near.weights)?;
        if near.width == 1 { halo.extend(&mut near.vectors) } else { Ok(()) }
    };
    if let Some(gpu) = device.as_gpu() {
        let (teams, grid) = Teams::new(gpu, rows, a.nnz());
        let (values, left) = (a.values_mut().address(), left.as_mut_slice().address());
        let run = |entry, right: &mut Vector<T>, near: &mut NearNull<T>| {
            let args = Args {
                a: pattern.view().into(),
                values,
                left,
                right: right.as_mut_slice().address(),
                vectors: near.vectors.as_mut_slice().address(),
                width: near.width,
                weights: near.weights.as_mut_slice().address(),
                noise,
                is_finest: is_finest.into(),
                detached: DETACHED,
                weight_of_entry: WEIGHT_OF_ENTRY,
                teams,
            };
            // SAFETY: the matrix is valid, and each array has an item for each row or entry. The second
            // kernel reads by column too, once the ghosts are there.
            unsafe { launch::<T, X, _>(gpu, (&EQUILIBRATE, entry), grid, &args) }
        };
        run("find_scales", &mut right, near)?;
        extend(&mut right, near)?;
        run("scale_values", &mut right, near)?;
    } else {
        let left = left.as_mut_slice().host();
        find_scales(&a, (noise, is_finest), near, [left, right.as_mut_slice().host()]);
        extend(&mut right, near)?;
        let (weights, right) = (near.weights.as_slice().host(), right.as_slice().host());
        scale_values(pattern.view().host(), weights, [left, right], a.values_mut().host());
    }
    Ok(Equilibrated { a, left, right })
}

fn find_scales<T: Scalar, X: Indices>(
    a: &Csr<T, X>,
    (noise, is_finest): (f64, bool),
    near: &mut NearNull<T>,
    [mut left, mut right]: [&mut [T]; 2],
) {
    let (rows, values, width) = (a.pattern().view().host(), a.values().host(), near.width);
    let (mut vectors, mut weights) =
        (near.vectors.as_mut_slice().host(), near.weights.as_mut_slice().host());
    let parts =
        split::evenly(rows.count(), split::part_count(a.nnz(), 4)).into_iter().map(|part| {
            let len = part.len();
            (
                part,
                [take(&mut left, len), take(&mut right, len), take(&mut vectors, len * width)],
                take(&mut weights, len),
            )
        });
    split::map(parts, |(part, [left, right, vectors], weights)| {
        for (own, (row, entries)) in part.clone().zip(rows.each(part)).enumerate() {
            let (mut diagonal, mut others, len) = (Complex::<f64>::ZERO, 0.0, entries.len());
            for at in entries {
                match widened(values[at]) {
                    value if rows.column(at) == row => diagonal = value,
                    value => others += value.l1_norm(),
                }
            }
            let size = if T::DTYPE.is_complex() { diagonal.norm() } else { diagonal.re.abs() };
            let is_null = size <= noise * weights[own];
            let is_detached = is_null || others < DETACHED * size;
            let scale = if is_null { f64::from(is_finest) } else { size.sqrt().recip() };
            left[own] =
                narrowed(if is_null { scale.into() } else { diagonal.conj() / size * scale });
            right[own] = narrowed(scale.into());
            let inherited = if is_finest { 1.0 } else { weights[own] / size };
            weights[own] = if is_detached { 0.0 } else { inherited + len as f64 * WEIGHT_OF_ENTRY };
            for item in &mut vectors[own * width..][..width] {
                *item = if is_detached { T::ZERO } else { narrowed(widened(*item) * size.sqrt()) };
            }
        }
    });
}

fn scale_values<T: Scalar, X: Indices>(
    rows: Rows<'_, X>,
    weights: &[f64],
    [left, right]: [&[T]; 2],
    values: &mut [T],
) {
    split::in_pieces(values, GRAIN, &|first, values| {
        for (row, entries) in rows.covering(first..first + values.len()) {
            for at in entries {
                let (column, value) = (rows.column(at), &mut values[at - first]);
                let is_kept = column == row || weights[row] != 0.0 && weights[column] != 0.0;
                *value = if is_kept { left[row] * *value * right[column] } else { T::ZERO };
            }
        }
    });
}
