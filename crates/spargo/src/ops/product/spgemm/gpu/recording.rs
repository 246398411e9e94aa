//! What a plan keeps on a GPU: its queues of tasks, and the place of each of their terms.
//!
//! Tiny rows keep nothing, and are merged again.

use spargo_gpu::{Address, Buffer, Gpu};

use super::super::{Factors, Product};
use super::numeric::{Args, Queues, TASK_BITS, Tasks, likely_tasks, turn_bytes};
use crate::base::{Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::PatternView;

pub struct Recording {
    /// The queues, the starts and the places.
    memory: Buffer,
    tasks: Tasks,
    starts: Address,
    places: Address,
    task_count: usize,
    has_tiny_rows: bool,
    /// Zero if no row is cut.
    scratch_bytes: usize,
}

impl Recording {
    /// `c` is the pattern of the product. This waits once, to learn the number of terms.
    pub unsafe fn new<T: Scalar, X: Indices>(
        gpu: &Gpu,
        factors: Factors<'_, X>,
        c: PatternView<'_, X>,
    ) -> Result<Self> {
        let (rows, mut args) = (c.shape.0, Args::of_patterns(factors, c.into()));
        let queues = Queues::new::<X>(gpu, rows, 0)?;
        (args.tasks, args.terms) = (queues.tasks, queues.zeros.address() + 16);
        // SAFETY: see the module's contract. With no sums and no starts, these only queue and count.
        unsafe {
            args.launch_tiny::<T, X>(gpu, rows)?;
            args.launch_tasks::<T, X>(gpu, "record", likely_tasks(factors))?;
        }
        let [whole, cut, terms] =
            queues.zeros.read::<u64, { Queues::COUNTERS }>()?.map(|count| count as usize);
        let (cut_rows, task_count) = (cut >> TASK_BITS, whole + cut % (1 << TASK_BITS));

        // The queues move to an allocation that is just large enough.
        let column = size_of::<X::Column>();
        let sizes =
            [16, 8 * cut_rows, 8 * task_count, column * whole, column * cut_rows, 2 * terms];
        let memory = gpu.allocate::<u8>(sizes.iter().sum())?;
        let [counts, first_tasks, starts, whole_rows, first_cut_row, places] =
            std::array::from_fn(|index| {
                memory.address() + sizes[..index].iter().sum::<usize>() as Address
            });
        let from = queues.tasks;
        args.tasks = Tasks { counts, rows: whole_rows, cut_rows_end: places, first_tasks };
        (args.starts, args.places) = (starts, places);
        // SAFETY: the sizes are those that the kernels counted.
        unsafe {
            gpu.copy(counts, from.counts, sizes[0])?;
            gpu.copy(first_tasks, from.first_tasks, sizes[1])?;
            gpu.copy(whole_rows, from.rows, sizes[3])?;
            gpu.copy(first_cut_row, from.cut_rows_end - sizes[4] as Address, sizes[4])?;
            gpu.fill(args.terms, 0, 8)?;
            args.launch_tasks::<T, X>(gpu, "record", task_count)?;
        }
        Ok(Self {
            memory,
            tasks: args.tasks,
            starts,
            places,
            task_count,
            has_tiny_rows: whole + cut_rows < rows,
            scratch_bytes: if cut_rows > 0 { turn_bytes(factors.a.nnz()) } else { 0 },
        })
    }

    pub fn bytes(&self) -> usize {
        self.memory.bytes()
    }

    pub fn scratch_bytes(&self) -> usize {
        self.scratch_bytes
    }

    /// The patterns are those that were recorded, and the scratch is aligned to 8 bytes.
    pub unsafe fn replay<T: Scalar, X: Indices>(
        &self,
        product: Product<'_, T, X>,
        c: PatternView<'_, X>,
        scratch: SliceMut<'_, T>,
        sums: SliceMut<'_, T>,
    ) -> Result<()> {
        let gpu = c.device().as_gpu().expect("the plan admitted the device");
        let mut args =
            Args::summing(product, c.into(), sums.address()).taking_turns(scratch.address());
        // SAFETY: the caller vouches for the patterns and the scratch, which only cut rows use.
        unsafe {
            gpu.fill(scratch.address(), 0, self.scratch_bytes)?;
            if self.has_tiny_rows {
                args.launch_tiny::<T, X>(gpu, c.shape.0)?;
            }
            (args.tasks, args.starts, args.places) = (self.tasks, self.starts, self.places);
            args.launch_tasks::<T, X>(gpu, "replay", self.task_count)
        }
    }
}
