//! `rocsparse_spmat_descr`: a sparse matrix, or a batch of them, for the generic routines. It has its own
//! analyses. Here is what all formats share; `formats.rs` has the functions of each.

use std::ffi::c_void;
use std::sync::atomic::AtomicBool;

use spargo::{Base, Dtype};
use spargo_dyn::Width;

use super::{Descr, Info};
use crate::argument::{Arg, Object, Out, non_null};
use crate::arrays::Extent;
use crate::enums::{Attribute, Format, IndexType, Raw};
use crate::export::functions;
use crate::status::{Result, Status, require};
use crate::stored::{Form, Stored};

pub struct SpMat {
    pub form: Form,
    /// In blocks, if it has them.
    pub shape: (usize, usize),
    pub nnz: usize,
    /// The offsets or COO's rows, the other indices, and the values.
    pub arrays: [*mut c_void; 3],
    pub index_types: [IndexType; 2],
    pub dtype: Dtype,
    pub descr: Descr,
    pub batch_count: i32,
    /// The items of each array from one member of the batch to the next.
    pub batch_strides: [usize; 3],
    pub info: Info,
    /// Whether the analyses in `info` are about these arrays. A stale one stays until the next
    /// replaces it, since freeing it would wait.
    pub has_plan: AtomicBool,
    pub has_triangles: AtomicBool,
}

impl SpMat {
    /// The pattern and the values of a member of the batch, if spargo has its index types.
    pub fn member(&self, member: usize) -> Result<(Stored, *mut c_void)> {
        let [outer, inner] = self.index_types.map(IndexType::dtype);
        let unknown =
            || Status::NotImplemented.because(format_args!("indices of {outer} and {inner}"));
        let width = Width::of([outer, inner]).ok_or_else(unknown)?;
        let (&Self { form, shape: (m, n), nnz, .. }, (rows, cols)) = (self, self.form.block());
        let fits = Width::fitting((m.saturating_mul(rows), n.saturating_mul(cols)), nnz) <= width;
        require!(fits, InvalidSize, "{m}×{n} with {nnz} entries is too large for its indices");
        let member = if self.batch_count > 1 { member } else { 0 };
        let bytes = [outer.bytes(), inner.bytes(), self.dtype.bytes()];
        let [outer, inner, values] = std::array::from_fn(|at| {
            self.arrays[at].wrapping_byte_add(member * self.batch_strides[at] * bytes[at])
        });
        let extent = Extent { shape: (m, n), nnz, base: self.descr.base };
        let arrays = [outer.expose_provenance(), inner.expose_provenance()];
        Ok((Stored { form, extent, width, arrays }, values))
    }

    /// A result's descriptor has its count before it has its arrays.
    pub fn check_arrays(&self, name: &str) -> Result {
        let has_all = self.nnz == 0 || self.arrays.iter().all(|array| !array.is_null());
        require!(has_all, InvalidPointer, "{name} has {} entries, but a null array", self.nnz);
        Ok(())
    }

    pub fn set_batch(&mut self, count: Arg<i32>, strides: [Arg<i64>; 3]) -> Result {
        require!(*count > 0, InvalidValue, "{} is {}", count.name, *count);
        for stride in strides {
            require!(*stride >= 0, InvalidValue, "{} is {}", stride.name, *stride);
        }
        (self.batch_count, self.batch_strides) = (*count, strides.map(|stride| *stride as usize));
        Ok(())
    }
}

functions! {
    fn rocsparse_destroy_spmat_descr(descr: Object<SpMat>) {
        non_null!(descr);
        drop(descr.value.take());
        Ok(())
    }

    fn rocsparse_spmat_get_size(descr: Object<SpMat>, rows: Out<i64>, cols: Out<i64>, nnz: Out<i64>) {
        let mat = descr.get()?;
        non_null!(rows, cols, nnz);
        rows.write(mat.shape.0 as i64)?;
        cols.write(mat.shape.1 as i64)?;
        nnz.write(mat.nnz as i64)
    }

    #[cfg(rocm6)]
    fn rocsparse_spmat_get_nnz(descr: Object<SpMat>, nnz: Out<i64>) {
        nnz.write(descr.get()?.nnz as i64)
    }

    #[cfg(rocm6)]
    fn rocsparse_spmat_set_nnz(descr: Object<SpMat>, nnz: i64) {
        let mat = descr.get_mut()?;
        (mat.nnz, mat.has_plan, mat.has_triangles) = (nnz.size()?, false.into(), false.into());
        Ok(())
    }

    fn rocsparse_spmat_get_format(descr: Object<SpMat>, format: Out<Raw<Format>>) {
        format.write(match descr.get()?.form {
            Form::Csr => Format::Csr,
            Form::Csc => Format::Csc,
            Form::Coo => Format::Coo,
            Form::Bsr(..) => Format::Bsr,
        })
    }

    fn rocsparse_spmat_get_index_base(descr: Object<SpMat>, base: Out<Raw<Base>>) {
        base.write(descr.get()?.descr.base)
    }

    fn rocsparse_spmat_get_values(descr: Object<SpMat>, values: Out<*mut c_void>)
    also rocsparse_const_spmat_get_values {
        values.write(descr.get()?.arrays[2])
    }

    fn rocsparse_spmat_set_values(descr: Object<SpMat>, values: *mut c_void) {
        non_null!(descr, values);
        descr.get_mut()?.arrays[2] = *values;
        Ok(())
    }

    fn rocsparse_spmat_get_strided_batch(descr: Object<SpMat>, count: Out<i32>) {
        count.write(descr.get()?.batch_count)
    }

    fn rocsparse_spmat_set_strided_batch(descr: Object<SpMat>, count: i32) {
        let mat = descr.get_mut()?;
        mat.set_batch(count, mat.batch_strides.map(|stride| Arg { name: "", value: stride as i64 }))
    }

    fn rocsparse_spmat_get_attribute(
        descr: Object<SpMat>, attribute: Raw<Attribute>, data: Out<i32>, data_size: usize,
    ) {
        let descr = &descr.get()?.descr;
        non_null!(data);
        let value = match attribute.known()? {
            Attribute::FillMode => Raw::from(descr.fill).0,
            Attribute::DiagType => Raw::from(descr.diagonal).0,
            Attribute::MatrixType => Raw::from(descr.structure).0,
            Attribute::StorageMode => Raw::from(descr.storage).0,
        };
        require!(*data_size == size_of::<i32>(), InvalidSize, "data_size is {}, not 4", *data_size);
        data.write(value)
    }

    fn rocsparse_spmat_set_attribute(
        descr: Object<SpMat>, attribute: Raw<Attribute>, data: *const c_void, data_size: usize,
    ) {
        let descr = &mut descr.get_mut()?.descr;
        non_null!(data);
        // SAFETY: the caller's promise.
        unsafe {
            match attribute.known()? {
                Attribute::FillMode => descr.fill = Arg::read(data, data_size)?,
                Attribute::DiagType => descr.diagonal = Arg::read(data, data_size)?,
                Attribute::MatrixType => descr.structure = Arg::read(data, data_size)?,
                Attribute::StorageMode => descr.storage = Arg::read(data, data_size)?,
            }
        }
        Ok(())
    }
}
