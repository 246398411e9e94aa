//! Aggregates that cross borders. Each is made by the process of its root, which *adopts* the other nodes.

use super::aggregates::Aggregates;
use super::equilibrate::NearNull;
use crate::base::{Indices, Result, Scalar};
use crate::device::Vector;
use crate::format::Csr;
use crate::partition::{Halo, Numbered, Partition, Regrouping};

/// How the near-null vectors reach the makers of the basis, and how its rows come home.
pub struct Adoption<X: Indices> {
    /// Their ghosts are the adopted rows, and those rows' items of the vectors.
    halos: [Halo; 2],
    pub back: Regrouping<X>,
}

impl<X: Indices> Adoption<X> {
    /// For nodes of `block` rows, `width` vectors, and a basis `t` whose last rows are the adopted ones.
    pub fn new(
        aggregates: &Aggregates,
        (nodes, block, width): (&Halo, usize, usize),
        t: Numbered<'_, X>,
        owners: &Partition,
    ) -> Result<Self> {
        let halo = |items: usize| {
            let adopted = aggregates.adopted.iter();
            let ghosts = adopted.flat_map(|node| node * items..(node + 1) * items).collect();
            let partition = nodes.partition().map(|node| node * items);
            Halo::connected(nodes.processes(), partition, ghosts, t.0.device())
        };
        let halos = [halo(block)?, halo(block * width)?];
        Ok(Self { back: Regrouping::collecting(&halos[0], t, owners)?, halos })
    }

    /// Has `make` find the basis, from vectors that have the adopted rows too.
    pub fn around<T: Scalar>(
        &self,
        near: &NearNull<T>,
        make: impl Fn(&NearNull<T>) -> Result<(Csr<T, X>, NearNull<T>)>,
    ) -> Result<(Csr<T, X>, NearNull<T>)> {
        let device = near.vectors.device();
        let mut all = NearNull {
            vectors: Vector::from_slice(device, &near.vectors)?,
            weights: Vector::from_slice(device, &near.weights)?,
            width: near.width,
        };
        self.halos[0].extend(&mut all.weights)?;
        self.halos[1].extend(&mut all.vectors)?;
        let (t, coarse) = make(&all)?;
        Ok((self.back.run(t)?, coarse))
    }
}
