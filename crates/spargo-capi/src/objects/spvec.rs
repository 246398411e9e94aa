//! `rocsparse_spvec_descr`: a sparse vector for the generic routines.

use std::ffi::c_void;

use spargo::{Base, Dtype};

use crate::argument::{Object, Out, non_null};
use crate::enums::{IndexType, Raw};
use crate::export::functions;
use crate::status::require;

#[derive(Clone, Copy)]
pub struct SpVec {
    pub size: usize,
    pub nnz: usize,
    pub indices: *mut c_void,
    pub values: *mut c_void,
    pub index_type: IndexType,
    pub base: Base,
    pub dtype: Dtype,
}

functions! {
    fn rocsparse_create_spvec_descr(
        descr: Out<Object<SpVec>>, size: i64, nnz: i64, indices: *mut c_void, values: *mut c_void,
        index_type: Raw<IndexType>, base: Raw<Base>, data_type: Raw<Dtype>,
    ) also rocsparse_create_const_spvec_descr {
        non_null!(descr);
        let (index_type, base, dtype) = (index_type.known()?, base.known()?, data_type.known()?);
        let (size, nnz) = (size.size()?, nnz.size()?);
        require!(nnz <= size, InvalidSize, "nnz is more than size");
        if nnz > 0 {
            non_null!(indices, values);
        }
        descr.create(SpVec { size, nnz, indices: *indices, values: *values, index_type, base, dtype })
    }

    fn rocsparse_destroy_spvec_descr(descr: Object<SpVec>) {
        non_null!(descr);
        drop(descr.value.take());
        Ok(())
    }

    fn rocsparse_spvec_get(
        descr: Object<SpVec>, size: Out<i64>, nnz: Out<i64>,
        indices: Out<*mut c_void>, values: Out<*mut c_void>,
        index_type: Out<Raw<IndexType>>, base: Out<Raw<Base>>, data_type: Out<Raw<Dtype>>,
    ) also rocsparse_const_spvec_get {
        let vector = descr.get()?;
        non_null!(size, nnz, indices, values, index_type, base, data_type);
        size.write(vector.size as i64)?;
        nnz.write(vector.nnz as i64)?;
        indices.write(vector.indices)?;
        values.write(vector.values)?;
        index_type.write(vector.index_type)?;
        base.write(vector.base)?;
        data_type.write(vector.dtype)
    }

    fn rocsparse_spvec_get_index_base(descr: Object<SpVec>, base: Out<Raw<Base>>) {
        base.write(descr.get()?.base)
    }

    fn rocsparse_spvec_get_values(descr: Object<SpVec>, values: Out<*mut c_void>)
    also rocsparse_const_spvec_get_values {
        values.write(descr.get()?.values)
    }

    fn rocsparse_spvec_set_values(descr: Object<SpVec>, values: *mut c_void) {
        non_null!(descr, values);
        descr.get_mut()?.values = *values;
        Ok(())
    }
}
