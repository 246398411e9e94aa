//! Products with matrices and triangular solves, from spargo and through the C interface.

use std::ptr::{self, null};

use spargo::internal::{Operands, Reading, Substitution, phases};
use spargo::{Csr, DenseView, DenseViewMut, Layout, Op, Vector};

use crate::Result;
use crate::library::{BUFFER, Object, PLAIN, Session, call, check};
use crate::operations::{Report, parts};
use crate::race::{Output, race, varied};

const INT: i32 = 2;
const DOUBLE: i32 = 152;
const COMPUTE: i32 = 3;

/// The descriptor that `create` makes.
fn made(create: impl FnOnce(&mut Object) -> i32) -> Result<Object> {
    let mut descr = ptr::null_mut();
    check("create_*_descr", create(&mut descr)).map(|()| descr)
}

fn described(c: &Session, a: &Csr<f64>) -> Result<Object> {
    let ((m, n, nnz, ptr, col), val) = (parts(a.view().pattern()), a.values().as_ptr());
    let (m, n, nnz) = (m.into(), n.into(), nnz.into());
    // SAFETY: the signature is the header's.
    made(|to| unsafe {
        (c.api.create_csr_descr)(to, m, n, nnz, ptr, col, val, INT, INT, 0, DOUBLE)
    })
}

pub fn dense_product(c: &Session, a: &Csr<f64>, report: Report<'_>) -> Result {
    const COLUMNS: usize = 8;
    let (device, api, (m, n), layout) = (a.device(), &c.api, a.shape(), Layout::RowMajor);
    let (x, mat) = (varied(device, n * COLUMNS)?, described(c, a)?);
    let from_rust = |y: &mut Vector<f64>| {
        let (x, y) = (
            DenseView::new((n, COLUMNS), layout, &x)?,
            DenseViewMut::new((m, COLUMNS), layout, y)?,
        );
        Ok(spargo::spmm(Op::None, 1.0, a, x, 0.0, y)?)
    };
    // SAFETY: the arrays are those of live matrices, and Y gets its address before each product.
    unsafe {
        let (wide, items) = (COLUMNS as i64, x.as_slice().as_ptr());
        let dense = |rows: usize| {
            made(|to| (api.create_dnmat_descr)(to, rows as i64, wide, wide, items, DOUBLE, 0))
        };
        let (from, to) = (dense(n)?, dense(m)?);
        let through_c = |y: &mut Vector<f64>| {
            check("dnmat_set_values", (api.dnmat_set_values)(to, y.as_mut_slice().as_mut_ptr()))?;
            call!(
                c,
                spmm(PLAIN, PLAIN, &1.0, mat, from, &0.0, to, DOUBLE, 0, COMPUTE, &mut 0, BUFFER)
            )
        };
        report(
            "spmm",
            race(device, || Ok(Vector::zeros(device, m * COLUMNS)?), from_rust, through_c)?,
        );
        check("destroy_spmat_descr", (api.destroy_spmat_descr)(mat))?;
        [from, to]
            .into_iter()
            .try_for_each(|it| check("destroy_dnmat_descr", (api.destroy_dnmat_descr)(it)))
    }
}

