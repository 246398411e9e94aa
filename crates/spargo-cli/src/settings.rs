//! The options that every command takes.

use std::num::NonZeroU16;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use spargo::{Device, Dtype};

/// Starting a card takes about 0.3 s, in which a CPU core streams about this many bytes.
const BYTES_WORTH_A_CARD: usize = 2 << 30;

#[derive(Args)]
#[command(next_help_heading = "Common options", next_display_order = 100)]
pub struct Settings {
    /// Where to compute: auto, cpu, cuda[:N] or hip[:N]
    #[arg(long, global = true, env = "SPARGO_DEVICE", default_value = "auto", value_parser = device_name)]
    device: String,
    /// The type of the values [default: the file's]
    #[arg(long, global = true, value_parser = dtype())]
    pub dtype: Option<Dtype>,
    /// How many CPU threads to use [default: one a core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroU16>,
}

impl Settings {
    /// Sets the threads, and refuses a named device that is absent before any work is done.
    pub fn apply(&self) -> Result<()> {
        spargo::set_num_threads(self.threads.map_or(0, |threads| threads.get().into()));
        self.device_for(0).map(drop)
    }

    /// The device that was named, or else the best one.
    pub fn device(&self) -> Result<Device> {
        Ok(self.device.parse()?)
    }

    /// The device that was named, or else the one that is done first with a job that passes over
    /// `bytes` of memory in all.
    pub fn device_for(&self, bytes: usize) -> Result<Device> {
        let small = bytes / spargo::num_threads() < BYTES_WORTH_A_CARD;
        if self.device == "auto" && small { Ok(Device::cpu()) } else { self.device() }
    }
}

/// Checks the spelling alone: a wrong one is wrong usage, and an absent card is not.
fn device_name(name: &str) -> Result<String, &'static str> {
    match name.split_once(':') {
        None if name.is_empty() => Ok("auto".into()),
        None if matches!(name, "auto" | "cpu" | "cuda" | "hip") => Ok(name.into()),
        Some(("cuda" | "hip", ordinal)) if ordinal.parse::<usize>().is_ok() => Ok(name.into()),
        _ => Err("choose auto, cpu, cuda, cuda:N, hip or hip:N"),
    }
}

fn dtype() -> impl TypedValueParser<Value = Dtype> {
    PossibleValuesParser::new(["f32", "f64", "c64", "c128"]).map(|name| match &*name {
        "f32" => Dtype::F32,
        "f64" => Dtype::F64,
        "c64" => Dtype::C64,
        _ => Dtype::C128,
    })
}
