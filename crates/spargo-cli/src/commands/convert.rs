//! `spargo convert`

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use spargo::Structure;
use spargo_dyn::Matrix;
use spargo_dyn::files::{matrix, write};
use spargo_io::Writer;

use crate::block_shape::{BlockShape, Order};
use crate::settings::Settings;
use crate::survey::BlockCost;
use crate::{files, terminal};

const EXAMPLES: &str = "\
Examples:
  spargo convert A.mtx.gz -o A.npz
  spargo convert examples/plate.mtx --general -o edges.csv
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
    /// List both triangles of a symmetric or Hermitian file, which otherwise stays so
    #[arg(long)]
    general: bool,
    /// Where to write it: .mtx, .mtx.gz, .npz, an edge list as .txt or .csv, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

impl Convert {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let output = files::create(&self.output)?;
        let contents = settings.reading.matrix(&self.matrix, settings.dtype)?;
        let (structure, dtype) = (contents.structure(), settings.dtype.unwrap_or(contents.dtype()));
        let mut a = matrix(contents, dtype)?;
        if self.transpose {
            let device = settings.device_for(a.bytes(), 4)?;
            a = a.into_device(&device)?.transpose()?;
        }
        if let Some(block) = self.block {
            return write_blocks(&a, block, self.layout, output);
        }
        if structure == Structure::General || self.general || !output.keeps_symmetry() {
            write(output, &a)?;
        } else {
            write(output, &a.band(i64::MIN, 0)?.with_structure(structure)?)?;
        }
        terminal::say(format_args!("convert on {}: {}", a.device(), terminal::matrix(&a)));
        Ok(())
    }
}

/// Converts where the matrix is: moving it would take longer than that.
fn write_blocks(a: &Matrix, block: BlockShape, order: Order, output: Writer<'_>) -> Result<()> {
    let cost = BlockCost::of(a, block)?;
    if cost.fill < 0.5 {
        let (zeros, size) = (100.0 * (1.0 - cost.fill), terminal::bytes(cost.bytes));
        terminal::say(format_args!(
            "warning: {zeros:.1}% of the {block} blocks' values are zeros, and they take {size}; `spargo info` suggests a shape"
        ));
    }
    let blocks = a.to_bsr(block.into(), order.into())?;
    let (rows, cols) = write(output, &blocks)?;
    if (rows, cols) != a.shape() {
        terminal::say(format_args!(
            "warning: scipy holds whole blocks, so it will see the matrix padded to {rows}×{cols}"
        ));
    }
    let count = terminal::counted(blocks.nnz() / block.area(), "block", "blocks");
    terminal::say(format_args!(
        "convert on {}: {}; {count} of {block}",
        a.device(),
        terminal::matrix(a)
    ));
    Ok(())
}
