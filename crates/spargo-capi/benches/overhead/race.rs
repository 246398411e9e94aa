//! Checking and timing one operation from both sides.

use std::time::Instant;

use spargo::internal::phases::{CountOutput, Target};
use spargo::{Base, BsrView, Device, I32, Layout, Op, PatternView, SliceMut, Vector};

use crate::Result;

const ROUNDS: usize = 15;
/// Calls are timed in batches about this long, which hides the clock's own cost.
const BATCH_SECONDS: f64 = 0.002;

/// Where both sides write: a matrix of blocks, which for CSR are 1×1. A product's y is its values.
pub struct Output {
    shape: (usize, usize),
    block: (usize, usize),
    offsets: Vector<i32>,
    columns: Vector<i32>,
    values: Vector<f64>,
}

impl Output {
    pub fn new(
        device: &Device,
        shape: (usize, usize),
        block: (usize, usize),
        most: usize,
    ) -> Result<Self> {
        let offsets = Vector::zeros(device, shape.0.div_ceil(block.0) + 1)?;
        let (columns, values) =
            (Vector::zeros(device, most)?, Vector::zeros(device, most * block.0 * block.1)?);
        Ok(Self { shape, block, offsets, columns, values })
    }

    /// The values, offsets and columns.
    pub fn pointers(&mut self) -> (*mut f64, *mut i32, *mut i32) {
        let (count_output, columns, values) = self.slices();
        let (mut offsets, mut columns, mut values) = (count_output.offsets, columns, values);
        (values.as_mut_ptr(), offsets.as_mut_ptr(), columns.as_mut_ptr())
    }

    pub fn slices(&mut self) -> (CountOutput<'_, I32>, SliceMut<'_, i32>, SliceMut<'_, f64>) {
        let count_output = CountOutput { base: Base::Zero, offsets: self.offsets.as_mut_slice() };
        (count_output, self.columns.as_mut_slice(), self.values.as_mut_slice())
    }

    pub fn count_output(&mut self) -> CountOutput<'_, I32> {
        self.slices().0
    }

    pub fn target(&mut self) -> Target<'_, f64, I32> {
        let (values, _, columns) = self.pointers();
        Target { base: Base::Zero, offsets: self.offsets.as_slice(), columns, values }
    }
}

/// What an operation writes.
pub trait Written {
    /// A vector that depends on all of it.
    fn digest(&self) -> Result<Vec<f64>>;
}

impl Written for Vector<f64> {
    fn digest(&self) -> Result<Vec<f64>> {
        Ok(self.to_vec()?)
    }
}

impl Written for Output {
    fn digest(&self) -> Result<Vec<f64>> {
        let (device, rows) = (self.offsets.device(), self.offsets.len() - 1);
        let count = self.offsets.as_slice().slice(rows..rows + 1).to_vec()?[0] as usize;
        let (grid, columns) =
            ((rows, self.shape.1.div_ceil(self.block.1)), self.columns.as_slice().slice(0..count));
        // SAFETY: an operation has succeeded in writing the pattern.
        let pattern = unsafe {
            PatternView::<I32>::new_unchecked(grid, Base::Zero, self.offsets.as_slice(), columns)
        }?;
        let values = self.values.as_slice().slice(0..count * self.block.0 * self.block.1);
        let a = BsrView::new(self.shape, self.block, Layout::RowMajor, pattern, values)?;
        let mut y = Vector::zeros(device, self.shape.0)?;
        spargo::bsr_spmv(Op::None, 1.0, a, &varied(device, self.shape.1)?, 0.0, &mut y)?;
        y.digest()
    }
}

pub fn varied(device: &Device, len: usize) -> Result<Vector<f64>> {
    Ok(Vector::from_slice(device, &(0..len).map(|i| (1 + i % 1009) as f64).collect::<Vec<_>>())?)
}

/// The median seconds of a call from Rust and of one through C, which take turns. Each first
/// writes a blank output of its own, and the two must agree to the bit.
pub fn race<W: Written>(
    device: &Device,
    blank: impl Fn() -> Result<W>,
    mut rust: impl FnMut(&mut W) -> Result,
    mut c: impl FnMut(&mut W) -> Result,
) -> Result<[f64; 2]> {
    let (mut output, mut other) = (blank()?, blank()?);
    rust(&mut output)?;
    c(&mut other)?;
    let digest = output.digest()?;
    if digest != other.digest()? || digest.iter().all(|&item| item == 0.0) {
        return Err("the results differ, or are zero".into());
    }
    time_in_turns(device, |through_c| if through_c { c(&mut output) } else { rust(&mut output) })
}

/// As `race`, with no check.
pub fn time_in_turns(device: &Device, mut run: impl FnMut(bool) -> Result) -> Result<[f64; 2]> {
    let mut time = |through_c, calls: usize| -> Result<f64> {
        device.synchronize()?;
        let start = Instant::now();
        (0..calls).try_for_each(|_| run(through_c))?;
        device.synchronize()?;
        Ok(start.elapsed().as_secs_f64() / calls as f64)
    };
    let calls = (BATCH_SECONDS / time(false, 1)?).clamp(1.0, 200.0) as usize;
    let mut samples = [vec![], vec![]];
    for turn in 0..2 * ROUNDS {
        samples[turn % 2].push(time(turn % 2 == 1, calls)?);
    }
    Ok(samples.map(|mut seconds| *seconds.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1))
}
