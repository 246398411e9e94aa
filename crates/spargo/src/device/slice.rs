//! Borrowed arrays on any device.
#![allow(unsafe_code)]

use std::borrow::Cow;
use std::marker::PhantomData;
use std::ops::Range;
use std::{fmt, ptr, slice};

use bytemuck::Pod;
use spargo_gpu::Address;

use super::hazards::Hazards;
use super::{CPU, Device};
use crate::base::{Error, Result};
use crate::cpu::memory;

/// A borrowed array on any device: what `&[T]` is on the host.
///
/// Operations take anything that converts to one: a [`Vector`](crate::Vector), a `Vec`, an array
/// or a slice, by reference.
#[derive(Clone, Copy)]
pub struct Slice<'a, T> {
    device: &'a Device,
    address: usize,
    len: usize,
    /// Present if a `Vector` on a GPU owns the items.
    hazards: Option<&'a Hazards>,
    /// Whether it comes from a `SliceMut`, so that its address may be written through.
    is_output: bool,
    items: PhantomData<&'a [T]>,
}

/// A mutably borrowed array on any device: what `&mut [T]` is on the host.
pub struct SliceMut<'a, T> {
    slice: Slice<'a, T>,
    items: PhantomData<&'a mut [T]>,
}

impl<'a, T: Pod> Slice<'a, T> {
    /// Borrows memory that something else owns.
    ///
    /// # Safety
    ///
    /// Unless `len` is 0, `pointer` is aligned for `T` and addresses `len` items in `device`'s
    /// memory. Nothing else writes them or frees them during `'a`, or while work queued in that
    /// time is still to run.
    pub unsafe fn from_raw_parts(device: &'a Device, pointer: *const T, len: usize) -> Self {
        let address = pointer.expose_provenance();
        Self { device, address, len, hazards: None, is_output: false, items: PhantomData }
    }

    pub(super) fn watched_by(self, hazards: &'a Hazards) -> Self {
        Self { hazards: Some(hazards), ..self }
    }

    /// The same items, for use on another stream of their GPU. Work there runs after the work that
    /// last wrote them, and before any that later writes or frees them. The host does not wait.
    ///
    /// ```
    /// use spargo::{Device, Vector};
    ///
    /// let device = Device::best();
    /// let (x, other) = (Vector::from_slice(&device, &[3.0_f64, 4.0])?, device.with_new_stream()?);
    /// assert_eq!(spargo::norm(x.as_slice().on(&other)?)?, 5.0);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn on(self, device: &'a Device) -> Result<Self> {
        if !self.device.shares_memory_with(device) {
            let cause = format!("an array on {} cannot be lent to {device}", self.device);
            return Err(Error::DeviceMismatch { operation: "on", cause });
        }
        match (
            self.device.as_gpu().zip(device.as_gpu()).filter(|(from, to)| from != to),
            self.hazards,
        ) {
            (Some((from, _)), Some(hazards)) => hazards.watch(from),
            // The owner of raw memory has promised to leave it alone while our work runs.
            (Some((from, to)), None) => to.follow(from)?,
            (None, _) => {}
        }
        Ok(Self { device, ..self })
    }

    /// As [`on`](Self::on), for items that nothing queued writes, and whose owner waits before it frees them.
    pub(crate) fn awaited_on(self, device: &'a Device) -> Self {
        Self { device, hazards: None, ..self }
    }

    /// The same bytes as items of another type.
    ///
    /// # Panics
    ///
    /// If they are not aligned for it, or not a whole number of its items.
    #[doc(hidden)]
    pub fn reinterpreted<U: Pod>(self) -> Slice<'a, U> {
        let Self { device, address, len, hazards, is_output, .. } = self;
        let bytes = len * size_of::<T>();
        assert!(
            bytes.is_multiple_of(size_of::<U>())
                && (bytes == 0 || address.is_multiple_of(align_of::<U>()))
        );
        Slice {
            device,
            address,
            len: bytes / size_of::<U>(),
            hazards,
            is_output,
            items: PhantomData,
        }
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Where the items are.
    pub fn device(&self) -> &'a Device {
        self.device
    }

    /// The address of the first item, in the device's memory.
    pub fn as_ptr(&self) -> *const T {
        ptr::with_exposed_provenance(self.address() as usize)
    }

    /// The items, if they are on the CPU.
    pub fn as_host(&self) -> Option<&'a [T]> {
        (!self.device.is_gpu()).then(|| match self.len {
            0 => &[][..],
            // SAFETY: the constructors' contracts make this host memory that we may read for `'a`.
            len => unsafe { slice::from_raw_parts(self.as_ptr(), len) },
        })
    }

    /// A part of this array.
    ///
    /// # Panics
    ///
    /// If the range is not inside it.
    pub fn slice(self, range: Range<usize>) -> Self {
        assert!(
            range.start <= range.end && range.end <= self.len,
            "{range:?} is not within {} items",
            self.len
        );
        Self { address: self.address + range.start * size_of::<T>(), len: range.len(), ..self }
    }

    /// Copies the items to the host, after all queued work.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        let Some(gpu) = self.device.as_gpu() else { return memory::copied(self.host()) };
        let mut items = memory::zeroed(self.len)?;
        // SAFETY: this slice is a range of that size on the card.
        unsafe { gpu.download(&mut items, self.address()) }?;
        Ok(items)
    }

    /// The items on the host, copied only if they are not there.
    pub(crate) fn to_host(self) -> Result<Cow<'a, [T]>> {
        self.as_host().map_or_else(|| self.to_vec().map(Cow::Owned), |items| Ok(items.into()))
    }

    /// The items of a slice whose device has been checked to be the CPU.
    pub(crate) fn host(&self) -> &'a [T] {
        self.as_host().expect("the operands' devices were checked")
    }

    /// The address, for work that is about to be queued on this slice's stream.
    #[inline]
    pub(crate) fn address(&self) -> Address {
        if let Some((hazards, gpu)) = self.hazards.zip(self.device.as_gpu()) {
            hazards.order(gpu, self.is_output);
        }
        self.address as Address
    }

    /// The address, only to compare it.
    pub(crate) fn location(&self) -> usize {
        self.address
    }

    /// Whether the two share a byte, which only raw slices can.
    pub(crate) fn overlaps<U>(&self, other: &Slice<'_, U>) -> bool {
        let end = (self.address + self.len * size_of::<T>())
            .min(other.address + other.len * size_of::<U>());
        self.address.max(other.address) < end
    }
}

