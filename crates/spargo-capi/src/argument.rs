//! Arguments as they arrive from C, and the checks that need only one of them.

use std::ops::Deref;
use std::ptr;

use spargo::Index;

use crate::status::{Failure, Result, Status, require};

/// An argument that knows its name, so that a failed check can give it.
#[derive(Clone, Copy)]
pub struct Arg<V> {
    pub name: &'static str,
    pub value: V,
}

impl<V> Deref for Arg<V> {
    type Target = V;

    fn deref(&self) -> &V {
        &self.value
    }
}

impl<I: Index> Arg<I> {
    pub fn size(self) -> Result<usize> {
        require!(self.value.into() >= 0, InvalidSize, "{} is {}", self.name, self.value);
        Ok(self.value.to_usize())
    }

    pub fn positive(self) -> Result<usize> {
        require!(self.value.into() > 0, InvalidSize, "{} is {}", self.name, self.value);
        Ok(self.value.to_usize())
    }
}

/// A complex number that is passed by value. Only tolerances are, and only their real part counts.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pair<Real>(Real, Real);

impl<Real: Into<f64>> From<Pair<Real>> for f64 {
    fn from(pair: Pair<Real>) -> Self {
        pair.0.into()
    }
}

/// A raw pointer of either kind.
pub trait Pointer: Copy {
    fn is_null(self) -> bool;
}

impl<T> Pointer for *const T {
    fn is_null(self) -> bool {
        self.is_null()
    }
}

impl<T> Pointer for *mut T {
    fn is_null(self) -> bool {
        self.is_null()
    }
}

impl<T> Arg<*mut T> {
    pub fn read_only(self) -> Arg<*const T> {
        Arg { name: self.name, value: self.value.cast_const() }
    }
}

/// Refuses the first of these pointers that is null.
macro_rules! non_null {
    ($($pointer:expr),+) => {
        $($crate::status::require!(!$pointer.is_null(), InvalidPointer, "{} is null", $pointer.name);)+
    };
}
pub(crate) use non_null;

/// Null, or one of the library's objects. Only C and unsafe code can make one, so using it is safe.
#[repr(transparent)]
pub struct Object<T>(*mut T);

impl<T> Object<T> {
    pub fn null() -> Self {
        Self(ptr::null_mut())
    }

    /// # Safety
    ///
    /// The result is only read, and does not outlive the borrow.
    pub unsafe fn lend(object: &T) -> Self {
        Self(ptr::from_ref(object).cast_mut())
    }

    pub fn address(&self) -> usize {
        self.0.addr()
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn as_ref(&self) -> Option<&T> {
        // SAFETY: by the caller's promise it is null or live, and no other thread changes it.
        unsafe { self.0.as_ref() }
    }

    pub fn as_mut(&mut self) -> Option<&mut T> {
        // SAFETY: by the caller's promise it is null or live, and no other thread uses it.
        unsafe { self.0.as_mut() }
    }

    /// Takes the object back from C, which will not use it again.
    pub fn take(self) -> Option<Box<T>> {
        // SAFETY: by the caller's promise it came from `create`, and has not been taken before.
        (!self.is_null()).then(|| unsafe { Box::from_raw(self.0) })
    }
}

impl<T> Arg<Object<T>> {
    pub fn get(&self) -> Result<&T> {
        self.value.as_ref().ok_or_else(|| null(self.name))
    }

    pub fn get_mut(&mut self) -> Result<&mut T> {
        self.value.as_mut().ok_or_else(|| null(self.name))
    }
}

/// Null, or a place on the host for a result. Only C can make one, so using it is safe.
#[repr(transparent)]
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub fn address(&self) -> usize {
        self.0.addr()
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }
}

impl<T> Arg<Out<T>> {
    pub fn write(self, result: impl Into<T>) -> Result {
        non_null!(self);
        // SAFETY: the caller's promise.
        unsafe { self.0.write(result.into()) };
        Ok(())
    }
}

impl<T> Arg<Out<Object<T>>> {
    /// Hands a new object over to C.
    pub fn create(self, object: T) -> Result {
        non_null!(self);
        self.write(Object(Box::into_raw(Box::new(object))))
    }
}

fn null(name: &str) -> Failure {
    Status::InvalidPointer.because(format_args!("{name} is null"))
}
