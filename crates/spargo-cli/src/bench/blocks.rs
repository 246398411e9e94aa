//! The benchmarks of block matrices. Our times include allocating the result.
//!
//! cuSPARSE knows no true shape, so a matrix is first padded to whole blocks.

use std::cell::RefCell;

use anyhow::Result;
use spargo::{Bsr, Csr, Layout, Op, Pattern, Scalar, Vector, bsr_spmv};

use super::Arena;
use super::clock::{Contender, race};
use super::plain::Plain;
use super::report::Measurement;
use super::spmv::{Reference, varied};
use crate::block_shape::BlockShape;

/// The blocks of a CSR matrix.
pub const ENTRY: BlockShape = BlockShape(1, 1);

/// Which arrays a conversion reads and writes. `None` stands for CSR.
#[derive(Clone, Copy)]
pub struct Conversion {
    pub from: Option<BlockShape>,
    pub to: Option<BlockShape>,
}

pub fn convert<T: Scalar>(
    arena: &Arena,
    host: &Csr<T>,
    conversion: Conversion,
) -> Result<Measurement> {
    let (from, to) = (conversion.from.unwrap_or(ENTRY), conversion.to.unwrap_or(ENTRY));
    let blocks = padded(host, from)?.to_bsr(from.into(), Layout::RowMajor)?;
    let input = plain(blocks.pattern(), blocks.values().to_vec()?)?;
    let a = &blocks.into_device(&arena.device)?;
    let entries = conversion.from.is_none().then(|| a.to_csr()).transpose()?;
    let ours = || match (&entries, conversion.to) {
        (Some(entries), _) => entries.to_bsr(to.into(), Layout::RowMajor).map(Bsr::into_parts),
        (None, Some(to)) => a.to_bsr(to.into(), Layout::RowMajor).map(Bsr::into_parts),
        (None, None) => a.to_csr().map(Csr::into_parts),
    };

    let (pattern, values) = ours()?;
    let expected = plain_blocks(&input, from, to);
    expected.check("spargo", &plain(&pattern, values.into_vec()?)?)?;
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
    let name = |side: Option<BlockShape>| side.map_or("CSR".into(), |block| block.to_string());
    let case = format!("{} → {}", name(conversion.from), name(conversion.to));
    let peer = times[1..].iter().copied().reduce(f64::min);
    Ok(Measurement {
        remark,
        ..Measurement::new(case, times[0], input.bytes() + expected.bytes(), peer)
    })
}

/// y = A·x. Ours is the default layout; cuSPARSE gets the better of the two.
pub fn product<T: Scalar>(arena: &Arena, host: &Csr<T>, block: BlockShape) -> Result<Measurement> {
    let (device, host) = (&arena.device, padded(host, block)?);
    let x = varied(host.shape().1);
    let expected = Reference::of(&host, Op::None, &x)?;
    let a = &host.into_device(device)?.to_bsr(block.into(), Layout::RowMajor)?;
    let by_column = &a.to_bsr(block.into(), Layout::ColumnMajor)?;
    let (x, y) =
        (&Vector::from_slice(device, &x)?, &RefCell::new(Vector::zeros(device, a.shape().0)?));

    let mut contenders: Vec<Contender> = Vec::new();
    for a in [a, by_column] {
        contenders.push(Box::new(move || {
            Ok(bsr_spmv(Op::None, T::ONE, a, x, T::ZERO, &mut *y.borrow_mut())?)
        }));
    }
    if let Some(cusparse) = &arena.cusparse {
        contenders
            .extend([a, by_column].into_iter().flat_map(|a| cusparse.block_products(a, x, y)));
    }
    for (index, contender) in contenders.iter_mut().enumerate() {
        expected.check(if index < 2 { "spargo" } else { "cuSPARSE" }, contender, y)?;
    }

    let times = race(device, &mut contenders)?;
    let indices = a.pattern().offsets().len() + a.block_count();
    let bytes = indices * size_of::<i32>()
        + (a.values().len() + a.shape().0 + a.shape().1) * size_of::<T>();
    let peer = times[2..].iter().copied().reduce(f64::min);
    let remark = format!("column-major {:.1} µs; {} peers", times[1] * 1e6, times.len() - 2);
    Ok(Measurement { remark, ..Measurement::new(block.to_string(), times[0], bytes, peer) })
}

fn padded<T: Scalar>(a: &Csr<T>, block: BlockShape) -> Result<Csr<T>> {
    let mut a = Plain::of(a)?;
    a.shape = (a.shape.0.next_multiple_of(block.0), a.shape.1.next_multiple_of(block.1));
    a.offsets.resize(a.shape.0 + 1, a.columns.len() as i32);
    a.into_csr()
}

/// A block pattern, with all of each block's values.
fn plain<T: Scalar>(pattern: &Pattern, values: Vec<T>) -> Result<Plain<T>> {
    let (offsets, columns) = (pattern.offsets().to_vec()?, pattern.columns().to_vec()?);
    Ok(Plain { shape: pattern.shape(), offsets, columns, values })
}

/// Row-major re-blocking by another method than the library's: a table of each block row's columns.
fn plain_blocks<T: Scalar>(a: &Plain<T>, from: BlockShape, to: BlockShape) -> Plain<T> {
    let rows = a.shape.0 * from.0;
    let shape = (rows.div_ceil(to.0), (a.shape.1 * from.1).div_ceil(to.1));
    let mut result = Plain { shape, offsets: vec![0], columns: Vec::new(), values: Vec::new() };
    let (mut places, mut entries, mut columns) = (vec![None; shape.1], Vec::new(), Vec::new());
    for top in (0..rows).step_by(to.0) {
        for row in top..rows.min(top + to.0) {
            for block in a.offsets[row / from.0] as usize..a.offsets[row / from.0 + 1] as usize {
                let values = &a.values[block * from.area() + row % from.0 * from.1..][..from.1];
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
            places[column] = Some(result.columns.len() * to.area());
            result.columns.push(column as i32);
        }
        result.offsets.push(result.columns.len() as i32);
        result.values.resize(result.columns.len() * to.area(), T::ZERO);
        for (column, within, value) in entries.drain(..) {
            result.values[places[column].expect("each column has a place") + within] = value;
        }
        columns.drain(..).for_each(|column| places[column] = None);
    }
    result
}
