//! An operator that freezes its matrix, once a solve looks long enough to repay that.

use super::Operator;
use crate::base::{Error, Result, Scalar};
use crate::device::{Device, Slice, SliceMut, Vector};
use crate::ops::product::residual::Residual;

/// Freezing takes the time of 5 to 25 products, and saves a fifth to two thirds of each later one.
const PRODUCTS_TO_REPAY: usize = 100;
/// A smaller matrix stays in the cache, or its product is bound by its launch, so fewer bytes gain nothing.
pub const MIN_ENTRIES: usize = 1 << 20;

/// Computes y ← A·x.
pub type Product<T> = Box<dyn Fn(Slice<'_, T>, SliceMut<'_, T>) -> Result<()>>;

pub struct Freezing<'a, T> {
    a: &'a mut dyn Operator<T>,
    has_tried: bool,
    frozen: Option<Product<T>>,
}

impl<'a, T> Freezing<'a, T> {
    pub fn new(a: &'a mut dyn Operator<T>) -> Self {
        Self { a, has_tried: false, frozen: None }
    }
}

impl<T: Scalar> Operator<T> for Freezing<'_, T> {
    fn shape(&self) -> (usize, usize) {
        self.a.shape()
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        match &self.frozen {
            Some(product) => product(x, y),
            None => self.a.apply(x, y),
        }
    }

    fn expect(&mut self, products: usize) -> Result<()> {
        if products >= PRODUCTS_TO_REPAY && !std::mem::replace(&mut self.has_tried, true) {
            self.frozen = match self.a.frozen() {
                Err(Error::OutOfMemory { .. }) => None,
                frozen => frozen?,
            };
        }
        Ok(())
    }

    fn diagonal(&mut self) -> Result<Vector<T>> {
        self.a.diagonal()
    }

    fn residual(
        &mut self,
        b: Slice<'_, T>,
        x: Slice<'_, T>,
        out: Residual<'_, T>,
    ) -> Option<Result<()>> {
        self.a.residual(b, x, out)
    }

    fn allocate(&mut self, device: &Device, len: usize) -> Result<Vector<T>> {
        self.a.allocate(device, len)
    }
}
