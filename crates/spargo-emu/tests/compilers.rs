//! The vendors' compilers accept the intrinsics that the emulator is tested with.
#![allow(unsafe_code)]

use std::{env, thread};

use spargo_emu::skip;
use spargo_gpu::compiler::Compiler;
use spargo_gpu::{Error, Program};

static PROGRAM: Program<[u64; 2]> = Program::new(
    "intrinsics",
    &[
        ("portable.cuh", include_str!("../../spargo/src/kernel/include/portable.cuh")),
        ("args", "struct Args { u64* data; u64 variant; };"),
        ("waits.cu", include_str!("emulator/waits.cu")),
        ("intrinsics.cu", include_str!("emulator/intrinsics.cu")),
    ],
);

#[test]
fn the_intrinsics_compile_for_each_architecture_from_several_threads() {
    let empty_cache = tempfile::tempdir().unwrap();
    // SAFETY: this is the only test of its binary, so no other thread reads the environment.
    unsafe { env::set_var("SPARGO_CACHE_DIR", empty_cache.path()) };

    for (name, compiler, targets) in [
        ("nvrtc", Compiler::nvrtc(13, None), [("sm_75", 32), ("sm_90", 32)]),
        ("hiprtc", Compiler::hiprtc(7), [("gfx90a", 64), ("gfx1030", 32)]),
    ] {
        let Ok(compiler) = &compiler.inspect_err(|error| skip(name, &error.to_string())) else {
            continue;
        };
        thread::scope(|scope| {
            for (architecture, warp_width) in targets {
                let mut source = PROGRAM.source(&[], warp_width);
                let good = source.clone();
                scope.spawn(move || {
                    let binary = compiler.compile(&good, architecture).unwrap();
                    assert!(binary.starts_with(b"\x7fELF"), "{architecture}");
                });
                source.text += "int mistake = undeclared;";
                scope.spawn(move || {
                    let error = compiler.compile(&source, architecture).unwrap_err();
                    let named =
                        matches!(&error, Error::Compile { log, .. } if log.contains("undeclared"));
                    assert!(named, "{architecture}: {error}");
                });
            }
        });
    }
}
