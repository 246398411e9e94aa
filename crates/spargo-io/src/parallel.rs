//! Running parts of a job on the library's threads.

use rayon::prelude::*;
use spargo::internal::install;

use crate::Result;

type Task<'a> = Box<dyn FnOnce() -> Result<()> + Send + 'a>;

/// Calls `work` with each part. The parts are boxed so that rayon's machinery is compiled once,
/// and not again for every value and index type of every caller.
pub fn for_each<P: Send>(
    parts: impl IntoIterator<Item = P>,
    work: impl Fn(P) -> Result<()> + Sync,
) -> Result<()> {
    let work = &work;
    run(parts.into_iter().map(|part| Box::new(move || work(part)) as Task).collect())
}

fn run(tasks: Vec<Task>) -> Result<()> {
    if tasks.len() <= 1 {
        return tasks.into_iter().try_for_each(|task| task());
    }
    install(|| tasks.into_par_iter().with_max_len(1).try_for_each(|task| task()))
}
