//! Runs a solve's passes, on any device and over any number of processes.
//!
//! A *pass* is one loop over the vectors, which fuses several updates and up to four sums. An
//! *update* turns those sums into the next coefficients. Each is written twice, as a Rust closure
//! and as a kernel of the same name, and on a GPU neither makes the host wait.
#![allow(unsafe_code)]

use std::array;

use spargo_gpu::{Address, Program, kernel_args};

use super::GlobalSum;
use super::state::State;
use crate::algo::reduce::{
    self, LEAF, Partials, PartialsArg, Sums, inner, sweeping_grid, sweeping_kernel, widened,
};
use crate::base::{Complex, Result, Scalar};
use crate::cpu::simd::vectorised;
use crate::device::{Device, Slice, SliceMut, Vector};
use crate::kernel::ValueType;

kernel_args! {
    #[derive(Default)]
    pub struct Args {
        len: usize,
        /// Null where the host's vector is empty.
        reads: [Address; 5] as "const Value*[5]",
        writes: [Address; 2] as "Value*[2]",
        numbers: [f64; 4],
        partials: PartialsArg,
        sums: Address as "Sums*",
        state: Address as "State*",
        /// Whether an update finds its total in `sums`, and not in `partials`.
        is_totalled: u64,
    }
}

/// A kernel, by its program and its name.
pub type Entry = (&'static Program<Args>, &'static str);

/// What a pass does on the CPU with a piece of each vector. Those that it does not have are empty.
type Leaf<'a, T> = dyn Fn(&State, &[&[T]; 5], [&mut [T]; 2]) -> Sums + Sync + 'a;

/// Declares the program of a file of passes, from the folder of a method.
macro_rules! passes_program {
    ($name:literal, $file:literal) => {
        $crate::kernel::program!(
            $name,
            ["portable.cuh", "scalar.cuh", "warp.cuh", "reduce.cuh", "partials.cuh"],
            ["../state.cuh", "../passes.cuh", $file]
        )
    };
}
pub(super) use passes_program;

pub struct Passes<'a> {
    device: &'a Device,
    value: ValueType,
    len: usize,
    global_sum: Option<&'a mut GlobalSum<'a>>,
    state: Vector<State>,
    /// The total of the last pass. On a GPU it is first in `partials`, as a sum for each block.
    sums: Vector<f64>,
    partials: Option<Partials>,
    /// What the next kernels get beside the state, in place of what a closure captures.
    pub numbers: [f64; 4],
}

impl<'a> Passes<'a> {
    /// For vectors like `b`.
    pub fn new<T: Scalar>(
        b: Slice<'a, T>,
        global_sum: Option<&'a mut GlobalSum<'a>>,
    ) -> Result<Self> {
        let (device, len) = (b.device(), b.len());
        Ok(Self {
            device,
            value: ValueType::of::<T>(),
            len,
            global_sum,
            state: Vector::zeros(device, 1)?,
            sums: Vector::unwritten(device, 4)?,
            partials: device.as_gpu().map(|gpu| Partials::new(gpu, len)).transpose()?,
            numbers: [0.0; 4],
        })
    }

    /// Whether iterations can be queued ahead. Processes must agree whatever their devices, so they never do.
    pub fn can_run_ahead(&self) -> bool {
        self.device.is_gpu() && self.global_sum.is_none()
    }

    pub fn set_state(&mut self, state: State) -> Result<()> {
        self.state.as_mut_slice().copy_from(&[state])
    }

    /// Waits for the state.
    pub fn state(&self) -> Result<State> {
        let mut state = [State::default()];
        SliceMut::from(&mut state).copy_from(&self.state)?;
        Ok(state[0])
    }

