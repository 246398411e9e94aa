//! The items of a vector that a process reads but does not own, and how they get there.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::network::{Network, Processes};
use super::side::Side;
use super::{NAME, Partition};
use crate::base::{Error, Indices, Result, Scalar};
use crate::device::{Device, SliceMut, Vector};
use crate::format::Csr;

/// How one process numbers the columns of its rows: first its own, and then its *ghosts*, which others own.
/// Such rows are what [`Split::joined`](super::Split::joined) gives. With their halo they stand for the whole
/// matrix in [`Multigrid::across`](crate::Multigrid::across) and [`Solver::solve_across`](crate::Solver::solve_across).
///
/// All calls that take a halo are collective. Bad arguments on one process are an error on all. If one runs
/// out of memory, or its device fails, the others wait for it, and so it should end the job.
#[derive(Clone)]
pub struct Halo(Arc<Shared>);

struct Shared {
    processes: Processes,
    partition: Partition,
    ghosts: Vec<usize>,
    /// The own items that others read, and the ghosts. There are none if no process has ghosts.
    sides: Option<[Side; 2]>,
}

impl Halo {
    /// Tells the owners of the `ghosts` that they are wanted here. `columns` says who owns what, and is the
    /// same on every process. The ghosts ascend. The halo serves matrices and vectors on `device`.
    pub fn new(
        network: Arc<dyn Network>,
        columns: Partition,
        ghosts: Vec<usize>,
        device: &Device,
    ) -> Result<Self> {
        let processes = Processes::of(network);
        let is_foreign =
            |&ghost: &usize| columns.owner(ghost).is_some_and(|it| it != processes.rank());
        let cause = if columns.parts() != processes.size() {
            Some(format!("there are {} parts for {} processes", columns.parts(), processes.size()))
        } else if let Some(ghost) = ghosts.iter().find(|ghost| !is_foreign(ghost)) {
            Some(format!("the ghost {ghost} is no other process's column"))
        } else {
            (!ghosts.is_sorted_by(|a, b| a < b)).then(|| "the ghosts do not ascend".into())
        };
        processes
            .together(NAME, cause.map_or(Ok(()), |it| Err(Error::invalid_argument(NAME, it))))?;
        let agreed = processes.partition(columns.range(processes.rank()).len())?;
        if processes.any(agreed != columns)? {
            return Err(Error::invalid_argument(NAME, "the processes' partitions differ".into()));
        }
        Self::connected(&processes, columns, ghosts, device)
    }

    /// As [`new`](Self::new), for arguments that are known to be right.
    pub(crate) fn connected(
        processes: &Processes,
        partition: Partition,
        ghosts: Vec<usize>,
        device: &Device,
    ) -> Result<Self> {
        if processes.is_alone() {
            return Ok(Self::without_ghosts(processes, partition));
        }
        let (own, sources) = (partition.range(processes.rank()), partition.stretches(&ghosts));
        let targets = processes.announce(&sources)?;
        let asked: Vec<_> = ghosts.iter().map(|&ghost| ghost as u64).collect();
        let wanted = processes.send(&asked, &sources, &targets)?;
        let wanted = wanted.into_iter().map(|column| column as usize - own.start).collect();
        let tail = (own.len()..own.len() + ghosts.len()).collect();
        let sides = Some([Side::new(device, wanted, targets)?, Side::new(device, tail, sources)?]);
        Ok(Self(Arc::new(Shared { processes: processes.clone(), partition, ghosts, sides })))
    }

    /// That of columns of which no process reads another's.
    pub(crate) fn without_ghosts(processes: &Processes, partition: Partition) -> Self {
        let processes = processes.clone();
        Self(Arc::new(Shared { processes, partition, ghosts: Vec::new(), sides: None }))
    }

    /// That of a whole matrix.
    pub(crate) fn alone(columns: usize) -> Self {
        Self::without_ghosts(&Processes::default(), Partition::first_of(1, columns))
    }

