//! Builds this source for ROCm 5, or as the package in `rocm6/` for ROCm 6 and 7. It gives the shared
//! library the name under which programs look for it.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-env-changed=CARGO_PKG_NAME");
    println!("cargo::rustc-check-cfg=cfg(rocm6)");
    let is_rocm6 = var("CARGO_PKG_NAME").is_ok_and(|name| name.ends_with("rocm6"));
    if is_rocm6 {
        println!("cargo::rustc-cfg=rocm6");
    }
    if var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,librocsparse.so.{}", u8::from(is_rocm6));
        // The CPU's threads outlive every handle, so `dlclose` must leave their code in place.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
