//! The benchmarks of block matrices. Our times include allocating the result.
//!
//! cuSPARSE knows no true shape, so a matrix is first padded to whole blocks.

use anyhow::Result;
use spargo::{Layout, Op};
use spargo_dyn::{Matrix, Number, spmv};

use crate::arena::Arena;
use crate::clock::{Contender, race};
use crate::measurement::Measurement;
use crate::plain::{Block, Conversion, Plain};
use crate::reference::Reference;

pub fn convert(arena: &Arena, host: &Matrix, conversion: Conversion) -> Result<Measurement> {
    let [from, to] = conversion.blocks();
    let a = padded(host, from)?;
    let a = conversion.from.map_or(Ok(a.clone()), |block| a.to_bsr(block, Layout::RowMajor))?;
    let (input, a) = (Plain::of(&a)?, &a.into_device(&arena.device)?);
    let ours =
        || conversion.to.map_or_else(|| a.to_csr(), |block| a.to_bsr(block, Layout::RowMajor));

    let expected = plain_blocks(&input, from, to);
    expected.check("spargo", &Plain::of(&ours()?)?)?;
    let mut contenders: Vec<Contender> = vec![Box::new(|| Ok(ours().map(drop)?))];
    let mut remark = String::new();
    for peer in
        arena.cusparse.iter().flat_map(|cusparse| cusparse.conversions(a, conversion, &expected))
    {
        match peer.and_then(|(mut run, result)| run().map(|()| (run, result))) {
            Ok((run, result)) => {
                expected.check("cuSPARSE", &result()?)?;
                contenders.push(run);
            }
            Err(refusal) => remark = format!("{refusal:#}"),
        }
    }

    let times = race(&arena.device, &mut contenders)?;
    let case = format!("{} → {}", name(conversion.from), name(conversion.to));
    let peer = times[1..].iter().copied().reduce(f64::min);
    Ok(Measurement {
        remark,
        ..Measurement::new(case, times[0], input.bytes() + expected.bytes(), peer)
    })
}

/// y = A·x. Ours is the default layout; cuSPARSE gets the better of the two.
pub fn product(arena: &Arena, host: &Matrix, block: Block) -> Result<Measurement> {
    let (device, host) = (&arena.device, padded(host, block)?);
    let reference = &Reference::of(&host, Op::None, device)?;
    let a = &host.into_device(device)?.to_bsr(block, Layout::RowMajor)?;
    let by_column = &a.to_bsr(block, Layout::ColumnMajor)?;
    let (x, y) = (reference.x.as_slice(), &reference.y);

    let mut contenders: Vec<Contender> = Vec::new();
    for a in [a.view(), by_column.view()] {
        contenders.push(Box::new(move || {
            Ok(spmv(Op::None, 1.0.into(), a, x, 0.0.into(), y.borrow_mut().as_mut_slice())?)
        }));
    }
    if let Some(cusparse) = &arena.cusparse {
        contenders
            .extend([a, by_column].into_iter().flat_map(|a| cusparse.block_products(a, reference)));
    }
    for (index, contender) in contenders.iter_mut().enumerate() {
        reference.check(if index < 2 { "spargo" } else { "cuSPARSE" }, contender)?;
    }

    let times = race(device, &mut contenders)?;
    let peer = times[2..].iter().copied().reduce(f64::min);
    let remark = format!("column-major {:.1} µs; {} peers", times[1] * 1e6, times.len() - 2);
    Ok(Measurement {
        remark,
        ..Measurement::new(name(Some(block)), times[0], a.bytes() + reference.bytes(), peer)
    })
}

fn name(block: Option<Block>) -> String {
    block.map_or("CSR".into(), |(height, width)| format!("{height}×{width}"))
}

fn padded(a: &Matrix, block: Block) -> Result<Matrix> {
    let mut a = Plain::of(a)?;
    a.shape = (a.shape.0.next_multiple_of(block.0), a.shape.1.next_multiple_of(block.1));
    a.offsets.resize(a.shape.0 + 1, a.columns.len() as i32);
    a.into_matrix()
}

/// Row-major re-blocking by another method than the library's: a table of each block row's columns.
fn plain_blocks(a: &Plain, from: Block, to: Block) -> Plain {
    let rows = a.shape.0 * from.0;
    let shape = (rows.div_ceil(to.0), (a.shape.1 * from.1).div_ceil(to.1));
    let mut result = Plain::blank(a.dtype, shape);
    let (mut places, mut entries, mut columns) = (vec![None; shape.1], Vec::new(), Vec::new());
    for top in (0..rows).step_by(to.0) {
        for row in top..rows.min(top + to.0) {
            for block in a.offsets[row / from.0] as usize..a.offsets[row / from.0 + 1] as usize {
                let values =
                    &a.values[block * (from.0 * from.1) + row % from.0 * from.1..][..from.1];
                for (column, &value) in (a.columns[block] as usize * from.1..).zip(values) {
                    entries.push((column / to.1, (row - top) * to.1 + column % to.1, value));
                    columns.extend(
                        places[column / to.1].replace(0).is_none().then_some(column / to.1),
                    );
                }
            }
        }
        columns.sort_unstable();
        for &column in &columns {
            places[column] = Some(result.columns.len() * (to.0 * to.1));
            result.columns.push(column as i32);
        }
        result.offsets.push(result.columns.len() as i32);
        result.values.resize(result.columns.len() * (to.0 * to.1), Number::ZERO);
        for (column, within, value) in entries.drain(..) {
            result.values[places[column].expect("each column has a place") + within] = value;
        }
        columns.drain(..).for_each(|column| places[column] = None);
    }
    result
}
