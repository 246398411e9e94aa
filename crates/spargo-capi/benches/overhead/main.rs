//! What the C interface costs: each routine's time through the shared library, over that of the
//! same phases or plan called from Rust, in one process and on one stream.
//!
//! ```text
//! cargo bench -p spargo-capi [-- ENTRIES]
//! ```
//!
//! The matrices are the suite's, in f64, at full size or with about ENTRIES entries. The device is
//! `SPARGO_DEVICE`, or else the first card.
#![allow(unsafe_code)]

mod algebra;
mod library;
mod operations;
mod race;

use std::env;

use spargo::{Csr, Device};
use spargo_io::Recipe;

use crate::library::Session;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let arguments: Vec<_> = env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, without the flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let entries =
        arguments.iter().find(|word| *word != "--bench").map(|word| word.parse()).transpose()?;
    let device: Device =
        env::var("SPARGO_DEVICE").map_or_else(|_| Device::gpu(0), |name| name.parse())?;
    let session = Session::open(&device)?;
    println!("{}", device.as_gpu().map_or("the CPU", |gpu| &gpu.info().name));

    println!(
        "{:10} {:20} {:>10} {:>10} {:>8}",
        "matrix", "operation", "Rust, µs", "C, µs", "C / Rust"
    );
    let mut ratios: Vec<(&str, Vec<f64>)> = Vec::new();
    for &recipe in Recipe::SUITE {
        let a: Csr<f64> = spargo_io::generate(recipe, entries)?.into_device(&device)?;
        let report = &mut |operation, [rust, c]: [f64; 2]| {
            println!(
                "{recipe:10} {operation:20} {:10.1} {:10.1} {:8.3}",
                1e6 * rust,
                1e6 * c,
                c / rust
            );
            match ratios.iter_mut().find(|known| known.0 == operation) {
                Some(known) => known.1.push(c / rust),
                None => ratios.push((operation, vec![c / rust])),
            }
        };
        operations::products(&session, &a, report)?;
        operations::generic_product(&session, &a, report)?;
        operations::addition(&session, &a, report)?;
        operations::pruning(&session, &a, report)?;
        operations::transposition(&session, &a, report)?;
        algebra::dense_product(&session, &a, report)?;
        if matches!(recipe, Recipe::Stencil27) {
            algebra::solves(&session, &a, report)?;
            algebra::square(&session, &a, report)?;
        }
        if matches!(recipe, Recipe::Stencil27 | Recipe::Fem3) {
            operations::blocks(&session, &a, report)?;
        }
    }

    println!("\n{:20} {:>14} {:>8}", "C / Rust", "geometric mean", "worst");
    for (operation, ratios) in ratios {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("{operation:20} {mean:14.3} {:8.3}", ratios.into_iter().fold(0.0, f64::max));
    }
    Ok(())
}
