//! Attention with a pattern as its mask: for each head, a row's result is Σⱼ pᵢⱼ·V[j], where p is the softmax
//! of the scores of its entries.
//!
//! No score or weight is stored. The forward pass rescales its sums whenever it meets a larger score, and
//! keeps two numbers for each row and head, from which the backward pass computes each weight again. With G the
//! gradient of the result O, that of a score is pᵢⱼ·(G[i]·V[j] − G[i]·O[i]). One walk sums those along the
//! rows, for the queries, and one along the columns, for the keys and the values.

mod cpu;
mod gpu;

use super::edges::Check;
use super::{Edges, Float};
use crate::base::{Error, Result};
use crate::device::{Slice, SliceMut, Vector};

const NAME: &str = "attention";

/// How a query and a key make a score.
#[derive(Clone, Copy, Debug)]
pub enum Score {
    /// Their dot product, times this.
    Dot(f64),
    /// Their sum, times this slope if it is negative, as in GAT. Each is then one number.
    Additive(f64),
}

/// The inputs of an attention. Each array is indexed by node, then head, then item.
#[derive(Clone, Copy)]
pub struct Attention<'a, S> {
    /// Which columns each row attends to.
    pub a: Edges<'a>,
    /// The rule for the scores.
    pub score: Score,
    /// The number of heads.
    pub heads: usize,
    /// The items in a head of the queries and the keys.
    pub key_width: usize,
    /// Those in a head of the values and the result.
    pub width: usize,
    /// One for each row.
    pub queries: Slice<'a, S>,
    /// One for each column.
    pub keys: Slice<'a, S>,
    /// One for each column.
    pub values: Slice<'a, S>,
}

/// What a backward pass reads besides the inputs.
#[derive(Clone, Copy)]
pub struct Backward<'a, S: Float> {
    /// The transposed pattern.
    pub transposed: Edges<'a>,
    /// The forward pass's result.
    pub result: Slice<'a, S>,
    /// What it kept.
    pub normalisers: Slice<'a, S::Accumulator>,
    /// The result's gradient.
    pub gradient: Slice<'a, S>,
}

impl<'a, S: Float> Attention<'a, S> {
    fn len(self, nodes: usize, width: usize) -> Option<usize> {
        Some(nodes.saturating_mul(self.heads).saturating_mul(width))
    }

    fn check(self) -> Result<Check<'a>> {
        let ((rows, cols), Self { key_width, width, .. }) = (self.a.shape(), self);
        if matches!(self.score, Score::Additive(_)) && key_width != 1 {
            let cause = format!("additive scores take one number a head, not {key_width}");
            return Err(Error::invalid_argument(NAME, cause));
        }
        (self.a.check(NAME).input("the query array", self.queries, self.len(rows, key_width))?)
            .input("the key array", self.keys, self.len(cols, key_width))?
            .input("the value array", self.values, self.len(cols, width))
    }

    /// Writes the result, which is 0 for an empty row. For each row and head, `normalisers` gets the largest
    /// score, and the factor that makes exp(score − largest) a weight.
    pub fn run(
        self,
        result: SliceMut<'_, S>,
        normalisers: SliceMut<'_, S::Accumulator>,
    ) -> Result<()> {
        let rows = self.a.shape().0;
        let check = self.check()?.output("the result", &result, self.len(rows, self.width))?;
        check.output("the normaliser array", &normalisers, self.len(rows, 2))?;
        match self.a.device().as_gpu() {
            Some(gpu) => gpu::forward(gpu, self, result, normalisers)?,
            None => cpu::forward(self, result.host(), normalisers.host()),
        }
        Ok(())
    }

    /// Writes the gradients to the queries, the keys and the values.
    pub fn backward(self, given: Backward<'_, S>, to: [SliceMut<'_, S>; 3]) -> Result<()> {
        let ((rows, cols), device) = (self.a.shape(), self.a.device());
        if (given.transposed.shape(), given.transposed.nnz()) != ((cols, rows), self.a.nnz()) {
            return Err(Error::invalid_argument(NAME, "the transpose is another pattern's".into()));
        }
        device.check_holds(NAME, "the pattern", &[("its transpose", given.transposed.device())])?;
        (self.check()?.input("the result", given.result, self.len(rows, self.width))?)
            .input("the normaliser array", given.normalisers, self.len(rows, 2))?
            .input("the gradient", given.gradient, self.len(rows, self.width))?
            .output("the queries' gradient", &to[0], Some(self.queries.len()))?
            .output("the keys' gradient", &to[1], Some(self.keys.len()))?
            .output("the values' gradient", &to[2], Some(self.values.len()))?;
        // The first walk leaves the second all that it needs of a row's head, to be read by one load.
        let mut notes = Vector::<S::Accumulator>::unwritten(device, rows * self.heads * 4)?;
        let notes = notes.as_mut_slice();
        match device.as_gpu() {
            Some(gpu) => gpu::backward(gpu, self, given, notes, to)?,
            None => cpu::backward(self, given, notes.host(), to.map(SliceMut::host)),
        }
        Ok(())
    }
}
