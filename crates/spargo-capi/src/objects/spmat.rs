//! `rocsparse_spmat_descr`: a CSR matrix for the generic product, with its own analysis.

use std::ffi::c_void;
use std::sync::atomic::AtomicBool;

use spargo::{Base, Dtype};

use super::{Descr, Info};
use crate::argument::{Arg, Object, Out, non_null};
use crate::enums::{Attribute, Enumeration, Format, IndexType, Raw};
use crate::export::functions;
use crate::status::{Result, require};

pub struct SpMat {
    pub rows: i64,
    pub cols: i64,
    pub nnz: i64,
    pub ptr: *mut c_void,
    pub col: *mut c_void,
    pub val: *mut c_void,
    /// The types of the offsets and of the columns.
    pub index_types: (IndexType, IndexType),
    pub dtype: Dtype,
    pub descr: Descr,
    pub info: Info,
    /// Whether `info` is about these arrays. A stale analysis stays until the next one replaces
    /// it, since freeing it would wait.
    pub analysed: AtomicBool,
}

functions! {
    fn rocsparse_create_csr_descr(
        descr: Out<Object<SpMat>>,
        rows: i64,
        cols: i64,
        nnz: i64,
        ptr: *mut c_void,
        col: *mut c_void,
        val: *mut c_void,
        ptr_type: Raw<IndexType>,
        col_type: Raw<IndexType>,
        base: Raw<Base>,
        data_type: Raw<Dtype>,
    ) {
        non_null!(descr);
        let index_types = (ptr_type.known()?, col_type.known()?);
        let (base, dtype) = (base.known()?, data_type.known()?);
        let positions = rows.size()?.saturating_mul(cols.size()?);
        require!(nnz.size()? <= positions, InvalidSize, "nnz is more than rows·cols");
        if *rows > 0 {
            non_null!(ptr);
        }
        if *nnz > 0 {
            non_null!(col, val);
        }
        descr.create(SpMat {
            rows: *rows,
            cols: *cols,
            nnz: *nnz,
            ptr: *ptr,
            col: *col,
            val: *val,
            index_types,
            dtype,
            descr: Descr { base, ..Descr::NEW },
            info: Info::default(),
            analysed: false.into(),
        })
    }

    fn rocsparse_destroy_spmat_descr(descr: Object<SpMat>) {
        non_null!(descr);
        drop(descr.value.take());
        Ok(())
    }

    fn rocsparse_csr_get(
        descr: Object<SpMat>,
        rows: Out<i64>,
        cols: Out<i64>,
        nnz: Out<i64>,
        ptr: Out<*mut c_void>,
        col: Out<*mut c_void>,
        val: Out<*mut c_void>,
        ptr_type: Out<Raw<IndexType>>,
        col_type: Out<Raw<IndexType>>,
        base: Out<Raw<Base>>,
        data_type: Out<Raw<Dtype>>,
    ) {
        let mat = descr.get()?;
        non_null!(rows, cols, nnz, ptr, col, val, ptr_type, col_type, base, data_type);
        rows.write(mat.rows)?;
        cols.write(mat.cols)?;
        nnz.write(mat.nnz)?;
        ptr.write(mat.ptr)?;
        col.write(mat.col)?;
        val.write(mat.val)?;
        ptr_type.write(mat.index_types.0)?;
        col_type.write(mat.index_types.1)?;
        base.write(mat.descr.base)?;
        data_type.write(mat.dtype)
    }

    fn rocsparse_csr_set_pointers(
        descr: Object<SpMat>,
        ptr: *mut c_void,
        col: *mut c_void,
        val: *mut c_void,
    ) {
        let mat = descr.get_mut()?;
        non_null!(ptr, col, val);
        (mat.ptr, mat.col, mat.val, mat.analysed) = (*ptr, *col, *val, false.into());
        Ok(())
    }

    fn rocsparse_spmat_get_size(descr: Object<SpMat>, rows: Out<i64>, cols: Out<i64>, nnz: Out<i64>) {
        let mat = descr.get()?;
        non_null!(rows, cols, nnz);
        rows.write(mat.rows)?;
        cols.write(mat.cols)?;
        nnz.write(mat.nnz)
    }

    fn rocsparse_spmat_get_format(descr: Object<SpMat>, format: Out<Raw<Format>>) {
        non_null!(descr);
        format.write(Format::Csr)
    }

    fn rocsparse_spmat_get_index_base(descr: Object<SpMat>, base: Out<Raw<Base>>) {
        base.write(descr.get()?.descr.base)
    }

    fn rocsparse_spmat_get_values(descr: Object<SpMat>, values: Out<*mut c_void>) {
        values.write(descr.get()?.val)
    }

    fn rocsparse_spmat_set_values(descr: Object<SpMat>, values: *mut c_void) {
        non_null!(descr, values);
        descr.get_mut()?.val = *values;
        Ok(())
    }

    fn rocsparse_spmat_get_attribute(
        descr: Object<SpMat>,
        attribute: Raw<Attribute>,
        data: Out<i32>,
        data_size: usize,
    ) {
        let descr = &descr.get()?.descr;
        non_null!(data);
        data.write(match checked(attribute, *data_size)? {
            Attribute::FillMode => Raw::from(descr.fill).0,
            Attribute::DiagType => Raw::from(descr.diagonal).0,
            Attribute::MatrixType => Raw::from(descr.structure).0,
            Attribute::StorageMode => Raw::from(descr.storage).0,
        })
    }

    fn rocsparse_spmat_set_attribute(
        descr: Object<SpMat>,
        attribute: Raw<Attribute>,
        data: *const c_void,
        data_size: usize,
    ) {
        let descr = &mut descr.get_mut()?.descr;
        non_null!(data);
        // SAFETY: the caller's promise, and the size has been checked.
        unsafe {
            match checked(attribute, *data_size)? {
                Attribute::FillMode => descr.fill = read(data)?,
                Attribute::DiagType => descr.diagonal = read(data)?,
                Attribute::MatrixType => descr.structure = read(data)?,
                Attribute::StorageMode => descr.storage = read(data)?,
            }
        }
        Ok(())
    }
}

fn checked(attribute: Arg<Raw<Attribute>>, data_size: usize) -> Result<Attribute> {
    let attribute = attribute.known()?;
    require!(data_size == size_of::<i32>(), InvalidSize, "data_size is {data_size}, not 4");
    Ok(attribute)
}

unsafe fn read<E: Enumeration>(data: Arg<*const c_void>) -> Result<E> {
    // SAFETY: the caller's promise.
    Arg { name: data.name, value: unsafe { data.cast::<Raw<E>>().read_unaligned() } }.known()
}
