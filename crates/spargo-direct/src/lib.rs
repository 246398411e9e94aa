//! Sparse LU and Cholesky factors in host memory, for `spargo`. faer orders and factors.
//!
//! This crate's interface may change in any release. It has no generic function, so that faer is
//! compiled here, once, for real and for complex doubles. Numbers come and go as `f64`s, two for a
//! complex one.
//!
//! Around faer it does what a solver owes its users: it scales the matrix, predicts work and memory
//! before it spends them, and tells a singular matrix from one that is only badly scaled.

mod cholesky;
mod factors;
mod lu;
mod matching;
mod matrix;
mod number;
mod order;
mod stretch;

use faer::c64;
use faer::dyn_stack::{MemBuffer, StackReq};
use faer::sparse::FaerError;

use self::factors::Typed;

/// A square matrix in CSR, numbered from 0. The columns of each row ascend.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    /// Where each row starts, and the last one ends.
    pub offsets: &'a [usize],
    /// The column of each entry.
    pub columns: &'a [usize],
    /// The value of each entry.
    pub values: &'a [f64],
    /// Whether a value is two numbers.
    pub is_complex: bool,
}

/// The most that a factorisation may take.
#[derive(Clone, Copy)]
pub struct Limits {
    /// Real additions and multiplications.
    pub flops: f64,
    /// Memory for the factors and the work on them.
    pub bytes: f64,
}

/// Why there are no factors, or no solution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The analysis predicts more flops than the limit.
    TooMuchWork,
    /// So many bytes are over the limit, or were not granted.
    OutOfMemory(f64),
    /// The entry in this row and column is NaN or infinite.
    NotFinite(usize, usize),
    /// No order of the columns gives this row and all others an entry on the diagonal.
    StructurallySingular(usize),
    /// This row is a combination of others, to working precision.
    Singular(usize),
}

type Result<T> = std::result::Result<T, Fault>;

/// Which system to solve. The default is A·x = b.
#[derive(Clone, Copy, Default)]
pub struct System {
    /// Whether A is transposed.
    pub transposed: bool,
    /// Whether A is conjugated.
    pub conjugated: bool,
}

/// The factors of a matrix that is not singular.
pub struct Factors(Box<dyn Solve>);

trait Solve: Send + Sync {
    fn method(&self) -> &'static str;
    fn solve(&self, system: System, refined: bool, columns: &mut [f64]) -> Result<()>;
}

impl Factors {
    /// Factors on the threads of the current rayon pool.
    pub fn new(a: Input<'_>, limits: Limits) -> Result<Self> {
        Ok(Self(if a.is_complex {
            Box::new(Typed::<c64>::new(a, limits)?)
        } else {
            Box::new(Typed::<f64>::new(a, limits)?)
        }))
    }

    /// "cholesky" or "lu".
    pub fn method(&self) -> &'static str {
        self.0.method()
    }

    /// Replaces right-hand sides, which lie one after another, by their solutions, with iterative
    /// refinement or without.
    pub fn solve(&self, system: System, refined: bool, columns: &mut [f64]) -> Result<()> {
        self.0.solve(system, refined, columns)
    }
}

impl Limits {
    fn admit(self, flops: f64, bytes: f64) -> Result<()> {
        if flops > self.flops {
            Err(Fault::TooMuchWork)
        } else if bytes > self.bytes {
            Err(Fault::OutOfMemory(bytes))
        } else {
            Ok(())
        }
    }
}

/// The threads that so much work is worth.
fn threads_for(flops: f64) -> faer::Par {
    const WORTH_THREADS: f64 = 2e8;
    let threads = faer::Par::rayon(0);
    if flops > WORTH_THREADS && threads.degree() > 1 { threads } else { faer::Par::Seq }
}

/// With indices as wide as addresses, faer fails only for want of memory. It does not say how much.
fn no_room(bytes: f64) -> impl Fn(FaerError) -> Fault {
    move |_| Fault::OutOfMemory(bytes)
}

fn workspace(need: StackReq) -> Result<MemBuffer> {
    MemBuffer::try_new(need).map_err(|_| Fault::OutOfMemory(need.size_bytes() as f64))
}

fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items
        .try_reserve_exact(more)
        .map_err(|_| Fault::OutOfMemory(more as f64 * size_of::<T>() as f64))
}

/// An empty array with room for `len` items.
fn room_for<T>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    reserve(&mut items, len).map(|()| items)
}

fn filled<T: Clone>(len: usize, item: T) -> Result<Vec<T>> {
    let mut items = room_for(len)?;
    items.resize(len, item);
    Ok(items)
}

fn copied<T: Clone>(items: &[T]) -> Result<Vec<T>> {
    let mut copy = room_for(items.len())?;
    copy.extend_from_slice(items);
    Ok(copy)
}
