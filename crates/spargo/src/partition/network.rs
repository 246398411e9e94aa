//! The messages that work on several processes needs, and the agreements that are built on them.

use std::sync::Arc;

use super::Partition;
use crate::base::{Error, Result, Scalar};
use crate::cpu::memory::zeroed;
use crate::device::{Slice, SliceMut};

/// How the processes that share a matrix reach each other: by MPI, or by anything that can do as it does.
///
/// Every process makes the same calls in the same order, from the thread that called spargo. Each call
/// returns when its own buffers are done with. They are always in the host's memory.
pub trait Network: Send + Sync {
    /// This process's number, from 0.
    fn rank(&self) -> usize;

    /// The number of processes.
    fn size(&self) -> usize;

    /// Replaces the numbers by their sums over all processes, with the same bits on each: `MPI_Allreduce`.
    fn sum(&self, numbers: &mut [f64]) -> Result<()>;

    /// Gives each process one of the items, and replaces that by the one which it gave: `MPI_Alltoall`.
    fn all_to_all(&self, items: &mut [u64]) -> Result<()>;

    /// Sends and receives these messages, of which none is empty, and at most one goes each way between
    /// two processes. A process may name itself. One with no messages may skip the call.
    fn exchange(&self, going: &[(usize, &[u8])], coming: &mut [(usize, &mut [u8])]) -> Result<()>;
}

/// The items of a list that go to one process, or come from it.
pub type Stretch = (usize, std::ops::Range<usize>);

/// Those of a list that has so many items for each of these processes in turn. None is empty.
pub fn stretches_of(counts: impl IntoIterator<Item = (usize, u64)>) -> Vec<Stretch> {
    let stretches = counts.into_iter().scan(0, |end, (rank, count)| {
        *end += count as usize;
        Some((rank, *end - count as usize..*end))
    });
    stretches.filter(|(_, at)| !at.is_empty()).collect()
}

/// A network, or by default one process that is alone. The methods that can fail are collective.
#[derive(Clone, Default)]
pub struct Processes(Option<Arc<dyn Network>>);

impl Processes {
    pub fn of(network: Arc<dyn Network>) -> Self {
        Self(Some(network).filter(|network| network.size() > 1))
    }

    pub fn is_alone(&self) -> bool {
        self.0.is_none()
    }

    pub fn rank(&self) -> usize {
        self.0.as_ref().map_or(0, |network| network.rank())
    }

    pub fn size(&self) -> usize {
        self.0.as_ref().map_or(1, |network| network.size())
    }

    pub fn sum_each(&self, numbers: &mut [f64]) -> Result<()> {
        self.0.iter().try_for_each(|network| network.sum(numbers))
    }

    pub fn sum(&self, own: f64) -> Result<f64> {
        let mut numbers = [own];
        self.sum_each(&mut numbers).map(|()| numbers[0])
    }

    /// The sum of counts, which is exact up to 2⁵³.
    pub fn count(&self, own: usize) -> Result<usize> {
        Ok(self.sum(own as f64)? as usize)
    }

    pub fn any(&self, own: bool) -> Result<bool> {
        Ok(self.count(own.into())? > 0)
    }

    fn all_to_all(&self, mut items: Vec<u64>) -> Result<Vec<u64>> {
        self.0.iter().try_for_each(|network| network.all_to_all(&mut items)).map(|()| items)
    }

    /// Each process's item.
    pub fn gather(&self, own: u64) -> Result<Vec<u64>> {
        self.all_to_all(vec![own; self.size()])
    }

    /// The norm of a vector, from that of each process's stretch.
    pub fn norm(&self, own: f64) -> Result<f64> {
        Ok(self.gather(own.to_bits())?.into_iter().map(f64::from_bits).fold(0.0, f64::hypot))
    }

    /// The partition in which each process has as many items as it says.
    pub fn partition(&self, own: usize) -> Result<Partition> {
        let ends = self.gather(own as u64)?.into_iter().scan(0, |end, count| {
            *end += count as usize;
            Some(*end)
        });
        Partition::new([0].into_iter().chain(ends).collect::<Vec<_>>())
    }

    /// Fails on every process if a step that sent no message failed on any.
    pub fn together<R>(&self, operation: &'static str, own: Result<R>) -> Result<R> {
        let failures = self.gather(own.is_err().into())?;
        match failures.iter().position(|&failed| failed != 0) {
            Some(rank) if own.is_ok() => {
                Err(Error::invalid_argument(operation, format!("it failed on process {rank}")))
            }
            _ => own,
        }
    }

    /// Sends stretches of a list, and gives the list that the `coming` ones make. The stretches of each
    /// list follow each other. Nothing is sent for those that are empty.
    pub fn send<U: bytemuck::Pod>(
        &self,
        items: &[U],
        going: &[Stretch],
        coming: &[Stretch],
    ) -> Result<Vec<U>> {
        let mut arrived = zeroed(coming.last().map_or(0, |last| last.1.end))?;
        let is_message = |stretch: &&Stretch| !stretch.1.is_empty();
        let going = going.iter().filter(is_message);
        let going: Vec<_> =
            going.map(|(rank, at)| (*rank, bytemuck::cast_slice(&items[at.clone()]))).collect();
        let mut rest = &mut arrived[..];
        let coming = coming.iter().filter(is_message).map(|(rank, at)| {
            (*rank, bytemuck::cast_slice_mut(crate::cpu::split::take(&mut rest, at.len())))
        });
        let mut coming: Vec<_> = coming.collect();
        match &self.0 {
            Some(network) if going.len() + coming.len() > 0 => {
                network.exchange(&going, &mut coming)?
            }
            _ => going.iter().zip(coming).for_each(|(from, to)| to.1.copy_from_slice(from.1)),
        }
        Ok(arrived)
    }

    /// Tells each process how many items will go to it, and gives the stretches that will come.
    pub fn announce(&self, going: &[Stretch]) -> Result<Vec<Stretch>> {
        let mut counts = vec![0; self.size()];
        going.iter().for_each(|(rank, at)| counts[*rank] = at.len() as u64);
        Ok(stretches_of(self.all_to_all(counts)?.into_iter().enumerate()))
    }

    /// Sends each process its list, and gives those that came, joined in the order of the processes.
    pub fn deal<U: bytemuck::Pod>(&self, lists: &[Vec<U>]) -> Result<Vec<U>> {
        let going = stretches_of(lists.iter().map(|list| list.len() as u64).enumerate());
        self.send(&lists.concat(), &going, &self.announce(&going)?)
    }

    /// Moves a vector with `width` items to a row from the owners of one partition to those of another.
    pub fn redistribute<T: Scalar>(
        &self,
        (from, source): (&Partition, Slice<'_, T>),
        (to, mut target): (&Partition, SliceMut<'_, T>),
        width: usize,
    ) -> Result<()> {
        let [going, coming] = [(from, to), (to, from)].map(|(own, theirs)| {
            let own = own.range(self.rank());
            let place = |row: usize| (row.clamp(own.start, own.end) - own.start) * width;
            let ranges = theirs.bounds().windows(2).map(|its| place(its[0])..place(its[1]));
            ranges.enumerate().collect::<Vec<_>>()
        });
        target.copy_from(&self.send(&source.to_host()?, &going, &coming)?[..])
    }
}
