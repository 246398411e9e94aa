//! The library's folders are layers: each imports only those before it in this list.

use std::fs;
use std::path::{Path, PathBuf};

const ROOMS: [&str; 18] = [
    "base",
    "cpu",
    "device",
    "kernel",
    "algo",
    "format",
    "ops/dense",
    "ops/reorder",
    "ops/elementwise",
    "ops/convert",
    "ops/select",
    "ops/build",
    "ops/product",
    "ops/triangular",
    "operator",
    "partition",
    "precond",
    "solve",
];

/// The room of a module, given by its path from the crate's root.
fn room(path: &[&str]) -> Option<usize> {
    ROOMS.iter().position(|room| path.starts_with(&room.split('/').collect::<Vec<_>>()))
}

/// What is wrong with a line of the module `own`, if it is an import that breaks a rule.
fn fault(own: &[&str], line: &str) -> Option<&'static str> {
    let import = line.trim_start().trim_start_matches("pub ").strip_prefix("use ")?;
    let written = import.split(['{', ';', ' ']).next()?.split("::").filter(|name| !name.is_empty());
    let (mut path, mut is_ours) = (own.to_vec(), false);
    for name in written {
        match name {
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            _ => {
                path.push(name);
                continue;
            }
        }
        is_ours = true;
    }
    let is_other_operation = path.starts_with(&["ops"]) && path.get(..3) != own.get(..3);
    let is_inside = path.len() > if import.contains('{') { 3 } else { 4 };
    match room(&path) {
        _ if !is_ours => None,
        None => Some("it goes through the crate's root, not by the real path"),
        imported if imported > room(own) => Some("it points up"),
        _ if is_other_operation && is_inside => Some("it reaches inside another operation"),
        _ => None,
    }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

#[test]
fn every_import_points_down() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for file in files(&root) {
        let name = file.strip_prefix(&root).unwrap().to_str().unwrap();
        let Some(module) = name.strip_suffix(".rs") else { continue };
        let own: Vec<_> = module.trim_end_matches("/mod").split('/').collect();
        if matches!(own[..], ["lib" | "ops"]) || own.iter().any(|name| name.starts_with("test")) {
            continue;
        }
        assert!(room(&own).is_some(), "{name} is in no room");
        let text = fs::read_to_string(&file).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        faults.extend(
            lines.filter_map(|line| Some(format!("{name}: {line}: {}", fault(&own, line)?))),
        );
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn each_kind_of_bad_import_is_noticed() {
    let own = ["ops", "convert", "expand", "gpu"];
    let bad = [
        "use crate::solve::Solver;",
        "use crate::{Csr, Device};",
        "use super::super::reblock::gpu::merge;",
    ];
    let good = [
        "use crate::format::{Csr, Rows};",
        "use crate::ops::reorder::assemble::Ordering;",
        "use std::ptr;",
    ];
    assert!(bad.iter().all(|line| fault(&own, line).is_some()));
    assert!(good.iter().all(|line| fault(&own, line).is_none()));
}
