//! Waits that must end do, and those that a card might never end fail.

use spargo_gpu::Program;

use crate::{Args, Entry, assert_fails, cards, grid, program};

static PROGRAM: Program<Args> = program!("waits.cu");

#[test]
fn blocks_may_wait_for_each_other_only_by_ticket() {
    for gpu in cards() {
        let run = |variant| Entry(&PROGRAM, "in_turn").run::<18>(&gpu, grid(32, 64), variant);
        assert_fails(run(1), &["deadlock: all 4 resident blocks wait", "waits.cu:9"]);
        assert_eq!(run(0).unwrap()[1], 0x5555_5555);
    }
}

#[test]
fn a_lane_may_wait_for_its_own_warp_only_where_lanes_are_independent() {
    for gpu in cards() {
        let run = |apart| Entry(&PROGRAM, "in_block").run::<18>(&gpu, grid(1, 256), apart);
        assert_eq!(run(64).unwrap()[1], 4);
        match gpu.info().warp_width {
            32 => assert_eq!(run(1).unwrap()[1], 32),
            _ => assert_fails(run(1), &["of the same wavefront"]),
        }
    }
}
