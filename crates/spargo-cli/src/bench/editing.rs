//! The benchmarks of the operations that make a new matrix. Our times include allocating it.

use std::cmp::Ordering;

use anyhow::Result;
use spargo::internal::phases::{self, CountOutput};
use spargo::{AddPlan, Base, Csr, Scalar, Vector};

use super::clock::{Contender, race};
use super::plain::Plain;
use super::report::Measurement;
use super::{Arena, bytes_of};

/// A peer, and how to read the matrix that it last made.
pub type Peer<'a, T> = (Contender<'a>, Box<dyn Fn() -> Result<Plain<T>> + 'a>);

/// 2·A − 3·B, where B is A with each column raised by one.
pub fn add<T: Scalar>(arena: &Arena, host: &Csr<T>) -> Result<Vec<Measurement>> {
    let (alpha, beta) = (T::from_re_im(2.0, 0.0), T::from_re_im(-3.0, 0.0));
    let first = Plain::of(host)?;
    let second = shifted(first.clone());
    let expected = plain_sum(alpha, &first, beta, &second);
    let (a, b) = (&host.to_device(&arena.device)?, &second.into_csr()?.into_device(&arena.device)?);

    let mut plan = AddPlan::new(a.pattern(), b.pattern())?;
    let mut c = plan.run(alpha, a, beta, b)?;
    expected.check("spargo's plan", &Plain::of(&c)?)?;
    let (bytes, value_bytes) =
        (bytes_of(a) + bytes_of(b) + bytes_of(&c), (a.nnz() + b.nnz() + c.nnz()) * size_of::<T>());
    let peer = arena
        .cusparse
        .as_ref()
        .map(|cusparse| cusparse.add(alpha, a, beta, b, c.nnz()))
        .transpose()?;
    let (seconds, peer) = time(arena, &expected, || spargo::add(alpha, a, beta, b), peer)?;
    let kept =
        race(&arena.device, &mut [Box::new(|| Ok(plan.run_into(alpha, a, beta, b, &mut c)?))])?[0];

    let mut with_plan = Measurement::new("pattern kept", kept, value_bytes, peer);
    with_plan.remark = "bandwidth counts the values alone".into();
    Ok(vec![Measurement::new("first time", seconds, bytes, peer), with_plan])
}

/// Drops half of the entries.
pub fn prune<T: Scalar>(arena: &Arena, host: &Csr<T>) -> Result<Vec<Measurement>> {
    let plain = Plain::of(host)?;
    let size = |value: T| T::Real::from_re_im(value.to_re_im().0.hypot(value.to_re_im().1), 0.0);
    let mut sample: Vec<_> = plain
        .values
        .iter()
        .step_by(host.nnz() / 100_000 + 1)
        .map(|&value| size(value).to_re_im().0)
        .collect();
    sample.retain(|size| size.is_finite());
    sample.sort_by(f64::total_cmp);
    // Off the median itself, on which two ways of measuring a complex value might disagree.
    let threshold = T::Real::from_re_im(
        sample.get(sample.len() / 2).map_or(0.0, |median| median * 1.000_01),
        0.0,
    );
    let rows = plain.rows().map(|row| {
        row.filter(|entry| size(entry.1).partial_cmp(&threshold).is_none_or(Ordering::is_gt))
    });
    let expected = Plain::from_rows(plain.shape, rows);

    let a = &host.to_device(&arena.device)?;
    let cusparse = arena.cusparse.as_ref().filter(|_| !T::DTYPE.is_complex());
    let peer =
        cusparse.map(|cusparse| cusparse.prune(a, threshold, expected.values.len())).transpose()?;
    let (seconds, peer) = time(arena, &expected, || a.prune(threshold), peer)?;
    Ok(vec![Measurement::new("threshold", seconds, bytes_of(a) + expected.bytes(), peer)])
}

