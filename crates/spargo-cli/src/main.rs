//! The `spargo` command.

mod block_shape;
mod commands;
mod files;
mod operand;
mod picture;
mod scalars;
mod settings;
mod survey;
mod terminal;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use crate::commands::Command;
use crate::settings::Settings;

const EXAMPLES: &str = "\
Examples:
  spargo generate stencil7 --entries 1M -o grid.mtx
  spargo info grid.mtx
  spargo spmv grid.mtx -o y.npy

Exit status: 0 done, 1 the input or the device failed, 2 wrong usage.";

/// Sparse matrices on GPUs and CPUs
#[derive(Parser)]
#[command(name = "spargo", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    settings: Settings,
}

fn main() -> ExitCode {
    let Cli { command, settings } = Cli::parse();
    match settings.apply().and_then(|()| command.run(&settings)) {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever read our output has all that they wanted, as with `| head`.
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            terminal::say(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let closed = io::ErrorKind::BrokenPipe;
    error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == closed)
        || (error.downcast_ref()).is_some_and(|error: &spargo_io::Error| {
            error.kind() == spargo_io::ErrorKind::Io(closed)
        })
}
