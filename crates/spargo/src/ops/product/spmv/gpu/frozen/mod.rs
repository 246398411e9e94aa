//! The layouts of a matrix that owns its values. Neighbouring rows keep a table of their distinct values,
//! and each entry a place in it. Neither layout keeps a column for which a code can stand.
//!
//! - [`Diagonals`] suit a stencil with few values: a thread takes whole rows, with a byte for each diagonal.
//! - [`Tiles`] suit any matrix. They are those of its plan, and the plan's kernel walks them.

mod diagonals;
mod tiles;

use diagonals::Diagonals;
use spargo_gpu::Gpu;
use tiles::Tiles;

use super::tiled::Tiled;
use crate::base::{Indices, Result, Scalar};
use crate::device::{Coefficient, Slice, SliceMut, Vector};
use crate::format::CsrView;
use crate::format::phases::Arrays;
use crate::ops::product::spmv::form::Aim;

pub struct Frozen<X: Indices> {
    layout: Layout,
    offsets: Vector<X::Offset>,
    nnz: usize,
}

enum Layout {
    Diagonals(Diagonals),
    Tiles(Tiles),
}

impl<X: Indices> Frozen<X> {
    /// Gives `None` if no layout serves the aim.
    pub fn of<T: Scalar>(
        gpu: &Gpu,
        plan: &Tiled,
        a: CsrView<'_, T, X>,
        aim: Aim,
    ) -> Result<Option<Self>> {
        let layout = match Diagonals::of(gpu, plan.parts(), a)? {
            Some(diagonals) => Some(Layout::Diagonals(diagonals)),
            None => Tiles::of(gpu, plan, a, aim)?.map(Layout::Tiles),
        };
        let Some(layout) = layout else { return Ok(None) };
        let offsets = Vector::from_slice(a.device(), a.pattern.offsets)?;
        Ok(Some(Self { layout, offsets, nnz: a.nnz() }))
    }

    /// Queues the product. The operands have been checked, and `T` is the type that was packed.
    pub fn run<T: Scalar>(
        &self,
        gpu: &Gpu,
        factors: [Coefficient<'_, T>; 2],
        vectors: (Slice<'_, T>, SliceMut<'_, T>),
        scratch: SliceMut<'_, T>,
    ) -> Result<()> {
        match &self.layout {
            Layout::Diagonals(diagonals) => diagonals.run(gpu, factors, vectors),
            Layout::Tiles(tiles) => {
                tiles.run((gpu, self.offsets.as_slice().address()), factors, vectors, scratch)
            }
        }
    }

    /// The arrays that were packed. `T` is their type.
    pub fn unpack<T: Scalar>(&self) -> Result<Arrays<T, X>> {
        let device = self.offsets.device();
        let gpu = device.as_gpu().expect("it was packed on a GPU");
        let (mut columns, mut values) =
            (Vector::unwritten(device, self.nnz)?, Vector::unwritten(device, self.nnz)?);
        let arrays = [
            self.offsets.as_slice().address(),
            columns.as_mut_slice().address(),
            values.as_mut_slice().address(),
        ];
        match &self.layout {
            Layout::Diagonals(diagonals) => diagonals.unpack::<T, X>(gpu, arrays)?,
            Layout::Tiles(tiles) => tiles.unpack::<T>(gpu, arrays)?,
        }
        Ok(Arrays { offsets: Vector::from_slice(device, &self.offsets)?, columns, values })
    }

    pub fn scratch_len(&self) -> usize {
        match &self.layout {
            Layout::Diagonals(_) => 0,
            Layout::Tiles(tiles) => tiles.scratch_len(),
        }
    }

    pub fn strategy(&self) -> &'static str {
        match self.layout {
            Layout::Diagonals(_) => "diagonals, coded values",
            Layout::Tiles(_) => "tiles, coded values",
        }
    }

    pub fn bytes(&self) -> usize {
        self.offsets.len() * size_of::<X::Offset>()
            + match &self.layout {
                Layout::Diagonals(diagonals) => diagonals.bytes(),
                Layout::Tiles(tiles) => tiles.bytes(),
            }
    }
}
