//! Solutions and factors, multiplied back by the plainest loops.

use anyhow::{Result, ensure};
use spargo_dyn::Number;

use crate::plain::Plain;

/// About this many rows of a factorisation are checked, spread evenly.
const SAMPLED_ROWS: usize = 5000;

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Lower,
    UnitLower,
    Upper,
}

/// Checks that multiplying x by each part of `a` in turn gives b, but for a rounding of the terms.
pub fn check_solution(
    who: &str,
    a: &Plain,
    parts: &[Part],
    b: &[Number],
    x: Vec<Number>,
) -> Result<()> {
    let mut items: Vec<_> = x.into_iter().map(|item| (item, item.l1_norm())).collect();
    for &part in parts {
        let product = |(row, entries): (i32, &mut dyn Iterator<Item = (i32, Number)>)| {
            let inside = entries
                .filter(|entry| if part == Part::Upper { entry.0 >= row } else { entry.0 <= row });
            inside.fold((Number::ZERO, 0.0), |(sum, size), (column, value)| {
                let value =
                    if part == Part::UnitLower && column == row { Number::ONE } else { value };
                let item = items[column as usize];
                (sum + value * item.0, size + value.l1_norm() * item.1)
            })
        };
        items =
            (0..).zip(a.rows()).map(|(row, mut entries)| product((row, &mut entries))).collect();
    }
    for (row, (&(found, size), &wanted)) in items.iter().zip(b).enumerate() {
        ensure!(
            is_close(a, found, wanted, size),
            "{who}'s solution gives b[{row}] = {found}, not {wanted}"
        );
    }
    Ok(())
}

/// Checks that the product of the factors equals `a` wherever that has an entry.
pub fn check_factors(who: &str, a: &Plain, factors: &[Number], is_cholesky: bool) -> Result<()> {
    let entries = |row: usize| a.offsets[row] as usize..a.offsets[row + 1] as usize;
    let factor = |row: usize, column: usize| {
        let found = a.columns[entries(row)].binary_search(&(column as i32));
        found.map_or(Number::ZERO, |at| factors[entries(row).start + at])
    };
    for row in (0..a.shape.0).rev().step_by(a.shape.0.div_ceil(SAMPLED_ROWS).max(1)) {
        for at in entries(row).filter(|&at| !is_cholesky || a.columns[at] as usize <= row).take(200)
        {
            let column = a.columns[at] as usize;
            let shared =
                entries(row).map(|at| a.columns[at] as usize).take_while(|&k| k <= row.min(column));
            let terms = shared.map(|k| match is_cholesky {
                true => factor(row, k) * factor(column, k).conj(),
                false if k == row => factor(k, column),
                false => factor(row, k) * factor(k, column),
            });
            let (found, size) = terms
                .fold((Number::ZERO, 0.0), |(sum, size), term| (sum + term, size + term.l1_norm()));
            let wanted = a.values[at];
            ensure!(
                is_close(a, found, wanted, size),
                "{who}'s factors give {found} at ({row}, {column}), not {wanted}"
            );
        }
    }
    Ok(())
}

fn is_close(a: &Plain, found: Number, wanted: Number, size: f64) -> bool {
    (found - wanted).l1_norm() <= 1024.0 * a.dtype.epsilon() * size
}

#[cfg(test)]
mod tests {
    use spargo::Dtype;

    use super::*;

    #[test]
    fn a_wrong_solution_or_factor_fails_the_check() {
        let numbers =
            |reals: &[f64]| reals.iter().map(|&real| real.into()).collect::<Vec<Number>>();
        let (offsets, columns, values) =
            (vec![0, 2, 4], vec![0, 1, 0, 1], numbers(&[4.0, 2.0, 2.0, 10.0]));
        let a = Plain { dtype: Dtype::F64, shape: (2, 2), offsets, columns, values };
        let solves = |last| {
            check_solution(
                "it",
                &a,
                &[Part::Upper, Part::UnitLower],
                &numbers(&[6.0, 22.0]),
                numbers(&[1.0, last]),
            )
            .is_ok()
        };
        assert_eq!([1.0, 1.000_001, f64::NAN].map(solves), [true, false, false]);
        let holds = |factors: [f64; 4], is_cholesky| {
            check_factors("it", &a, &numbers(&factors), is_cholesky).is_ok()
        };
        assert!(holds([4.0, 2.0, 0.5, 9.0], false) && holds([2.0, 2.0, 1.0, 3.0], true));
        assert!(!holds([4.0, 2.0, 0.5, 10.0], false) && !holds([2.0, 2.0, 1.0, 3.1], true));
    }
}