impl<'a, T: Pod> SliceMut<'a, T> {
    /// Borrows memory that something else owns.
    ///
    /// # Safety
    ///
    /// As for [`Slice::from_raw_parts`], and nothing else reads the items in that time. An
    /// operation that is given an input which overlaps its output returns an error.
    pub unsafe fn from_raw_parts(device: &'a Device, pointer: *mut T, len: usize) -> Self {
        // SAFETY: the caller's promise covers that of a shared slice.
        unsafe { Self::of(Slice::from_raw_parts(device, pointer, len)) }
    }

    /// # Safety
    ///
    /// Nothing else uses the items during `'a`, and they may be written.
    #[doc(hidden)]
    pub unsafe fn of(slice: Slice<'a, T>) -> Self {
        Self { slice: Slice { is_output: true, ..slice }, items: PhantomData }
    }

    /// The same items, for use on another stream of their GPU. Work there runs after all that has used them.
    pub fn on(self, device: &'a Device) -> Result<Self> {
        Ok(Self { slice: self.slice.on(device)?, items: PhantomData })
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.slice.len
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.slice.is_empty()
    }

    /// Where the items are.
    pub fn device(&self) -> &'a Device {
        self.slice.device
    }

    /// The address of the first item, in the device's memory.
    pub fn as_mut_ptr(&mut self) -> *mut T {
        self.slice.as_ptr().cast_mut()
    }

    /// Lends the items for reading.
    pub fn as_slice(&self) -> Slice<'_, T> {
        self.slice
    }

    /// Lends the items for writing, for a shorter time.
    pub fn reborrow(&mut self) -> SliceMut<'_, T> {
        SliceMut { slice: self.slice, items: PhantomData }
    }

    /// The items, if they are on the CPU.
    pub fn into_host(mut self) -> Option<&'a mut [T]> {
        (!self.device().is_gpu()).then(|| match self.len() {
            0 => &mut [][..],
            // SAFETY: the constructors' contracts make this host memory that is ours alone for `'a`.
            len => unsafe { slice::from_raw_parts_mut(self.as_mut_ptr(), len) },
        })
    }

    /// A part of this array.
    ///
    /// # Panics
    ///
    /// If the range is not inside it.
    pub fn slice(self, range: Range<usize>) -> Self {
        Self { slice: self.slice.slice(range), items: PhantomData }
    }

    /// The items before `at`, and the rest.
    pub(crate) fn split_at(self, at: usize) -> (Self, Self) {
        let part = |range| Self { slice: self.slice.slice(range), items: PhantomData };
        (part(0..at), part(at..self.len()))
    }

    /// Overwrites the items with those of an array of the same length, on any device.
    pub fn copy_from<'b>(&mut self, source: impl Into<Slice<'b, T>>) -> Result<()> {
        let source = source.into();
        if source.len != self.len() {
            let cause =
                format!("the source has {} items but the target has {}", source.len, self.len());
            return Err(Error::ShapeMismatch { operation: "copy", cause });
        }
        if source.device == self.device() {
            self.check_apart(
                "copy",
                "the target",
                &[("the source", self.slice.overlaps(&source))],
            )?;
        }
        // SAFETY: both slices are ranges of one size on their devices, and they do not overlap.
        unsafe {
            match (self.device().as_gpu(), source.device.as_gpu()) {
                (None, None) => self.reborrow().host().copy_from_slice(source.host()),
                (None, Some(from)) => from.download(self.reborrow().host(), source.address())?,
                (Some(to), Some(from)) if to == from => {
                    to.copy(self.address(), source.address(), source.len * size_of::<T>())?
                }
                // The source's stream may free or change it as soon as we return, so both streams wait.
                (Some(to), Some(from)) if to.same_card(from) => {
                    let address = source.address();
                    from.synchronize()?;
                    to.copy(self.address(), address, source.len * size_of::<T>())?;
                    to.synchronize()?;
                }
                (Some(to), _) => to.upload(self.address(), &source.to_host()?)?,
            }
        }
        Ok(())
    }

    /// The items of a slice whose device has been checked to be the CPU.
    pub(crate) fn host(self) -> &'a mut [T] {
        self.into_host().expect("the operands' devices were checked")
    }

    pub(crate) fn address(&self) -> Address {
        self.slice.address()
    }

    /// Refuses this output, called `name`, if one of the named inputs overlaps it.
    pub(crate) fn check_apart(
        &self,
        operation: &'static str,
        name: &str,
        overlaps: &[(&str, bool)],
    ) -> Result<()> {
        match overlaps.iter().find(|(_, overlaps)| *overlaps) {
            Some((input, _)) => {
                Err(Error::InvalidArgument { operation, cause: format!("{name} overlaps {input}") })
            }
            None => Ok(()),
        }
    }
}

