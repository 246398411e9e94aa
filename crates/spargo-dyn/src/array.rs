//! Packed arrays that know their type at run time.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use spargo::internal::{Cast, Strided, adopt};
use spargo::{Complex, Device, Dtype, Element, Error, Result, Scalar};

use crate::dispatch::with_scalar;

/// A value of any scalar type, exactly. A real type ignores the imaginary part.
pub type Number = Complex<f64>;

/// A borrowed array: [`spargo::Slice`] with a tag in place of its type.
#[derive(Clone, Copy, Debug)]
pub struct Slice<'a> {
    dtype: Dtype,
    bytes: spargo::Slice<'a, u8>,
}

/// A mutably borrowed array.
#[derive(Debug)]
pub struct SliceMut<'a>(Slice<'a>);

/// An owned array, or a share of one. Clones share the items.
#[derive(Clone)]
pub struct Vector {
    device: Device,
    dtype: Dtype,
    address: usize,
    len: usize,
    owner: Arc<dyn Send + Sync>,
}

/// A scalar argument, such as α or β.
#[derive(Clone, Copy, Debug)]
pub enum Coefficient<'a> {
    /// A value that the host knows.
    Host(Number),
    /// An array of one item, on the operands' device.
    Device(Slice<'a>),
}

impl<'a> Slice<'a> {
    /// # Safety
    ///
    /// As for [`spargo::Slice::from_raw_parts`].
    pub unsafe fn from_raw_parts(
        device: &'a Device,
        dtype: Dtype,
        pointer: *const c_void,
        len: usize,
    ) -> Self {
        Self {
            dtype,
            // SAFETY: the caller vouches for the items.
            bytes: unsafe {
                spargo::Slice::from_raw_parts(device, pointer.cast(), len * dtype.bytes())
            },
        }
    }

    pub(crate) fn of<T: Element>(items: spargo::Slice<'a, T>) -> Self {
        Self { dtype: T::TYPE, bytes: items.reinterpreted() }
    }

    /// The type of the items.
    pub fn dtype(self) -> Dtype {
        self.dtype
    }

    /// The number of items.
    pub fn len(self) -> usize {
        self.bytes.len() / self.dtype.bytes()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.bytes.is_empty()
    }

    /// Their size in all.
    pub fn bytes(self) -> usize {
        self.bytes.len()
    }

    /// Where they are.
    pub fn device(self) -> &'a Device {
        self.bytes.device()
    }

    /// The address of the first.
    pub fn as_ptr(self) -> *const c_void {
        self.bytes.as_ptr().cast()
    }

    /// Some of them. It panics if the range is not inside the array.
    pub fn slice(self, range: Range<usize>) -> Self {
        let size = self.dtype.bytes();
        Self { bytes: self.bytes.slice(range.start * size..range.end * size), ..self }
    }

    /// A copy on `device`.
    pub fn to_device(self, device: &Device) -> Result<Vector> {
        let mut copy = Vector::unwritten(device, self.dtype, self.len())?;
        copy.as_mut_slice().copy_from(self).map(|()| copy)
    }

    /// The same items as those of another stream of their card, with no order between the two.
    pub(crate) unsafe fn awaited_on(self, device: &'a Device) -> Self {
        // SAFETY: the caller orders the streams.
        unsafe { Self::from_raw_parts(device, self.dtype, self.as_ptr(), self.len()) }
    }

    /// The same bytes as items of another type, which is no more aligned.
    pub(crate) fn reinterpreted(self, dtype: Dtype) -> Self {
        Self { dtype, ..self }
    }

    /// A copy in another type, by the rules of [`Cast::run`].
    pub fn cast(self, dtype: Dtype) -> Result<Vector> {
        let copy = Vector::unwritten(self.device(), dtype, self.len())?;
        let packed = |items: Slice<'_>| Strided {
            address: items.as_ptr().expose_provenance(),
            dtype: items.dtype,
            strides: [0, 0, items.dtype.bytes() as isize],
        };
        let (from, to) = (packed(self), packed(copy.as_slice()));
        // SAFETY: both are packed arrays of this length, and the target is new.
        unsafe {
            Cast { shape: [1, 1, self.len()], from, to, factor: Number::ONE, conjugate: false }
                .run(self.device())
        }?;
        Ok(copy)
    }

    /// The items on the host, after all queued work.
    pub fn numbers(self) -> Result<Vec<Number>> {
        with_scalar!(self.dtype, |T| Ok(self
            .typed::<T>("the array")?
            .to_vec()?
            .into_iter()
            .map(number)
            .collect()))
    }

    /// One item. On a GPU, it waits for all queued work.
    #[inline]
    pub fn number(self, at: usize) -> Result<Number> {
        with_scalar!(self.dtype, |T| match self.typed::<T>("the array")?.as_host() {
            Some(items) => Ok(number(items[at])),
            None => Ok(self.slice(at..at + 1).numbers()?[0]),
        })
    }

    /// The items of an array of `i32`, on the host.
    pub fn to_i32s(self) -> Result<Vec<i32>> {
        self.typed("the array")?.to_vec()
    }

    /// The items of the operand called `name`, which must be `T`s.
    #[inline]
    pub(crate) fn typed<T: Element>(self, name: &str) -> Result<spargo::Slice<'a, T>> {
        if self.dtype == T::TYPE {
            Ok(self.bytes.reinterpreted())
        } else {
            Err(mismatch(name, self.dtype, T::TYPE))
        }
    }
}

