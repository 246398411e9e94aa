//! The commands, one a file.

mod completions;
mod devices;
mod generate;
mod info;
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
    Generate(generate::Generate),
    Bench(crate::bench::Bench),
    Completions(completions::Completions),
}

impl Command {
    pub fn run(self, settings: &Settings) -> Result<()> {
        match self {
            Self::Devices(command) => command.run(),
            Self::Info(command) => command.run(settings),
            Self::Spy(command) => command.run(settings),
            Self::Spmv(command) => command.run(settings),
            Self::Generate(command) => command.run(settings),
            Self::Bench(command) => command.run(settings),
            Self::Completions(command) => command.run(),
        }
    }
}
