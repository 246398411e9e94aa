//! Groups nodes into aggregates, each of which becomes a node of the next level.
//!
//! The *roots* are a maximal set of nodes that are more than two links apart. Each has its neighbours, and any
//! other node joins the neighbour to which it is most strongly linked. The roots are found in `rounds`, or for
//! a mesh on the CPU, in one `sweep`.
//!
//! Other processes' nodes are usually left out, so that no message is sent. Where many links cross borders that
//! would leave the aggregates too small, and the processes take the rounds together.

mod rounds;
mod sweep;

pub use sweep::Spacing;

use crate::base::{Indices, Result};
use crate::cpu::{memory, split};
use crate::device::{Device, Slice, Vector};
use crate::format::Csr;
use crate::partition::Halo;

/// Aggregates cross borders if more than one link in so many does, on some process.
const LINKS_TO_ONE_CROSSING: usize = 8;

pub struct Aggregates {
    /// Those of the nodes come first.
    keys: Vector<u32>,
    nodes: usize,
    pub count: usize,
    /// The other processes' nodes that are in these aggregates, in ascending order. They follow the own nodes.
    pub adopted: Vec<usize>,
}

impl Aggregates {
    /// A process has fewer than 2³¹ nodes, which the halo numbers. With no `spacing` it takes the rounds.
    pub fn of<X: Indices>(
        links: &Csr<f32, X>,
        halo: &Halo,
        spacing: Option<Spacing>,
    ) -> Result<Self> {
        let (processes, (nodes, with_ghosts)) = (halo.processes(), links.shape());
        if !processes.is_alone() && i32::try_from(halo.partition().total()).is_ok() {
            let crossing = links.select(.., nodes..with_ghosts)?.nnz();
            if processes.any(crossing * LINKS_TO_ONE_CROSSING > links.nnz())? {
                let found = rounds::on_cpu(&links.to_device(&Device::cpu())?, halo)?;
                return found.handed_over(halo, links.device());
            }
        }
        match (links.device().as_gpu(), spacing) {
            (Some(gpu), _) => rounds::on_gpu(gpu, links),
            (None, Some(spacing)) => sweep::in_order(links, spacing),
            (None, None) => rounds::on_cpu(links, &Halo::alone(nodes)),
        }
    }

    /// Gives each node to the process that has its aggregate, and numbers those within each process.
    fn handed_over(self, halo: &Halo, device: &Device) -> Result<Self> {
        let (processes, mut keys) = (halo.processes(), self.of_nodes().to_vec()?);
        let makers = processes.partition(self.count)?;
        let mut leaving = vec![Vec::new(); processes.size()];
        for (node, key) in halo.own().zip(&mut keys).filter(|(_, key)| **key != 0) {
            let maker = makers.owner(*key as usize - 1).expect("some process made each aggregate");
            *key -= makers.range(maker).start as u32;
            if maker != processes.rank() {
                leaving[maker].push([node as u32, std::mem::take(key)]);
            }
        }
        let arrived = processes.deal(&leaving)?;
        keys.extend(arrived.iter().map(|[_, key]| key));
        let adopted = arrived.iter().map(|&[node, _]| node as usize).collect();
        Ok(Self {
            nodes: keys.len(),
            keys: Vector::from(keys).into_device(device)?,
            adopted,
            ..self
        })
    }

    /// For each node, its aggregate counted from 1, or 0 if it has no links or another process has adopted it.
    pub fn of_nodes(&self) -> Slice<'_, u32> {
        self.keys.as_slice().slice(0..self.nodes)
    }
}

/// Gives each own node the `next` key, unless it `skips` the one that it has.
fn update<X: Indices>(
    links: &Csr<f32, X>,
    keys: &mut [u32],
    next: &(dyn Fn(usize, u32) -> u32 + Sync),
    skips: fn(u32) -> bool,
) {
    split::by_rows(&mut keys[..links.shape().0], links.nnz(), &|first, keys| {
        for (node, key) in (first..).zip(keys).filter(|(_, key)| !skips(**key)) {
            *key = next(node, *key);
        }
    });
}

/// Each node with no aggregate takes that of its strongest link to one.
fn join<X: Indices>(links: &Csr<f32, X>, aggregates: &mut [u32]) -> Result<()> {
    let (rows, strengths) = (links.pattern().view().host(), links.values().host());
    let before = memory::copied(aggregates)?;
    let best = |node: usize, _| {
        let offer = |at: usize| (strengths[at].to_bits(), before[rows.column(at)]);
        let offers = rows.entries(node..node + 1).map(offer);
        offers.filter(|offer| offer.1 != 0).max().map_or(0, |best| best.1)
    };
    update(links, aggregates, &best, |aggregate| aggregate != 0);
    Ok(())
}