fn mismatch(name: &str, found: Dtype, needed: Dtype) -> Error {
    Error::invalid_argument("dtype", format!("{name} holds {found}, not {needed}"))
}

pub(crate) fn number<T: Scalar>(value: T) -> Number {
    let (re, im) = value.to_re_im();
    Number::new(re, im)
}

pub(crate) fn scalar<T: Scalar>(number: Number) -> T {
    T::from_re_im(number.re, number.im)
}

impl<'a> SliceMut<'a> {
    /// # Safety
    ///
    /// The items may be written, and nothing else uses them during `'a`.
    pub unsafe fn of(items: Slice<'a>) -> Self {
        Self(items)
    }

    pub(crate) fn of_typed<T: Element>(mut items: spargo::SliceMut<'a, T>) -> Self {
        // SAFETY: the slice is given up.
        Self(unsafe {
            Slice::from_raw_parts(items.device(), T::TYPE, items.as_mut_ptr().cast(), items.len())
        })
    }

    /// Lends the items for reading.
    pub fn as_slice(&self) -> Slice<'_> {
        self.0
    }

    /// Lends them for writing, for a shorter time.
    pub fn reborrow(&mut self) -> SliceMut<'_> {
        SliceMut(self.0)
    }

    /// Some of them. It panics if the range is not inside the array.
    pub fn slice(self, range: Range<usize>) -> Self {
        Self(self.0.slice(range))
    }

    /// Overwrites the items with as many of the same type, on any device.
    pub fn copy_from(&mut self, source: Slice<'_>) -> Result<()> {
        if source.dtype != self.0.dtype {
            return Err(mismatch("the source", source.dtype, self.0.dtype));
        }
        // SAFETY: the borrow is exclusive.
        unsafe { spargo::SliceMut::of(self.0.bytes) }.copy_from(source.bytes)
    }

    #[inline]
    pub(crate) fn typed<T: Element>(self, name: &str) -> Result<spargo::SliceMut<'a, T>> {
        // SAFETY: the borrow is exclusive.
        self.0.typed(name).map(|items| unsafe { spargo::SliceMut::of(items) })
    }
}

impl Vector {
    /// `len` zeros.
    pub fn zeros(device: &Device, dtype: Dtype, len: usize) -> Result<Self> {
        Ok(Self::holding(spargo::Vector::<u64>::zeros(device, words(dtype, len))?, dtype, len))
    }

    /// `len` items of any value, for an output that is about to be written whole.
    pub(crate) fn unwritten(device: &Device, dtype: Dtype, len: usize) -> Result<Self> {
        Ok(Self::holding(spargo::Vector::<u64>::unwritten(device, words(dtype, len))?, dtype, len))
    }

