//! Messages, figures and progress, as people read them.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use spargo_dyn::Matrix;

/// Work that is done sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// Prints a message on standard error, which may well be closed.
pub fn say(message: impl Display) {
    let _ = writeln!(
        io::stderr(),
        "{}",
        message.to_string().lines().map(inert).collect::<Vec<_>>().join("\n")
    );
}

/// Text with its control characters spelt out, so that a file or its name cannot steer the terminal.
pub fn inert(text: impl Display) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let shown = |c: char| if steers(c) { c.escape_default().collect() } else { String::from(c) };
    text.to_string().chars().map(shown).collect()
}

/// A progress bar on standard error. It shows only on a terminal and once work has taken a while,
/// and goes when its last clone is dropped.
#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    /// With no `total`, the count is shown as bytes.
    pub fn new(label: impl Display, total: Option<u64>) -> Self {
        let template = match total {
            Some(_) => "{msg} {wide_bar} {percent:>3}%, {eta} left",
            None => "{msg} {decimal_bytes}",
        };
        let style = ProgressStyle::with_template(template).expect("the template is well formed");
        let bar = ProgressBar::with_draw_target(total, ProgressDrawTarget::hidden());
        Self(bar.with_style(style).with_message(inert(label)).with_finish(ProgressFinish::AndClear))
    }

    pub fn relabel(&self, label: impl Display) {
        self.0.set_message(inert(label));
    }

    pub fn set(&self, done: u64) {
        if self.0.is_hidden() && self.0.elapsed() > PATIENCE {
            self.0.set_draw_target(ProgressDrawTarget::stderr());
        }
        self.0.set_position(done);
    }
}

/// A time in the unit that suits it: `12.3 ms`.
pub fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 1e-3.. => format!("{:.1} ms", seconds * 1e3),
        seconds => format!("{:.0} µs", seconds * 1e6),
    }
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

/// A matrix in brief: `4×5, 7 entries, f64`.
pub fn matrix(a: &Matrix) -> String {
    format!(
        "{}×{}, {}, {}",
        a.shape().0,
        a.shape().1,
        counted(a.nnz(), "entry", "entries"),
        a.dtype()
    )
}
