//! The product on a GPU. Work is split by entries, never by rows, so row lengths do not matter.
#![allow(unsafe_code)]

mod tiling;

use bytemuck::NoUninit;
use spargo_gpu::{Address, Buffer, Gpu, Kernel, Program};
use tiling::{BLOCK, Tiling, TilingArg};

use super::form::{Form, Operands};
use crate::primitives::launch::{
    CoefficientArg, ValueType, flag, grid_of_threads, grid_striding, program,
};
use crate::{Indices, PatternView, Result, Scalar};

static PRODUCT: Program<Args> =
    program!("spmv", ["portable.cuh", "scalar.cuh", "warp.cuh"], ["tiling.cuh", "product.cu"]);

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Args {
    tiling: TilingArg,
    values: Address,
    x: Address,
    x_by_column: Address,
    y: Address,
    carries: Address,
    alpha: CoefficientArg,
    beta: CoefficientArg,
    y_len: usize,
    aligned: u16,
    conjugate: [u16; 3],
}

pub struct Plan {
    tiling: Tiling,
    carries: Buffer,
    multiply: Kernel<Args>,
    /// `scale`, which runs before a product that scatters, or else `add_carries`, which runs after.
    companion: Kernel<Args>,
}

impl Plan {
    /// A plan for a single product, made without waiting.
    pub fn quick<T: Scalar, X: Indices>(
        gpu: &Gpu,
        pattern: PatternView<'_, X>,
        form: Form,
    ) -> Result<Self> {
        Self::over(gpu, Tiling::quick(gpu, pattern)?, ValueType::of::<T>(), form)
    }

    pub fn analyse<T: Scalar, X: Indices>(
        gpu: &Gpu,
        pattern: PatternView<'_, X>,
        form: Form,
    ) -> Result<Self> {
        Self::over(gpu, Tiling::analyse(gpu, pattern)?, ValueType::of::<T>(), form)
    }

    fn over(gpu: &Gpu, tiling: Tiling, value: ValueType, form: Form) -> Result<Self> {
        let own = [
            flag("GATHERS", form.gathers),
            flag("SCATTERS", form.scatters),
            flag("PACKED", tiling.is_packed()),
        ];
        let defines = [&[value.real, value.complex][..], &own, &tiling.defines()].concat();
        Ok(Self {
            carries: gpu.allocate::<u8>(if form.scatters {
                0
            } else {
                tiling.tiles() * value.bytes
            })?,
            multiply: gpu.kernel(&PRODUCT, &defines, "multiply")?,
            companion: gpu.kernel(
                &PRODUCT,
                &defines,
                if form.scatters { "scale" } else { "add_carries" },
            )?,
            tiling,
        })
    }

    /// Queues the product. The operands have been checked, against each other and against this plan.
    pub fn run<T: Scalar, X: Indices>(
        &mut self,
        gpu: &Gpu,
        operands: Operands<'_, T, X>,
    ) -> Result<()> {
        let Operands { form, alpha, a, x, beta, y } = operands;
        let args = Args {
            tiling: self.tiling.arg(),
            values: a.values.address(),
            x: x.address(),
            x_by_column: x
                .address()
                .wrapping_sub((a.pattern.base as usize * size_of::<T>()) as Address),
            y: y.address(),
            carries: self.carries.address(),
            alpha: alpha.into(),
            beta: beta.into(),
            y_len: y.len(),
            aligned: (a.values.address() | a.pattern.columns.address()).is_multiple_of(16).into(),
            conjugate: [form.conjugate_gathered, form.conjugate_scattered, form.conjugate_diagonal]
                .map(u16::from),
        };
        // SAFETY: the tiling is that of `a`'s valid pattern, and x and y have the lengths that it implies.
        unsafe {
            if form.scatters {
                gpu.launch(self.companion, grid_striding(gpu, y.len(), BLOCK), &args)?;
            }
            gpu.launch(self.multiply, self.tiling.grid(gpu), &args)?;
            if !form.scatters {
                gpu.launch(
                    self.companion,
                    grid_of_threads(self.tiling.tiles().saturating_sub(1), BLOCK),
                    &args,
                )?;
            }
        }
        Ok(())
    }

    pub fn strategy(&self) -> &'static str {
        match (self.tiling.is_marked(), self.tiling.is_packed()) {
            (true, true) => "tiles, packed columns",
            (true, false) => "tiles",
            (false, true) => "merge path, packed columns",
            (false, false) => "merge path",
        }
    }

    pub fn bytes(&self) -> usize {
        self.tiling.bytes() + self.carries.bytes()
    }
}
