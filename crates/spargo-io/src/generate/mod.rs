//! The matrices of the benchmark suite, at any size.

mod circuit;
mod family;
mod random;
mod recipe;
mod rmat;
mod scatter;
mod stencil;
#[cfg(test)]
mod tests;

use spargo::internal::zeroed;
use spargo::{Csr, Index, Indices, Scalar};

use self::random::Random;
pub use self::recipe::Recipe;
use crate::matrix::check_fit;
use crate::{Error, Result, memory, parallel};

/// Enough tasks that the hub rows of one do not hold up the rest.
const TASKS: usize = 4096;
/// The values that come from one random stream.
const VALUE_RUN: usize = 1 << 16;

/// A pattern whose rows can be drawn in any order.
trait Model: Sync {
    fn shape(&self) -> (usize, usize);
    /// The mean number of entries, once repeats are merged.
    fn expected_entries(&self) -> f64;
    /// Appends the row's columns, in any order and with repeats.
    fn draw(&self, row: usize, random: &mut Random, columns: &mut Vec<usize>);
}

/// Makes a test matrix on the CPU, with about `entries` entries or else the suite's number.
///
/// Columns ascend in each row. Values, and both parts of complex ones, are random in (−1, 1).
/// The result is the same for any number of threads, and the pattern for any types.
///
/// ```
/// use spargo_io::Recipe;
///
/// let a: spargo::Csr<f64> = spargo_io::generate(Recipe::Stencil7, Some(6400))?;
/// assert_eq!((a.shape(), a.nnz()), ((1000, 1000), 6400));
/// # Ok::<(), spargo_io::Error>(())
/// ```
pub fn generate<T: Scalar, X: Indices>(
    recipe: Recipe,
    entries: Option<usize>,
) -> Result<Csr<T, X>> {
    let wanted = entries.unwrap_or_else(|| recipe.suite_entries());
    if wanted == 0 {
        return Err(Error::invalid("a generated matrix has at least 1 entry"));
    }
    let bytes = wanted as f64 * (size_of::<T>() + size_of::<X::Column>()) as f64;
    memory::check(bytes, || format!("{wanted} entries"))?;
    let model = recipe.model(entries);
    let shape = model.shape();
    check_fit::<X::Offset>(wanted, "entries")?;
    check_fit::<X::Column>(shape.0.max(shape.1), "rows or columns")?;
    let (offsets, columns) = pattern::<X::Offset, X::Column>(&*model)?;
    let values = values::<T>(columns.len())?;
    Ok(Csr::new(shape, offsets, columns, values)?)
}

fn pattern<O: Index, C: Index>(model: &dyn Model) -> Result<(Vec<O>, Vec<C>)> {
    let rows = model.shape().0;
    let task_rows = rows.div_ceil(TASKS);
    let mut offsets = zeroed::<O>(rows + 1)?;
    let mut pieces = vec![Vec::<C>::new(); rows.div_ceil(task_rows)];
    let tasks = offsets[1..].chunks_mut(task_rows).zip(&mut pieces).enumerate();
    parallel::for_each(tasks, |(task, (lengths, piece))| {
        draw_rows(model, task * task_rows, lengths).map(|columns| *piece = columns)
    })?;

    let len = pieces.iter().map(Vec::len).sum();
    check_fit::<O>(len, "entries")?;
    offsets.iter_mut().fold(0, |start, end| {
        *end = O::from_usize(start + end.to_usize());
        end.to_usize()
    });
    let mut columns = zeroed(len)?;
    let mut rest = &mut columns[..];
    let moves =
        pieces.into_iter().filter_map(|piece| Some((rest.split_off_mut(..piece.len())?, piece)));
    parallel::for_each(moves, |(place, piece)| {
        place.copy_from_slice(&piece);
        Ok(())
    })?;
    Ok((offsets, columns))
}

/// Gives the merged columns of the rows from `first` on, and sets each row's length.
fn draw_rows<O: Index, C: Index>(
    model: &dyn Model,
    first: usize,
    lengths: &mut [O],
) -> Result<Vec<C>> {
    let (mut piece, mut columns) = (Vec::new(), Vec::new());
    for (row, length) in (first..).zip(lengths) {
        columns.clear();
        model.draw(row, &mut Random::for_row(row), &mut columns);
        columns.sort_unstable();
        columns.dedup();
        *length = O::from_usize(columns.len());
        memory::reserve(&mut piece, columns.len())?;
        piece.extend(columns.iter().map(|&column| C::from_usize(column)));
    }
    piece.shrink_to_fit();
    Ok(piece)
}

fn values<T: Scalar>(len: usize) -> Result<Vec<T>> {
    let mut values = zeroed(len)?;
    parallel::for_each(values.chunks_mut(VALUE_RUN).enumerate(), |(run, values)| {
        let mut random = Random::for_values(run);
        values.fill_with(|| T::from_re_im(random.value(), random.value()));
        Ok(())
    })?;
    Ok(values)
}

/// The mean number of different results among `draws` from `choices` equally likely ones.
fn distinct(draws: usize, choices: usize) -> f64 {
    choices as f64 * (1.0 - (1.0 - 1.0 / choices as f64).powf(draws as f64))
}
