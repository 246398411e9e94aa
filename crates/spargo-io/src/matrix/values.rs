//! Values of any of the four types.

use spargo::{Complex, Dtype, Scalar};

use crate::{Error, ErrorKind, Result, memory};

pub enum Values {
    F32(Vec<f32>),
    F64(Vec<f64>),
    C64(Vec<Complex<f32>>),
    C128(Vec<Complex<f64>>),
}

/// Evaluates `$body` with `$items` bound to the array, whatever its type.
macro_rules! with_items {
    ($values:expr, $items:ident => $body:expr) => {
        match $values {
            Values::F32($items) => $body,
            Values::F64($items) => $body,
            Values::C64($items) => $body,
            Values::C128($items) => $body,
        }
    };
}

pub fn dtype_of(single: bool, complex: bool) -> Dtype {
    match (single, complex) {
        (true, false) => Dtype::F32,
        (false, false) => Dtype::F64,
        (true, true) => Dtype::C64,
        (false, true) => Dtype::C128,
    }
}

pub fn size_of_value(dtype: Dtype) -> usize {
    (if dtype.is_single() { 4 } else { 8 }) << usize::from(dtype.is_complex())
}

/// Adds a repeated entry to its sum. Finite values may not sum to infinity.
#[inline]
pub fn add_repeat<T: Scalar>(sum: &mut T, value: T) -> Result<()> {
    let is_finite = |value: T| <[f64; 2]>::from(value.to_re_im()).iter().all(|it| it.is_finite());
    let before = *sum;
    *sum += value;
    if !is_finite(*sum) && is_finite(before) && is_finite(value) {
        let remedy = if T::DTYPE.is_single() { "; read it in double precision" } else { "" };
        let cause = format!("the sum of an entry's repeats is too large for {}{remedy}", T::DTYPE);
        return Err(Error::new(ErrorKind::Type, cause));
    }
    Ok(())
}

impl Values {
    pub fn with_capacity(dtype: Dtype, capacity: usize) -> Result<Self> {
        match dtype {
            Dtype::F32 => memory::with_capacity(capacity).map(Self::F32),
            Dtype::F64 => memory::with_capacity(capacity).map(Self::F64),
            Dtype::C64 => memory::with_capacity(capacity).map(Self::C64),
            _ => memory::with_capacity(capacity).map(Self::C128),
        }
    }

    pub fn dtype(&self) -> Dtype {
        fn tag<T: Scalar>(_: &[T]) -> Dtype {
            T::DTYPE
        }
        with_items!(self, items => tag(items))
    }

    pub fn len(&self) -> usize {
        with_items!(self, items => items.len())
    }

    /// The real and imaginary parts of one value.
    pub fn get(&self, at: usize) -> (f64, f64) {
        with_items!(self, items => items[at].to_re_im())
    }

    pub fn push(&mut self, (re, im): (f64, f64)) -> Result<()> {
        self.extend(&[re, im][..1 + usize::from(self.dtype().is_complex())])
    }

    /// Appends values from their parts: two for each if they are complex, and else one.
    pub fn extend(&mut self, parts: &[f64]) -> Result<()> {
        fn extend<T: Scalar>(items: &mut Vec<T>, parts: &[f64]) -> Result<()> {
            let width = 1 + usize::from(T::DTYPE.is_complex());
            memory::reserve(items, parts.len() / width)?;
            items.extend(
                parts.chunks_exact(width).map(|value| T::from_re_im(value[0], value[width - 1])),
            );
            Ok(())
        }
        with_items!(self, items => extend(items, parts))
    }

    pub fn truncate(&mut self, len: usize) {
        with_items!(self, items => items.truncate(len));
    }

    /// Drops the zeros, and tells for each value in turn whether it stays.
    pub fn drop_zeros(&mut self, mut tell: impl FnMut(bool)) {
        with_items!(self, items => items.retain(|value| {
            let stays = value.to_re_im() != (0.0, 0.0);
            tell(stays);
            stays
        }));
    }

    /// The values as `T`, rounded if need be. Nothing is copied if they have that type.
    pub fn into_vec<T: Scalar>(self) -> Result<Vec<T>> {
        if self.dtype() == T::DTYPE {
            return Ok(with_items!(self, items => bytemuck::cast_vec(items)));
        }
        Self::check_conversion(self.dtype(), T::DTYPE)?;
        let mut items = memory::with_capacity(self.len())?;
        for (re, im) in (0..self.len()).map(|at| self.get(at)) {
            let overflows = |part: &f64| part.is_finite() && (*part as f32).is_infinite();
            if let Some(part) =
                [re, im].into_iter().find(overflows).filter(|_| T::DTYPE.is_single())
            {
                let cause =
                    format!("{part:e} is too large for {}; read it in double precision", T::DTYPE);
                return Err(Error::new(ErrorKind::Type, cause));
            }
            items.push(T::from_re_im(re, im));
        }
        Ok(items)
    }

    /// Refuses to lose imaginary parts.
    pub fn check_conversion(from: Dtype, to: Dtype) -> Result<()> {
        if from.is_complex() && !to.is_complex() {
            let cause =
                format!("the values are complex, and {to} is real; read them as a complex type");
            return Err(Error::new(ErrorKind::Type, cause));
        }
        Ok(())
    }
}
