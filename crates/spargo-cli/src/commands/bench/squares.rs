//! The suite as `bench matmul` takes it. At their usual sizes, most patterns have squares that fit no card.

use anyhow::Result;
use spargo_bench::thinned;
use spargo_dyn::Matrix;
use spargo_io::Recipe;

/// The entries to generate, for a square of some hundred million terms.
pub fn entries(recipe: Recipe) -> usize {
    match recipe {
        Recipe::Stencil7 => 28_500_000,
        Recipe::Road => 27_000_000,
        Recipe::Uniform => 16_000_000,
        Recipe::Circuit => 15_130_000,
        Recipe::Stencil27 => 13_500_000,
        Recipe::Mesh => 12_700_000,
        Recipe::Fem3 => 6_100_000,
        Recipe::Rmat => 950_000,
        _ => 300_000,
    }
}

/// Leaves each of a circuit's hubs about 2,000 entries, since its square has the square of that. Uniform rows keep 12.
pub fn tamed(recipe: Recipe, a: Matrix) -> Result<Matrix> {
    match recipe {
        Recipe::Circuit => thinned(&a, 30_000.0 / a.shape().0 as f64),
        Recipe::Uniform => thinned(&a, 0.75),
        _ => Ok(a),
    }
}