    pub(crate) fn processes(&self) -> &Processes {
        &self.0.processes
    }

    pub(crate) fn partition(&self) -> &Partition {
        &self.0.partition
    }

    pub(crate) fn ghosts(&self) -> &[usize] {
        &self.0.ghosts
    }

    pub(super) fn sides(&self) -> Option<[&Side; 2]> {
        self.0.sides.as_ref().map(<[Side; 2]>::each_ref)
    }

    /// This process's own columns, as the whole matrix numbers them.
    pub(crate) fn own(&self) -> Range<usize> {
        self.partition().range(self.processes().rank())
    }

    /// The own columns and the ghosts.
    pub(crate) fn len(&self) -> usize {
        self.own().len() + self.ghosts().len()
    }

    /// The number that a column has in the whole matrix.
    pub(super) fn global(&self, column: usize) -> usize {
        let own = self.own();
        column.checked_sub(own.len()).map_or(own.start + column, |ghost| self.ghosts()[ghost])
    }

    /// Refuses rows that are not this process's part of a square matrix. It sends no message.
    pub(crate) fn check<T: Scalar, X: Indices>(
        &self,
        operation: &'static str,
        a: &Csr<T, X>,
    ) -> Result<()> {
        let ((rows, cols), own) = (a.shape(), self.own().len());
        if (rows, cols) != (own, self.len()) {
            let cause =
                format!("the rows are {rows}×{cols}, but the halo needs {own}×{}", self.len());
            return Err(Error::ShapeMismatch { operation, cause });
        }
        if a.structure().is_mirrored() && !self.processes().is_alone() {
            let cause = "a part's rows must store all their entries, not one triangle".into();
            return Err(Error::InvalidArgument { operation, cause });
        }
        let devices = self.sides().map(|sides| ("the halo", sides[0].device()));
        a.device().check_holds(operation, "the matrix", devices.as_slice())
    }

    /// Fetches the ghosts, which follow the own items of x.
    pub(crate) fn fill<T: Scalar>(&self, x: SliceMut<'_, T>) -> Result<()> {
        let Some([wanted, tail]) = self.sides() else { return Ok(()) };
        let arrived = wanted.send(self.processes(), x.as_slice(), tail)?;
        x.slice(self.own().len()..self.len()).copy_from(&arrived)
    }

    /// As [`fill`](Self::fill), for any items in the host's memory.
    pub(crate) fn fill_on_host<U: bytemuck::Pod>(&self, x: &mut [U]) -> Result<()> {
        let Some([wanted, tail]) = self.sides() else { return Ok(()) };
        let going: Vec<_> = wanted.places().map(|at| x[at]).collect();
        let arrived = self.processes().send(&going, wanted.stretches(), tail.stretches())?;
        x[self.own().len()..self.len()].copy_from_slice(&arrived);
        Ok(())
    }

    /// Puts the ghosts after the own items of x, in place of whatever was there.
    pub(crate) fn extend<T: Scalar>(&self, x: &mut Vector<T>) -> Result<()> {
        if x.len() != self.len() {
            let (own, mut longer) =
                (0..self.own().len(), Vector::unwritten(x.device(), self.len())?);
            longer.as_mut_slice().slice(own.clone()).copy_from(x.as_slice().slice(own))?;
            *x = longer;
        }
        self.fill(x.as_mut_slice())
    }

    /// Adds each ghost's item of x to its owner's.
    pub(crate) fn collect<T: Scalar>(&self, x: SliceMut<'_, T>) -> Result<()> {
        let Some([wanted, tail]) = self.sides() else { return Ok(()) };
        wanted.add(&tail.send(self.processes(), x.as_slice(), wanted)?, x)
    }
}

impl fmt::Debug for Halo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Halo")
            .field("own", &self.own())
            .field("ghosts", &self.ghosts().len())
            .finish()
    }
}
