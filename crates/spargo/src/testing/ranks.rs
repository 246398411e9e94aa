//! Threads that stand for the processes of a job.

use std::ops::Range;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::Sample;
use crate::{
    Base, Csr, Device, Error, Halo, I64, Indices, Network, Partition, Result, Scalar, Split,
};

/// A message says whether it is part of a collective call, so that ranks out of step are noticed.
type Message = (bool, Vec<u8>);

struct Channels {
    rank: usize,
    to: Vec<Sender<Message>>,
    from: Mutex<Vec<Receiver<Message>>>,
}

impl Channels {
    fn receive(&self, rank: usize, is_collective: bool) -> Result<Vec<u8>> {
        let waited = self.from.lock().unwrap()[rank].recv_timeout(Duration::from_secs(600));
        let (kind, bytes) = waited.map_err(Error::callback)?;
        assert_eq!(kind, is_collective, "ranks {} and {rank} are out of step", self.rank);
        Ok(bytes)
    }

    fn swap<U: bytemuck::Pod>(&self, items_for: impl Fn(usize) -> Vec<U>) -> Result<Vec<Vec<U>>> {
        for (rank, to) in self.to.iter().enumerate() {
            to.send((true, bytemuck::cast_slice(&items_for(rank)).into()))
                .map_err(Error::callback)?;
        }
        (0..self.size())
            .map(|rank| Ok(bytemuck::pod_collect_to_vec(&self.receive(rank, true)?)))
            .collect()
    }
}

impl Network for Channels {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.to.len()
    }

    fn sum(&self, numbers: &mut [f64]) -> Result<()> {
        let all = self.swap(|_| numbers.to_vec())?;
        numbers
            .iter_mut()
            .enumerate()
            .for_each(|(at, sum)| *sum = all.iter().map(|its| its[at]).sum());
        Ok(())
    }

    fn all_to_all(&self, items: &mut [u64]) -> Result<()> {
        self.swap(|rank| vec![items[rank]]).map(|all| items.copy_from_slice(&all.concat()))
    }

    fn exchange(&self, going: &[(usize, &[u8])], coming: &mut [(usize, &mut [u8])]) -> Result<()> {
        for &(rank, bytes) in going {
            assert!(!bytes.is_empty());
            self.to[rank].send((false, bytes.into())).map_err(Error::callback)?;
        }
        coming
            .iter_mut()
            .try_for_each(|(rank, to)| self.receive(*rank, false).map(|it| to.copy_from_slice(&it)))
    }
}

/// One thread's place in a job.
pub struct Rank<'a> {
    pub network: Arc<dyn Network>,
    pub partition: &'a Partition,
}

impl Rank<'_> {
    pub fn rows(&self) -> Range<usize> {
        self.partition.range(self.network.rank())
    }

    /// Its rows of a square matrix.
    pub fn share<T: Scalar, X: Indices>(
        &self,
        whole: &Sample<T>,
        device: &Device,
    ) -> (Csr<T, X>, Halo) {
        let rows = Sample::from_rows(whole.shape.1, self.rows().map(|row| whole.row(row)));
        let rows = rows.on::<I64>(device, Base::Zero);
        let split = Split::new(&rows, self.partition, self.network.rank()).unwrap();
        let (joined, columns) = (split.joined().unwrap(), self.partition.clone());
        (joined, Halo::new(self.network.clone(), columns, split.ghosts, device).unwrap())
    }
}

/// Runs a thread for each part, and gives their results.
pub fn on_ranks<R: Send>(bounds: &[usize], work: impl Fn(Rank<'_>) -> R + Sync) -> Vec<R> {
    let (partition, work) = (&Partition::new(bounds).unwrap(), &work);
    let mut senders = vec![Vec::new(); partition.parts()];
    let mut receiver = |from: usize| {
        let (sender, receiver) = channel();
        senders[from].push(sender);
        receiver
    };
    let ranks = || 0..partition.parts();
    let receivers: Vec<Vec<_>> = ranks().map(|_| ranks().map(&mut receiver).collect()).collect();
    std::thread::scope(|scope| {
        let threads = senders.into_iter().zip(receivers).enumerate().map(|(rank, (to, from))| {
            let network = Arc::new(Channels { rank, to, from: from.into() });
            scope.spawn(move || work(Rank { network, partition }))
        });
        threads.collect::<Vec<_>>().into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
