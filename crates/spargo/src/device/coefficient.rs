//! Scalar arguments that may live on the device.

use super::{Device, Slice, Vector};
use crate::base::{Error, Result, Scalar};

/// A scalar argument such as α or β. It converts from a plain value, or from an array of one item
/// on the operands' device, which is read when the operation runs and without waiting for it.
#[derive(Clone, Copy, Debug)]
pub enum Coefficient<'a, T> {
    /// A value that the host knows.
    Host(T),
    /// An array of one item.
    Device(Slice<'a, T>),
}

impl<T: Scalar> Coefficient<'_, T> {
    /// Checks that an operation on `device` can read this argument, called `name`.
    pub(crate) fn check(&self, operation: &'static str, name: &str, device: &Device) -> Result<()> {
        match self {
            Self::Host(_) => Ok(()),
            Self::Device(slice) if slice.len() != 1 => Err(Error::ShapeMismatch {
                operation,
                cause: format!("{name} has {} items, not 1", slice.len()),
            }),
            Self::Device(slice) => {
                device.check_holds(operation, "the matrix", &[(name, slice.device())])
            }
        }
    }

    /// Whether it is read from memory that `output` shares.
    pub(crate) fn overlaps<U>(&self, output: &Slice<'_, U>) -> bool {
        matches!(self, Self::Device(slice) if slice.overlaps(output))
    }

    /// The value of an argument that has been checked for the CPU.
    pub(crate) fn host(&self) -> T {
        match self {
            Self::Host(value) => *value,
            Self::Device(slice) => slice.host()[0],
        }
    }
}

impl<T: Scalar> From<T> for Coefficient<'_, T> {
    fn from(value: T) -> Self {
        Self::Host(value)
    }
}

impl<'a, T: Scalar> From<Slice<'a, T>> for Coefficient<'a, T> {
    fn from(slice: Slice<'a, T>) -> Self {
        Self::Device(slice)
    }
}

impl<'a, T: Scalar> From<&'a Vector<T>> for Coefficient<'a, T> {
    fn from(vector: &'a Vector<T>) -> Self {
        Self::Device(vector.as_slice())
    }
}