    /// Runs a pass. A vector that it can do without may be empty, and its kernel then gets null.
    /// `leaf` gets a piece of each that stays in the nearest cache; mark it `#[inline(always)]`.
    pub fn run<T: Scalar, const READS: usize, const WRITES: usize>(
        &mut self,
        entry: Entry,
        reads: [Slice<'_, T>; READS],
        writes: [SliceMut<'_, T>; WRITES],
        leaf: impl Fn(&State, [&[T]; READS], [&mut [T]; WRITES]) -> Sums + Sync,
    ) -> Result<()> {
        self.run_any(entry, &reads, &mut { writes }, &|state, reads, writes| {
            vectorised(
                #[inline(always)]
                || {
                    leaf(
                        state,
                        *reads.first_chunk().expect("a pass reads five at most"),
                        first(writes),
                    )
                },
            )
        })
    }

    fn run_any<T: Scalar>(
        &mut self,
        entry: Entry,
        reads: &[Slice<'_, T>],
        writes: &mut [SliceMut<'_, T>],
        leaf: &Leaf<'_, T>,
    ) -> Result<()> {
        if self.device.is_gpu() {
            let mut args = Args { len: self.len, ..Args::default() };
            let address = |items: Slice<'_, T>| if items.is_empty() { 0 } else { items.address() };
            args.reads.iter_mut().zip(reads).for_each(|(to, &items)| *to = address(items));
            args.writes
                .iter_mut()
                .zip(writes)
                .for_each(|(to, items)| *to = address(items.as_slice()));
            return self.launch(entry, self.len, args);
        }
        let (state, mut writes) = (&self.state.as_slice().host()[0], writes.iter_mut());
        let reads = array::from_fn(|at| reads.get(at).map_or(&[][..], |items| items.host()));
        let writes =
            array::from_fn(|_| writes.next().map_or(&mut [][..], |items| items.reborrow().host()));
        let total = reduce::sweep(0..self.len, writes, &|range, writes| {
            leaf(state, &reads.map(|all| all.get(range.clone()).unwrap_or(&[])), writes)
        });
        self.sums.as_mut_slice().copy_from(&total.0)
    }

    /// Gives the sums of the last pass, over all processes, to an update of the state.
    pub fn update(&mut self, entry: Entry, update: fn(&mut State, Sums)) -> Result<()> {
        let is_totalled = self.global_sum.is_some();
        if is_totalled {
            self.total(entry.0)?;
        }
        if self.device.is_gpu() {
            return self.launch(
                entry,
                1,
                Args { is_totalled: is_totalled.into(), ..Args::default() },
            );
        }
        let sums = bytemuck::cast_slice(self.sums.as_slice().host())[0];
        update(&mut self.state.as_mut_slice().host()[0], sums);
        Ok(())
    }

    /// Waits for the sums of the last pass, which was one of this program, over all processes.
    pub fn sums(&mut self, program: &'static Program<Args>) -> Result<Sums> {
        self.total(program)?;
        let mut sums = Sums::default();
        SliceMut::from(&mut sums.0).copy_from(&self.sums)?;
        Ok(sums)
    }

    fn total(&mut self, program: &'static Program<Args>) -> Result<()> {
        if self.device.is_gpu() {
            self.launch((program, "total"), 1, Args::default())?;
        }
        self.global_sum.as_mut().map_or(Ok(()), |sum| sum(self.sums.as_mut_slice()))
    }

    /// Replaces a method's own sums by those over all processes.
    pub fn sum_globally(&mut self, sums: SliceMut<'_, f64>) -> Result<()> {
        self.global_sum.as_mut().map_or(Ok(()), |sum| sum(sums))
    }

    fn launch(&self, (program, name): Entry, items: usize, args: Args) -> Result<()> {
        let (gpu, partials) =
            self.device.as_gpu().zip(self.partials.as_ref()).expect("a GPU has partial sums");
        let args = Args {
            numbers: self.numbers,
            partials: partials.arg(),
            sums: self.sums.as_slice().address(),
            state: self.state.as_slice().address(),
            ..args
        };
        let kernel = sweeping_kernel(gpu, program, self.value, name)?;
        // SAFETY: the solver has checked that each of its vectors is like b, or empty where a kernel allows it.
        Ok(unsafe { gpu.launch(kernel, sweeping_grid(gpu, items), &args) }?)
    }
}

#[inline(always)]
fn first<T, const N: usize>(mut slices: [&mut [T]; 2]) -> [&mut [T]; N] {
    array::from_fn(|at| std::mem::take(&mut slices[at]))
}

/// y += factor·x
#[inline(always)]
pub fn add<T: Scalar>(y: &mut [T], factor: T, x: &[T]) {
    for (y, &x) in y.iter_mut().zip(x) {
        *y += factor * x;
    }
}

/// D·items for the diagonal matrix D, in `room`; or if `d` is empty, the items.
#[inline(always)]
pub fn scaled_by<'a, T: Scalar>(
    d: &[T],
    items: &'a [T],
    room: &'a mut Option<[T; LEAF]>,
) -> &'a [T] {
    if d.is_empty() {
        return items;
    }
    let products = &mut room.get_or_insert([T::ZERO; LEAF])[..items.len()];
    for ((product, &d), &item) in products.iter_mut().zip(d).zip(items) {
        *product = d * item;
    }
    products
}

/// The square of the residual's norm, as [`State::monitor`] takes it: scaled, or if the rows have
/// allowances, with each item as a share of its own.
#[inline(always)]
pub fn monitored<T: Scalar>(state: &State, r: &[T], allowances: &[T]) -> Complex<f64> {
    if allowances.is_empty() {
        inner(state.scale, r, r)
    } else {
        share_of_allowances(r, allowances)
    }
}

/// The sum of the squares of each item's share of its allowance.
#[inline(always)]
pub fn share_of_allowances<T: Scalar>(r: &[T], allowances: &[T]) -> Complex<f64> {
    let share = |(&r, &allowance): (&T, &T)| (widened(r) / widened(allowance).re).norm_sqr();
    r.iter().zip(allowances).map(share).sum::<f64>().into()
}
