//! `spargo spmv`

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use clap::{Args, ValueEnum};
use spargo::{Complex, Indices, Op, Scalar, SpmvPlan};
use spargo_io::{Contents, Writer};

use crate::dispatch::{Job, Width, dispatch};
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
    alpha: Complex<f64>,
    /// The factor of y
    #[arg(long, value_name = "b", default_value = "0", allow_hyphen_values = true, value_parser = scalars::parse)]
    beta: Complex<f64>,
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
        // Unless a type is named, any complex operand makes the product complex.
        let widest = settings.dtype.unwrap_or(scalars::complex_of(a.dtype()));
        let x = operand::read(settings, ("product", "x"), &self.x, lengths.0, widest)?;
        let y = operand::read(settings, ("product", "y"), &self.y, lengths.1, widest)?;
        let complex = self.alpha.im != 0.0
            || self.beta.im != 0.0
            || x.iter().chain(&y).any(|vector| vector.dtype().is_complex());
        let dtype = if complex { widest } else { settings.dtype.unwrap_or(a.dtype()) };
        if y.is_some() && self.beta == Complex::ZERO {
            terminal::say("note: --y has no effect, since --beta is 0");
        }
        dispatch(
            dtype,
            Width::of(&a),
            Product { command: self, settings, a, x, y, lengths, output },
        )
    }
}

struct Product<'a> {
    command: Spmv,
    settings: &'a Settings,
    a: Contents,
    x: Option<Contents>,
    y: Option<Contents>,
    /// Of x and of y.
    lengths: (usize, usize),
    output: Option<Writer<'static>>,
}

impl Job for Product<'_> {
    type Output = ();

    fn run<T: Scalar, X: Indices>(self) -> Result<()> {
        let alpha: T = scalars::convert("--alpha", self.command.alpha)?;
        let beta: T = scalars::convert("--beta", self.command.beta)?;
        let op = match self.command.op {
            Letter::N => Op::None,
            Letter::T => Op::Transpose,
            Letter::C => Op::ConjugateTranspose,
        };
        let a = self.a.into_csr::<T, X>()?;
        let device =
            self.settings.device_for(a.nnz() * (size_of::<T>() + size_of::<X::Column>()), 1)?;
        let a = a.into_device(&device)?;
        let x = operand::on(&device, self.x, self.lengths.0, T::ONE)?;
        let mut y = operand::on(&device, self.y, self.lengths.1, T::ZERO)?;

        let start = Instant::now();
        let mut plan = SpmvPlan::with_op(&a, op)?;
        let planned = start.elapsed();
        plan.run(alpha, &a, &x, beta, &mut y)?;
        device.synchronize()?;
        let (product, planned) =
            (terminal::duration(start.elapsed() - planned), terminal::duration(planned));

        let y = y.into_vec()?;
        match self.output {
            Some(output) => output.write_vector(&y)?,
            None => writeln!(io::stdout(), "{}", scalars::summary("y", &y))?,
        }
        terminal::say(format_args!(
            "spmv on {device}: {}; analysis {planned}, product {product}",
            terminal::matrix(&a)
        ));
        Ok(())
    }
}
