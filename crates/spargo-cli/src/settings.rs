//! The options that every command takes.

use std::sync::Once;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use spargo::{Device, Dtype};

use crate::files::Reading;
use crate::terminal;

/// What it takes to start a card, in seconds.
const CARD_START: f64 = 0.3;
/// The bytes a second that one thread works through, and that cross the bus to a card: much the same.
const STREAMING_RATE: f64 = 8e9;

#[derive(Args)]
#[command(next_help_heading = "Common options", next_display_order = 100)]
pub struct Settings {
    /// Where to compute: auto, cpu, cuda[:N] or hip[:N]
    #[arg(long, global = true, env = "SPARGO_DEVICE", default_value = "auto", value_parser = device_name)]
    device: String,
    /// The type of the values [default: the widest of the files']
    #[arg(long, global = true, value_parser = dtype())]
    pub dtype: Option<Dtype>,
    /// How many CPU threads to use [default: one a core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    #[command(flatten)]
    pub reading: Reading,
}

impl Settings {
    /// Sets the threads, and refuses a named device that is absent before any work is done.
    pub fn apply(&self) -> Result<()> {
        spargo::set_num_threads(self.threads.map_or(0, usize::from));
        self.device_for(0, 0).map(drop)
    }

    /// The device that was named, or else the best one.
    pub fn device(&self) -> Result<Device> {
        static NOTE: Once = Once::new();
        let note = |why| NOTE.call_once(|| terminal::say(format_args!("note: {why}")));
        Ok(if self.device == "auto" { Device::best_or_warn(note) } else { self.device.parse()? })
    }

    /// The device that was named, or else the one that would first be done with `passes` passes
    /// over `bytes` of operands, which start on the host.
    pub fn device_for(&self, bytes: usize, passes: usize) -> Result<Device> {
        let pass = bytes as f64 / STREAMING_RATE;
        let on_cpu = pass * passes as f64 / spargo::num_threads() as f64;
        if self.device == "auto" && on_cpu < CARD_START + pass {
            Ok(Device::cpu())
        } else {
            self.device()
        }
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
    let named = |name: String| Dtype::SCALARS.into_iter().find(|dtype| dtype.name() == name);
    PossibleValuesParser::new(Dtype::SCALARS.map(Dtype::name))
        .map(move |name| named(name).expect("it is a possible value"))
}