pub fn solves(c: &Session, a: &Csr<f64>, report: Report<'_>) -> Result {
    // With a random diagonal, the solution would overflow.
    let a = &spargo::add(0.01, a, 1.0, &Csr::identity(a.device(), a.shape().0)?)?;
    let (device, api, (m, _, nnz, ptr, col)) = (a.device(), &c.api, parts(a.view().pattern()));
    let (val, shape, layout) = (a.values().as_ptr(), (a.shape().0, 1), Layout::ColumnMajor);
    let (b, blank) = (varied(device, shape.0)?, || Ok(Vector::zeros(device, shape.0)?));
    let (lower, mat) = (Substitution::new(a.view().pattern(), true, false)?, described(c, a)?);
    let mut bad_row = Vector::from_slice(device, &[u64::MAX])?;
    let mut from_rust = |x: &mut Vector<f64>| {
        let (b, x) =
            (Some(DenseView::new(shape, layout, &b)?), DenseViewMut::new(shape, layout, x)?);
        let (reading, bad_row) = (Reading::default(), bad_row.as_mut_slice());
        Ok(lower.run(a.view(), Operands { alpha: 1.0.into(), b, x, reading, bad_row })?)
    };
    // SAFETY: the arrays are those of a live matrix, and the vectors have its length.
    unsafe {
        let b = b.as_slice().as_ptr();
        call!(c, dcsrsv_analysis(PLAIN, m, nnz, c.descr, val, ptr, col, c.info, 1, 0, BUFFER))?;
        let through_c = |x: &mut Vector<f64>| {
            let x = x.as_mut_slice().as_mut_ptr();
            call!(
                c,
                dcsrsv_solve(PLAIN, m, nnz, &1.0, c.descr, val, ptr, col, c.info, b, x, 0, BUFFER)
            )
        };
        report("csrsv", race(device, blank, &mut from_rust, through_c)?);

        let vector = || made(|to| (api.create_dnvec_descr)(to, m.into(), b, DOUBLE));
        let (from, to) = (vector()?, vector()?);
        let through_c = |x: &mut Vector<f64>| {
            check("dnvec_set_values", (api.dnvec_set_values)(to, x.as_mut_slice().as_mut_ptr()))?;
            call!(c, spsv(PLAIN, &1.0, mat, from, to, DOUBLE, 0, COMPUTE, &mut 0, BUFFER))
        };
        report("spsv", race(device, blank, &mut from_rust, through_c)?);
        check("destroy_spmat_descr", (api.destroy_spmat_descr)(mat))?;
        [from, to]
            .into_iter()
            .try_for_each(|it| check("destroy_dnvec_descr", (api.destroy_dnvec_descr)(it)))
    }
}

pub fn square(c: &Session, a: &Csr<f64>, report: Report<'_>) -> Result {
    let (device, view, (m, _, nnz, ptr, col)) = (a.device(), a.view(), parts(a.view().pattern()));
    let (val, d, most) = (a.values().as_ptr(), c.descr, a.matmul(a)?.nnz());
    let blank = || Output::new(device, a.shape(), (1, 1), most);
    // SAFETY: the suite's rows are sorted, and the outputs have room for the product.
    unsafe {
        let from_rust = |out: &mut Output| {
            let factors = phases::Factors { a: view.pattern(), b: view.pattern(), d: None };
            phases::matmul_count(factors, out.count_output())?.wait()?;
            let product = phases::Product { alpha: 1.0.into(), a: view, b: view, addend: None };
            Ok(phases::matmul_fill(product, out.target())?)
        };
        call!(
            c,
            dcsrgemm_buffer_size(
                PLAIN,
                PLAIN,
                m,
                m,
                m,
                &1.0,
                d,
                nnz,
                ptr,
                col,
                d,
                nnz,
                ptr,
                col,
                null(),
                d,
                0,
                null(),
                null(),
                c.info,
                &mut 0
            )
        )?;
        let through_c = |out: &mut Output| {
            let (val_c, ptr_c, col_c) = out.pointers();
            call!(
                c,
                csrgemm_nnz(
                    PLAIN,
                    PLAIN,
                    m,
                    m,
                    m,
                    d,
                    nnz,
                    ptr,
                    col,
                    d,
                    nnz,
                    ptr,
                    col,
                    d,
                    0,
                    null(),
                    null(),
                    d,
                    ptr_c,
                    &mut 0,
                    c.info,
                    BUFFER
                )
            )?;
            call!(
                c,
                dcsrgemm(
                    PLAIN,
                    PLAIN,
                    m,
                    m,
                    m,
                    &1.0,
                    d,
                    nnz,
                    val,
                    ptr,
                    col,
                    d,
                    nnz,
                    val,
                    ptr,
                    col,
                    null(),
                    d,
                    0,
                    null(),
                    null(),
                    null(),
                    d,
                    val_c,
                    ptr_c,
                    col_c,
                    c.info,
                    BUFFER
                )
            )
        };
        report("csrgemm", race(device, blank, from_rust, through_c)?);
    }
    Ok(())
}
