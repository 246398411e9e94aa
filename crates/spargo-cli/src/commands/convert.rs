//! `spargo convert`

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueEnum};
use spargo::{Csr, Device, Indices, Layout, Scalar};
use spargo_io::{Contents, Writer};

use crate::best_block::BlockCost;
use crate::block_shape::BlockShape;
use crate::dispatch::{Job, Width, dispatch};
use crate::settings::Settings;
use crate::{files, terminal};

const EXAMPLES: &str = "\
Examples:
  spargo convert A.mtx.gz -o A.npz
  spargo convert examples/plate.mtx --block 2x2 -o blocks.npz
  spargo convert edges.txt --transpose --dtype f32 -o incoming.npz";

/// Write a matrix in another format, type or orientation, or in blocks
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Convert {
    /// The matrix, or - for standard input
    #[arg(value_name = "A")]
    matrix: PathBuf,
    /// Store dense blocks of this shape, zeros included
    #[arg(long, value_name = "RxC")]
    block: Option<BlockShape>,
    /// The order of a block's values in memory. Files are the same for both
    #[arg(long, requires = "block", default_value = "row")]
    layout: Order,
    /// Swap rows and columns
    #[arg(long)]
    transpose: bool,
    /// Where to write it: .mtx, .mtx.gz, .npz, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    Row,
    Col,
}

impl Convert {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let output = files::create(&self.output)?;
        let a = settings.reading.matrix(&self.matrix, settings.dtype)?;
        dispatch(
            settings.dtype.unwrap_or(a.dtype()),
            width_for(a.shape(), a.nnz_bound(), self.block),
            Conversion { command: self, settings, a, output },
        )
    }
}

/// Each entry may get a block to itself, and Matrix Market lists all of a block's values as entries.
fn width_for(shape: (usize, usize), entries: usize, block: Option<BlockShape>) -> Width {
    let values = entries.saturating_mul(block.map_or(1, BlockShape::area));
    Width::fitting(shape, values.min(shape.0.saturating_mul(shape.1)).max(entries))
}

struct Conversion<'a> {
    command: Convert,
    settings: &'a Settings,
    a: Contents,
    output: Writer<'static>,
}

impl Job for Conversion<'_> {
    type Output = ();

    fn run<T: Scalar, X: Indices>(self) -> Result<()> {
        let (mut a, mut device) = (self.a.into_csr::<T, X>()?, Device::cpu());
        if self.command.transpose {
            device = self.settings.device_for(a.nnz() * size_of::<(T, X::Column)>(), 4)?;
            a = a.into_device(&device)?.transpose()?;
        }
        if let Some(block) = self.command.block {
            return write_blocks(&a, block, self.command.layout, self.output);
        }
        self.output.write(&a)?;
        terminal::say(format_args!("convert on {device}: {}", terminal::matrix(&a)));
        Ok(())
    }
}

/// Converts where the matrix is: moving it would take longer than that.
fn write_blocks<T: Scalar, X: Indices>(
    a: &Csr<T, X>,
    block: BlockShape,
    order: Order,
    output: Writer<'_>,
) -> Result<()> {
    let cost = BlockCost::of(a, block)?;
    if cost.fill < 0.5 {
        let (zeros, size) = (100.0 * (1.0 - cost.fill), terminal::bytes(cost.bytes));
        terminal::say(format_args!(
            "warning: {zeros:.1}% of the {block} blocks' values are zeros, and they take {size}; `spargo info` suggests a shape"
        ));
    }
    let layout = match order {
        Order::Row => Layout::RowMajor,
        Order::Col => Layout::ColumnMajor,
    };
    let blocks = a.to_bsr(block.into(), layout)?;
    let (rows, cols) = output.write_bsr(&blocks)?;
    if (rows, cols) != a.shape() {
        terminal::say(format_args!(
            "warning: scipy holds whole blocks, so it will see the matrix padded to {rows}×{cols}"
        ));
    }
    let count = terminal::counted(blocks.block_count(), "block", "blocks");
    terminal::say(format_args!(
        "convert on {}: {}; {count} of {block}",
        a.device(),
        terminal::matrix(a)
    ));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_offsets_can_count_the_values_of_the_blocks() {
        let (large, block) = ((1 << 20, 1 << 20), Some(BlockShape(64, 64)));
        assert_eq!(width_for(large, 1 << 19, None), Width::I32);
        assert_eq!(width_for(large, 1 << 18, block), Width::I32);
        assert_eq!(width_for(large, 1 << 19, block), Width::I64I32);
        assert_eq!(width_for((9000, 9000), 1 << 19, block), Width::I32);
    }
}
