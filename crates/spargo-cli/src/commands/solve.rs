//! `spargo solve`

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use spargo::{Dtype, Indices, Outcome, Preconditioner, Scalar, SolveReport, Solver};
use spargo_io::{Contents, Writer};

use crate::dispatch::{Job, Width, dispatch};
use crate::settings::Settings;
use crate::terminal::{self, Progress};
use crate::{files, operand, scalars};

const EXAMPLES: &str = "\
Examples:
  spargo solve examples/plate.mtx
  spargo solve A.mtx --b b.npy --rtol 1e-10 -o x.npy --device cuda
  spargo solve A.npz --method bicgstab --x0 guess.txt --maxiter 500 -o -

Without convergence it says why, writes nothing, and exits with status 1.";

/// The passes over the matrix that a solve is expected to take, for choosing a device.
const PASSES: usize = 200;

/// Solve A·x = b by iteration
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Solve {
    /// The matrix, or - for standard input
    #[arg(value_name = "A")]
    matrix: PathBuf,
    /// The right-hand side [default: ones]
    #[arg(long, value_name = "FILE")]
    b: Option<PathBuf>,
    /// The first guess [default: zeros]
    #[arg(long, value_name = "FILE")]
    x0: Option<PathBuf>,
    /// The method
    #[arg(long, default_value = "cg", ignore_case = true)]
    method: Method,
    /// What stands for the inverse of A
    #[arg(long, default_value = "jacobi", ignore_case = true)]
    preconditioner: Inverse,
    /// The residual that is small enough, as a share of the norm of b
    #[arg(long, value_name = "r", default_value = "1e-5", allow_hyphen_values = true, value_parser = tolerance)]
    rtol: f64,
    /// A residual that is small enough whatever b is
    #[arg(long, value_name = "a", default_value = "0", allow_hyphen_values = true, value_parser = tolerance)]
    atol: f64,
    /// The most iterations [default: ten for each row]
    #[arg(long, value_name = "N", value_parser = scalars::count)]
    maxiter: Option<usize>,
    /// Where to write x: .mtx, .mtx.gz, .npy, .txt, or - for standard output [default: a summary]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Conjugate gradients, for a symmetric or Hermitian matrix that is positive definite
    Cg,
    /// For any square matrix
    Bicgstab,
}

#[derive(Clone, Copy, ValueEnum)]
enum Inverse {
    Jacobi,
    None,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let is_valid = |number: &f64| (0.0..f64::INFINITY).contains(number);
    text.parse().ok().filter(is_valid).ok_or("give a number from 0 up, such as 1e-8")
}

impl Solve {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let output = self.output.as_deref().map(files::create).transpose()?;
        let a = settings.reading.matrix(&self.matrix, settings.dtype)?;
        let (rows, columns) = a.shape();
        ensure!(
            rows == columns,
            "{}: a {rows}×{columns} matrix is not square",
            files::input_name(&self.matrix)
        );
        // Unless a type is named, any complex operand makes the system complex.
        let widest = settings.dtype.unwrap_or(scalars::complex_of(a.dtype()));
        let b = operand::read(settings, ("system", "b"), &self.b, rows, widest)?;
        let x = operand::read(settings, ("system", "x0"), &self.x0, rows, widest)?;
        let complex = b.iter().chain(&x).any(|vector| vector.dtype().is_complex());
        let dtype = if complex { widest } else { settings.dtype.unwrap_or(a.dtype()) };
        dispatch(dtype, Width::of(&a), System { command: self, settings, a, b, x, output })
    }

    /// The solver, with a bar that counts the digits gained or the iterations spent, whichever is further.
    fn solver(&self) -> Solver<'static> {
        let progress = Progress::new("solving", Some(1000));
        let (rtol, limit) = (self.rtol.max(f64::EPSILON), self.maxiter.unwrap_or(usize::MAX));
        let mut furthest = 0_f64;
        let solver = if self.method == Method::Cg { Solver::cg() } else { Solver::bicgstab() };
        let solver = self.maxiter.into_iter().fold(solver, Solver::maxiter);
        (solver.rtol(self.rtol).atol(self.atol))
            .preconditioner(match self.preconditioner {
                Inverse::Jacobi => Preconditioner::Jacobi,
                Inverse::None => Preconditioner::None,
            })
            .progress(move |iterations, residual| {
                furthest = furthest.max(residual.log(rtol)).max(iterations as f64 / limit as f64);
                progress.relabel(format_args!("iteration {iterations}, residual {residual:.1e}"));
                progress.set((furthest.min(1.0) * 1000.0) as u64);
                Ok(())
            })
    }

    /// What to try after a failure.
    fn advice(&self, report: &SolveReport, dtype: Dtype) -> &'static str {
        let is_single = matches!(dtype, Dtype::F32 | Dtype::C64);
        let is_plain = matches!(self.preconditioner, Inverse::None);
        // Rounding alone leaves a small residual.
        let is_near = report.relative_residual.max(report.scaled_residual) < 1e-2;
        match report.outcome {
            Outcome::Maxiter if is_near || self.maxiter.is_some() => "; raise --maxiter",
            Outcome::Stagnated if is_near && is_single => "; raise --rtol, or use double precision",
            Outcome::Stagnated if is_near => "; raise --rtol",
            Outcome::Maxiter | Outcome::Stagnated | Outcome::Diverged if is_plain => {
                "; A may be singular or badly scaled, so try --preconditioner jacobi"
            }
            Outcome::Maxiter | Outcome::Stagnated | Outcome::Diverged => {
                "; A may be singular, or too ill-conditioned for this method"
            }
            Outcome::Indefinite | Outcome::NotSymmetric => "; try --method bicgstab",
            Outcome::ZeroDiagonal => "; try --preconditioner none",
            _ => "",
        }
    }
}

struct System<'a> {
    command: Solve,
    settings: &'a Settings,
    a: Contents,
    b: Option<Contents>,
    x: Option<Contents>,
    output: Option<Writer<'static>>,
}

impl Job for System<'_> {
    type Output = ();

    fn run<T: Scalar, X: Indices>(self) -> Result<()> {
        // With both triangles stored, a product is faster and repeats bit for bit.
        let a = self.a.into_csr::<T, X>()?;
        let device = self
            .settings
            .device_for(a.nnz() * (size_of::<T>() + size_of::<X::Column>()), PASSES)?;
        let a = a.into_device(&device)?.into_general()?;
        let b = operand::on(&device, self.b, a.shape().0, T::ONE)?;
        let mut x = operand::on(&device, self.x, a.shape().0, T::ZERO)?;

        let start = Instant::now();
        let report = self.command.solver().solve(&a, &b, &mut x)?;
        let method = if self.command.method == Method::Cg { "cg" } else { "bicgstab" };
        let account = format!(
            "{method} on {device}: {}; {}: {report}",
            terminal::matrix(&a),
            terminal::duration(start.elapsed())
        );
        if !report.converged() {
            bail!("{account}{}", self.command.advice(&report, T::DTYPE));
        }
        let x = x.into_vec()?;
        match self.output {
            Some(output) => output.write_vector(&x)?,
            None => writeln!(io::stdout(), "{}", scalars::summary("x", &x))?,
        }
        terminal::say(account);
        Ok(())
    }
}
