//! `spargo devices`

use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use spargo_gpu::{Error, Platform};

use crate::terminal;

const AMD_STATUS: &str = "\
The AMD back end is compiled and emulated, but has never run on AMD hardware.
If you own such a card, this tests it: SPARGO_REQUIRE=gpu cargo test --workspace";

/// List the devices, and say what to install where one is missing
#[derive(Args)]
#[command(after_help = "Example:\n  spargo devices")]
pub struct Devices {}

impl Devices {
    pub fn run(self) -> Result<()> {
        let out = &mut io::stdout().lock();
        let threads = terminal::counted(spargo::num_threads(), "thread", "threads");
        writeln!(out, "CPU")?;
        field(out, "cpu", &format!("{}, {threads}", std::env::consts::ARCH))?;
        for platform in Platform::ALL {
            describe(out, platform)?;
        }
        Ok(())
    }
}

fn describe(out: &mut impl Write, platform: Platform) -> io::Result<()> {
    writeln!(out, "\n{}", if platform == Platform::Cuda { "NVIDIA" } else { "AMD" })?;
    let (driver, compiler) = (platform.probe(), platform.compiler());
    finding(out, "driver", driver.clone().map(|found| found.driver))?;
    finding(out, "compiler", compiler.map(|found| found.to_string()))?;
    for ordinal in 0..driver.map_or(0, |found| found.cards) {
        let card = platform.open(ordinal).map(|gpu| {
            let info = gpu.info();
            let (memory, units) = (terminal::bytes(info.memory_bytes), info.multiprocessors);
            format!("{}, {}, {memory}, {units} multiprocessors", info.name, info.architecture)
        });
        finding(out, &format!("{platform}:{ordinal}"), card)?;
    }
    if platform == Platform::Hip {
        field(out, "status", AMD_STATUS)?;
    }
    Ok(())
}

fn finding(out: &mut impl Write, name: &str, found: Result<String, Error>) -> io::Result<()> {
    let text = found.unwrap_or_else(|error| match error {
        Error::NoCard { cause, remedy } | Error::Unavailable { cause, remedy } => {
            format!("{cause}\n→ {remedy}")
        }
        other => other.to_string(),
    });
    field(out, name, &text)
}

fn field(out: &mut impl Write, name: &str, text: &str) -> io::Result<()> {
    let names = std::iter::once(name).chain(std::iter::repeat(""));
    names.zip(text.lines()).try_for_each(|(name, line)| writeln!(out, "  {name:<10}{line}"))
}
