//! What the vendors' real compilers make of the portability header, where that decides a result.

use spargo_emu::skip;
use spargo_gpu::compiler::Compiler;
use spargo_gpu::{Program, Result};

static PROGRAM: Program<[u64; 2]> = Program::new(
    "machine code",
    &[
        ("portable.cuh", include_str!("../../spargo/src/kernel/include/portable.cuh")),
        ("warp.cuh", include_str!("../../spargo/src/kernel/include/warp.cuh")),
        ("look_back.cuh", include_str!("../../spargo/src/kernel/include/look_back.cuh")),
        ("args", "struct Args { LookBack chain; float* sum; };"),
        (
            "kernel",
            "KERNEL(sum, 64) { atomic_add(args.sum, args.chain.sum_before(blockIdx.x, 1)); }",
        ),
    ],
);

fn compiled(name: &str, compiler: Result<Compiler>, target: &str, warp: u32) -> Option<Vec<u8>> {
    let compiler = compiler.inspect_err(|error| skip(name, &error.to_string())).ok()?;
    Some(compiler.compile(&PROGRAM.source(&[], warp), target).unwrap())
}

/// Whether AMD's code for `target` has a word whose bits under `mask` are `instruction`.
fn has(target: &str, mask: u32, instruction: u32) -> Option<bool> {
    let code = compiled("hiprtc", Compiler::hiprtc(7), target, 64)?;
    Some(code.as_chunks().0.iter().any(|&word| u32::from_le_bytes(word) & mask == instruction))
}

#[test]
fn a_wait_for_another_block_sleeps_on_an_mi100() {
    const S_SLEEP_1: u32 = 0xbf8e_0001;
    assert_ne!(has("gfx908", u32::MAX, S_SLEEP_1), Some(false));
}

#[test]
fn floats_are_added_without_the_instruction_that_fine_grained_memory_ignores() {
    // A FLAT instruction's opcode is in bits 18 to 24.
    let has_flat = |opcode: u32| has("gfx90a", 0xfdfc_0000, 0xdc00_0000 | opcode << 18);
    let (compare_and_swap, add_f32) = (65, 77);
    assert_ne!(has_flat(compare_and_swap), Some(false));
    assert_ne!(has_flat(add_f32), Some(true));
}

#[test]
fn a_card_of_the_future_gets_ptx() {
    let Some(ptx) = compiled("nvrtc", Compiler::nvrtc(13, Some(990)), "sm_990", 32) else { return };
    let ptx = String::from_utf8(ptx).unwrap();
    assert!(ptx.contains(".entry sum") && ptx.ends_with('\0'), "{ptx}");
}
