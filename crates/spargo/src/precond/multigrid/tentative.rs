//! The tentative prolongator T: on each aggregate, an orthonormal basis of the near-null vectors.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Program, kernel_args};

use super::aggregates::Aggregates;
use super::equilibrate::NearNull;
use super::launch::launch;
use crate::algo::reduce::{narrowed, widened};
use crate::algo::row_teams::Teams;
use crate::algo::scan::scan;
use crate::base::{Base, Complex, Index, Indices, Result, Scalar, check_fit};
use crate::cpu::memory;
use crate::cpu::split::{self, take};
use crate::device::{SliceMut, Vector};
use crate::format::{Csr, Pattern, PatternArg};
use crate::kernel::{grid_of_warps, grid_striding, program};
use crate::ops::reorder::transpose::TransposePlan;

/// A vector with less than this share of its square left depends on the earlier ones, and is dropped.
const DEPENDENT: f64 = 1e-20;

static TENTATIVE: Program<Args> = program!(
    "multigrid basis",
    ["portable.cuh", "scalar.cuh", "pattern.cuh", "warp.cuh", "reduce.cuh"],
    ["reals.cuh", "tentative.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Args {
        t: PatternArg,
        values: Address as "Value*",
        aggregates: Address as "const u32*",
        block: usize,
        width: usize,
        members: PatternArg,
        vectors: Address as "const Value*",
        weights: Address as "const double*",
        coarse_vectors: Address as "Value*",
        coarse_weights: Address as "double*",
        dependent: f64,
    }
}

pub struct Tentative<T: Scalar, X: Indices> {
    /// A row of an aggregate has an entry for each vector.
    pub pattern: Pattern<X>,
    /// The pattern of Tᵀ lists each aggregate's rows.
    members: TransposePlan<T, X>,
}

impl<T: Scalar, X: Indices> Tentative<T, X> {
    /// For nodes of `block` rows, and `width` vectors.
    pub fn new(aggregates: &Aggregates, block: usize, width: usize) -> Result<Self> {
        let (of_nodes, device) = (aggregates.of_nodes(), aggregates.of_nodes().device());
        let shape @ (rows, _) = (of_nodes.len() * block, aggregates.count * width);
        check_fit::<X>(shape, rows * width, Base::Zero)?;
        let mut offsets = Vector::unwritten(device, rows + 1)?;
        let columns = match device.as_gpu() {
            Some(gpu) => {
                let (to, grid) =
                    (offsets.as_mut_slice().address(), grid_striding(gpu, rows, Teams::BLOCK));
                let args = Args { aggregates: of_nodes.address(), block, width, ..Args::default() };
                // SAFETY: there is an aggregate for each node, and the columns are sized by the count.
                let run = |entry, columns| unsafe {
                    let args =
                        Args { t: PatternArg::of_rows(rows).with_arrays(to, columns), ..args };
                    launch::<T, X, _>(gpu, (&TENTATIVE, entry), grid, &args)
                };
                run("count_entries", 0)?;
                let mut columns =
                    Vector::unwritten(device, scan(gpu, offsets.as_mut_slice(), 0)?.total()?)?;
                run("write_columns", columns.as_mut_slice().address()).map(|()| columns)?
            }
            None => {
                list_columns::<X>(of_nodes.host(), (block, width), offsets.as_mut_slice().host())?
            }
        };
        let pattern = Pattern::trusted(shape, Base::Zero, offsets, columns, true);
        Ok(Self { members: TransposePlan::new(&pattern)?, pattern })
    }

    /// T, and the coarse vectors that it takes to the given ones.
    pub fn run(&self, near: &NearNull<T>) -> Result<(Csr<T, X>, NearNull<T>)> {
        let (device, cols, width) = (self.pattern.device(), self.pattern.shape().1, near.width);
        let mut values = Vector::unwritten(device, self.pattern.nnz())?;
        let (vectors, weights) =
            (Vector::zeros(device, cols * width)?, Vector::unwritten(device, cols)?);
        let mut coarse = NearNull { vectors, width, weights };
        if let Some(gpu) = device.as_gpu() {
            let args = Args {
                t: self.pattern.view().into(),
                values: values.as_mut_slice().address(),
                width,
                members: self.members.pattern().view().into(),
                vectors: near.vectors.as_slice().address(),
                weights: near.weights.as_slice().address(),
                coarse_vectors: coarse.vectors.as_mut_slice().address(),
                coarse_weights: coarse.weights.as_mut_slice().address(),
                dependent: DEPENDENT,
                ..Args::default()
            };
            let grid = grid_of_warps(gpu, cols / width, Teams::BLOCK);
            // SAFETY: both patterns are those of `new`, for vectors of this width.
            unsafe { launch::<T, X, _>(gpu, (&TENTATIVE, "orthonormalise"), grid, &args) }?;
        } else {
            self.orthonormalise(near, &mut coarse, values.as_mut_slice())?;
        }
        Ok((Csr::from_pattern(self.pattern.clone(), values)?, coarse))
    }

