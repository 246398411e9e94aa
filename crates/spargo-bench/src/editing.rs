//! The benchmarks of the operations that make a new matrix. Our times include allocating it.
#![allow(unsafe_code)]

use std::cmp::Ordering;

use anyhow::Result;
use spargo::{Base, Dtype};
use spargo_dyn::phases::{self, CountOutput};
use spargo_dyn::{AddPlan, Cut, Matrix, Number, Vector};

use crate::arena::Arena;
use crate::clock::{Contender, race};
use crate::measurement::Measurement;
use crate::plain::{Peer, Plain};

/// 2·A − 3·B, where B is A with each column raised by one.
pub fn add(arena: &Arena, host: &Matrix) -> Result<Vec<Measurement>> {
    let (alpha, beta, first) = (2.0, -3.0, Plain::of(host)?);
    let second = shifted(first.clone());
    let expected = plain_sum(alpha, &first, beta, &second);
    let (a, b) = (
        &host.clone().into_device(&arena.device)?,
        &second.into_matrix()?.into_device(&arena.device)?,
    );

    let plan = AddPlan::new(a.pattern(), b.pattern(), a.dtype())?;
    let c = &plan.run(alpha.into(), a, beta.into(), b)?;
    expected.check("spargo's plan", &Plain::of(c)?)?;
    let peer = arena
        .cusparse
        .as_ref()
        .map(|cusparse| cusparse.add(alpha, a, beta, b, c.nnz()))
        .transpose()?;
    let (seconds, peer) = time(arena, &expected, || a.add(alpha.into(), beta.into(), b), peer)?;
    // SAFETY: nothing else uses the sum's values.
    let refill = || Ok(unsafe { plan.run_into(alpha.into(), a, beta.into(), b, c) }?);
    let kept = race(&arena.device, &mut [Box::new(refill)])?[0];

    let mut with_plan = Measurement::new(
        "pattern kept",
        kept,
        [a, b, c].map(|it| it.values().bytes()).iter().sum(),
        peer,
    );
    with_plan.remark = "bandwidth counts the values alone".into();
    Ok(vec![
        Measurement::new("first time", seconds, a.bytes() + b.bytes() + c.bytes(), peer),
        with_plan,
    ])
}

/// Drops half of the entries.
pub fn prune(arena: &Arena, host: &Matrix) -> Result<Vec<Measurement>> {
    let plain = Plain::of(host)?;
    let sizes = plain.values.iter().step_by(host.nnz() / 100_000 + 1).map(|value| value.norm());
    let mut sample: Vec<_> = sizes.filter(|size| size.is_finite()).collect();
    sample.sort_by(f64::total_cmp);
    // Off the median itself, on which two ways of measuring a complex value might disagree.
    let threshold = sample.get(sample.len() / 2).map_or(0.0, |median| median * 1.000_01);
    let rounded = |size: f64| if host.dtype().is_single() { (size as f32).into() } else { size };
    let stays = |entry: &(i32, Number)| {
        rounded(entry.1.norm()).partial_cmp(&rounded(threshold)).is_none_or(Ordering::is_gt)
    };
    let expected = plain.with_rows(plain.rows().map(|row| row.filter(stays)));

    let a = &host.clone().into_device(&arena.device)?;
    let cusparse = arena.cusparse.as_ref().filter(|_| !a.dtype().is_complex());
    let peer =
        cusparse.map(|cusparse| cusparse.prune(a, threshold, expected.values.len())).transpose()?;
    let (seconds, peer) =
        time(arena, &expected, || a.prune(Cut::Threshold(threshold), None), peer)?;
    Ok(vec![Measurement::new("threshold", seconds, a.bytes() + expected.bytes(), peer)])
}

/// As the method, and as the phase that the C library calls, which may not wait to learn that a pattern
/// is symmetric.
pub fn transpose(arena: &Arena, host: &Matrix) -> Result<Vec<Measurement>> {
    let expected = plain_transpose(&Plain::of(host)?);
    let (device, a) = (&arena.device, &host.clone().into_device(&arena.device)?);
    let peer = arena.cusparse.as_ref().map(|cusparse| cusparse.transpose(a)).transpose()?;

    let mut offsets = spargo::Vector::zeros(device, a.shape().1 + 1)?;
    let (mut columns, mut values) =
        (Vector::zeros(device, Dtype::I32, a.nnz())?, Vector::zeros(device, a.dtype(), a.nnz())?);
    let phase = || {
        let out = CountOutput { base: Base::Zero, offsets: offsets.as_mut_slice() };
        Ok(phases::transpose(a.view(), out, columns.as_mut_slice(), values.as_mut_slice())?)
    };
    let mut contenders = checked(&expected, || a.transpose(), peer)?;
    contenders.insert(1, Box::new(phase));
    let times = race(device, &mut contenders)?;
    drop(contenders);
    let (offsets, columns, values) =
        (offsets.to_vec()?, columns.as_slice().to_i32s()?, values.as_slice().numbers()?);
    expected.check("spargo's phase", &Plain { offsets, columns, values, ..expected })?;

    let (bytes, peer) = (a.bytes() + expected.bytes(), times.get(2).copied());
    Ok(vec![
        Measurement::new("new matrix", times[0], bytes, peer),
        Measurement::new("into arrays", times[1], bytes, peer),
    ])
}

/// Checks both results, and gives our time and the peer's.
fn time(
    arena: &Arena,
    expected: &Plain,
    ours: impl Fn() -> spargo::Result<Matrix>,
    peer: Option<Peer<'_>>,
) -> Result<(f64, Option<f64>)> {
    let times = race(&arena.device, &mut checked(expected, ours, peer)?)?;
    Ok((times[0], times.get(1).copied()))
}

/// Ours and then the peer, once each has given the expected matrix.
fn checked<'a>(
    expected: &Plain,
    ours: impl Fn() -> spargo::Result<Matrix> + 'a,
    peer: Option<Peer<'a>>,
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

fn shifted(mut a: Plain) -> Plain {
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

fn plain_sum(alpha: f64, a: &Plain, beta: f64, b: &Plain) -> Plain {
    let rows = a.rows().zip(b.rows()).map(|(a, b)| {
        let mut a = a.map(move |(column, value)| (column, alpha * value)).peekable();
        let mut b = b.map(move |(column, value)| (column, beta * value)).peekable();
        std::iter::from_fn(move || match a.peek().zip(b.peek()).map(|(a, b)| a.0.cmp(&b.0)) {
            Some(Ordering::Equal) => a.next().zip(b.next()).map(|(a, b)| (a.0, a.1 + b.1)),
            Some(Ordering::Greater) => b.next(),
            _ => a.next().or_else(|| b.next()),
        })
    });
    a.with_rows(rows)
}

fn plain_transpose(a: &Plain) -> Plain {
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
