//! Seeded random matrices, with the row shapes that break sparse kernels.

use fastrand::Rng;

use super::{Sample, small_values};
use crate::{Device, Scalar};

/// Where a row's columns fall. They are drawn one by one, so rows are unsorted and hold repeats.
#[derive(Clone, Copy, Debug)]
pub enum Columns {
    Anywhere,
    /// Within this distance of the diagonal.
    Near(usize),
    /// On or below the diagonal, within this distance.
    Lower(usize),
    /// On or above the diagonal, within this distance.
    Upper(usize),
}

impl<T: Scalar> Sample<T> {
    pub fn random(rng: &mut Rng, lengths: &[usize], cols: usize, columns: Columns) -> Self {
        let mut sample = Self {
            shape: (lengths.len(), cols),
            offsets: vec![0],
            columns: Vec::new(),
            values: Vec::new(),
        };
        for (row, &length) in lengths.iter().enumerate() {
            let (before, after) = match columns {
                Columns::Anywhere => (cols, cols),
                Columns::Near(distance) => (distance, distance),
                Columns::Lower(distance) => (distance, 0),
                Columns::Upper(distance) => (0, distance),
            };
            let diagonal = row * cols / lengths.len();
            let range = diagonal.saturating_sub(before)..cols.min(diagonal + after + 1);
            sample.columns.extend((0..length).map(|_| rng.usize(range.clone())));
            sample.offsets.push(sample.columns.len());
        }
        sample.values = small_values(rng, sample.columns.len());
        sample
    }
}

/// Lists of row lengths, by name. Those around powers of two meet every tile and warp boundary.
pub fn awkward_rows(rng: &mut Rng) -> Vec<(&'static str, Vec<usize>)> {
    let around = |powers: std::ops::RangeInclusive<u32>| {
        powers.flat_map(|power| (1 << power) - 5..=(1 << power) + 1)
    };
    let heavy_tail = |rng: &mut Rng| (1.0 / rng.f64().max(0.0005)) as usize;
    vec![
        ("one entry", vec![1]),
        ("no entries", vec![0; 300]),
        ("one entry a row", vec![1; 2100]),
        ("every other row empty", (0..2100).map(|row| row % 2).collect()),
        ("short rows", (0..700).map(|_| rng.usize(1..8)).collect()),
        ("short and empty rows", (0..900).map(|_| rng.usize(0..4)).collect()),
        ("runs of empty rows", [&[0; 2500][..], &[3, 700], &[0; 4100], &[1], &[0; 2100]].concat()),
        ("rows that end tiles", vec![128, 128, 256, 512, 1024, 2048, 4, 124]),
        (
            "rows that end merged tiles",
            vec![123, 124, 0, 0, 121, 251, 252, 1019, 1020, 0, 2043, 2044],
        ),
        ("lengths around boundaries", around(3..=8).collect()),
        ("long rows around boundaries", around(10..=10).chain([0, 2047, 2049]).collect()),
        ("a power law", (0..900).map(|_| heavy_tail(rng)).collect()),
        ("a power law with empty rows", (0..900).map(|_| heavy_tail(rng) - 1).collect()),
        ("hubs", vec![2, 5000, 4500, 1, 3, 1]),
    ]
}

/// A number of entries at which the device's kernels take their largest tiles, and the CPU threads.
pub fn filling_size(device: &Device) -> usize {
    device
        .as_gpu()
        .map_or(150_000, |gpu| (gpu.info().multiprocessors * gpu.info().warp_width) as usize * 1030)
}