    /// It works on the values of Tᵀ, in which each aggregate's vectors stand together.
    fn orthonormalise(
        &self,
        near: &NearNull<T>,
        coarse: &mut NearNull<T>,
        values: SliceMut<'_, T>,
    ) -> Result<()> {
        let (members, width) = (self.members.pattern().view().host(), near.width);
        let given: (&[T], &[f64]) =
            (near.vectors.as_slice().host(), near.weights.as_slice().host());
        let mut bases = memory::zeroed::<T>(values.len())?;
        let mut rest = (
            &mut bases[..],
            coarse.vectors.as_mut_slice().host(),
            coarse.weights.as_mut_slice().host(),
        );
        let count = split::part_count(values.len() * width, 4);
        let parts = split::evenly(members.count() / width, count).into_iter().map(|part| {
            let rows = part.start * width..part.end * width;
            let bases = take(&mut rest.0, members.entries(rows.clone()).len());
            (bases, take(&mut rest.1, rows.len() * width), take(&mut rest.2, rows.len()), rows)
        });
        split::map(parts, |(mut bases, factors, weights, rows)| {
            let outputs = factors.chunks_mut(width * width).zip(weights.chunks_mut(width));
            for (first, (factor, weights)) in rows.step_by(width).zip(outputs) {
                let own = &members.columns[members.entries(first..first + 1)];
                let basis = take(&mut bases, own.len() * width);
                for (k, vector) in basis.chunks_mut(own.len()).enumerate() {
                    vector
                        .iter_mut()
                        .zip(own)
                        .for_each(|(to, row)| *to = given.0[row.to_usize() * width + k]);
                }
                gram_schmidt(basis, width, factor);
                for (weight, vector) in weights.iter_mut().zip(basis.chunks(own.len())) {
                    let terms = vector.iter().zip(own);
                    *weight = terms
                        .map(|(&q, row)| widened(q).norm_sqr() * given.1[row.to_usize()])
                        .sum();
                }
            }
        });
        let values = values.host();
        for (&source, &value) in self.members.sources().host().iter().zip(&bases) {
            values[source.to_usize()] = value;
        }
        Ok(())
    }
}

fn list_columns<X: Indices>(
    aggregates: &[u32],
    (block, width): (usize, usize),
    offsets: &mut [X::Offset],
) -> Result<Vector<X::Column>> {
    let mut columns = Vec::new();
    memory::reserve(&mut columns, aggregates.len() * block * width)?;
    let of_rows =
        aggregates.iter().flat_map(|&aggregate| std::iter::repeat_n(aggregate as usize, block));
    for (end, aggregate) in offsets[1..].iter_mut().zip(of_rows) {
        columns.extend(
            (aggregate.saturating_sub(1) * width..aggregate * width).map(X::Column::from_usize),
        );
        *end = X::Offset::from_usize(columns.len());
    }
    Ok(columns.into())
}

/// Makes `width` vectors orthonormal in place, and writes the triangle that takes them back, by rows.
fn gram_schmidt<T: Scalar>(vectors: &mut [T], width: usize, triangle: &mut [T]) {
    let len = vectors.len() / width;
    let inner = |u: &[T], v: &[T]| -> Complex<f64> {
        u.iter().zip(v).map(|(&u, &v)| widened(u.conj() * v)).sum()
    };
    for k in 0..width {
        let (earlier, own) = vectors[..(k + 1) * len].split_at_mut(k * len);
        let given = inner(own, own).re;
        for (j, q) in earlier.chunks(len).enumerate() {
            let along: T = narrowed(inner(q, own));
            own.iter_mut().zip(q).for_each(|(item, &q)| *item = *item - along * q);
            triangle[j * width + k] = along;
        }
        let norm = Some(inner(own, own).re).filter(|&left| left > DEPENDENT * given).map(f64::sqrt);
        let factor = T::from_re_im(norm.map_or(0.0, f64::recip), 0.0);
        own.iter_mut().for_each(|item| *item = factor * *item);
        triangle[k * width + k] = T::from_re_im(norm.unwrap_or(0.0), 0.0);
    }
}
