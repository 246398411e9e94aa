//! The benchmarks of triangular solves and of incomplete factors.

mod checks;

use std::cell::RefCell;

use anyhow::{Result, ensure};
use spargo::internal::{Reading, Rules};
use spargo::{Device, Factorisation, Layout};
use spargo_dyn::{Dense, Matrix, Number, Preconditioner, Recipe, Substitution, Vector};

use self::checks::{Part, check_factors, check_solution};
use crate::arena::Arena;
use crate::clock::{Contender, race};
use crate::measurement::Measurement;
use crate::plain::Plain;
use crate::reference::poison;

/// The pattern of A + Aᵀ + I, with values that make it symmetric and diagonally dominant.
fn dominant(a: &Matrix) -> Result<Plain> {
    let ((rows, columns), one) = (a.shape(), 1.0.into());
    ensure!(rows == columns, "a {rows}×{columns} matrix is not square");
    let both = a.to_general()?.add(one, one, &a.to_general()?.transpose()?)?;
    let mut plain =
        Plain::of(&both.add(one, one, &Matrix::identity(a.device(), a.dtype(), rows)?)?)?;
    for (row, ends) in (0..).zip(plain.offsets.windows(2)) {
        let entries = ends[0] as usize..ends[1] as usize;
        let values = &mut plain.values[entries.clone()];
        values.iter_mut().for_each(|value| *value = (-value.l1_norm()).into());
        let diagonal = plain.columns[entries].partition_point(|&column| column < row);
        values[diagonal] = 1.0 - values.iter().sum::<Number>();
    }
    Ok(plain)
}

/// A right-hand side, and where contenders write its solution.
struct Vectors {
    b: RefCell<Vector>,
    x: RefCell<Vector>,
}

impl Vectors {
    fn new(device: &Device, a: &Plain) -> Result<Self> {
        let varied: Vec<Number> = (0..a.shape.0)
            .map(|at| ((at as f64 * 0.618_033_988_749).fract() - 0.5).into())
            .collect();
        let b = Vector::from_numbers(a.dtype, &varied)?.into_device(device)?;
        Ok(Self { b: b.into(), x: Vector::zeros(device, a.dtype, a.shape.0)?.into() })
    }

