//! cuSPARSE's block conversions and block products. It has two functions for some jobs, and each
//! one that applies takes part.

use std::ffi::c_int;
use std::ptr;

use anyhow::{Result, ensure};
use spargo::Layout;
use spargo_dyn::Matrix;
use spargo_gpu::function_table;

use super::editing::{Raw, Stage};
use super::{
    Aligned, BASE_ZERO, Cusparse, INDEX_32, Pointer as P, Status, address, data_type, letter,
};
use crate::clock::Contender;
use crate::plain::{Conversion, Peer, Plain};
use crate::reference::Reference;

/// `cusparseDirection_t`.
const BY_ROW: c_int = 0;
const BY_COLUMN: c_int = 1;
/// `cusparseOrder_t`.
const COLUMN_ORDER: c_int = 1;
const ROW_ORDER: c_int = 2;
const DEFAULT_ALGORITHM: c_int = 0;
const NOT_TRANSPOSED: c_int = 0;

function_table! {
    struct Untyped {
        fn Xcsr2bsrNnz(P, c_int, c_int, c_int, P, P, P, c_int, P, P, *mut c_int) -> Status;
        fn Xcsr2gebsrNnz(P, c_int, c_int, c_int, P, P, P, P, P, c_int, c_int, *mut c_int, P) -> Status;
        fn Xgebsr2gebsrNnz(P, c_int, c_int, c_int, c_int, P, P, P, c_int, c_int, P, P, c_int, c_int, *mut c_int, P) -> Status;
    }
}

function_table! {
    struct Typed {
        fn csr2bsr(P, c_int, c_int, c_int, P, P, P, P, c_int, P, P, P, P) -> Status;
        fn bsr2csr(P, c_int, c_int, c_int, P, P, P, P, c_int, P, P, P, P) -> Status;
        fn gebsr2csr(P, c_int, c_int, c_int, P, P, P, P, c_int, c_int, P, P, P, P) -> Status;
        fn csr2gebsr_bufferSize(P, c_int, c_int, c_int, P, P, P, P, c_int, c_int, *mut c_int) -> Status;
        fn csr2gebsr(P, c_int, c_int, c_int, P, P, P, P, P, P, P, P, c_int, c_int, P) -> Status;
        fn gebsr2gebsr_bufferSize(P, c_int, c_int, c_int, c_int, P, P, P, P, c_int, c_int, c_int, c_int, *mut c_int) -> Status;
        fn gebsr2gebsr(P, c_int, c_int, c_int, c_int, P, P, P, P, c_int, c_int, P, P, P, P, c_int, c_int, P) -> Status;
        fn bsrmv(P, c_int, c_int, c_int, c_int, c_int, P, P, P, P, P, c_int, P, P, P) -> Status;
    }
}

function_table! {
    struct Generic {
        fn CreateBsr(*mut P, i64, i64, i64, i64, i64, P, P, P, c_int, c_int, c_int, c_int, c_int) -> Status;
    }
}

