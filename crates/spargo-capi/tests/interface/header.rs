//! Our header, against the library and against Debian's copy of the original.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{debian_headers, gcc, has, library, printed, source, succeed};

/// The name and the prototype of each function, as gcc spells it: without the parameters' names.
fn prototypes(headers: &Path) -> BTreeMap<String, String> {
    let folder = TempDir::new().unwrap();
    let (file, list) = (folder.path().join("all.c"), folder.path().join("prototypes"));
    fs::write(&file, "#include <rocsparse/rocsparse.h>\n").unwrap();
    succeed(gcc().args(["-fsyntax-only", "-aux-info"]).arg(&list).arg("-I").arg(headers).arg(file));
    let parse = |line: &str| {
        let prototype = line.split_once("extern ")?.1;
        let name = prototype.split_once(" (")?.0.rsplit(' ').next()?;
        name.starts_with("rocsparse_").then(|| (name.to_owned(), prototype.to_owned()))
    };
    fs::read_to_string(list).unwrap().lines().filter_map(parse).collect()
}

#[test]
fn the_library_exports_what_the_header_declares_and_nothing_else() {
    if !has("cc", "gcc") {
        return;
    }
    let symbols = printed(Command::new("nm").args(["--dynamic", "--defined-only"]).arg(library()));
    let exported: BTreeSet<_> =
        symbols.lines().filter_map(|line| line.rsplit(' ').next()).collect();
    let declared = prototypes(&source("include"));
    assert_eq!(exported, declared.keys().map(String::as_str).collect());
}

#[test]
fn our_prototypes_are_debian_s() {
    let Some(headers) = debian_headers().filter(|_| has("cc", "gcc")) else { return };
    let (mut ours, theirs) = (prototypes(&source("include")), prototypes(&headers));
    // The original has it, but in no header.
    ours.remove("rocsparse_gebsr2csr_nnz").unwrap();
    for (name, prototype) in &ours {
        assert_eq!(Some(prototype), theirs.get(name));
    }
}

/// C11 lets a name be defined again as the same type, and as no other.
#[test]
fn our_constants_and_types_are_debian_s() {
    let Some(headers) = debian_headers().filter(|_| has("cc", "gcc")) else { return };
    let ours = fs::read_to_string(source("include/rocsparse/rocsparse.h")).unwrap();
    let claim =
        |line: &str| match line.trim_end_matches(',').split_whitespace().collect::<Vec<_>>()[..] {
            [name, "=", value] | ["#define", name, value] => {
                Some(format!("_Static_assert({name} == {value}, \"\");\n"))
            }
            ["typedef", ..] if !line.contains('{') => Some(format!("{line}\n")),
            _ => None,
        };
    let claims: String = ours.lines().filter_map(claim).collect();
    assert!(claims.contains("rocsparse_operation_none == 111") && claims.contains("hipStream_t"));

    let folder = TempDir::new().unwrap();
    let file = folder.path().join("claims.c");
    fs::write(&file, format!("#include <rocsparse/rocsparse.h>\n{claims}")).unwrap();
    succeed(gcc().args(["-fsyntax-only", "-I"]).arg(headers).arg(file));
}

#[test]
fn every_function_of_the_first_release_is_declared() {
    if has("cc", "gcc") {
        let declared = prototypes(&source("include"));
        let is_lost = |name: &&str| !declared.contains_key(*name);
        assert_eq!(include_str!("released.txt").lines().find(is_lost), None);
    }
}
