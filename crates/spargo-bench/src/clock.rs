//! Timing that is fair to every contender.

use std::time::Instant;

use anyhow::Result;
use spargo::{Device, Vector};

/// Calls are timed in batches about this long, which hides the clock's own cost.
const BATCH_SECONDS: f64 = 0.002;
const MAX_BATCH: f64 = 200.0;
const ROUNDS: usize = 15;
/// A slow contender stops after three rounds once it has used this much.
const PATIENCE_SECONDS: f64 = 0.3;

/// Something to time. On a GPU it may return while its work is still queued.
pub type Contender<'a> = Box<dyn FnMut() -> Result<()> + 'a>;

/// The median seconds of one call of each contender. They take turns, so that all see the same
/// clocks, heat and neighbours.
pub fn race(device: &Device, contenders: &mut [Contender<'_>]) -> Result<Vec<f64>> {
    let mut batches = Vec::new();
    for contender in &mut *contenders {
        contender()?;
        batches.push((BATCH_SECONDS / time(device, contender, 1)?).clamp(1.0, MAX_BATCH) as usize);
    }
    let mut samples = vec![Vec::new(); contenders.len()];
    for round in 0..ROUNDS {
        for ((contender, &calls), samples) in contenders.iter_mut().zip(&batches).zip(&mut samples)
        {
            if round < 3 || samples.iter().sum::<f64>() < PATIENCE_SECONDS {
                samples.push(time(device, contender, calls)?);
            }
        }
    }
    Ok(samples.into_iter().map(median).collect())
}

fn time(device: &Device, contender: &mut Contender<'_>, calls: usize) -> Result<f64> {
    let mut batch = || (0..calls).try_for_each(|_| contender());
    let seconds = if let Some(gpu) = device.as_gpu() {
        let start = gpu.record()?;
        batch()?;
        gpu.record()?.seconds_since(&start)?
    } else {
        // A batch is often one call, which would find the caches as another contender left them.
        batch()?;
        let start = Instant::now();
        batch()?;
        start.elapsed().as_secs_f64()
    };
    Ok(seconds / calls as f64)
}

fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The bytes read and written in a second by a copy far larger than any cache.
pub fn bandwidth(device: &Device) -> Result<f64> {
    let bytes = device.as_gpu().map_or(1 << 28, |gpu| (gpu.info().memory_bytes / 8).min(1 << 30));
    // Untouched host pages would all be one page of zeros.
    let source =
        if device.is_gpu() { Vector::zeros(device, bytes)? } else { vec![1_u8; bytes].into() };
    let mut target = Vector::zeros(device, bytes)?;
    let copy: Contender = Box::new(|| Ok(target.as_mut_slice().copy_from(&source)?));
    Ok(2.0 * bytes as f64 / race(device, &mut [copy])?[0])
}
