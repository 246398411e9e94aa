//! Correct kernels give the answers that a card would.

use std::array;

use spargo_emu::POISON;
use spargo_gpu::{Grid, Program};

use crate::{Args, Entry, cards, grid, program};

static PROGRAM: Program<Args> = program!("intrinsics.cu");

pub fn kernel(name: &'static str) -> Entry {
    Entry(&PROGRAM, name)
}

#[test]
fn threads_know_their_place() {
    for gpu in cards() {
        let width = u64::from(gpu.info().warp_width);
        let found = kernel("indices").run::<{ 4 * 384 }>(&gpu, grid(3, 128), 0).unwrap();
        for (thread, found) in (0..).zip(found.chunks(4)) {
            assert_eq!(found, [thread % width, thread % 128 / width, thread / width, 384]);
        }
    }
}

#[test]
fn shuffles_and_ballots_span_the_warp() {
    for gpu in cards() {
        let width = u64::from(gpu.info().warp_width);
        let thirds = (0..width).step_by(3).map(|lane| 1 << lane).sum();
        let found = kernel("collectives").run::<{ 4 * 128 }>(&gpu, grid(1, 128), 0).unwrap();
        for (thread, found) in (0..).zip(found.chunks(4)) {
            let lane = thread % width;
            let (opposite, below) = (thread ^ (width - 1), thread - if lane < 3 { 0 } else { 3 });
            assert_eq!(found, [opposite * 0x1_0000_0001, below * 0x1_0000_0001, thirds, lane]);
        }
    }
}

#[test]
fn bits_are_counted_and_found() {
    for gpu in cards() {
        let bits = |of| kernel("bits").run(&gpu, grid(1, 1), of).unwrap().map(|n| n as i64);
        assert_eq!(bits(0), [0, -1, -1, 0, -1, -1]);
        assert_eq!(bits(1 << 63 | 1 << 31 | 1 << 4), [2, 4, 31, 3, 4, 63]);
    }
}

#[test]
fn arithmetic_works_in_both_precisions() {
    for gpu in cards() {
        let found = kernel("arithmetic").run(&gpu, grid(1, 1), 3).unwrap().map(f64::from_bits);
        assert_eq!(found, [12.0, 3.0, 3.0, 5.0, 12.0, 3.0, 3.0, 5.0, 3.0, 4.0]);
    }
}

#[test]
fn loads_work_in_every_width() {
    for gpu in cards() {
        let data = gpu.allocate::<u64>(8).unwrap();
        // SAFETY: the values fit in the buffer.
        unsafe { gpu.upload(data.address(), &[1_u64, 20, 300, 4000]) }.unwrap();
        kernel("loads").launch(&gpu, grid(1, 1), data.address(), 0).unwrap();
        assert_eq!(data.read::<u64, 8>().unwrap()[4..], [320, 4020, 20, 4000]);
    }
}

#[test]
fn atomics_update_and_give_the_old_value() {
    for gpu in cards() {
        let data = gpu.zeroed::<u64>(8).unwrap();
        kernel("atomics").launch(&gpu, grid(2, 100), data.address(), 0).unwrap();
        let [single, double, integers @ .., winner, winners] = data.read::<u64, 8>().unwrap();
        assert_eq!((f32::from_bits(single as u32), f64::from_bits(double)), (100.0, 50.0));
        assert_eq!(integers, [200, 199 * 100, 0xff, 199]);
        assert!((1..=200).contains(&winner) && winners == 1);
    }
}

#[test]
fn barriers_order_shared_memory() {
    for gpu in cards() {
        let flipped = 127 ^ (u64::from(gpu.info().warp_width) - 1);
        let found =
            kernel("reverse").run::<256>(&gpu, Grid { shared_bytes: 128, ..grid(2, 128) }, 0);
        assert_eq!(found.unwrap(), array::from_fn(|thread| thread as u64 ^ flipped));
    }
}

#[test]
fn threads_run_in_the_order_asked_for_and_blocks_shuffled() {
    for gpu in cards() {
        let [_, turns @ ..] = kernel("turns").run::<1281>(&gpu, grid(10, 128), 0).unwrap();
        let forward = gpu.info().label.ends_with("forward");
        assert!(turns.chunks(128).all(|block| block.is_sorted_by(|a, b| (a < b) == forward)));
        let blocks = turns.iter().step_by(128);
        assert!(!blocks.clone().is_sorted() && !blocks.rev().is_sorted());
    }
}

#[test]
fn fresh_memory_is_poisoned() {
    for gpu in cards() {
        let [word] = gpu.allocate::<u64>(1).unwrap().read::<u64, 1>().unwrap();
        assert!(f64::from_bits(word).is_nan() && f32::from_bits(word as u32).is_nan());
        assert!(word as u32 == POISON && word as i32 > 2_000_000_000);
        assert_eq!(kernel("fresh_shared").run(&gpu, grid(3, 1), 0).unwrap(), [word; 3]);
    }
}

#[test]
fn lanes_that_branch_between_collectives_have_not_diverged() {
    for gpu in cards() {
        let odd = 3 * (1 + u64::from(gpu.info().warp_width) / 2);
        let found = kernel("reconverge").run::<64>(&gpu, grid(1, 64), 3).unwrap();
        assert_eq!(found, array::from_fn(|thread| thread as u64 % 2 * odd));
    }
}

#[test]
fn each_block_of_a_folded_grid_runs_once() {
    for gpu in cards() {
        for blocks in [1, 16, 17, 33, 34, 63, 64, 135] {
            let found = kernel("roll_call").run::<300>(&gpu, grid(blocks, 256), 0).unwrap();
            let expected = |block| if block < blocks as usize { blocks.into() } else { 0 };
            assert_eq!(found, array::from_fn(expected));
        }
    }
}
