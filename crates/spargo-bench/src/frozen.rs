//! The benchmark of a frozen matrix.

use anyhow::Result;
use serde_json::json;
use spargo::Op;
use spargo_dyn::{Facts, Matrix, Number, SpmvPlan, Vector};

use crate::arena::Arena;
use crate::clock::{Contender, race};
use crate::measurement::Measurement;
use crate::reference::Reference;

/// With the matrix's own values, and then with values that never repeat.
pub fn measure(arena: &Arena, host: &Matrix) -> Result<Vec<Measurement>> {
    let rng = &mut fastrand::Rng::with_seed(1);
    let random: Vec<_> =
        (0..host.nnz()).map(|_| Number::new(rng.f64() - 0.5, rng.f64() - 0.5)).collect();
    let random = host.with_values(Vector::from_numbers(host.dtype(), &random)?)?;
    Ok(vec![product(arena, "own values", host)?, product(arena, "random values", &random)?])
}

fn product(arena: &Arena, case: &str, host: &Matrix) -> Result<Measurement> {
    let reference = &Reference::of(host, Op::None, &arena.device)?;
    let a = &host.clone().into_device(&arena.device)?;
    let (frozen, plan) = (a.freeze()?, SpmvPlan::new(a.view(), Op::None)?);
    let (x, y, one, zero) = (reference.x.as_slice(), &reference.y, 1.0.into(), 0.0.into());
    let mut contenders: Vec<Contender> = vec![
        Box::new(|| Ok(frozen.multiply(Op::None, one, x, zero, y.borrow_mut().as_mut_slice())?)),
        Box::new(|| Ok(plan.run(one, a.view(), x, zero, y.borrow_mut().as_mut_slice())?)),
    ];
    if let Some(cusparse) = &arena.cusparse {
        contenders.extend(cusparse.products(Op::None, a, reference)?);
        contenders.extend(cusparse.sliced_products(host, reference)?);
    }
    for (index, contender) in contenders.iter_mut().enumerate() {
        reference.check(
            ["spargo, frozen", "spargo's plan"].get(index).unwrap_or(&"cuSPARSE"),
            contender,
        )?;
    }
    contenders.push(Box::new(|| Ok(a.freeze().map(drop)?)));

    let [seconds, in_place, ref peers @ .., freezing] = race(&arena.device, &mut contenders)?[..]
    else {
        unreachable!("three contenders are ours")
    };
    let Facts { strategy, bytes, .. } = frozen.facts();
    let (peer, memory) = (peers.iter().copied().reduce(f64::min), bytes as f64 / a.bytes() as f64);
    let mut measurement = Measurement::new(case, seconds, a.bytes() + reference.bytes(), peer);
    measurement.remark = format!(
        "{strategy}; {:.2}× the plan in place; freezing {:.1} products; {memory:.2} of CSR's memory",
        in_place / seconds,
        freezing / seconds,
    );
    let details = [
        ("strategy", json!(strategy)),
        ("in_place_seconds", json!(in_place)),
        ("freezing_seconds", json!(freezing)),
        ("share_of_csr_memory", json!(memory)),
    ];
    measurement.details.extend(details.map(|(name, value)| (name.into(), value)));
    Ok(measurement)
}
