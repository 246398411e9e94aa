//! Groups nodes into aggregates, each of which becomes a node of the next level.
//!
//! The *roots* are a maximal set of nodes that are more than two links apart, found in parallel rounds as
//! by Bell, Dalton and Olson. A node becomes a root if its priority is the highest within two links, and
//! drops out if a root is that near. Each node then joins the neighbour to which it is most strongly
//! linked: first a root, and then any that has joined one. Priorities are a hash of the node's number, so
//! the aggregates are the same on every run.
//!
//! Other processes' nodes are usually out from the start, so that no message is sent. Where many links cross
//! borders that would leave the aggregates too small, and the processes take each round together, on the host.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use spargo_gpu::{Address, Gpu, Program, kernel_args};

use super::launch::{launch, step_program};
use crate::algo::row_teams::Teams;
use crate::algo::scan::scan;
use crate::base::{Indices, Result};
use crate::cpu::{memory, split};
use crate::device::{Device, Slice, Vector};
use crate::format::{Csr, PatternArg};
use crate::kernel::{counters, grid_striding};
use crate::partition::Halo;

/// The keys of nodes that are decided. Any other key is a priority.
const OUT: u32 = 0;
const ROOT: u32 = u32::MAX;
/// Aggregates cross borders if more than one link in so many does, on some process.
const LINKS_TO_ONE_CROSSING: usize = 8;

static AGGREGATES: Program<Args> = step_program!("multigrid aggregates", "aggregates.cu");

kernel_args! {
    struct Args {
        links: PatternArg,
        strengths: Address as "const float*",
        /// Of each node: its key, and later its aggregate.
        keys: Address as "u32*",
        /// The largest key within one link, and later the aggregate after a round of joining.
        near: Address as "u32*",
        ranks: Address as "i32*",
        is_any_open: Address as "u64*",
        teams: Teams,
    }
}

pub struct Aggregates {
    /// Those of the nodes come first.
    keys: Vector<u32>,
    nodes: usize,
    pub count: usize,
    /// The other processes' nodes that are in these aggregates, in ascending order. They follow the own nodes.
    pub adopted: Vec<usize>,
}

