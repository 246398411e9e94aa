//! Programs: the kernels of one operation, with the shared headers that they need.

/// Declares a program whose source is the named shared headers, then the named files beside the caller.
macro_rules! program {
    ($name:literal, [$($header:literal),*], [$($file:literal),*]) => {
        spargo_gpu::Program::new($name, &[
            $(($header, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/kernel/include/", $header))),)*
            $(($file, include_str!($file)),)*
        ])
    };
}
pub(crate) use program;
