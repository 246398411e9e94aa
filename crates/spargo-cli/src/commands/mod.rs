//! The commands, one a file.

mod devices;

use anyhow::Result;
use clap::Subcommand;

use crate::settings::Settings;

#[derive(Subcommand)]
pub enum Command {
    Devices(devices::Devices),
}

impl Command {
    pub fn run(self, _settings: &Settings) -> Result<()> {
        match self {
            Self::Devices(command) => command.run(),
        }
    }
}
