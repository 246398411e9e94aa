//! Casts on the CPU. Items pass through a small buffer, so that each type needs one loop to read it
//! and one to write it, and no pair of types needs any.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

use std::ptr;

use half::{bf16, f16};

use super::{Cast, Route, Strided};
use crate::base::{Complex, Dtype, Element, Scalar};
use crate::cpu::split;

const BUFFER: usize = 256;

/// Reads or writes the items that start at an address and are a stride apart.
type Move<V> = unsafe fn(usize, isize, &mut [V]);

/// # Safety
///
/// As for [`Cast::run`], which chose the route.
pub unsafe fn cast(cast: Cast, route: Route) {
    let (from, to) = (cast.from.dtype, cast.to.dtype);
    match route {
        Route::Bits => pass(cast, bits(from).0, &|_| (), bits(to).1),
        Route::Integer => pass(cast, integers(from).0, &|_| (), integers(to).1),
        Route::Number => {
            pass(cast, number_reader(from), &|items| scale(cast, items), number_writer(to))
        }
    }
}

unsafe fn pass<V: Copy + Default>(
    cast: Cast,
    read: Move<V>,
    change: &(dyn Fn(&mut [V]) + Sync),
    write: Move<V>,
) {
    let [_, rows, width] = cast.shape;
    split::map(split::evenly(cast.len(), split::part_count(cast.len(), 1)), |mut part| {
        let mut buffer = [V::default(); BUFFER];
        while !part.is_empty() {
            let place = [part.start / width / rows, part.start / width % rows, part.start % width];
            let address = |array: Strided| {
                (0..3).fold(array.address, |at, axis| {
                    at.wrapping_add_signed(place[axis] as isize * array.strides[axis])
                })
            };
            let items = &mut buffer[..BUFFER.min(part.len()).min(width - place[2])];
            read(address(cast.from), cast.from.strides[2], items);
            change(items);
            write(address(cast.to), cast.to.strides[2], items);
            part.start += items.len();
        }
    });
}

#[inline(always)]
unsafe fn each<I, V>(
    address: usize,
    stride: isize,
    items: &mut [V],
    visit: impl Fn(*mut I, &mut V),
) {
    for (at, item) in items.iter_mut().enumerate() {
        visit(
            ptr::with_exposed_provenance_mut(address.wrapping_add_signed(at as isize * stride)),
            item,
        );
    }
}

fn bits(dtype: Dtype) -> (Move<[u8; 16]>, Move<[u8; 16]>) {
    fn of<const N: usize>() -> (Move<[u8; 16]>, Move<[u8; 16]>) {
        // SAFETY: the contract of a `Move`.
        unsafe {
            (
                |at, step, items| {
                    each(at, step, items, |from: *mut [u8; N], item| {
                        item[..N].copy_from_slice(&*from)
                    })
                },
                |at, step, items| {
                    each(at, step, items, |to: *mut [u8; N], item| {
                        (*to).copy_from_slice(&item[..N])
                    })
                },
            )
        }
    }
    [of::<1>, of::<2>, of::<4>, of::<8>, of::<16>][dtype.bytes().ilog2() as usize]()
}

fn integers(dtype: Dtype) -> (Move<i64>, Move<i64>) {
    macro_rules! of {
        ($($integer:ty),*) => {[$((
            (|at, step, items| each(at, step, items, |from: *mut $integer, item| *item = *from as i64)) as Move<i64>,
            (|at, step, items| each(at, step, items, |to: *mut $integer, item| *to = <$integer>::try_from(*item).unwrap_or(-1))) as Move<i64>,
        )),*]};
    }
    // SAFETY: the contract of a `Move`.
    unsafe { of!(i8, i16, i32, i64)[dtype.bytes().ilog2() as usize] }
}

fn number_reader(dtype: Dtype) -> Move<Complex<f64>> {
    unsafe fn read<S: Element>(address: usize, stride: isize, items: &mut [Complex<f64>]) {
        each(address, stride, items, |from: *mut S, item| {
            (item.re, item.im) = (*from).accumulated().to_re_im()
        });
    }
    match dtype {
        Dtype::F32 => read::<f32>,
        Dtype::F64 => read::<f64>,
        Dtype::C64 => read::<Complex<f32>>,
        Dtype::C128 => read::<Complex<f64>>,
        Dtype::F16 => read::<f16>,
        Dtype::BF16 => read::<bf16>,
        Dtype::I8 => read::<i8>,
        Dtype::I16 => read::<i16>,
        Dtype::I32 => read::<i32>,
        Dtype::I64 => read::<i64>,
        Dtype::U8 | Dtype::Bool => read::<u8>,
        Dtype::U16 => read::<u16>,
        Dtype::U32 => read::<u32>,
        Dtype::U64 => read::<u64>,
    }
}

fn number_writer(dtype: Dtype) -> Move<Complex<f64>> {
    unsafe fn write<T: Scalar>(address: usize, stride: isize, items: &mut [Complex<f64>]) {
        each(address, stride, items, |to: *mut T, item| *to = T::from_re_im(item.re, item.im));
    }
    match (dtype.is_complex(), dtype.is_single()) {
        (false, true) => write::<f32>,
        (false, false) => write::<f64>,
        (true, true) => write::<Complex<f32>>,
        (true, false) => write::<Complex<f64>>,
    }
}

/// A real factor leaves the other part alone, so an infinity in one does not make the other NaN.
fn scale(Cast { factor, conjugate, .. }: Cast, items: &mut [Complex<f64>]) {
    for item in items {
        let value = if conjugate { item.conj() } else { *item };
        *item = if factor.im == 0.0 { value * factor.re } else { factor * value };
    }
}
