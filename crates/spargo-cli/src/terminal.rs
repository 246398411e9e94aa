//! Messages, figures and progress, as people read them.

use std::fmt::Display;
use std::io::{self, Write};

/// Prints a message on standard error, which may well be closed.
pub fn say(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

/// A size in decimal units: `1.5 GB`.
pub fn bytes(count: usize) -> String {
    let (mut size, mut units) = (count as f64, &["B", "kB", "MB", "GB", "TB"][..]);
    while size >= 999.95 && units.len() > 1 {
        (size, units) = (size / 1000.0, &units[1..]);
    }
    format!("{size:.*} {}", usize::from(count >= 1000), units[0])
}

/// A count with its noun: `1 row`, `12,000 rows`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{} {}", indicatif::HumanCount(count as u64), if count == 1 { one } else { many })
}
