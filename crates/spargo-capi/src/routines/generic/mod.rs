//! The generic routines, which learn their operands' formats and types from descriptors.

mod dense;
mod sddmm;
mod spgemm;
mod spmm;
mod spmv;
#[cfg(rocm6)]
mod spmv_v2;
mod spsv;
mod vectors;

use std::ffi::c_void;

use spargo::Dtype;

use crate::argument::{Arg, Out, non_null};
use crate::status::{Result, require};

/// A call without a buffer can only be a size query.
fn check_buffer(buffer_size: &Arg<Out<usize>>, buffer: Arg<*mut c_void>) -> Result {
    if buffer.is_null() {
        non_null!(buffer_size);
    }
    Ok(())
}

/// For a routine that takes no batches, given the counts of A, B and C.
fn check_unbatched(counts: [i32; 3]) -> Result {
    require!(counts == [1; 3], NotImplemented, "a, b and c are batches of {counts:?}");
    Ok(())
}

/// The operands all have this type, in which spargo can compute.
fn check_types(dtype: Dtype, operands: &[Dtype]) -> Result {
    let are_alike = dtype.is_scalar() && operands.iter().all(|&operand| operand == dtype);
    require!(
        are_alike,
        NotImplemented,
        "the operands are {operands:?}, for a product in {dtype:?}"
    );
    Ok(())
}

/// The output has this type, and each input converts to it exactly.
fn check_mixed_types(dtype: Dtype, inputs: &[Dtype], output: Dtype) -> Result {
    let fits = |input: &Dtype| match input {
        Dtype::I8 | Dtype::U8 | Dtype::F16 => true,
        _ if !input.is_scalar() => false,
        _ => {
            (dtype.is_complex() || !input.is_complex()) && (input.is_single() || !dtype.is_single())
        }
    };
    check_types(dtype, &[output])?;
    require!(inputs.iter().all(fits), NotImplemented, "{dtype:?} does not hold {inputs:?}");
    Ok(())
}
