//! The commands, one a file.

mod add;
mod bench;
mod completions;
mod convert;
mod devices;
mod generate;
mod info;
mod matmul;
mod prune;
mod solve;
mod spmv;
mod spy;

use anyhow::Result;
use clap::Subcommand;

use crate::settings::Settings;

#[derive(Subcommand)]
pub enum Command {
    Devices(devices::Devices),
    Info(info::Info),
    Spy(spy::Spy),
    Spmv(spmv::Spmv),
    Solve(solve::Solve),
    Add(add::Add),
    Matmul(matmul::Matmul),
    Prune(prune::Prune),
    Convert(convert::Convert),
    Generate(generate::Generate),
    Bench(bench::Bench),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, settings: &Settings) -> Result<()> {
        match self {
            Self::Devices(command) => command.run(),
            Self::Info(command) => command.run(settings),
            Self::Spy(command) => command.run(settings),
            Self::Spmv(command) => command.run(settings),
            Self::Solve(command) => command.run(settings),
            Self::Add(command) => command.run(settings),
            Self::Matmul(command) => command.run(settings),
            Self::Prune(command) => command.run(settings),
            Self::Convert(command) => command.run(settings),
            Self::Generate(command) => command.run(settings),
            Self::Bench(command) => command.run(settings),
            Self::Completions(command) => command.run(),
        }
    }
}
