//! Which compiler is chosen, what it is asked for, and how the cache tells compilers apart.

use std::{env, fs};

use spargo_emu::StandIn;
use spargo_gpu::Platform;
use spargo_gpu::compiler::Compiler;

use crate::{HIP_6, HIP_7, HIPRTC_6, HIPRTC_7, NVRTC_12, NVRTC_13, PROGRAM, ask, path_of, with};

fn output(compiler: &Compiler, architecture: &str) -> String {
    let text = compiler.compile(&PROGRAM.source(&[], 32), architecture).unwrap();
    String::from_utf8(text).unwrap().strip_suffix('\0').unwrap().into()
}

fn for_card(capability: u32) -> String {
    output(&Compiler::nvrtc(13, Some(capability)).unwrap(), &format!("sm_{capability}"))
}

#[test]
fn a_volta_card_takes_nvrtc_12() {
    with(&[NVRTC_12, NVRTC_13], &[], || {
        assert_eq!(for_card(70), "CUBIN 12 --gpu-architecture=sm_70")
    });
    with(&[NVRTC_13], &[("SPARGO_NVRTC", NVRTC_13.1)], || {
        let advice = Compiler::nvrtc(13, Some(70)).err().unwrap().to_string();
        let expected = "does not know sm_70; install the CUDA 12 toolkit, run `pip install nvidia-cuda-nvrtc-cu12`";
        assert!(advice.contains(expected), "{advice}");
    });
}

#[test]
fn a_card_that_is_newer_than_nvrtc_gets_ptx() {
    with(&[NVRTC_12], &[("SPARGO_NVRTC", NVRTC_12.1)], || {
        assert_eq!(for_card(120), "PTX 12 --gpu-architecture=compute_90");
        assert_eq!(for_card(89), "PTX 12 --gpu-architecture=compute_86");
    });
    with(&[NVRTC_12, NVRTC_13], &[], || {
        assert_eq!(for_card(80), "CUBIN 12 --gpu-architecture=sm_80");
        assert_eq!(for_card(120), "CUBIN 13 --gpu-architecture=sm_120");
    });
}

#[test]
fn the_runtime_that_is_loaded_is_used_with_its_own_compiler() {
    let both = [HIP_6, HIP_7, HIPRTC_6, HIPRTC_7];
    let chosen = || {
        let compiled = output(&Platform::Hip.compiler().unwrap(), "gfx90a");
        format!("{}, {compiled}", Platform::Hip.probe().unwrap().driver)
    };
    with(&both, &[], || assert_eq!(chosen(), "HIP 7.0, Code 7 --offload-arch=gfx90a"));
    with(&both, &[], || {
        ask(HIP_6, "peek");
        assert_eq!(chosen(), "HIP 6.0, Code 6 --offload-arch=gfx90a");
    });
}

#[test]
fn an_upgrade_of_hiprtc_misses_the_cache() {
    const UPGRADED: &str = "SPARGO_STAND_IN_UPGRADED";
    with(&[HIPRTC_6], &[], || {
        let compiled = output(&Compiler::hiprtc(6).unwrap(), "gfx90a");
        if env::var_os(UPGRADED).is_some() {
            return assert_eq!(compiled, "Code 64 --offload-arch=gfx90a");
        }
        assert_eq!(compiled, "Code 6 --offload-arch=gfx90a");
        // The same name and the same reported version, in a later process with the same cache.
        fs::remove_file(path_of(HIPRTC_6)).unwrap();
        StandIn::Compiler.build(&path_of(HIPRTC_6), &["HIP", "MAJOR=64"]);
        let mut later = std::process::Command::new(env::current_exe().unwrap());
        assert!(later.args(env::args().skip(1)).env(UPGRADED, "1").status().unwrap().success());
    });
}
