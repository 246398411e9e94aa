//! cuSPARSE's triangular solve, and its incomplete factorisations with their levels.

use std::cell::RefCell;
use std::ffi::c_int;
use std::ptr;

use anyhow::Result;
use spargo::Dtype;
use spargo_dyn::{Matrix, Vector};
use spargo_gpu::function_table;

use super::product::Descriptor;
use super::{Aligned, Cusparse, Pointer, Status, address, data_type, letter};
use crate::clock::Contender;

const PLAIN: c_int = 0;
const DEFAULT_ALGORITHM: c_int = 0;
const FILL_MODE: c_int = 0;
const DIAGONAL_TYPE: c_int = 1;
const USE_LEVELS: c_int = 1;

function_table! {
    struct Solving {
        fn CreateDnVec(*mut Pointer, i64, Pointer, c_int) -> Status;
        fn DestroyDnVec(Pointer) -> Status;
        fn DestroySpMat(Pointer) -> Status;
        fn SpMatSetAttribute(Pointer, c_int, Pointer, usize) -> Status;
        fn SpSV_createDescr(*mut Pointer) -> Status;
        fn SpSV_destroyDescr(Pointer) -> Status;
        fn SpSV_bufferSize(Pointer, c_int, Pointer, Pointer, Pointer, Pointer, c_int, c_int, Pointer, Pointer) -> Status;
        fn SpSV_analysis(Pointer, c_int, Pointer, Pointer, Pointer, Pointer, c_int, c_int, Pointer, Pointer) -> Status;
        fn SpSV_solve(Pointer, c_int, Pointer, Pointer, Pointer, Pointer, c_int, c_int, Pointer) -> Status;
    }
}

function_table! {
    struct Infos {
        fn CreateCsrilu02Info(*mut Pointer) -> Status;
        fn DestroyCsrilu02Info(Pointer) -> Status;
        fn CreateCsric02Info(*mut Pointer) -> Status;
        fn DestroyCsric02Info(Pointer) -> Status;
    }
}

function_table! {
    struct Factoring {
        fn csrilu02_bufferSize(Pointer, c_int, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, *mut c_int) -> Status;
        fn csrilu02_analysis(Pointer, c_int, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, c_int, Pointer) -> Status;
        fn csrilu02(Pointer, c_int, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, c_int, Pointer) -> Status;
        fn csric02_bufferSize(Pointer, c_int, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, *mut c_int) -> Status;
        fn csric02_analysis(Pointer, c_int, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, c_int, Pointer) -> Status;
        fn csric02(Pointer, c_int, c_int, Pointer, Pointer, Pointer, Pointer, Pointer, c_int, Pointer) -> Status;
    }
}

/// A triangle, b and x, with the buffer for an analysis.
pub struct Substitution<'a> {
    cusparse: &'a Cusparse,
    api: Solving,
    dtype: Dtype,
    operands: [Descriptor; 3],
    buffer: Vector,
}

type Stage = unsafe extern "C" fn(
    Pointer,
    c_int,
    Pointer,
    Pointer,
    Pointer,
    Pointer,
    c_int,
    c_int,
    Pointer,
    Pointer,
) -> Status;

