//! Running the command in a folder of its own.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

pub const SPARGO: &str = env!("CARGO_BIN_EXE_spargo");
pub const PLATE: &str = include_str!("plate.mtx");

pub struct Desk(TempDir);

pub struct Outcome {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    /// A folder that holds these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| fs::write(desk.path(name), text).unwrap());
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("SPARGO_DEVICE").env("SPARGO", SPARGO);
        command
    }

    /// Runs `spargo` with the words of `line`.
    pub fn run(&self, line: &str) -> Outcome {
        outcome(self.command(SPARGO).args(line.split(' ')))
    }

    /// Runs a shell script, in which `$SPARGO` is the command.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Outcome {
        outcome(self.command("bash").args(["-o", "pipefail", "-c", script]))
    }
}

pub fn outcome(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        status: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

impl Outcome {
    /// The standard output of a run that succeeded.
    #[track_caller]
    pub fn output(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn assert_ends(&self, status: i32, saying: &str) {
        assert!(
            self.status == Some(status) && self.stderr.contains(saying),
            "{:?}: {}",
            self.status,
            self.stderr
        );
    }
}
