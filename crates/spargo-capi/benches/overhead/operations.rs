//! Each operation, written once with spargo's phases or plan and once with the C interface.

use std::ptr;

use spargo::internal::phases::{self, Blocking, Blocks, Keep};
use spargo::{Csr, I32, Layout, Op, PatternView, SpmvPlan, Vector};

use crate::Result;
use crate::library::{BUFFER, BY_ROWS, NUMERIC, PLAIN, Session, call, check};
use crate::race::{Output, race, time_in_turns, varied};

/// Takes an operation's name and its seconds from Rust and through C.
pub type Report<'a> = &'a mut dyn FnMut(&'static str, [f64; 2]);

/// m, n, nnz, ptr and col.
pub fn parts(a: PatternView<'_, I32>) -> (i32, i32, i32, *const i32, *const i32) {
    (
        a.shape().0 as i32,
        a.shape().1 as i32,
        a.nnz() as i32,
        a.offsets().as_ptr(),
        a.columns().as_ptr(),
    )
}

pub fn products(c: &Session, a: &Csr<f64>, report: Report<'_>) -> Result {
    let (device, (m, n, nnz, ptr, col), val) =
        (a.device(), parts(a.view().pattern()), a.values().as_ptr());
    let (x, blank) = (varied(device, a.shape().1)?, || Ok(Vector::zeros(device, a.shape().0)?));
    // SAFETY: the arrays are those of a live matrix, and x and y have its lengths.
    let analyse =
        || unsafe { call!(c, dcsrmv_analysis(PLAIN, m, n, nnz, c.descr, val, ptr, col, c.info)) };
    let multiply = |info, y: &mut Vector<f64>| {
        let (x, y) = (x.as_slice().as_ptr(), y.as_mut_slice().as_mut_ptr());
        // SAFETY: as above.
        unsafe {
            call!(c, dcsrmv(PLAIN, m, n, nnz, &1.0, c.descr, val, ptr, col, info, x, &0.0, y))
        }
    };

    // The product that follows checks both analyses.
    let mut plan = SpmvPlan::new(a)?;
    let either =
        |through_c| if through_c { analyse() } else { Ok(SpmvPlan::new(a).map(|new| plan = new)?) };
    report("analysis", time_in_turns(device, either)?);
    let planned = |y: &mut Vector<f64>| Ok(plan.run(1.0, a, &x, 0.0, y)?);
    report("csrmv", race(device, blank, planned, |y| multiply(c.info, y))?);
    let unplanned = |y: &mut Vector<f64>| Ok(spargo::spmv(Op::None, 1.0, a, &x, 0.0, y)?);
    report("csrmv, no analysis", race(device, blank, unplanned, |y| multiply(ptr::null_mut(), y))?);
    Ok(())
}

pub fn generic_product(c: &Session, a: &Csr<f64>, report: Report<'_>) -> Result {
    const INT: i32 = 2;
    const DOUBLE: i32 = 152;
    let (device, api, (m, n, nnz, ptr, col)) = (a.device(), &c.api, parts(a.view().pattern()));
    let (m, n, nnz, val) = (m.into(), n.into(), nnz.into(), a.values().as_ptr());
    let (x, plan) = (varied(device, a.shape().1)?, SpmvPlan::new(a)?);
    let [mut mat, mut from, mut to] = [ptr::null_mut(); 3];
    // SAFETY: the arrays are those of a live matrix, and y gets its address before each product.
    unsafe {
        check(
            "create_csr_descr",
            (api.create_csr_descr)(&mut mat, m, n, nnz, ptr, col, val, INT, INT, 0, DOUBLE),
        )?;
        check(
            "create_dnvec_descr",
            (api.create_dnvec_descr)(&mut from, n, x.as_slice().as_ptr(), DOUBLE),
        )?;
        check("create_dnvec_descr", (api.create_dnvec_descr)(&mut to, m, ptr::dangling(), DOUBLE))?;
        let spmv =
            |buffer| call!(c, spmv(PLAIN, &1.0, mat, from, &0.0, to, DOUBLE, 0, &mut 0, buffer));
        spmv(ptr::null_mut())?;

        let from_rust = |y: &mut Vector<f64>| Ok(plan.run(1.0, a, &x, 0.0, y)?);
        let through_c = |y: &mut Vector<f64>| {
            check("dnvec_set_values", (api.dnvec_set_values)(to, y.as_mut_slice().as_mut_ptr()))?;
            spmv(BUFFER)
        };
        report(
            "spmv",
            race(device, || Ok(Vector::zeros(device, a.shape().0)?), from_rust, through_c)?,
        );

        check("destroy_spmat_descr", (api.destroy_spmat_descr)(mat))?;
        [from, to]
            .into_iter()
            .try_for_each(|vector| check("destroy_dnvec_descr", (api.destroy_dnvec_descr)(vector)))
    }
}

/// A + Aᵀ, or if A is not square, A and the larger half of its entries.
pub fn addition(c: &Session, a: &Csr<f64>, report: Report<'_>) -> Result {
    let b = if a.shape().0 == a.shape().1 { a.transpose()? } else { a.prune(0.5)? };
    let (a, b, d) = (a.view(), b.view(), c.descr);
    let ((m, n, nnz_a, ptr_a, col_a), (.., nnz_b, ptr_b, col_b)) =
        (parts(a.pattern()), parts(b.pattern()));
    let (val_a, val_b) = (a.values().as_ptr(), b.values().as_ptr());
    let blank = || Output::new(a.device(), a.shape(), (1, 1), a.nnz() + b.nnz());
    // SAFETY: both matrices are canonical, and the output has room for all their entries.
    let seconds = unsafe {
        race(
            a.device(),
            blank,
            |sum| {
                phases::add_count(a.pattern(), b.pattern(), sum.count_output())?.wait()?;
                Ok(phases::add_fill((2.0.into(), a), (3.0.into(), b), sum.target())?)
            },
            |sum| {
                let (val, ptr, col) = sum.pointers();
                call!(
                    c,
                    csrgeam_nnz(
                        m, n, d, nnz_a, ptr_a, col_a, d, nnz_b, ptr_b, col_b, d, ptr, &mut 0
                    )
                )?;
                call!(
                    c,
                    dcsrgeam(
                        m, n, &2.0, d, nnz_a, val_a, ptr_a, col_a, &3.0, d, nnz_b, val_b, ptr_b,
                        col_b, d, val, ptr, col
                    )
                )
            },
        )
    }?;
    report("csrgeam", seconds);
    Ok(())
}

pub fn pruning(c: &Session, a: &Csr<f64>, report: Report<'_>) -> Result {
    let (device, a, d) = (a.device(), a.view(), c.descr);
    let ((m, n, nnz, ptr_a, col_a), val_a) = (parts(a.pattern()), a.values().as_ptr());
    let blank = || Output::new(device, a.shape(), (1, 1), a.nnz());
    // SAFETY: the output has room for every entry.
    unsafe {
        let prune = |keep: Keep<'_, f64>, kept: &mut Output| {
            phases::prune_count(a, keep, kept.count_output())?.wait()?;
            Ok(phases::prune_fill(a, keep, kept.target())?)
        };
        let by_threshold = |kept: &mut Output| {
            let (val, ptr, col) = kept.pointers();
            call!(
                c,
                dprune_csr2csr_nnz(m, n, nnz, d, val_a, ptr_a, col_a, &0.5, d, ptr, &mut 0, BUFFER)
            )?;
            call!(
                c,
                dprune_csr2csr(m, n, nnz, d, val_a, ptr_a, col_a, &0.5, d, val, ptr, col, BUFFER)
            )
        };
        report("prune", race(device, blank, |kept| prune(Keep::above(0.5), kept), by_threshold)?);

        // The C interface may remember nothing from one phase to the next, so each selects the threshold.
        let select = || phases::percentile(a.values(), phases::Share::AtLeast(50.0));
        let selecting_twice = |kept: &mut Output| {
            phases::prune_count(a, Keep::above(&select()?), kept.count_output())?.wait()?;
            Ok(phases::prune_fill(a, Keep::above(&select()?), kept.target())?)
        };
        let selecting_once = |kept: &mut Output| prune(Keep::above(&select()?), kept);
        let by_percentage = |kept: &mut Output| {
            let (val, ptr, col) = kept.pointers();
            call!(
                c,
                dprune_csr2csr_nnz_by_percentage(
                    m, n, nnz, d, val_a, ptr_a, col_a, 50.0, d, ptr, &mut 0, c.info, BUFFER
                )
            )?;
            call!(
                c,
                dprune_csr2csr_by_percentage(
                    m, n, nnz, d, val_a, ptr_a, col_a, 50.0, d, val, ptr, col, c.info, BUFFER
                )
            )
        };
        report("prune by percentage", race(device, blank, selecting_twice, by_percentage)?);
        report("the same, selected once", race(device, blank, selecting_once, by_percentage)?);
    }
    Ok(())
}

