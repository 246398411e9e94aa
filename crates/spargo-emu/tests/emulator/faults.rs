//! Wrong kernels are reported, and leave the card usable.

use spargo_gpu::{Gpu, Grid, Program};

use crate::{Args, Entry, assert_fails, cards, grid, program};

static PROGRAM: Program<Args> = program!("faults.cu");

/// On every card and four words of data: each variant fails in these words, and then 0 passes.
#[track_caller]
fn check(name: &'static str, grid: Grid, variants: &[(i64, &[&str])]) {
    for gpu in cards() {
        for &(variant, phrases) in variants {
            assert_fails(run(&gpu, name, grid, variant), phrases);
        }
        run(&gpu, name, grid, 0).unwrap();
    }
}

fn run(gpu: &Gpu, name: &'static str, grid: Grid, variant: i64) -> spargo_gpu::Result<[u64; 4]> {
    Entry(&PROGRAM, name).run(gpu, grid, variant as u64)
}

#[test]
fn a_report_says_who_where_and_what() {
    let phrases = [
        "copy_word on emulator:",
        "block 1: invalid read of 8 bytes at 0x",
        "offset 32 of the 32-byte allocation",
        "thread 7 is at faults.cu:6",
    ];
    check("copy_word", grid(2, 64), &[(4, &phrases)]);
}

#[test]
fn global_memory_has_bounds() {
    check(
        "write_word",
        grid(1, 1),
        &[(-1, &["invalid write", "offset -8"]), (1 << 50, &["invalid"])],
    );
    check("add_to_word", grid(1, 1), &[(4, &["invalid atomic access"])]);
}

#[test]
fn freed_and_null_memory_is_out_of_reach() {
    for gpu in cards() {
        let write = |address| Entry(&PROGRAM, "write_word").launch(&gpu, grid(1, 1), address, 0);
        assert_fails(write(0), &["invalid write of 8 bytes at 0x0"]);
        let stale = gpu.allocate::<u64>(4).unwrap().address();
        let _successor = gpu.allocate::<u64>(4).unwrap();
        assert_fails(write(stale), &["offset 0 of the 32-byte freed allocation"]);
    }
}

#[test]
fn shared_memory_has_bounds() {
    check(
        "write_shared",
        Grid { shared_bytes: 16, ..grid(1, 1) },
        &[(1, &["offset 512 of the 512-byte shared"]), (2, &["offset 16 of the 16-byte shared"])],
    );
}

#[test]
fn wide_accesses_must_be_aligned() {
    let at = |offset| ["misaligned", offset];
    check(
        "wide_access",
        grid(1, 1),
        &[(1, &at("offset 4")), (2, &at("offset 8")), (3, &at("offset 8"))],
    );
}

#[test]
fn undefined_arithmetic_is_caught() {
    check("undefined", grid(1, 1), &[(1, &["index"]), (2, &["shift"]), (3, &["division"])]);
}

#[test]
fn a_shuffle_is_no_barrier() {
    check(
        "pass_in_warp",
        grid(2, 128),
        &[(1, &["race", "write and the read"]), (2, &["race", "read and the write"])],
    );
}

#[test]
fn warps_race_without_a_block_barrier() {
    check(
        "pass_in_block",
        grid(2, 128),
        &[(1, &["write and the write"]), (2, &["race"]), (3, &["race", "atomic access", "read"])],
    );
}

#[test]
fn collectives_must_not_diverge() {
    check(
        "diverge",
        grid(1, 128),
        &[
            (1, &["waits in a Ballot", "thread 5 has exited"]),
            (2, &["divergent", "from faults.cu:54", "from faults.cu:53"]),
            (3, &["waits in a SyncBlock", "thread 5 has exited"]),
            (4, &["divergent", "from faults.cu:58", "from faults.cu:57"]),
        ],
    );
}

#[test]
fn a_launch_must_fit() {
    for gpu in cards() {
        assert_fails(run(&gpu, "copy_word", grid(1, 65), 0), &["65 threads"]);
        let shared =
            |shared_bytes| run(&gpu, "write_shared", Grid { shared_bytes, ..grid(1, 1) }, 0);
        assert_fails(shared(65537), &["65537 bytes of shared memory"]);
        assert_fails(shared(65536 - 511), &["65537 bytes of shared memory"]);
        shared(65536 - 512).unwrap();
    }
}
