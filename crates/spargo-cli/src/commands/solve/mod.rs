//! `spargo solve`

mod report;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use spargo::{Factorisation, Preconditioner, Solver};
use spargo_dyn::files::matrix;
use spargo_dyn::{Recipe, Slice, SliceMut};

use crate::settings::Settings;
use crate::terminal::{self, Progress};
use crate::{files, operand, scalars};

const EXAMPLES: &str = "\
Examples:
  spargo solve examples/plate.mtx
  spargo solve A.mtx --b b.npy --rtol 1e-10 -o x.npy --device cuda
  spargo solve A.npz --method bicgstab --x0 guess.txt --maxiter 500 -o -
  spargo solve A.mtx --method gmres --restart 50 --preconditioner ilu0
  spargo solve A.mtx --maxiter 100 --unconverged so-far.npy --json -o x.npy

Without convergence it says why, writes no OUT, and exits with status 1.";

/// The passes over the matrix that a solve is expected to take, for choosing a device.
const PASSES: usize = 200;

/// Solve A·x = b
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
    /// The method [default: auto; with a preconditioner cg, but gmres for ilu0]
    #[arg(long, ignore_case = true)]
    method: Option<Method>,
    /// What stands for the inverse of A [default: jacobi]
    #[arg(long, ignore_case = true)]
    preconditioner: Option<Inverse>,
    /// The iterations after which GMRES restarts [default: 30]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    restart: Option<u32>,
    /// The rows of a block of block-jacobi, or of a node of amg
    #[arg(long, value_name = "N", required_if_eq_any([("preconditioner", "block-jacobi"), ("preconditioner", "block_jacobi")]), value_parser = clap::value_parser!(u8).range(1..=64))]
    block: Option<u8>,
    /// How far ilu0 and ic0 move the diagonal from zero, as a share [default: only if a pivot is bad]
    #[arg(long, value_name = "s", allow_hyphen_values = true, value_parser = tolerance)]
    shift: Option<f64>,
    /// Order the rows of ilu0 and ic0 by colour: quicker iterations on a GPU, but more of them
    #[arg(long)]
    multicolor: bool,
    /// The residual that is small enough, as a share of the norm of b
    #[arg(long, value_name = "r", default_value = "1e-5", allow_hyphen_values = true, value_parser = tolerance)]
    rtol: f64,
    /// A residual that is small enough whatever b is
    #[arg(long, value_name = "a", default_value = "0", allow_hyphen_values = true, value_parser = tolerance)]
    atol: f64,
    /// The most iterations [default: ten for each row; for auto, no limit]
    #[arg(long, value_name = "N", value_parser = scalars::count)]
    maxiter: Option<usize>,
    /// Where to write x: .mtx, .mtx.gz, .npy, .txt, or - for standard output [default: a summary]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Where to write x if it has not converged, to resume from with --x0
    #[arg(long, value_name = "FILE")]
    unconverged: Option<PathBuf>,
    /// Print the report as JSON, whether or not x has converged
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Whatever suits the matrix, with another choice if one fails
    Auto,
    /// Cholesky or LU factors, on the CPU
    Direct,
    /// Conjugate gradients, for a symmetric or Hermitian matrix that is positive definite
    Cg,
    /// For any square matrix, in little memory
    Bicgstab,
    /// For any square matrix, with a residual that never rises
    Gmres,
    /// For a symmetric or Hermitian matrix, which may be indefinite
    Minres,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Inverse {
    /// The inverse of the diagonal
    Jacobi,
    /// The inverses of the blocks along the diagonal
    #[value(alias = "block_jacobi")]
    BlockJacobi,
    /// Incomplete LU factors
    Ilu0,
    /// Incomplete Cholesky factors, for a positive definite matrix
    Ic0,
    /// Algebraic multigrid, for diffusion, elasticity and graph Laplacians
    Amg,
    /// Nothing
    None,
}

/// A choice as it is typed.
fn name(choice: impl ValueEnum) -> String {
    choice.to_possible_value().expect("no choice is hidden").get_name().into()
}

/// Ends the program as any other wrong usage does.
fn misused(message: &str) -> ! {
    clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, format!("{message}\n")).exit()
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    let is_valid = |number: &f64| (0.0..f64::INFINITY).contains(number);
    text.parse().ok().filter(is_valid).ok_or("give a number from 0 up, such as 1e-8")
}