    /// `len` copies of `value`.
    pub fn filled(device: &Device, dtype: Dtype, len: usize, value: Number) -> Result<Self> {
        with_scalar!(dtype, |T| Ok(Self::of(spargo::Vector::filled(
            device,
            len,
            scalar::<T>(value)
        )?)))
    }

    /// The nearest values of a scalar type, on the CPU.
    pub fn from_numbers(dtype: Dtype, numbers: &[Number]) -> Result<Self> {
        with_scalar!(dtype, |T| Ok(Self::of(
            numbers.iter().copied().map(scalar::<T>).collect::<Vec<_>>().into()
        )))
    }

    /// A vector over memory that `owner` keeps allocated.
    ///
    /// # Safety
    ///
    /// The items stay valid for as long as `owner` lives.
    pub unsafe fn adopt(items: Slice<'_>, owner: Arc<dyn Send + Sync>) -> Self {
        let (device, address) = (items.device().clone(), items.as_ptr().expose_provenance());
        Self { device, dtype: items.dtype, address, len: items.len(), owner }
    }

    pub(crate) fn of<T: Element>(items: spargo::Vector<T>) -> Self {
        let len = items.len();
        Self::holding(items, T::TYPE, len)
    }

    fn holding<T: Element>(mut memory: spargo::Vector<T>, dtype: Dtype, len: usize) -> Self {
        let (device, address) =
            (memory.device().clone(), memory.as_mut_slice().as_mut_ptr().expose_provenance());
        Self { device, dtype, address, len, owner: Arc::new(memory) }
    }

    /// Moves the items to `device`, which costs nothing if they are there.
    pub fn into_device(self, device: &Device) -> Result<Self> {
        if self.device == *device { Ok(self) } else { self.as_slice().to_device(device) }
    }

    /// A share of the items, as [`Slice::awaited_on`] has them.
    pub(crate) unsafe fn awaited_on(&self, device: &Device) -> Self {
        // SAFETY: the owner keeps the items, and the caller orders the streams.
        unsafe { Self::adopt(self.as_slice().awaited_on(device), self.owner.clone()) }
    }

    /// Lends the items for reading.
    pub fn as_slice(&self) -> Slice<'_> {
        // SAFETY: the owner keeps the items.
        unsafe {
            Slice::from_raw_parts(
                &self.device,
                self.dtype,
                ptr::with_exposed_provenance(self.address),
                self.len,
            )
        }
    }

    /// Lends the items for writing. It panics if they are shared.
    pub fn as_mut_slice(&mut self) -> SliceMut<'_> {
        assert!(Arc::get_mut(&mut self.owner).is_some(), "a shared vector was lent for writing");
        SliceMut(self.as_slice())
    }

    /// The items as the library's own vector, with no copy. Only an unsafe caller may write through it.
    pub(crate) fn typed<T: Element>(&self, name: &str) -> Result<spargo::Vector<T>> {
        // SAFETY: the owner keeps the items.
        Ok(unsafe { adopt(self.as_slice().typed(name)?, self.owner.clone()) })
    }
}

fn words(dtype: Dtype, len: usize) -> usize {
    len.saturating_mul(dtype.bytes()).div_ceil(size_of::<u64>())
}

macro_rules! from_vec {
    ($($item:ty),*) => {$(
        impl From<Vec<$item>> for Vector {
            fn from(items: Vec<$item>) -> Self {
                Self::of(items.into())
            }
        }
    )*};
}

from_vec!(i32, i64, f64);

impl<'a> Coefficient<'a> {
    #[inline]
    pub(crate) fn typed<T: Scalar>(self, name: &str) -> Result<spargo::Coefficient<'a, T>> {
        match self {
            Self::Host(number) => Ok(scalar::<T>(number).into()),
            Self::Device(item) => item.typed(name).map(Into::into),
        }
    }
}

impl From<Number> for Coefficient<'_> {
    fn from(number: Number) -> Self {
        Self::Host(number)
    }
}

impl From<f64> for Coefficient<'_> {
    fn from(real: f64) -> Self {
        Self::Host(real.into())
    }
}
