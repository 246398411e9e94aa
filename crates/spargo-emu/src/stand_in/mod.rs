//! Stand-ins for the vendors' libraries, to test the real drivers on what no card at hand can show.
//!
//! They run no kernel and hold no data. Each keeps the rules that its vendor documents or its source
//! shows, and aborts where the real one would use a dead handle.

use std::fs;
use std::path::Path;
use std::process::Command;

/// One library. Its C source lists the macros that shape it.
#[derive(Clone, Copy)]
pub enum StandIn {
    /// `libcuda.so`
    Cuda,
    /// `libamdhip64.so`
    Hip,
    /// `libnvrtc.so` or `libhiprtc.so`
    Compiler,
}

impl StandIn {
    /// Builds it at `path`, whose file name is its soname, with these `NAME=value` macros.
    ///
    /// # Panics
    ///
    /// If it does not compile.
    pub fn build(self, path: &Path, macros: &[&str]) {
        let text = match self {
            Self::Cuda => include_str!("cuda.c"),
            Self::Hip => include_str!("hip.c"),
            Self::Compiler => include_str!("compiler.c"),
        };
        let source = tempfile::NamedTempFile::with_suffix(".c").unwrap();
        fs::write(&source, text).unwrap();
        let mut cc = Command::new("cc");
        cc.args(["-shared", "-fPIC", "-Wl,-Bsymbolic", "-Xlinker", "-soname", "-Xlinker"]);
        cc.args(path.file_name()).args(macros.iter().map(|definition| format!("-D{definition}")));
        let output = cc.arg(source.path()).arg("-o").arg(path).output();
        let output = output.expect("Rust links with cc, so there is one");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}