impl Cusparse {
    /// Describes a solve with a triangle of A, from the first vector to the second.
    pub fn substitution<'a>(
        &'a self,
        a: &'a Matrix,
        (is_lower, is_unit): (bool, bool),
        vectors: [&'a RefCell<Vector>; 2],
    ) -> Result<Substitution<'a>> {
        // SAFETY: the signatures are those of cusparse.h, and the arrays outlive the result.
        unsafe {
            let (api, dtype) = (self.bind(Solving::bind, "")?, a.dtype());
            let matrix = Descriptor(self.describe(a)?, api.DestroySpMat);
            for (attribute, is_set) in [(FILL_MODE, !is_lower), (DIAGONAL_TYPE, is_unit)] {
                let mut value = c_int::from(is_set);
                self.check((api.SpMatSetAttribute)(
                    matrix.0,
                    attribute,
                    (&raw mut value).cast(),
                    size_of::<c_int>(),
                ))?;
            }
            let [b, x] = vectors.map(|vector| {
                let (mut raw, items) = (ptr::null_mut(), address(vector.borrow().as_slice()));
                self.check((api.CreateDnVec)(
                    &mut raw,
                    a.shape().0 as i64,
                    items,
                    data_type(dtype),
                ))?;
                anyhow::Ok(Descriptor(raw, api.DestroyDnVec))
            });
            let mut made = Substitution {
                cusparse: self,
                api,
                dtype,
                operands: [matrix, b?, x?],
                buffer: self.buffer(0)?,
            };
            made.buffer = self.buffer(made.sized()?.1)?;
            Ok(made)
        }
    }

    /// Analyses A's pattern, and gives the factorisation of `values` in place.
    pub fn factorisation<'a>(
        &'a self,
        a: &'a Matrix,
        values: &'a RefCell<Vector>,
        is_cholesky: bool,
    ) -> Result<Contender<'a>> {
        let (pattern, [m, nnz]) =
            (a.pattern().view(), [a.shape().0, a.nnz()].map(|count| count as c_int));
        let [val, row, col] =
            [values.borrow().as_slice(), pattern.offsets(), pattern.columns()].map(address);
        let (handle, general, mut raw, mut bytes) = (self.handle, self.general, ptr::null_mut(), 0);
        // SAFETY: the signatures are those of cusparse.h, and the arrays outlive the result.
        unsafe {
            let (infos, api) =
                (self.bind(Infos::bind, "")?, self.bind(Factoring::bind, letter(a.dtype()))?);
            let (create, destroy, size, analyse, factor) = match is_cholesky {
                true => (
                    infos.CreateCsric02Info,
                    infos.DestroyCsric02Info,
                    api.csric02_bufferSize,
                    api.csric02_analysis,
                    api.csric02,
                ),
                false => (
                    infos.CreateCsrilu02Info,
                    infos.DestroyCsrilu02Info,
                    api.csrilu02_bufferSize,
                    api.csrilu02_analysis,
                    api.csrilu02,
                ),
            };
            self.check(create(&mut raw))?;
            let info = Descriptor(raw, destroy);
            self.check(size(handle, m, nnz, general, val, row, col, info.0, &mut bytes))?;
            let buffer = self.buffer(bytes as usize)?;
            self.check(analyse(
                handle,
                m,
                nnz,
                general,
                val,
                row,
                col,
                info.0,
                USE_LEVELS,
                address(buffer.as_slice()),
            ))?;
            Ok(Box::new(move || {
                let (info, buffer) = (&info, address(buffer.as_slice()));
                self.check(factor(
                    handle, m, nnz, general, val, row, col, info.0, USE_LEVELS, buffer,
                ))
            }))
        }
    }
}

impl<'a> Substitution<'a> {
    pub fn into_analysis(self) -> Contender<'a> {
        Box::new(move || self.analysis().map(drop))
    }

    pub fn into_solve(self) -> Result<Contender<'a>> {
        let analysis = self.analysis()?;
        Ok(Box::new(move || {
            let (Self { cusparse, api, dtype, operands: [a, b, x], .. }, analysis) =
                (&self, &analysis);
            let (one, value) = (Aligned::new(*dtype, 1.0), data_type(*dtype));
            // SAFETY: the descriptors are live, and so is the buffer that holds the analysis.
            cusparse.check(unsafe {
                (api.SpSV_solve)(
                    cusparse.handle,
                    PLAIN,
                    one.pointer(),
                    a.0,
                    b.0,
                    x.0,
                    value,
                    DEFAULT_ALGORITHM,
                    analysis.0,
                )
            })
        }))
    }

    fn analysis(&self) -> Result<Descriptor> {
        let (descriptor, _) = self.sized()?;
        self.stage(self.api.SpSV_analysis, &descriptor, address(self.buffer.as_slice()))
            .map(|()| descriptor)
    }

    /// A new descriptor of an analysis, and the bytes that it needs.
    fn sized(&self) -> Result<(Descriptor, usize)> {
        let (mut raw, mut bytes) = (ptr::null_mut(), 0_usize);
        // SAFETY: this only writes the pointer.
        self.cusparse.check(unsafe { (self.api.SpSV_createDescr)(&mut raw) })?;
        let descriptor = Descriptor(raw, self.api.SpSV_destroyDescr);
        self.stage(self.api.SpSV_bufferSize, &descriptor, (&raw mut bytes).cast())?;
        Ok((descriptor, bytes))
    }

    fn stage(&self, stage: Stage, descriptor: &Descriptor, last: Pointer) -> Result<()> {
        let ([a, b, x], one, value) =
            (&self.operands, Aligned::new(self.dtype, 1.0), data_type(self.dtype));
        // SAFETY: the descriptors are live, and `last` is what this stage takes.
        self.cusparse.check(unsafe {
            stage(
                self.cusparse.handle,
                PLAIN,
                one.pointer(),
                a.0,
                b.0,
                x.0,
                value,
                DEFAULT_ALGORITHM,
                descriptor.0,
                last,
            )
        })
    }
}
