//! The worked cases and the sweep of bad arguments, in each precision and both pointer modes.

use std::path::Path;
use std::process::Command;

use spargo::Device;
use spargo_emu::AsCuda;

use crate::support::{Prefix, debian_headers, gcc, has, is_installed, printed};

const FILES: &[&str] = &[
    "harness",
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
const PRECISIONS: [&str; 4] = ["-DPRECISION_s", "-DPRECISION_d", "-DPRECISION_c", "-DPRECISION_z"];

/// valgrind watches the library's own accesses too. Without it, AddressSanitizer sees the
/// program's, and the library's copies and leaks.
#[test]
fn on_the_cpu() {
    let Some(prefix) = Prefix::install() else { return };
    let valgrind = is_installed("valgrind");
    for precision in PRECISIONS {
        let mut gcc = gcc();
        gcc.arg(precision).args((!valgrind).then_some("-fsanitize=address"));
        let program = prefix.build(&mut gcc, FILES, "cases");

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
        print!("{precision}: {}", printed(&mut run));
    }
}

#[test]
fn they_compile_with_debian_s_header() {
    let Some((headers, prefix)) = debian_headers().zip(Prefix::install()) else { return };
    for precision in PRECISIONS {
        prefix.build(gcc().arg(precision).arg("-I").arg(&headers), FILES, "cases");
    }
}

/// The emulator fails a call that uses an array without following the caller's stream.
#[test]
fn on_the_emulator() {
    let Some((cuda, prefix)) = AsCuda::new().zip(Prefix::install()) else { return };
    let mut gcc = gcc();
    gcc.args(["-DCUDA", "-DPRECISION_d", "-I"]).arg(cuda.folder()).arg("-L").arg(cuda.folder());
    let program = prefix.build(gcc.args(["-Wl,--no-as-needed", "-lcuda"]), FILES, "cases");
    print!("{}", printed(cuda.apply(&mut prefix.command(program, "auto"))));
}

#[test]
fn on_an_nvidia_card() {
    if let Err(error) = Device::cuda(0) {
        return spargo_emu::skip("gpu", &error.to_string());
    }
    let Some(prefix) = Prefix::install().filter(|_| has("gpu", "nvcc")) else { return };
    for precision in PRECISIONS {
        let mut nvcc = Command::new("nvcc");
        let program =
            prefix.build(nvcc.args(["-DCUDA", precision]), &[FILES, &["card"]].concat(), "cases");
        print!("{precision}: {}", printed(&mut prefix.command(program, "auto")));
    }
    let program = prefix.build(&mut Command::new("nvcc"), &["reset"], "reset");
    print!("{}", printed(&mut prefix.command(program, "auto")));
}