/// As the method, and as the phase that the C library calls, which may not wait to learn that a pattern
/// is symmetric.
pub fn transpose<T: Scalar>(arena: &Arena, host: &Csr<T>) -> Result<Vec<Measurement>> {
    let expected = plain_transpose(&Plain::of(host)?);
    let (device, a) = (&arena.device, &host.to_device(&arena.device)?);
    let peer = arena.cusparse.as_ref().map(|cusparse| cusparse.transpose(a)).transpose()?;

    let mut offsets = Vector::zeros(device, a.shape().1 + 1)?;
    let (mut columns, mut values) =
        (Vector::zeros(device, a.nnz())?, Vector::zeros(device, a.nnz())?);
    let phase = || {
        let count_output = CountOutput { base: Base::Zero, offsets: offsets.as_mut_slice() };
        Ok(phases::transpose(
            a.view(),
            count_output,
            columns.as_mut_slice(),
            values.as_mut_slice(),
        )?)
    };
    let mut contenders = checked(&expected, || a.transpose(), peer)?;
    contenders.insert(1, Box::new(phase));
    let times = race(device, &mut contenders)?;
    drop(contenders);
    let written = Csr::new(expected.shape, offsets, columns, values)?;
    expected.check("spargo's phase", &Plain::of(&written)?)?;

    let (bytes, peer) = (bytes_of(a) + expected.bytes(), times.get(2).copied());
    Ok(vec![
        Measurement::new("new matrix", times[0], bytes, peer),
        Measurement::new("into arrays", times[1], bytes, peer),
    ])
}

/// Checks both results, and gives our time and the peer's.
fn time<T: Scalar>(
    arena: &Arena,
    expected: &Plain<T>,
    ours: impl Fn() -> spargo::Result<Csr<T>>,
    peer: Option<Peer<'_, T>>,
) -> Result<(f64, Option<f64>)> {
    let times = race(&arena.device, &mut checked(expected, ours, peer)?)?;
    Ok((times[0], times.get(1).copied()))
}

/// Ours and then the peer, once each has given the expected matrix.
fn checked<'a, T: Scalar>(
    expected: &Plain<T>,
    ours: impl Fn() -> spargo::Result<Csr<T>> + 'a,
    peer: Option<Peer<'a, T>>,
) -> Result<Vec<Contender<'a>>> {
    expected.check("spargo", &Plain::of(&ours()?)?)?;
    let mut contenders: Vec<Contender> = vec![Box::new(move || Ok(ours().map(drop)?))];
    if let Some((mut run, result)) = peer {
        run()?;
        expected.check("cuSPARSE", &result()?)?;
        contenders.push(run);
    }
    Ok(contenders)
}

fn shifted<T: Scalar>(mut a: Plain<T>) -> Plain<T> {
    a.columns.iter_mut().for_each(|column| *column = (*column + 1) % a.shape.1 as i32);
    for ends in a.offsets.windows(2) {
        let row = ends[0] as usize..ends[1] as usize;
        if a.columns[row.clone()].last() == Some(&0) {
            a.columns[row.clone()].rotate_right(1);
            a.values[row].rotate_right(1);
        }
    }
    a
}

fn plain_sum<T: Scalar>(alpha: T, a: &Plain<T>, beta: T, b: &Plain<T>) -> Plain<T> {
    let rows = a.rows().zip(b.rows()).map(|(a, b)| {
        let mut a = a.map(move |(column, value)| (column, alpha * value)).peekable();
        let mut b = b.map(move |(column, value)| (column, beta * value)).peekable();
        std::iter::from_fn(move || match a.peek().zip(b.peek()).map(|(a, b)| a.0.cmp(&b.0)) {
            Some(Ordering::Equal) => a.next().zip(b.next()).map(|(a, b)| (a.0, a.1 + b.1)),
            Some(Ordering::Greater) => b.next(),
            _ => a.next().or_else(|| b.next()),
        })
    });
    Plain::from_rows(a.shape, rows)
}

fn plain_transpose<T: Scalar>(a: &Plain<T>) -> Plain<T> {
    let mut offsets = vec![0; a.shape.1 + 1];
    a.columns.iter().for_each(|&column| offsets[column as usize + 1] += 1);
    (0..a.shape.1).for_each(|column| offsets[column + 1] += offsets[column]);
    let mut next = offsets.clone();
    let mut transposed = Plain { shape: (a.shape.1, a.shape.0), offsets, ..a.clone() };
    for (row, entries) in a.rows().enumerate() {
        for (column, value) in entries {
            let at = &mut next[column as usize];
            (transposed.columns[*at as usize], transposed.values[*at as usize]) =
                (row as i32, value);
            *at += 1;
        }
    }
    transposed
}
