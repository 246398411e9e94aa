//! Our headers, against the libraries, the docs and Debian's copy of the original.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::support::{Prefix, RELEASES, debian_headers, gcc, library, printed, source};

/// Runs the compiler on the header that is in this folder, followed by `more`.
fn compile(headers: &Path, options: &[&str], more: &str) -> String {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("all.c"), format!("#include <rocsparse/rocsparse.h>\n{more}"))
        .unwrap();
    let output =
        printed(gcc().current_dir(&folder).args(options).arg("-I").arg(headers).arg("all.c"));
    fs::read_to_string(folder.path().join("prototypes")).unwrap_or(output)
}

/// The name and the prototype of each function, as gcc spells it: without the parameters' names.
fn prototypes(headers: &Path) -> BTreeMap<String, String> {
    let parse = |line: &str| {
        let prototype = line.split_once("extern ")?.1;
        let name = prototype.split_once(" (")?.0.rsplit([' ', '*']).next()?;
        name.starts_with("rocsparse_").then(|| (name.to_owned(), prototype.to_owned()))
    };
    let list = compile(headers, &["-fsyntax-only", "-aux-info", "prototypes"], "");
    list.lines().filter_map(parse).collect()
}

/// A name that starts with `X` stands for four.
fn spelled_out(name: &str) -> Vec<String> {
    let (letters, stem) =
        name.strip_prefix('X').map_or((&[""][..], name), |stem| (&["s", "d", "c", "z"], stem));
    letters.iter().map(|letter| format!("rocsparse_{letter}{stem}")).collect()
}

/// The names in the tables of `missing.rs`. The second is ROCm 6's alone.
fn missing(rocm: u8) -> BTreeSet<String> {
    let text = fs::read_to_string(source("src/missing.rs")).unwrap();
    let tables = text.split("\nmissing! {").skip(1).take(if rocm == 5 { 1 } else { 2 });
    let names = tables.flat_map(|table| {
        let lists: Vec<_> = table.split("\n}").next().unwrap().split(['{', '}']).collect();
        let typed = lists[1].split_whitespace().map(|stem| format!("X{stem}"));
        let plain =
            [3, 5].into_iter().flat_map(|at| lists.get(at)).flat_map(|it| it.split_whitespace());
        typed.chain(plain.map(String::from)).collect::<Vec<_>>()
    });
    names.flat_map(|name| spelled_out(&name)).collect()
}

fn exported(rocm: u8) -> BTreeSet<String> {
    let symbols =
        printed(Command::new("nm").args(["--dynamic", "--defined-only"]).arg(library(rocm)));
    symbols.lines().filter_map(|line| line.rsplit(' ').next().map(String::from)).collect()
}

#[test]
fn a_library_exports_what_its_header_declares_and_what_is_missing() {
    for rocm in RELEASES {
        let Some(prefix) = Prefix::install(rocm) else { return };
        let mut expected = missing(rocm);
        expected.extend(prototypes(&prefix.path("include")).into_keys());
        expected.extend((rocm == 6).then(|| "rocsparse_create_csr_descr_SWDEV_453599".into()));
        assert_eq!(exported(rocm).symmetric_difference(&expected).next(), None);
    }
}

#[test]
fn the_docs_list_what_is_missing() {
    let docs = fs::read_to_string(source("../../docs/c-library.md")).unwrap();
    let section = docs.split("\n## ").find(|it| it.starts_with("What is not implemented")).unwrap();
    let rows = section.lines().filter(|line| line.starts_with('|'));
    let listed = rows.flat_map(|row| row.split('`').skip(1).step_by(2)).flat_map(spelled_out);
    assert_eq!(listed.collect::<BTreeSet<_>>().symmetric_difference(&missing(6)).next(), None);
}

/// C11 lets a function be declared again with a compatible type, and a name be defined again as the same
/// type, and as no other. What came in a later release than Debian's is left out.
#[test]
fn our_prototypes_constants_and_types_are_debian_s() {
    let Some((headers, rocm)) = debian_headers() else { return };
    let Some(prefix) = Prefix::install(rocm) else { return };
    let [ours, theirs] =
        [&prefix.path("include"), &headers].map(|it| compile(it, &["-E", "-P"], ""));
    let known: BTreeSet<_> = theirs.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
    let claim =
        |line: &str| match line.trim_end_matches(',').split_whitespace().collect::<Vec<_>>()[..] {
            [name, "=", value] if known.contains(name) => {
                Some(format!("_Static_assert({name} == {value}, \"\");\n"))
            }
            ["typedef", ..] if line.contains("rocsparse_") && !line.contains('{') => {
                Some(format!("{line}\n"))
            }
            _ => None,
        };
    let mut claims: String = ours.lines().filter_map(claim).collect();
    let shared =
        prototypes(&prefix.path("include")).into_iter().filter(|it| known.contains(&*it.0));
    claims.extend(shared.map(|(_, prototype)| prototype + "\n"));
    assert!(
        claims.contains("rocsparse_operation_none == 111") && claims.contains("rocsparse_spsm (")
    );
    compile(&headers, &["-fsyntax-only"], &claims);

    let exported = exported(rocm);
    assert_eq!(prototypes(&headers).into_keys().find(|name| !exported.contains(name)), None);
}

#[test]
fn every_function_of_the_first_release_is_implemented() {
    let Some(prefix) = Prefix::install(5) else { return };
    let (declared, missing) = (prototypes(&prefix.path("include")), missing(5));
    let is_lost = |name: &&str| !declared.contains_key(*name) || missing.contains(*name);
    assert_eq!(include_str!("released.txt").lines().find(is_lost), None);
}
