//! One end of an exchange: which items of an array go to each process, or come from it.
#![allow(unsafe_code)]

use super::network::{Processes, Stretch, stretches_of};
use crate::base::{Base, Index, Result, Scalar};
use crate::device::{Device, Slice, SliceMut, Vector};
use crate::ops::dense::indexed::Places;

/// Places in an array, which are at hand on the host and on the array's device.
pub struct Side {
    places: Vector<i64>,
    stretches: Vec<Stretch>,
    on_gpu: Option<Vector<i64>>,
    /// The least length of an array that has the places.
    reach: usize,
}

impl Side {
    /// The places within each stretch differ.
    pub fn new(device: &Device, places: Vec<usize>, stretches: Vec<Stretch>) -> Result<Self> {
        let reach = places.iter().max().map_or(0, |last| last + 1);
        let places = Vector::from(places.iter().map(|&at| i64::from_usize(at)).collect::<Vec<_>>());
        let on_gpu = device.is_gpu().then(|| Vector::from_slice(device, &places)).transpose()?;
        Ok(Self { places, stretches, on_gpu, reach })
    }

    fn on_device(&self) -> Slice<'_, i64> {
        self.on_gpu.as_ref().unwrap_or(&self.places).as_slice()
    }

    pub fn device(&self) -> &Device {
        self.on_device().device()
    }

    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.places.as_slice().host().iter().map(|place| place.to_usize())
    }

    pub fn stretches(&self) -> &[Stretch] {
        &self.stretches
    }

    /// The stretches of a list that has so many items for each place.
    pub fn stretches_of(&self, counts: &[u64]) -> Vec<Stretch> {
        stretches_of(
            self.stretches.iter().map(|(rank, at)| (*rank, counts[at.clone()].iter().sum())),
        )
    }

    /// Sends the items at these places of `source`, and gives those that came for the side `to`.
    pub fn send<T: Scalar>(
        &self,
        processes: &Processes,
        source: Slice<'_, T>,
        to: &Self,
    ) -> Result<Vector<T>> {
        let mut packed = Vector::unwritten(source.device(), self.places.len())?;
        let places = self.within(source.as_ptr().cast_mut(), source.len(), 0..self.places.len());
        // SAFETY: the places are inside the source, which is only read.
        unsafe { places.gather(packed.as_mut_slice()) }?;
        let arrived = processes.send(&packed.into_vec()?, &self.stretches, &to.stretches)?;
        Vector::from(arrived).into_device(source.device())
    }

    /// Adds what came to these places of `target`, in the order of the processes.
    pub fn add<T: Scalar>(&self, arrived: &Vector<T>, mut target: SliceMut<'_, T>) -> Result<()> {
        self.stretches.iter().try_for_each(|(_, at)| {
            let places = self.within(target.as_mut_ptr(), target.len(), at.clone());
            // SAFETY: the places of one stretch differ, and are inside the target.
            unsafe { places.add(T::ONE.into(), arrived.as_slice().slice(at.clone())) }
        })
    }

    fn within<T>(
        &self,
        dense: *mut T,
        len: usize,
        at: std::ops::Range<usize>,
    ) -> Places<'_, T, i64> {
        assert!(self.reach <= len, "an exchange reaches past its array");
        Places { dense, indices: self.on_device().slice(at), lines: None, base: Base::Zero }
    }
}