pub fn transposition(c: &Session, a: &Csr<f64>, report: Report<'_>) -> Result {
    let (device, (m, n, nnz, ptr_a, col_a), val_a) =
        (a.device(), parts(a.view().pattern()), a.values().as_ptr());
    let blank = || Output::new(device, (a.shape().1, a.shape().0), (1, 1), a.nnz());
    let from_rust = |to: &mut Output| {
        let (count_output, columns, values) = to.slices();
        Ok(phases::transpose(a.view(), count_output, columns, values)?)
    };
    let through_c = |to: &mut Output| {
        let (val, ptr, col) = to.pointers();
        // SAFETY: the output has the transpose's sizes.
        unsafe {
            call!(c, dcsr2csc(m, n, nnz, val_a, ptr_a, col_a, val, col, ptr, NUMERIC, 0, BUFFER))
        }
    };
    report("csr2csc", race(device, blank, from_rust, through_c)?);
    Ok(())
}

/// CSR to 3×3, and from there: the product, back to CSR, and to 4×2.
pub fn blocks(c: &Session, a: &Csr<f64>, report: Report<'_>) -> Result {
    const ROWS: Layout = Layout::RowMajor;
    let (device, d, b) = (a.device(), c.descr, a.to_bsr((3, 3), ROWS)?);
    let ((m, n, _, ptr_a, col_a), val_a) = (parts(a.view().pattern()), a.values().as_ptr());
    let ((mb, nb, nnzb, ptr_b, col_b), val_b) = (parts(b.view().pattern()), b.values().as_ptr());
    // The C interface knows only the padded shape.
    let (padded, count) = ((3 * mb as usize, 3 * nb as usize), nnzb as usize);
    let view = spargo::BsrView::new(padded, (3, 3), ROWS, b.view().pattern(), b.values())?;
    let (entries, blocks) =
        (Blocks::new(Blocking::entries(a.shape()), a.view().pattern()), Blocks::from(view));
    let x = varied(device, padded.1)?;

    // SAFETY: both matrices are canonical, and each output has room for the most that it can get.
    unsafe {
        let reblock = |from, values, block, to: &mut Output| {
            phases::reblock_count(from, block, to.count_output())?.wait()?;
            Ok(phases::reblock_fill(from, values, block, ROWS, to.target())?)
        };
        let through_c = |to: &mut Output| {
            let (val, ptr, col) = to.pointers();
            call!(c, csr2gebsr_nnz(BY_ROWS, m, n, d, ptr_a, col_a, d, ptr, 3, 3, &mut 0, BUFFER))?;
            call!(
                c,
                dcsr2gebsr(BY_ROWS, m, n, d, val_a, ptr_a, col_a, d, val, ptr, col, 3, 3, BUFFER)
            )
        };
        let blank = || Output::new(device, padded, (3, 3), count);
        report(
            "csr2gebsr",
            race(device, blank, |to| reblock(entries, val_a, (3, 3), to), through_c)?,
        );

        let through_c = |to: &mut Output| {
            let (val, ptr, col) = to.pointers();
            call!(
                c,
                gebsr2gebsr_nnz(
                    BY_ROWS, mb, nb, nnzb, d, ptr_b, col_b, 3, 3, d, ptr, 4, 2, &mut 0, BUFFER
                )
            )?;
            call!(
                c,
                dgebsr2gebsr(
                    BY_ROWS, mb, nb, nnzb, d, val_b, ptr_b, col_b, 3, 3, d, val, ptr, col, 4, 2,
                    BUFFER
                )
            )
        };
        let blank = || Output::new(device, padded, (4, 2), 4 * count);
        report(
            "gebsr2gebsr",
            race(device, blank, |to| reblock(blocks, val_b, (4, 2), to), through_c)?,
        );

        let from_rust = |to: &mut Output| {
            drop(phases::expand_count(blocks, to.count_output())?);
            Ok(phases::expand_fill(blocks, val_b, to.target())?)
        };
        let through_c = |to: &mut Output| {
            let (val, ptr, col) = to.pointers();
            call!(c, dgebsr2csr(BY_ROWS, mb, nb, d, val_b, ptr_b, col_b, 3, 3, d, val, ptr, col))
        };
        report(
            "gebsr2csr",
            race(device, || Output::new(device, padded, (1, 1), 9 * count), from_rust, through_c)?,
        );

        let from_rust =
            |y: &mut Vector<f64>| Ok(spargo::bsr_spmv(Op::None, 1.0, view, &x, 0.0, y)?);
        let through_c = |y: &mut Vector<f64>| {
            let (x, y) = (x.as_slice().as_ptr(), y.as_mut_slice().as_mut_ptr());
            call!(
                c,
                dgebsrmv(
                    BY_ROWS, PLAIN, mb, nb, nnzb, &1.0, d, val_b, ptr_b, col_b, 3, 3, x, &0.0, y
                )
            )
        };
        report(
            "gebsrmv",
            race(device, || Ok(Vector::zeros(device, padded.0)?), from_rust, through_c)?,
        );
    }
    Ok(())
}
