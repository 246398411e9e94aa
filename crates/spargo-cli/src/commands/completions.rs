//! `spargo completions`

use std::io::{self, Write};

use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

const EXAMPLES: &str = "\
Examples:
  source <(spargo completions bash)
  spargo completions zsh > ~/.zfunc/_spargo
  spargo completions fish > ~/.config/fish/completions/spargo.fish";

/// Print a shell's completion script
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        // The generator panics if it cannot write, as on a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::Cli::command(), "spargo", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
