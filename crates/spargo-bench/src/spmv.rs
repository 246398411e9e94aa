//! The benchmark of SpMV.

use anyhow::Result;
use serde_json::json;
use spargo::{Op, Structure};
use spargo_dyn::{Matrix, SpmvPlan, Width};

use crate::arena::Arena;
use crate::clock::{Contender, race};
use crate::measurement::Measurement;
use crate::plain::Plain;
use crate::reference::Reference;

/// Which product.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Product {
    Plain,
    Transposed,
    /// We get the matrix's lower triangle, and the peer gets that and its mirror image.
    Symmetric,
}

pub fn measure(
    arena: &Arena,
    host: &Matrix,
    product: Product,
    width: Width,
) -> Result<Vec<Measurement>> {
    let op = if product == Product::Transposed { Op::Transpose } else { Op::None };
    let ours = if product == Product::Symmetric { lower_triangle(host)? } else { host.clone() };
    let whole = ours.to_general()?;
    let reference = &Reference::of(&whole, op, &arena.device)?;
    let put = |a: Matrix| a.into_device(&arena.device)?.with_width(width);
    let ours = put(ours)?;
    let (whole, mut wide) =
        (if product == Product::Symmetric { put(whole)? } else { ours.clone() }, None);

    let (a, x, y) = (ours.view(), reference.x.as_slice(), &reference.y);
    let (plan, one, zero) = (SpmvPlan::new(a, op)?, 1.0.into(), 0.0.into());
    let mut contenders: Vec<Contender> = vec![
        Box::new(|| Ok(plan.run(one, a, x, zero, y.borrow_mut().as_mut_slice())?)),
        Box::new(|| Ok(spargo_dyn::spmv(op, one, a, x, zero, y.borrow_mut().as_mut_slice())?)),
    ];
    let mut is_widened = false;
    if let Some(cusparse) = &arena.cusparse {
        contenders.extend(match cusparse.products(op, &whole, reference) {
            Err(_) if width == Width::I64I32 => {
                is_widened = true;
                cusparse.products(
                    op,
                    wide.insert(whole.clone().with_width(Width::I64)?),
                    reference,
                )?
            }
            products => products?,
        });
    }
    for (index, contender) in contenders.iter_mut().enumerate() {
        reference
            .check(["spargo's plan", "spargo"].get(index).unwrap_or(&"cuSPARSE"), contender)?;
    }
    contenders.push(Box::new(|| Ok(SpmvPlan::new(a, op).map(drop)?)));

    let (strategy, plan_bytes) = plan.strategy_and_bytes();
    let (times, per_entry) =
        (race(&arena.device, &mut contenders)?, plan_bytes as f64 / ours.nnz().max(1) as f64);
    let mut measurements = summary(&times, ours.bytes() + reference.bytes(), strategy, per_entry);
    measurements[1]
        .remark
        .extend(is_widened.then_some("the peer refused mixed indices, and got 64-bit columns"));
    Ok(measurements)
}

fn lower_triangle(a: &Matrix) -> Result<Matrix> {
    let plain = Plain::of(a)?;
    let rows = (0..).zip(plain.rows()).map(|(row, all)| all.filter(move |entry| entry.0 <= row));
    Ok(plain.with_rows(rows).into_matrix()?.with_structure(Structure::Symmetric)?)
}

/// The times are those with a plan, without, the peer's, and the analysis's.
fn summary(times: &[f64], bytes: usize, strategy: &str, per_entry: f64) -> Vec<Measurement> {
    let [planned, unplanned, ref peers @ .., analysis] = times[..] else {
        unreachable!("three contenders are ours")
    };
    let peer = peers.iter().copied().reduce(f64::min);
    let break_even = (planned < unplanned).then(|| (analysis / (unplanned - planned)).ceil());

    let mut with_plan = Measurement::new("plan", planned, bytes, peer);
    with_plan.remark = format!(
        "{strategy}; analysis {:.1} products, {per_entry:.2} B/entry, {}",
        analysis / planned,
        break_even.map_or("never repaid".into(), |products| format!("repaid after {products}"))
    );
    let details = [
        ("strategy", json!(strategy)),
        ("analysis_seconds", json!(analysis)),
        ("plan_bytes_per_entry", json!(per_entry)),
        ("products_to_break_even", json!(break_even)),
    ];
    with_plan.details.extend(details.map(|(name, value)| (name.into(), value)));
    vec![with_plan, Measurement::new("no plan", unplanned, bytes, peer)]
}
