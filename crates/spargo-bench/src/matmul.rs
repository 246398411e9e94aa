//! The benchmark of the product of two sparse matrices. Our first time includes allocating the result.
#![allow(unsafe_code)]

use std::ops::Range;
use std::thread;

use anyhow::{Result, ensure};
use spargo_dyn::{MatmulPlan, Matrix, Number, Slice, SliceMut, Vector, Width};

use crate::arena::Arena;
use crate::clock::race;
use crate::measurement::Measurement;
use crate::plain::Plain;

/// The offsets, the columns and the values of a product, on any device.
pub type Arrays<'a> = [Slice<'a>; 3];

/// A·A, or A·Aᵀ if A is not square.
pub fn measure(arena: &Arena, host: &Matrix) -> Result<Vec<Measurement>> {
    let (device, (rows, cols)) = (&arena.device, host.shape());
    let host = host.to_general()?;
    let other = if rows == cols { host.clone() } else { host.transpose()? };
    let oracle = Oracle { a: Plain::of(&host)?, b: Plain::of(&other)? };
    let a = &host.into_device(device)?;
    let b = &if rows == cols { a.clone() } else { other.into_device(device)? };

    let c = a.matmul(b)?;
    ensure!(c.width() == Width::I32, "the product's {} entries pass 32-bit indices", c.nnz());
    oracle.check("spargo", arrays(&c))?;
    let (bytes, terms) = (a.bytes() + b.bytes() + c.bytes(), oracle.terms());
    let first = race(device, &mut [Box::new(|| Ok(a.matmul(b).map(drop)?))])?[0];

    let patterns = [a, b].map(|it| it.pattern().clone());
    let planning =
        race(device, &mut [Box::new(|| Ok(MatmulPlan::new(&patterns, a.dtype()).map(drop)?))])?[0];
    let plan = MatmulPlan::new(&patterns, a.dtype())?;
    let c = plan.run(&[a, b])?;
    // The memory may be that of the first result.
    let nans = Vector::filled(device, c.dtype(), c.nnz(), f64::NAN.into())?;
    // SAFETY: nothing else uses the product's values.
    let refill = || Ok(unsafe { plan.run_into(&[a, b], &c) }?);
    // SAFETY: as above.
    unsafe { SliceMut::of(c.values()) }.copy_from(nans.as_slice())?;
    let kept = race(device, &mut [Box::new(refill)])?[0];
    oracle.check("spargo's plan", arrays(&c))?;

    let mut first = Measurement::new("first time", first, bytes, None);
    first.remark = format!("{terms} terms, {} entries", c.nnz());
    first
        .details
        .extend([("terms".into(), terms.into()), ("product_entries".into(), c.nnz().into())]);
    let mut kept = Measurement::new("pattern kept", kept, bytes, None);
    let per_term = plan.bytes() as f64 / terms.max(1) as f64;
    kept.remark = format!("planned in {:.0} µs, {per_term:.2} bytes a term", planning * 1e6);
    kept.details.extend([
        ("plan_seconds".into(), planning.into()),
        ("plan_bytes".into(), plan.bytes().into()),
    ]);

    if let Some(cusparse) = arena.cusparse.as_ref().filter(|_| c.nnz() > 0) {
        let check = |found: Arrays<'_>| oracle.check("cuSPARSE", found);
        for (ours, is_kept) in [(&mut first, false), (&mut kept, true)] {
            let Some(best) = cusparse.best_sparse_product(a, b, c.nnz(), is_kept, &check)? else {
                ours.remark += "; cuSPARSE has no room";
                continue;
            };
            ours.peer_seconds = Some(best.seconds);
            ours.remark += &format!("; peer {} in {} MB", best.algorithm, best.bytes / 1_000_000);
            ours.details.extend([
                ("peer_algorithm".into(), best.algorithm.into()),
                ("peer_bytes".into(), best.bytes.into()),
            ]);
        }
    }
    Ok(vec![first, kept])
}

fn arrays(c: &Matrix) -> Arrays<'_> {
    [c.pattern().view().offsets(), c.pattern().view().columns(), c.values()]
}