impl Solve {
    pub fn run(self, settings: &Settings) -> Result<()> {
        let recipe = self.recipe();
        let paths = [&self.output, &self.unconverged];
        if self.json && paths.into_iter().flatten().any(|path| files::is_standard(path)) {
            misused("--json needs standard output to itself, so write x to a file");
        }
        let [output, unconverged] =
            paths.map(|path| path.as_deref().map(files::create).transpose());
        let (output, unconverged) = (output?, unconverged?);
        let a = settings.reading.matrix(&self.matrix, settings.dtype)?;
        let (rows, columns) = a.shape();
        ensure!(
            rows == columns,
            "{}: a {rows}×{columns} matrix is not square",
            files::input_name(&self.matrix)
        );
        let b = operand::read(settings, ("system", "b"), &self.b, rows)?;
        let x = operand::read(settings, ("system", "x0"), &self.x0, rows)?;
        let dtype = settings.dtype.unwrap_or(operand::widest(&a, [&b, &x]));
        let a = matrix(a, dtype)?;
        let device = settings.device_for(a.bytes(), PASSES)?;
        let a = a.into_device(&device)?;
        let (b, mut x) = (operand::beside(&a, b, rows, 1.0)?, operand::beside(&a, x, rows, 0.0)?);

        let start = Instant::now();
        let mut kept =
            recipe.map(|recipe| spargo_dyn::Preconditioner::new(&a, recipe)).transpose()?;
        let (mut helper, shift) = (String::new(), kept.as_ref().map_or(0.0, |kept| kept.shift()));
        if kept.is_some() {
            helper = format!(" with {}", name(self.inverse()));
            helper.extend((shift > 0.0).then(|| format!(", shifted by {shift},")));
        }
        let mut apply = kept.as_mut().map(|kept| |x: Slice<'_>, y: SliceMut<'_>| kept.apply(x, y));
        let m = apply.as_mut().map(|apply| apply as _);
        let report = a.solve(&mut self.solver(), m, b.as_slice(), x.as_mut_slice())?;
        let elapsed = start.elapsed();
        if matches!(self.method(), Method::Auto | Method::Direct) {
            helper = format!(" with {}", report.preconditioner);
        }
        let (method, time) = (report.method, terminal::duration(elapsed));
        let account =
            format!("{method}{helper} on {device}: {}; {time}: {report}", terminal::matrix(&a));
        let target = if report.converged() { output } else { unconverged };
        if target.is_some() || report.converged() && !self.json {
            operand::deliver("x", x, target)?;
        }
        if self.json {
            writeln!(io::stdout(), "{:#}", self.as_json(&report, shift, &device, elapsed))?;
        }
        ensure!(report.converged(), "{account}{}", self.advice(&report, dtype));
        terminal::say(account);
        Ok(())
    }

    fn method(&self) -> Method {
        self.method.unwrap_or(match self.preconditioner {
            None => Method::Auto,
            Some(Inverse::Ilu0) => Method::Gmres,
            Some(_) => Method::Cg,
        })
    }

    fn inverse(&self) -> Inverse {
        self.preconditioner.unwrap_or(Inverse::Jacobi)
    }

    /// The preconditioner, unless it is one that the solver makes.
    fn recipe(&self) -> Option<Recipe<'static>> {
        if self.preconditioner.is_some() && matches!(self.method(), Method::Auto | Method::Direct) {
            misused("--method auto and direct take no --preconditioner");
        }
        if self.restart.is_some() && self.method() != Method::Gmres {
            misused("--restart needs --method gmres");
        }
        let factors = |factorisation| {
            let shifted = self.shift.into_iter().fold(factorisation, Factorisation::shift);
            Recipe::Factors(shifted.multicolor(self.multicolor))
        };
        let recipe = match self.inverse() {
            Inverse::Ilu0 => Some(factors(Factorisation::ilu0())),
            Inverse::Ic0 => Some(factors(Factorisation::ic0())),
            Inverse::BlockJacobi => self.block.map(|size| Recipe::BlockJacobi(size.into())),
            Inverse::Amg => Some(Recipe::Multigrid {
                block: self.block.map(usize::from),
                near_null: None,
                halo: None,
            }),
            Inverse::Jacobi | Inverse::None => None,
        };
        let is_factored = matches!(recipe, Some(Recipe::Factors(_)));
        if !is_factored && (self.shift.is_some() || self.multicolor) {
            misused("--shift and --multicolor need --preconditioner ilu0 or ic0");
        }
        if self.block.is_some() && !matches!(self.inverse(), Inverse::BlockJacobi | Inverse::Amg) {
            misused("--block needs --preconditioner block-jacobi or amg");
        }
        recipe
    }

    /// The solver, with a bar that counts the digits gained or the iterations spent, whichever is further.
    fn solver(&self) -> Solver<'static> {
        let progress = Progress::new("solving", Some(1000));
        let (rtol, limit) = (self.rtol.max(f64::EPSILON), self.maxiter.unwrap_or(usize::MAX));
        let mut furthest = 0_f64;
        let solver = match self.method() {
            Method::Auto => Solver::auto(),
            Method::Direct => Solver::direct(),
            Method::Cg => Solver::cg(),
            Method::Bicgstab => Solver::bicgstab(),
            Method::Gmres => Solver::gmres(),
            Method::Minres => Solver::minres(),
        };
        let solver = self.restart.into_iter().fold(solver, |it, steps| it.restart(steps as usize));
        let solver = self.maxiter.into_iter().fold(solver, Solver::maxiter);
        (solver.rtol(self.rtol).atol(self.atol))
            .preconditioner(match self.inverse() {
                Inverse::Jacobi => Preconditioner::Jacobi,
                _ => Preconditioner::None,
            })
            .progress(move |iterations, residual| {
                furthest = furthest.max(residual.log(rtol)).max(iterations as f64 / limit as f64);
                progress.relabel(format_args!("iteration {iterations}, residual {residual:.1e}"));
                progress.set((furthest.min(1.0) * 1000.0) as u64);
                Ok(())
            })
    }
}
