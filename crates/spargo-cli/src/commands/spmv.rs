//! `spargo spmv`

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::{Args, ValueEnum};
use spargo::Op;
use spargo_dyn::files::matrix;
use spargo_dyn::{Number, SpmvPlan, Width};

use crate::settings::Settings;
use crate::{files, operand, scalars, terminal};

const EXAMPLES: &str = "\
Examples:
  spargo spmv examples/plate.mtx
  spargo spmv A.mtx.gz --x x.npy -o y.npy --device cuda
  spargo spmv A.npz --op t --alpha -1 --y b.txt --beta 1 -o -";

/// Multiply a matrix by a vector: y = alpha·op(A)·x + beta·y
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Spmv {
    /// The matrix, or - for standard input
    #[arg(value_name = "A")]
    matrix: PathBuf,
    /// The vector to multiply [default: ones]
    #[arg(long, value_name = "FILE")]
    x: Option<PathBuf>,
    /// The vector to add [default: zeros]
    #[arg(long, value_name = "FILE")]
    y: Option<PathBuf>,
    /// The factor of the product, such as 2 or 1-0.5i
    #[arg(long, value_name = "a", default_value = "1", allow_hyphen_values = true, value_parser = scalars::parse)]
    alpha: Number,
    /// The factor of y
    #[arg(long, value_name = "b", default_value = "0", allow_hyphen_values = true, value_parser = scalars::parse)]
    beta: Number,
    /// A as it is (n), transposed (t), or conjugated and transposed (c)
    #[arg(long, default_value = "n", ignore_case = true)]
    op: Letter,
    /// Where to write y: .mtx, .mtx.gz, .npy, .txt, or - for standard output [default: a summary]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Letter {
    N,
    T,
    C,
}

impl Spmv {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let output = self.output.as_deref().map(files::create).transpose()?;
        let a = settings.reading.matrix(&self.matrix, settings.dtype)?;
        let (rows, columns) = a.shape();
        let lengths = if self.op == Letter::N { (columns, rows) } else { (rows, columns) };
        let x = operand::read(settings, ("product", "x"), &self.x, lengths.0)?;
        let y = operand::read(settings, ("product", "y"), &self.y, lengths.1)?;
        let (widest, is_complex) =
            (operand::widest(&a, [&x, &y]), self.alpha.im != 0.0 || self.beta.im != 0.0);
        let dtype = settings.dtype.unwrap_or(if is_complex { widest.complex() } else { widest });
        if y.is_some() && self.beta == Number::ZERO {
            terminal::say("note: --y has no effect, since --beta is 0");
        }
        let alpha = scalars::coefficient("--alpha", self.alpha, dtype)?;
        let beta = scalars::coefficient("--beta", self.beta, dtype)?;
        let op = match self.op {
            Letter::N => Op::None,
            Letter::T => Op::Transpose,
            Letter::C => Op::ConjugateTranspose,
        };
        let a = matrix(a, dtype)?;
        let (width, device) =
            (Width::fitting(a.shape(), a.nnz()), settings.device_for(a.bytes(), 1)?);
        let a = a.with_width(width)?.into_device(&device)?;
        let (x, mut y) =
            (operand::beside(&a, x, lengths.0, 1.0)?, operand::beside(&a, y, lengths.1, 0.0)?);

        let start = Instant::now();
        let plan = SpmvPlan::new(a.view(), op)?;
        let planned = start.elapsed();
        plan.run(alpha, a.view(), x.as_slice(), beta, y.as_mut_slice())?;
        device.synchronize()?;
        let (product, planned) =
            (terminal::duration(start.elapsed() - planned), terminal::duration(planned));

        operand::deliver("y", y, output)?;
        terminal::say(format_args!(
            "spmv on {device}: {}; analysis {planned}, product {product}",
            terminal::matrix(&a)
        ));
        Ok(())
    }
}
