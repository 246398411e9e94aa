//! Reads a matrix and writes it again, and prints as JSON what that took. `benches/files.py` runs it.

use std::error::Error;
use std::time::Instant;

use spargo::Csr;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [source, target, threads] = &arguments[..] else {
        return Err("usage: stopwatch SOURCE TARGET THREADS".into());
    };
    spargo::set_num_threads(threads.parse()?);

    let start = Instant::now();
    let a: Csr<f64> = spargo_io::read(source)?;
    let read = start.elapsed().as_secs_f64();
    spargo_io::write(target, &a)?;
    let write = start.elapsed().as_secs_f64() - read;

    let (entries, peak) = (a.nnz(), peak_bytes().unwrap_or(0));
    let bytes = entries * size_of::<f64>() + (entries + a.shape().0 + 1) * size_of::<i32>();
    println!(
        r#"{{"read": {read}, "write": {write}, "entries": {entries}, "matrix_bytes": {bytes}, "peak_bytes": {peak}}}"#
    );
    Ok(())
}

/// The most memory that the whole process has held, where Linux tells.
fn peak_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.split_once("VmHWM:")?.1.split_whitespace().next()?;
    Some(1024 * kibibytes.parse::<u64>().ok()?)
}
