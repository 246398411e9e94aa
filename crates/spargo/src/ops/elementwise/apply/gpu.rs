//! Applying a function on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::Step;
use crate::base::{Result, Scalar};
use crate::device::{Coefficient, Slice, SliceMut};
use crate::kernel::{CoefficientArg, ValueType, grid_striding, program};

const BLOCK: u32 = 256;

static APPLY: Program<Args> =
    program!("apply", ["portable.cuh", "scalar.cuh", "warp.cuh", "reduce.cuh"], ["apply.cu"]);

kernel_args! {
    struct Args {
        items: Address as "const Value*",
        /// Null if `number` serves every item.
        others: Address as "const Value*",
        number: CoefficientArg as "Coefficient<Value>",
        results: Address as "Value*",
        len: usize,
        function: u64,
    }
}

pub fn apply<T: Scalar>(
    gpu: &Gpu,
    items: Slice<'_, T>,
    step: Step<'_, T>,
    results: SliceMut<'_, T>,
) -> Result<()> {
    let (entry, function, number, others) = match step {
        Step::Alone(function) => ("unary", function as u64, T::ZERO, 0),
        Step::WithNumber(function, number) => ("binary", function as u64, number, 0),
        Step::WithItems(function, others) => {
            assert_eq!(others.len(), items.len());
            ("binary", function as u64, T::ZERO, others.address())
        }
    };
    let (len, number) = (items.len(), Coefficient::Host(number).into());
    let args =
        Args { items: items.address(), others, number, results: results.address(), len, function };
    let value = ValueType::of::<T>();
    let defines = [value.real, value.complex, Define::Int("BLOCK", BLOCK)];
    let kernel = gpu.kernel(&APPLY, &defines, entry)?;
    // SAFETY: the arrays are on this card, and have one length.
    Ok(unsafe { gpu.launch(kernel, grid_striding(gpu, len, BLOCK), &args) }?)
}
