//! Roots that are found in parallel rounds, as by Bell, Dalton and Olson.
//!
//! A node becomes a root if its priority is the highest within two links, and drops out if a root is that near.
//! Priorities are a hash of the node's number, so the aggregates are the same on every run.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use spargo_gpu::{Address, Gpu, Program, kernel_args};

use super::super::launch::{launch, step_program};
use super::{Aggregates, join, update};
use crate::algo::row_teams::Teams;
use crate::algo::scan::scan;
use crate::base::{Indices, Result};
use crate::cpu::memory;
use crate::device::Vector;
use crate::format::{Csr, PatternArg};
use crate::kernel::{counters, grid_striding};
use crate::partition::Halo;

/// The keys of nodes that are decided. Any other key is a priority.
const OUT: u32 = 0;
const ROOT: u32 = u32::MAX;

static AGGREGATES: Program<Args> =
    step_program!("multigrid aggregates", ["../reals.cuh", "../rows.cuh", "rounds.cu"]);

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

/// No two nodes have the same, since each step permutes the numbers below 2³¹.
fn priority(node: usize) -> u32 {
    (0..3).fold(node as u32, |bits, _| (bits ^ bits >> 15).wrapping_mul(0x2c1b_3c6d) % (1 << 31))
        + 1
}

/// The aggregates are numbered through all the halo's processes, and only the own are counted.
pub fn on_cpu<X: Indices>(links: &Csr<f32, X>, halo: &Halo) -> Result<Aggregates> {
    let (processes, first_node) = (halo.processes(), halo.own().start);
    let rows = links.pattern().view().host();
    let (nodes, with_ghosts) = links.shape();
    let entries = |node: usize| rows.entries(node..node + 1);
    let update = |keys: &mut [u32], next: &(dyn Fn(usize, u32) -> u32 + Sync), skips| {
        update(links, keys, next, skips);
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
    for _ in 0..2 {
        halo.fill_on_host(&mut keys)?;
        join(links, &mut keys)?;
    }
    Ok(Aggregates { keys: keys.into(), nodes, count, adopted: Vec::new() })
}

pub fn on_gpu<X: Indices>(gpu: &Gpu, links: &Csr<f32, X>) -> Result<Aggregates> {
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
