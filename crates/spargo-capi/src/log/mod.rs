//! The trace, bench and debug logs, which `ROCSPARSE_LAYER` turns on.

mod record;

use std::env;
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

pub use record::{Field, Record, Traced, bench_command, letter, parts};

/// A log that is off formats nothing.
pub struct Log {
    trace: Option<Sink>,
    bench: Option<Sink>,
    debug: Option<Sink>,
}

/// A file, or else standard error.
struct Sink(Option<File>);

/// A log's bit in `ROCSPARSE_LAYER`, and the variable that names its file.
type Layer = (u32, &'static str);

const TRACE: Layer = (1, "ROCSPARSE_LOG_TRACE_PATH");
const BENCH: Layer = (2, "ROCSPARSE_LOG_BENCH_PATH");
const DEBUG: Layer = (4, "ROCSPARSE_LOG_DEBUG_PATH");

impl Log {
    /// The logs of a new handle.
    pub fn for_handle() -> Self {
        let [trace, bench, debug] = [TRACE, BENCH, DEBUG].map(Sink::open);
        Self { trace, bench, debug }
    }

    /// The debug log alone, for a failure that belongs to no handle.
    pub fn without_handle() -> Self {
        Self { trace: None, bench: None, debug: Sink::open(DEBUG) }
    }

    pub fn is_on(&self) -> bool {
        self.trace.is_some() || self.bench.is_some()
    }

    pub fn trace(&self, record: impl FnOnce() -> Record) {
        Sink::write(&self.trace, || format!("\n{}", record()));
    }

    pub fn bench(&self, record: impl FnOnce() -> String) {
        Sink::write(&self.bench, || format!("\n{}", record()));
    }

    /// The other logs leave their lines open, and the program's own message usually comes next.
    pub fn debug(&self, record: impl FnOnce() -> String) {
        Sink::write(&self.debug, || format!("\n{}\n", record()));
    }
}

impl Sink {
    fn open((bit, variable): Layer) -> Option<Self> {
        let layers: u32 = env::var("ROCSPARSE_LAYER").ok()?.trim().parse().ok()?;
        (layers & bit != 0).then(|| Self(env::var_os(variable).and_then(|path| open(path.into()))))
    }

    /// A record is one write, so that those of two threads do not mix. Failing to log fails no call.
    fn write(sink: &Option<Self>, record: impl FnOnce() -> String) {
        let _ = match sink.as_ref().map(|sink| sink.0.as_ref()) {
            Some(Some(mut file)) => file.write_all(record().as_bytes()),
            Some(None) => io::stderr().write_all(record().as_bytes()),
            None => Ok(()),
        };
    }
}

/// Opens a log's file, and empties it the first time in this process.
fn open(path: PathBuf) -> Option<File> {
    static OPENED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

    // Appending keeps the records of handles that share a file from overwriting each other.
    let file = OpenOptions::new().create(true).append(true).open(&path).ok()?;
    // What stands behind a descriptor was emptied, or not, by whoever opened it.
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];
    if !descriptors.iter().any(|name| path.starts_with(name)) {
        let name = path.canonicalize().unwrap_or(path);
        let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
        if !opened.contains(&name) {
            // A pipe or a terminal cannot be emptied, and need not be.
            let _ = file.set_len(0);
            opened.push(name);
        }
    }
    Some(file)
}
