//! The caller's matrices in any format, brought to the compressed rows and the types that spargo takes.
//! What is so already is only borrowed.

use std::ffi::c_void;
use std::ptr;

use spargo::{Base, Dtype, Layout, Op};
use spargo_dyn::{Format, MatrixView, PatternView, Vector, Width, foreign};

use crate::arrays::{Extent, Input};
use crate::call::Call;
use crate::status::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Csr,
    Csc,
    /// With rows that ascend.
    Coo,
    Bsr((usize, usize), Layout),
}

impl Form {
    pub fn block(self) -> (usize, usize) {
        if let Self::Bsr(block, _) = self { block } else { (1, 1) }
    }
}

/// A pattern as the caller has it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stored {
    pub form: Form,
    /// In blocks, if it has them.
    pub extent: Extent,
    pub width: Width,
    /// The addresses of the offsets, or of COO's rows, and of the other indices.
    pub arrays: [usize; 2],
}

/// A pattern by compressed rows, which for CSC is that of the transpose. It holds what was made for it.
pub struct Rows {
    pub extent: Extent,
    width: Width,
    arrays: [usize; 2],
    made: Vec<Vector>,
}

/// op(A), as the products take it.
pub struct Operator {
    pub op: Op,
    pub rows: Rows,
    form: Form,
    pub values: *const c_void,
    _converted: Option<Vector>,
}

impl Stored {
    /// The matrix of a routine that takes its arrays one by one.
    pub fn new(form: Form, extent: Extent, Input { ptr, col, .. }: Input) -> Self {
        let arrays = [ptr.expose_provenance(), col.expose_provenance()];
        Self { form, extent, width: Width::I32, arrays }
    }

    pub fn pointers<T>(self) -> [*mut T; 2] {
        self.arrays.map(ptr::with_exposed_provenance_mut)
    }

    /// The numbers of rows and of columns.
    pub fn shape(self) -> (usize, usize) {
        let ((rows, cols), (height, width)) = (self.extent.shape, self.form.block());
        (rows * height, cols * width)
    }

    pub fn value_count(self) -> usize {
        let (height, width) = self.form.block();
        self.extent.nnz.saturating_mul(height * width)
    }

    /// Index types that every operation takes. There are fewer offsets to narrow than columns to widen.
    pub fn even_width(self) -> Width {
        match self.width {
            Width::I64I32 if self.extent.nnz < i32::MAX as usize => Width::I32,
            Width::I64I32 => Width::I64,
            even => even,
        }
    }

    /// The operation on [`rows`](Self::rows) that stands for this one, but for conjugating.
    pub fn by_rows(self, op: Op) -> Op {
        match (self.form, op) {
            (Form::Csc, Op::None) => Op::Transpose,
            (Form::Csc, _) => Op::None,
            _ => op,
        }
    }

    /// Neither array is used if there are no entries.
    pub unsafe fn rows(self, call: &Call<'_>, width: Width) -> Result<Rows> {
        let (Extent { shape: (m, n), nnz, base }, [outer, inner]) =
            (self.extent, self.pointers::<c_void>());
        let shape = if self.form == Form::Csc { (n, m) } else { (m, n) };
        if self.extent.has_no_entries() {
            return Rows::empty(call, shape, width);
        }
        let extent = Extent { shape, nnz, base };
        let mut rows = Rows { extent, width: self.width, arrays: self.arrays, made: Vec::new() };
        let (given, wanted) = (self.width.dtypes(), width.dtypes());
        // SAFETY: the caller's promise.
        unsafe {
            if self.form == Form::Coo {
                let mut offsets = call.room(given[0], m + 1)?;
                foreign::offsets_into(
                    call.array(given[0], outer, nnz),
                    base,
                    offsets.as_mut_slice(),
                )?;
                rows.replace(0, offsets);
            }
            if given[0] != wanted[0] {
                rows.replace(0, rows.pattern(call)?.offsets().cast(wanted[0])?);
            }
            if given[1] != wanted[1] {
                rows.replace(1, call.array(given[1], inner, nnz).cast(wanted[1])?);
            }
        }
        Ok(Rows { width, ..rows })
    }

    /// The values, which have the given type, are brought to the call's.
    pub unsafe fn operator(
        self,
        call: &Call<'_>,
        width: Width,
        op: Op,
        (dtype, values): (Dtype, *const c_void),
    ) -> Result<Operator> {
        let conjugate =
            self.form == Form::Csc && op == Op::ConjugateTranspose && dtype.is_complex();
        let op = self.by_rows(op);
        let (form, (height, length)) = (self.form, self.form.block());
        // SAFETY: the caller's promise.
        let rows = unsafe { self.rows(call, width) }?;
        // SAFETY: as above.
        let given = unsafe { call.array(dtype, values, rows.extent.nnz * height * length) };
        let converted = (conjugate || dtype != call.dtype())
            .then(|| foreign::converted(given, call.dtype(), conjugate))
            .transpose()?;
        let values = converted.as_ref().map_or(values, |copy| copy.as_slice().as_ptr());
        Ok(Operator { op, rows, form, values, _converted: converted })
    }
}

impl Rows {
    pub fn empty(call: &Call<'_>, shape: (usize, usize), width: Width) -> Result<Self> {
        let [offset, column] = width.dtypes();
        let arrays = [Vector::zeros(call.device(), offset, shape.0 + 1)?, call.room(column, 0)?];
        Ok(Self::owning(Extent { shape, nnz: 0, base: Base::Zero }, width, arrays))
    }

    pub fn owning(extent: Extent, width: Width, arrays: [Vector; 2]) -> Self {
        let addresses =
            arrays.each_ref().map(|array| array.as_slice().as_ptr().expose_provenance());
        Self { extent, width, arrays: addresses, made: arrays.into() }
    }

    fn replace(&mut self, which: usize, array: Vector) {
        self.arrays[which] = array.as_slice().as_ptr().expose_provenance();
        self.made.push(array);
    }

    /// These arrays as those of CSR or BSR. It must not outlive them.
    pub fn stored(&self, form: Form) -> Stored {
        Stored { form, extent: self.extent, width: self.width, arrays: self.arrays }
    }

    /// The offsets and the columns. They are 32-bit only if the width says so.
    pub fn pointers(&self) -> [*const i32; 2] {
        self.arrays.map(ptr::with_exposed_provenance)
    }

    pub unsafe fn pattern<'a>(&'a self, call: &Call<'a>) -> Result<PatternView<'a>> {
        let [ptr, col] = self.pointers();
        // SAFETY: the caller's promise, and what was made lives as long as this.
        unsafe { self.extent.pattern(&call.with_width(self.width), ptr, col) }
    }
}

impl Operator {
    pub unsafe fn view<'a>(&'a self, call: &Call<'a>) -> Result<MatrixView<'a>> {
        let (Extent { shape: (m, n), nnz, .. }, (height, width)) =
            (self.rows.extent, self.form.block());
        let format = match self.form {
            Form::Bsr(block, layout) => Format::Blocks(block, layout),
            _ => Format::GENERAL,
        };
        // SAFETY: the caller's promise, and what was made lives as long as this.
        let (pattern, values) =
            unsafe { (self.rows.pattern(call)?, call.values(self.values, nnz * height * width)) };
        Ok(MatrixView { shape: (m * height, n * width), format, pattern, values })
    }
}
