//! The threads that CPU work runs on.
//!
//! rayon's global pool cannot be resized, and hangs in a forked child, whose copy has no threads.
//! So the library keeps a pool of its own, and replaces it when either happens.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use arc_swap::ArcSwapOption;
use rayon::{ThreadPool, ThreadPoolBuilder};

struct Pool {
    threads: ThreadPool,
    process: u32,
    requested: usize,
}

// No lock guards these: a fork could copy it held.
static REQUESTED: AtomicUsize = AtomicUsize::new(0);
static POOL: ArcSwapOption<Pool> = ArcSwapOption::const_empty();

/// Sets how many threads CPU work uses from now on. 0 restores the default: `RAYON_NUM_THREADS`,
/// or else one a core.
///
/// A call made inside a rayon pool runs on that pool instead.
pub fn set_num_threads(count: usize) {
    REQUESTED.store(count, Ordering::Relaxed);
}

/// How many threads CPU work uses.
pub fn num_threads() -> usize {
    match rayon::current_thread_index() {
        Some(_) => rayon::current_num_threads(),
        None => pool().threads.current_num_threads(),
    }
}

/// Runs `work` so that the rayon calls in it use the library's threads.
pub fn install<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    let (mut work, mut result) = (Some(work), None);
    install_erased(&mut || result = work.take().map(|work| work()));
    result.expect("the work has run")
}

// rayon's generic code is large. Behind `dyn`, it compiles once and not for each caller and type.

fn install_erased(work: &mut (dyn FnMut() + Send)) {
    match rayon::current_thread_index() {
        Some(_) => work(),
        None => pool().threads.install(work),
    }
}

/// Runs both, at once if a thread is free.
pub fn join(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
    install_erased(&mut || {
        rayon::join(&mut *first, &mut *second);
    });
}

fn pool() -> Arc<Pool> {
    let (process, requested) = (std::process::id(), REQUESTED.load(Ordering::Relaxed));
    match POOL.load_full() {
        Some(pool) if (pool.process, pool.requested) == (process, requested) => return pool,
        // Dropping a parent's pool would signal threads that do not exist here.
        Some(pool) if pool.process != process => std::mem::forget(pool),
        _ => {}
    }
    let builder = || ThreadPoolBuilder::new().thread_name(|index| format!("spargo-{index}"));
    let share = |threads| Arc::new(Pool { threads, process, requested });
    let Ok(pool) = builder().num_threads(requested).build().map(share) else {
        // No thread will start. This one becomes a pool for good, which no other could wait on.
        let alone = builder().num_threads(1).use_current_thread().build();
        let pool = share(alone.expect("a pool of the calling thread alone starts no thread"));
        std::mem::forget(pool.clone());
        return pool;
    };
    POOL.store(Some(pool.clone()));
    pool
}
