//! Gives the shared library the name under which programs built against ROCm 5 look for it.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,librocsparse.so.0");
        // The CPU's threads outlive every handle, so `dlclose` must leave their code in place.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