impl Aggregates {
    /// A process has fewer than 2³¹ nodes, which the halo numbers.
    pub fn of<X: Indices>(links: &Csr<f32, X>, halo: &Halo) -> Result<Self> {
        let (processes, (nodes, with_ghosts)) = (halo.processes(), links.shape());
        if !processes.is_alone() && i32::try_from(halo.partition().total()).is_ok() {
            let crossing = links.select(.., nodes..with_ghosts)?.nnz();
            if processes.any(crossing * LINKS_TO_ONE_CROSSING > links.nnz())? {
                let found = on_cpu(&links.to_device(&Device::cpu())?, halo)?;
                return found.handed_over(halo, links.device());
            }
        }
        match links.device().as_gpu() {
            Some(gpu) => on_gpu(gpu, links),
            None => on_cpu(links, &Halo::alone(nodes)),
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

/// No two nodes have the same, since each step permutes the numbers below 2³¹.
fn priority(node: usize) -> u32 {
    (0..3).fold(node as u32, |bits, _| (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d) % (1 << 31))
        + 1
}

/// The aggregates are numbered through all the halo's processes, and only the own are counted.
fn on_cpu<X: Indices>(links: &Csr<f32, X>, halo: &Halo) -> Result<Aggregates> {
    let (processes, first_node) = (halo.processes(), halo.own().start);
    let (rows, strengths) = (links.pattern().view().host(), links.values().host());
    let (nodes, with_ghosts) = links.shape();
    let entries = |node: usize| rows.entries(node..node + 1);
    let update =
        |keys: &mut [u32], next: &(dyn Fn(usize, u32) -> u32 + Sync), skips: fn(u32) -> bool| {
            split::by_rows(&mut keys[..nodes], links.nnz(), &|first, keys| {
                for (node, key) in (first..).zip(keys).filter(|(_, key)| !skips(**key)) {
                    *key = next(node, *key);
                }
            });
            halo.fill_on_host(keys)
        };
    let spread = |keys: &[u32], node: usize| {
        entries(node).fold(keys[node], |key, at| key.max(keys[rows.column(at)]))
    };

    let (mut keys, mut near) = (memory::zeroed(with_ghosts)?, memory::zeroed(with_ghosts)?);
    update(
        &mut keys,
        &|node, _| if entries(node).len() > 1 { priority(first_node + node) } else { OUT },
        |_| false,
    )?;
    update(&mut near, &|node, _| priority(first_node + node), |_| false)?;
    let (is_any_open, is_closed) = (AtomicBool::new(true), |key| key == OUT || key == ROOT);
    while processes.any(is_any_open.swap(false, Relaxed))? {
        update(&mut near, &|node, _| spread(&keys, node), is_closed)?;
        let decide = |node, key| match spread(&near, node) {
            ROOT => OUT,
            highest if highest == key => ROOT,
            _ => {
                if !is_any_open.load(Relaxed) {
                    is_any_open.store(true, Relaxed);
                }
                key
            }
        };
        update(&mut keys, &decide, is_closed)?;
    }

    let count = keys[..nodes].iter().filter(|&&key| key == ROOT).count();
    let first = processes.partition(count)?.range(processes.rank()).start as u32 + 1;
    let roots = keys[..nodes].iter_mut().filter(|key| **key == ROOT);
    roots.zip(first..).for_each(|(key, number)| *key = number);
    halo.fill_on_host(&mut keys)?;
    for _ in 0..2 {
        near.copy_from_slice(&keys);
        let join = |node, _| {
            let offers = entries(node).map(|at| (strengths[at].to_bits(), near[rows.column(at)]));
            offers.filter(|offer| offer.1 != 0).max().map_or(0, |best| best.1)
        };
        update(&mut keys, &join, |aggregate| aggregate != 0)?;
    }
    Ok(Aggregates { keys: keys.into(), nodes, count, adopted: Vec::new() })
}

fn on_gpu<X: Indices>(gpu: &Gpu, links: &Csr<f32, X>) -> Result<Aggregates> {
    let (device, (nodes, with_ghosts)) = (links.device(), links.shape());
    let (mut keys, mut near) =
        (Vector::zeros(device, with_ghosts)?, Vector::<u32>::zeros(device, with_ghosts)?);
    let mut ranks = Vector::<i32>::unwritten(device, nodes + 1)?;
    let ((teams, by_teams), by_nodes) =
        (Teams::new(gpu, nodes, links.nnz()), grid_striding(gpu, nodes, Teams::BLOCK));
    let args = Args {
        links: links.pattern().view().into(),
        strengths: links.values().address(),
        keys: keys.as_mut_slice().address(),
        near: near.as_mut_slice().address(),
        ranks: ranks.as_mut_slice().address(),
        is_any_open: 0,
        teams,
    };
    // SAFETY: the links are valid, and each array has an item for each node. The keys have the ghosts too.
    let run =
        |entry, grid, args| unsafe { launch::<f32, X, _>(gpu, (&AGGREGATES, entry), grid, &args) };

    run("start", by_nodes, args)?;
    let round = |is_any_open| {
        run("look_near", by_teams, args)?;
        run("decide", by_teams, Args { is_any_open, ..args })
    };
    while counters(gpu, round)? != [0] {}

    run("flag_roots", by_nodes, args)?;
    let count = scan(gpu, ranks.as_mut_slice(), 0)?;
    run("number_roots", by_nodes, args)?;
    run("join", by_teams, args)?;
    run("join", by_teams, Args { keys: args.near, near: args.keys, ..args })?;
    Ok(Aggregates { keys, nodes, count: count.total()?, adopted: Vec::new() })
}