impl<'a, T: Pod> From<&'a [T]> for Slice<'a, T> {
    fn from(items: &'a [T]) -> Self {
        // SAFETY: the borrow gives all that is required.
        unsafe { Self::from_raw_parts(&CPU, items.as_ptr(), items.len()) }
    }
}

impl<'a, T: Pod> From<&'a mut [T]> for SliceMut<'a, T> {
    fn from(items: &'a mut [T]) -> Self {
        // SAFETY: the borrow gives all that is required.
        unsafe { Self::from_raw_parts(&CPU, items.as_mut_ptr(), items.len()) }
    }
}

impl<'a, T: Pod> From<&'a Vec<T>> for Slice<'a, T> {
    fn from(items: &'a Vec<T>) -> Self {
        items.as_slice().into()
    }
}

impl<'a, T: Pod> From<&'a mut Vec<T>> for SliceMut<'a, T> {
    fn from(items: &'a mut Vec<T>) -> Self {
        items.as_mut_slice().into()
    }
}

impl<'a, T: Pod, const N: usize> From<&'a [T; N]> for Slice<'a, T> {
    fn from(items: &'a [T; N]) -> Self {
        items.as_slice().into()
    }
}

impl<'a, T: Pod, const N: usize> From<&'a mut [T; N]> for SliceMut<'a, T> {
    fn from(items: &'a mut [T; N]) -> Self {
        items.as_mut_slice().into()
    }
}

impl<T> fmt::Debug for Slice<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[{}; {}] on {}", std::any::type_name::<T>(), self.len, self.device)
    }
}

impl<T> fmt::Debug for SliceMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.slice.fmt(f)
    }
}
