//! The example, built in each way that an installation offers.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{Prefix, RELEASES, gcc, has, library, printed, source, succeed, text};

fn check_example(prefix: &Prefix, program: &Path) {
    assert_eq!(printed(&mut prefix.command(program, "cpu")), "y = 4 -8\n");
}

#[test]
fn with_pkg_config() {
    RELEASES.into_iter().for_each(by_pkg_config);
}

fn by_pkg_config(rocm: u8) {
    let Some(prefix) = Prefix::install(rocm).filter(|_| has("pkg-config", "pkg-config")) else {
        return;
    };
    let mut query = Command::new("pkg-config");
    query.env("PKG_CONFIG_PATH", prefix.path("lib/pkgconfig"));
    let flags = printed(query.args(["--cflags", "--libs", "rocsparse"]));
    let program = prefix.path("product");
    let mut gcc = gcc();
    gcc.args(["-std=c99", "-pedantic"])
        .arg(source("examples/product.c"))
        .args(flags.split_whitespace());
    succeed(gcc.arg("-o").arg(&program));

    // The program asks for the soname, and not for the link that it was built with.
    fs::remove_file(prefix.path("lib/librocsparse.so")).unwrap();
    let needed = printed(Command::new("readelf").arg("--dynamic").arg(&program));
    assert!(needed.contains(&format!("[librocsparse.so.{}]", rocm - 5)), "{needed}");
    check_example(&prefix, &program);
}

#[test]
fn with_cmake() {
    RELEASES.into_iter().for_each(by_cmake);
}

fn by_cmake(rocm: u8) {
    let Some(prefix) = Prefix::install(rocm).filter(|_| has("cmake", "cmake")) else { return };
    let build = prefix.path("build");
    let mut configure = Command::new("cmake");
    configure.env("CMAKE_PREFIX_PATH", prefix.path(""));
    succeed(configure.arg("-S").arg(source("examples")).arg("-B").arg(&build));
    succeed(Command::new("cmake").arg("--build").arg(&build));
    check_example(&prefix, &build.join("product"));
}

#[test]
fn from_cpp_by_the_header_s_older_name() {
    let Some(prefix) = Prefix::install(6).filter(|_| has("cc", "g++")) else { return };
    let (file, program) = (prefix.path("old.cpp"), prefix.path("old"));
    let main = "int main() { return rocsparse_create_handle(nullptr) != rocsparse_status_invalid_handle; }";
    fs::write(&file, format!("#include <rocsparse.h>\n{main}\n")).unwrap();
    let mut compiler = Command::new("g++");
    compiler
        .args(["-Wall", "-pedantic", "-Werror"])
        .arg(file)
        .arg("-I")
        .arg(prefix.path("include"));
    succeed(compiler.arg("-L").arg(prefix.path("lib")).args(["-lrocsparse", "-o"]).arg(&program));
    succeed(&mut prefix.command(program, "cpu"));
}

#[test]
fn one_release_s_library_is_not_installed_for_the_other() {
    let folder = tempfile::TempDir::new().unwrap();
    let output =
        Command::new(source("install")).arg(folder.path()).arg(library(6)).output().unwrap();
    assert!(!output.status.success() && text(&output.stderr).contains("is not librocsparse.so.0"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}
