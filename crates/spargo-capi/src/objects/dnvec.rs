//! `rocsparse_dnvec_descr`: a dense vector for the generic routines.

use std::ffi::c_void;

use spargo::Dtype;

use crate::argument::{Object, Out, non_null};
use crate::enums::Raw;
use crate::export::functions;

pub struct DnVec {
    pub size: i64,
    pub values: *mut c_void,
    pub dtype: Dtype,
}

functions! {
    fn rocsparse_create_dnvec_descr(
        descr: Out<Object<DnVec>>,
        size: i64,
        values: *mut c_void,
        data_type: Raw<Dtype>,
    ) also rocsparse_create_const_dnvec_descr {
        non_null!(descr);
        let dtype = data_type.known()?;
        if size.size()? > 0 {
            non_null!(values);
        }
        descr.create(DnVec { size: *size, values: *values, dtype })
    }

    fn rocsparse_destroy_dnvec_descr(descr: Object<DnVec>) {
        non_null!(descr);
        drop(descr.value.take());
        Ok(())
    }

    fn rocsparse_dnvec_get(
        descr: Object<DnVec>,
        size: Out<i64>,
        values: Out<*mut c_void>,
        data_type: Out<Raw<Dtype>>,
    ) also rocsparse_const_dnvec_get {
        let vector = descr.get()?;
        non_null!(size, values, data_type);
        size.write(vector.size)?;
        values.write(vector.values)?;
        data_type.write(vector.dtype)
    }

    fn rocsparse_dnvec_get_values(descr: Object<DnVec>, values: Out<*mut c_void>)
    also rocsparse_const_dnvec_get_values {
        values.write(descr.get()?.values)
    }

    fn rocsparse_dnvec_set_values(descr: Object<DnVec>, values: *mut c_void) {
        non_null!(descr, values);
        descr.get_mut()?.values = *values;
        Ok(())
    }
}
