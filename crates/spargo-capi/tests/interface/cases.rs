//! The worked cases and the sweep of bad arguments, in each precision and both pointer modes.

use std::path::Path;
use std::process::Command;

use spargo::Device;
use spargo_emu::AsCuda;

use crate::support::{Prefix, RELEASES, debian_headers, gcc, has, is_installed, printed, source};

const PRECISIONS: [&str; 4] = ["-DPRECISION_s", "-DPRECISION_d", "-DPRECISION_c", "-DPRECISION_z"];

/// The cases that keep to ROCm 5.3's interface.
const OF_ROCM_5: &[&str] = &[
    "objects",
    "csrmv",
    "csrmm",
    "spmv",
    "csrgeam",
    "csrgemm",
    "prune",
    "csr2csc",
    "blocks",
    "triangles",
    "sweep",
    "threads",
];
/// Those that are written for both libraries.
const OF_BOTH: &[&str] = &["oracle", "arrays", "block_triangles", "generic", "clients"];

fn files(rocm: u8) -> Vec<&'static str> {
    [&["harness"][..], OF_BOTH, if rocm == 5 { OF_ROCM_5 } else { &[] }].concat()
}

/// valgrind watches the library's own accesses too. Without it, AddressSanitizer sees the
/// program's, and the library's copies and leaks. The libraries differ in too little to watch both.
#[test]
fn on_the_cpu() {
    let runs =
        PRECISIONS.map(|it| (5, it)).into_iter().chain([(6, PRECISIONS[0]), (6, PRECISIONS[3])]);
    for (rocm, precision) in runs {
        let Some(prefix) = Prefix::install(rocm) else { return };
        let valgrind = rocm == 5 && is_installed("valgrind");
        let mut gcc = gcc();
        gcc.arg(precision).args((!valgrind).then_some("-fsanitize=address"));
        let program = prefix.build(&mut gcc, &files(rocm), "cases");

        let mut run =
            prefix.command(if valgrind { Path::new("valgrind") } else { &program }, "cpu");
        if valgrind {
            // The CPU's threads are still parked at exit, which valgrind calls a possible leak.
            run.args([
                "--error-exitcode=1",
                "--leak-check=full",
                "--errors-for-leak-kinds=definite",
            ]);
            run.args(["--quiet", "--show-leak-kinds=definite", "--read-inline-info=no"])
                .arg(&program);
        }
        print!("ROCm {rocm} {precision}: {}", printed(&mut run));
    }
}

#[test]
fn they_compile_with_debian_s_header() {
    let Some((headers, rocm)) = debian_headers() else { return };
    let Some(prefix) = Prefix::install(rocm) else { return };
    let files = if rocm == 5 {
        [&["harness"][..], OF_ROCM_5].concat()
    } else {
        vec!["harness", "oracle", "generic"]
    };
    for precision in PRECISIONS {
        let mut gcc = gcc();
        gcc.args([precision, "-Wno-deprecated-declarations", "-I"]).arg(&headers);
        prefix.build(&mut gcc, &files, "cases");
    }
}

/// The emulator fails a call that uses an array without following the caller's stream.
#[test]
fn on_the_emulator() {
    for rocm in RELEASES {
        let Some((cuda, prefix)) = AsCuda::new().zip(Prefix::install(rocm)) else { return };
        let mut gcc = gcc();
        gcc.args(["-DCUDA", "-DEMULATED", "-DPRECISION_d", "-I"]).arg(cuda.folder());
        gcc.arg("-L").arg(cuda.folder()).args(["-Wl,--no-as-needed", "-lcuda"]);
        let files = if rocm == 5 { files(rocm) } else { vec!["harness", "oracle", "clients"] };
        let program = prefix.build(&mut gcc, &files, "cases");
        print!("ROCm {rocm}: {}", printed(cuda.apply(&mut prefix.command(program, "auto"))));
    }
}

#[test]
fn on_an_nvidia_card() {
    if let Err(error) = Device::cuda(0) {
        return spargo_emu::skip("gpu", &error.to_string());
    }
    if has("gpu", "nvcc") {
        let libraries = RELEASES.map(crate::support::library);
        print!("{}", printed(Command::new(source("tests/on-a-card")).args(libraries)));
    }
}
