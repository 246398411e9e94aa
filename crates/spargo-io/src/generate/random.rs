//! SplitMix64. It is spelt out here because the suite must not change with a dependency's version.

/// A stream of random numbers that depends on its key alone, whichever thread draws it.
pub struct Random(u64);

impl Random {
    pub fn for_row(row: usize) -> Self {
        Self(Self(2 * row as u64).bits())
    }

    pub fn for_values(run: usize) -> Self {
        Self(Self(2 * run as u64 + 1).bits())
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// Uniform in `0..len`.
    pub fn below(&mut self, len: usize) -> usize {
        ((u128::from(self.bits()) * len as u128) >> 64) as usize
    }

    /// Uniform in [0, 1).
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// Uniform in (−1, 1), and clear of the ends by enough to stay so in `f32`.
    pub fn value(&mut self) -> f64 {
        (2.0 * self.unit() - 1.0) * (1.0 - f64::from(f32::EPSILON))
    }

    /// Poisson-distributed, by Knuth's method in stages short enough not to underflow.
    pub fn poisson(&mut self, mut mean: f64) -> usize {
        let mut count = 0;
        while mean > 0.0 {
            let stage = mean.min(500.0);
            let (floor, mut product) = ((-stage).exp(), self.unit());
            while product > floor {
                product *= self.unit();
                count += 1;
            }
            mean -= stage;
        }
        count
    }
}