/// The matrix with only this share of the entries that are far from the diagonal. A symmetric pattern stays so.
pub fn thinned(a: &Matrix, share: f64) -> Result<Matrix> {
    const NEAR: u64 = 1000;
    let plain = Plain::of(a)?;
    let stays = |row: u64, column: u64| {
        let hash = (row.min(column) << 32 | row.max(column)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        row.abs_diff(column) <= NEAR || (hash as f64) < share * u64::MAX as f64
    };
    let rows = (0..)
        .zip(plain.rows())
        .map(|(row, entries)| entries.filter(move |entry| stays(row, entry.0 as u64)));
    plain.with_rows(rows).into_matrix()
}

/// Checks products a few rows at a time, so that no second one is ever held.
struct Oracle {
    a: Plain,
    b: Plain,
}

fn entries(a: &Plain, row: usize) -> Range<usize> {
    a.offsets[row] as usize..a.offsets[row + 1] as usize
}

impl Oracle {
    const PARTS: usize = 1024;
    /// Past this many terms, evenly spaced parts that have about as many stand for the rest.
    const MOST_TERMS: usize = 1 << 25;

    fn terms(&self) -> usize {
        self.a.columns.iter().map(|&row| entries(&self.b, row as usize).len()).sum()
    }

    fn check(&self, who: &str, [offsets, columns, values]: Arrays<'_>) -> Result<()> {
        let (offsets, threads) = (&offsets.to_i32s()?, spargo::num_threads());
        let spans_all = offsets[0] == 0
            && offsets.is_sorted()
            && offsets[self.a.shape.0] as usize == columns.len();
        ensure!(spans_all, "{who} gave wrong offsets");
        let spacing = self.terms() / Self::MOST_TERMS + 1;
        let check_share = |first: usize| {
            for part in (0..Self::PARTS).step_by(spacing).skip(first).step_by(threads) {
                let [start, end] = [part, part + 1].map(|part| part * self.a.shape.0 / Self::PARTS);
                let span = offsets[start] as usize..offsets[end] as usize;
                let found = (columns.slice(span.clone()).to_i32s()?, values.slice(span).numbers()?);
                let (mut found, mut terms) = (found.0.into_iter().zip(found.1), Vec::new());
                for row in start..end {
                    let own = found.by_ref().take((offsets[row + 1] - offsets[row]) as usize);
                    ensure!(self.is_row(row, own, &mut terms), "{who} gave a wrong row {row}");
                }
            }
            Ok(())
        };
        thread::scope(|scope| {
            let workers: Vec<_> =
                (0..threads).map(|first| scope.spawn(move || check_share(first))).collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().expect("a check does not panic"))
        })
    }

    /// Sorts the row's terms by column, and sums each run.
    fn is_row(
        &self,
        row: usize,
        mut found: impl Iterator<Item = (i32, Number)>,
        terms: &mut Vec<(i32, Number)>,
    ) -> bool {
        let Self { a, b } = self;
        terms.clear();
        for at in entries(a, row) {
            terms.extend(
                entries(b, a.columns[at] as usize)
                    .map(|its| (b.columns[its], a.values[at] * b.values[its])),
            );
        }
        terms.sort_by_key(|term| term.0);
        let tiny = if a.dtype.is_single() { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        let agrees = terms.chunk_by(|x, y| x.0 == y.0).all(|run| {
            let (sum, size): (Number, f64) = (
                run.iter().map(|term| term.1).sum(),
                run.iter().map(|term| term.1.l1_norm()).sum(),
            );
            let tolerance = (run.len() + 4) as f64 * (a.dtype.epsilon() * size + tiny);
            found.next().is_some_and(|(column, value)| {
                column == run[0].0 && (!size.is_finite() || (value - sum).l1_norm() <= tolerance)
            })
        });
        agrees && found.next().is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain::one_row;

    #[test]
    fn a_wrong_pattern_or_value_fails_the_check() {
        let oracle = Oracle { a: one_row(1, &[(0, 2.0)]), b: one_row(3, &[(1, 3.0)]) };
        let results: [&[_]; 6] = [
            &[(1, 6.0)],
            &[(2, 6.0)],
            &[(1, 6.000_000_001)],
            &[(1, f64::NAN)],
            &[],
            &[(1, 6.0), (2, 0.0)],
        ];
        let passes = results
            .map(|c| oracle.check("it", arrays(&one_row(3, c).into_matrix().unwrap())).is_ok());
        assert_eq!(passes, [true, false, false, false, false, false]);
    }
}