    /// Checks that each contender solves with the product of these parts of `a`.
    fn check(&self, contenders: &mut [Contender<'_>], a: &Plain, parts: &[Part]) -> Result<()> {
        for (who, contender) in ["spargo", "cuSPARSE"].into_iter().zip(contenders) {
            poison(&mut self.x.borrow_mut())?;
            contender()?;
            check_solution(
                who,
                a,
                parts,
                &self.b.borrow().as_slice().numbers()?,
                self.x.borrow().as_slice().numbers()?,
            )?;
        }
        Ok(())
    }

    fn bytes(&self) -> usize {
        2 * self.b.borrow().as_slice().bytes()
    }
}

/// Ours is the first contender, and any other is the peer.
fn timed(
    case: &str,
    device: &Device,
    bytes: usize,
    contenders: &mut [Contender<'_>],
) -> Result<Measurement> {
    let times = race(device, contenders)?;
    Ok(Measurement::new(case, times[0], bytes, times.get(1).copied()))
}

pub fn solve(arena: &Arena, host: &Matrix) -> Result<Vec<Measurement>> {
    let (device, whole) = (&arena.device, dominant(host)?);
    let lower = whole.with_rows(
        (0..).zip(whole.rows()).map(|(row, all)| all.filter(move |entry| entry.0 <= row)),
    );
    let (a, vectors) =
        (&lower.clone().into_matrix()?.into_device(device)?, &Vectors::new(device, &lower)?);
    let analyse = || Substitution::new(a.pattern().view(), true, false);
    let (analysis, mut bad_row) = (analyse()?, spargo::Vector::from_slice(device, &[u64::MAX])?);

    let mut solves: Vec<Contender> = vec![Box::new(move || {
        let (shape, b, x) = ((a.shape().0, 1), vectors.b.borrow(), &mut *vectors.x.borrow_mut());
        let b = Dense::packed(shape, Layout::ColumnMajor, b.as_slice());
        let x = Dense::packed(shape, Layout::ColumnMajor, x.as_mut_slice());
        Ok(analysis.solve(
            (a.view(), Reading::default()),
            1.0.into(),
            Some(b),
            x,
            bad_row.as_mut_slice(),
        )?)
    })];
    let mut analyses: Vec<Contender> = vec![Box::new(|| Ok(analyse().map(drop)?))];
    if let Some(cusparse) = &arena.cusparse {
        let peer = || cusparse.substitution(a, (true, false), [&vectors.b, &vectors.x]);
        solves.push(peer()?.into_solve()?);
        analyses.push(peer()?.into_analysis());
    }
    vectors.check(&mut solves, &lower, &[Part::Lower])?;
    Ok(vec![
        timed("solve", device, a.bytes() + vectors.bytes(), &mut solves)?,
        timed("analysis", device, a.bytes() - a.values().bytes(), &mut analyses)?,
    ])
}

pub fn factors(arena: &Arena, host: &Matrix) -> Result<Vec<Measurement>> {
    let (device, plain) = (&arena.device, dominant(host)?);
    let a = &plain.clone().into_matrix()?.into_device(device)?;
    let (cholesky, _) = in_place(arena, (a, &plain), true)?;
    let (lu, values) = in_place(arena, (a, &plain), false)?;

    let (vectors, factored) = (&Vectors::new(device, &plain)?, &a.with_values(values)?);
    let between = &Vector::zeros(device, a.dtype(), a.shape().0)?.into();
    let mut m = Preconditioner::new(a, Recipe::Factors(Factorisation::ilu0()))?;
    let mut contenders: Vec<Contender> = vec![Box::new(move || {
        Ok(m.apply(vectors.b.borrow().as_slice(), vectors.x.borrow_mut().as_mut_slice())?)
    })];
    if let Some(cusparse) = &arena.cusparse {
        let mut lower =
            cusparse.substitution(factored, (true, true), [&vectors.b, between])?.into_solve()?;
        let mut upper =
            cusparse.substitution(factored, (false, false), [between, &vectors.x])?.into_solve()?;
        contenders.push(Box::new(move || lower().and_then(|()| upper())));
    }
    let factors = Plain { values: factored.values().numbers()?, ..plain };
    vectors.check(&mut contenders, &factors, &[Part::Upper, Part::UnitLower])?;
    Ok(vec![lu, cholesky, timed("apply", device, a.bytes() + vectors.bytes(), &mut contenders)?])
}

/// Times a factorisation, less the copy that restores its input. Also gives the factors.
fn in_place(
    arena: &Arena,
    (a, plain): (&Matrix, &Plain),
    is_cholesky: bool,
) -> Result<(Measurement, Vector)> {
    let (device, rules) = (&arena.device, Rules { is_cholesky, ..Rules::default() });
    let values = &RefCell::new(a.values().to_device(device)?);
    let restore = || anyhow::Ok(values.borrow_mut().as_mut_slice().copy_from(a.values())?);
    let (pattern, mut bad_row) =
        (a.pattern().view(), spargo::Vector::from_slice(device, &[u64::MAX])?);
    let analysis = Substitution::new(pattern, true, false)?;

    let mut contenders: Vec<Contender> = vec![Box::new(move || {
        restore()?;
        Ok(analysis.factor(
            (pattern, values.borrow_mut().as_mut_slice()),
            rules,
            bad_row.as_mut_slice(),
        )?)
    })];
    if let Some(cusparse) = &arena.cusparse {
        let mut peer = cusparse.factorisation(a, values, is_cholesky)?;
        contenders.push(Box::new(move || restore().and_then(|()| peer())));
    }
    for (who, contender) in ["spargo", "cuSPARSE"].into_iter().zip(&mut contenders) {
        contender()?;
        check_factors(who, plain, &values.borrow().as_slice().numbers()?, is_cholesky)?;
    }
    let factors = values.borrow().as_slice().to_device(device)?;
    contenders.insert(0, Box::new(restore));
    let times = race(device, &mut contenders)?;
    let (bytes, peer) = (a.bytes() + a.values().bytes(), times.get(2).map(|time| time - times[0]));
    Ok((Measurement::new(rules.name(), times[1] - times[0], bytes, peer), factors))
}