// SAFETY (all): the tables follow cusparse.h, the inputs outlive the contenders, a peer owns its
// output and buffer, and nothing is filled in unless the count fits.
#[allow(clippy::undocumented_unsafe_blocks)]
impl Cusparse {
    /// Each way to convert a row-major matrix into one of the size of `result`.
    pub fn conversions<'a>(
        &'a self,
        a: &'a Matrix,
        conversion: Conversion,
        result: &'a Plain,
    ) -> impl Iterator<Item = Result<Peer<'a>>> {
        let has_square_form = match conversion {
            Conversion { from: Some(block), to: None }
            | Conversion { from: None, to: Some(block) } => block.0 == block.1,
            _ => false,
        };
        let forms = [false].into_iter().chain(has_square_form.then_some(true));
        forms.map(move |square| self.conversion(a, conversion, result, square))
    }

    fn conversion<'a>(
        &'a self,
        a: &'a Matrix,
        conversion: Conversion,
        result: &Plain,
        square: bool,
    ) -> Result<Peer<'a>> {
        let dtype = a.dtype();
        let (untyped, typed) =
            unsafe { (self.bind(Untyped::bind, "")?, self.bind(Typed::bind, letter(dtype))?) };
        let [from, to] = conversion.blocks();
        let [ra, ca, rc, cc] = [from.0, from.1, to.0, to.1].map(|side| side as c_int);
        let (Raw { rows: m, cols: n, nnz, values, offsets, columns }, h, d) =
            (a.into(), self.handle, self.general);
        self.peer(
            dtype,
            result.shape,
            (result.columns.len(), to.0 * to.1),
            move |c, stage| unsafe {
                let buffer = match stage {
                    Stage::Run(buffer) => buffer,
                    Stage::Measure(answer) => {
                        let mut bytes = 0;
                        self.check(match conversion {
                            Conversion { to: None, .. } => 0,
                            Conversion { from: None, .. } => (typed.csr2gebsr_bufferSize)(
                                h, BY_ROW, m, n, d, values, offsets, columns, rc, cc, &mut bytes,
                            ),
                            _ => (typed.gebsr2gebsr_bufferSize)(
                                h, BY_ROW, m, n, nnz, d, values, offsets, columns, ra, ca, rc, cc,
                                &mut bytes,
                            ),
                        })?;
                        answer.cast::<usize>().write(bytes.try_into()?);
                        return Ok(());
                    }
                };
                let mut found = c.nnz;
                self.check(match conversion {
                    Conversion { to: None, .. } => 0,
                    _ if square => (untyped.Xcsr2bsrNnz)(
                        h, BY_ROW, m, n, d, offsets, columns, rc, d, c.offsets, &mut found,
                    ),
                    Conversion { from: None, .. } => (untyped.Xcsr2gebsrNnz)(
                        h, BY_ROW, m, n, d, offsets, columns, d, c.offsets, rc, cc, &mut found,
                        buffer,
                    ),
                    _ => (untyped.Xgebsr2gebsrNnz)(
                        h, BY_ROW, m, n, nnz, d, offsets, columns, ra, ca, d, c.offsets, rc, cc,
                        &mut found, buffer,
                    ),
                })?;
                ensure!(found == c.nnz, "cuSPARSE counted {found} blocks, not {}", c.nnz);
                self.check(match conversion {
                    Conversion { to: None, .. } if square => (typed.bsr2csr)(
                        h, BY_ROW, m, n, d, values, offsets, columns, ra, d, c.values, c.offsets,
                        c.columns,
                    ),
                    Conversion { to: None, .. } => (typed.gebsr2csr)(
                        h, BY_ROW, m, n, d, values, offsets, columns, ra, ca, d, c.values,
                        c.offsets, c.columns,
                    ),
                    _ if square => (typed.csr2bsr)(
                        h, BY_ROW, m, n, d, values, offsets, columns, rc, d, c.values, c.offsets,
                        c.columns,
                    ),
                    Conversion { from: None, .. } => (typed.csr2gebsr)(
                        h, BY_ROW, m, n, d, values, offsets, columns, d, c.values, c.offsets,
                        c.columns, rc, cc, buffer,
                    ),
                    _ => (typed.gebsr2gebsr)(
                        h, BY_ROW, m, n, nnz, d, values, offsets, columns, ra, ca, d, c.values,
                        c.offsets, c.columns, rc, cc, buffer,
                    ),
                })
            },
        )
    }

    /// y = A·x by `bsrmv` and by `SpMV`, as far as this version takes the block.
    pub fn block_products<'a>(
        &'a self,
        a: &'a Matrix,
        vectors: &'a Reference,
    ) -> impl Iterator<Item = Contender<'a>> {
        let ways = [self.bsrmv(a, vectors), self.generic_block_product(a, vectors)];
        ways.into_iter().flatten().filter_map(|mut product| product().is_ok().then_some(product))
    }

    fn bsrmv<'a>(&'a self, a: &'a Matrix, vectors: &'a Reference) -> Result<Contender<'a>> {
        let (dtype, ((side, width), layout)) = (a.dtype(), a.format().block());
        ensure!(side == width, "bsrmv takes square blocks");
        let api = unsafe { self.bind(Typed::bind, letter(dtype)) }?;
        let direction = if layout == Layout::RowMajor { BY_ROW } else { BY_COLUMN };
        let (a, x, y) =
            (Raw::from(a), address(vectors.x.as_slice()), address(vectors.y.borrow().as_slice()));
        Ok(Box::new(move || {
            let scalars = [1.0, 0.0].map(|real| Aligned::new(dtype, real));
            let [alpha, beta] = scalars.each_ref().map(Aligned::pointer);
            self.check(unsafe {
                (api.bsrmv)(
                    self.handle,
                    direction,
                    NOT_TRANSPOSED,
                    a.rows,
                    a.cols,
                    a.nnz,
                    alpha,
                    self.general,
                    a.values,
                    a.offsets,
                    a.columns,
                    side as c_int,
                    x,
                    beta,
                    y,
                )
            })
        }))
    }

    fn generic_block_product<'a>(
        &'a self,
        a: &'a Matrix,
        vectors: &'a Reference,
    ) -> Result<Contender<'a>> {
        let api = unsafe { self.bind(Generic::bind, "") }?;
        let (dtype, ((height, width), layout)) = (a.dtype(), a.format().block());
        let order = if layout == Layout::RowMajor { ROW_ORDER } else { COLUMN_ORDER };
        let (a, mut raw) = (Raw::from(a), ptr::null_mut());
        self.check(unsafe {
            (api.CreateBsr)(
                &mut raw,
                a.rows.into(),
                a.cols.into(),
                a.nnz.into(),
                height as i64,
                width as i64,
                a.offsets,
                a.columns,
                a.values,
                INDEX_32,
                INDEX_32,
                BASE_ZERO,
                data_type(dtype),
                order,
            )
        })?;
        unsafe { self.product(spargo::Op::None, raw, vectors, DEFAULT_ALGORITHM) }
    }
}
