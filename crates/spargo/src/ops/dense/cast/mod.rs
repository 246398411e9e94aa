//! Casts: copies of an array in another type, and of a matrix with other values or indices.
#![allow(unsafe_code)]

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Complex, Dtype, Element, Error, Indices, Kind, Result, Scalar, check_fit};
use crate::device::{Device, Slice, Vector};
use crate::format::{Csr, Pattern};

/// The most axes of an array that [`Cast`] takes.
pub const AXES: usize = 3;

/// Where the items of an array are.
#[derive(Clone, Copy)]
pub struct Strided {
    /// Of the first item.
    pub address: usize,
    /// Their type.
    pub dtype: Dtype,
    /// The bytes from one to the next along each axis.
    pub strides: [isize; AXES],
}

/// Computes to ← factor·from, or the same of the conjugate, for arrays of any types and strides.
#[derive(Clone, Copy)]
pub struct Cast {
    /// Of both arrays.
    pub shape: [usize; AXES],
    /// The array that is read.
    pub from: Strided,
    /// The array that is written.
    pub to: Strided,
    /// What each item is multiplied by.
    pub factor: Complex<f64>,
    /// Whether each is conjugated first.
    pub conjugate: bool,
}

/// What an item passes through.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    /// Nothing: its bits are copied.
    Bits,
    /// `i64`, since double precision would round the largest.
    Integer,
    /// `Complex<f64>`.
    Number,
}

impl Cast {
    /// Queues the copy. The target is of a scalar type, unless the source has its type or both are
    /// signed integers, and nothing is scaled. An integer that does not fit becomes −1, so a wrong index stays wrong.
    ///
    /// # Safety
    ///
    /// The items are in the device's memory and aligned, and nothing else uses those of the target.
    pub unsafe fn run(self, device: &Device) -> Result<()> {
        let (from, to, is_plain) =
            (self.from.dtype, self.to.dtype, self.factor == Complex::ONE && !self.conjugate);
        let route = match (from.kind(), to.kind()) {
            _ if is_plain && from == to => Route::Bits,
            (Kind::Signed, Kind::Signed) if is_plain => Route::Integer,
            _ if to.is_scalar()
                && (to.is_complex() || !from.is_complex() && self.factor.im == 0.0) =>
            {
                Route::Number
            }
            _ => {
                return Err(Error::invalid_argument(
                    "cast",
                    format!("{to} cannot hold the values of {from}"),
                ));
            }
        };
        // SAFETY: the caller vouches for the arrays.
        unsafe {
            match device.as_gpu() {
                Some(gpu) => gpu::cast(gpu, self, route)?,
                None => cpu::cast(self, route),
            }
        }
        Ok(())
    }

    fn len(&self) -> usize {
        self.shape.iter().product()
    }
}

fn converted<S: Element, T: Element>(items: Slice<'_, S>) -> Result<Vector<T>> {
    let packed = |address: u64, dtype: Dtype| Strided {
        address: address as usize,
        dtype,
        strides: [0, 0, dtype.bytes() as isize],
    };
    let mut result = Vector::unwritten(items.device(), items.len())?;
    let (from, to) =
        (packed(items.address(), S::TYPE), packed(result.as_mut_slice().address(), T::TYPE));
    // SAFETY: both are slices of this length, and the target is new.
    unsafe {
        Cast { shape: [1, 1, items.len()], from, to, factor: Complex::ONE, conjugate: false }
            .run(items.device())
    }?;
    Ok(result)
}

impl<S: Element> Vector<S> {
    /// The nearest values of type `T`, on the same device. A real type refuses complex values.
    ///
    /// ```
    /// let counts = spargo::Vector::from(vec![3_u8, 4]);
    /// assert_eq!(spargo::norm(&counts.cast::<f32>()?)?, 5.0);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn cast<T: Scalar>(&self) -> Result<Vector<T>> {
        converted(self.as_slice())
    }
}

impl<S: Scalar, X: Indices> Csr<S, X> {
    /// The matrix with its values [cast](Vector::cast) to `T`. The two share their pattern.
    pub fn cast<T: Scalar>(&self) -> Result<Csr<T, X>> {
        Ok(Csr::from_pattern(self.pattern().clone(), converted(self.values())?)?
            .keeping(self.structure()))
    }
}

impl<X: Indices> Pattern<X> {
    /// A copy with other index types, on the same device. It is an error if they are too narrow.
    pub fn cast<Y: Indices>(&self) -> Result<Pattern<Y>> {
        check_fit::<Y>(self.shape(), self.nnz(), self.base())?;
        let (offsets, columns) = (converted(self.offsets())?, converted(self.columns())?);
        Ok(Pattern::trusted(self.shape(), self.base(), offsets, columns, self.is_canonical()))
    }
}
