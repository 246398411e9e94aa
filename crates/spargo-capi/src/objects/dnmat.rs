//! `rocsparse_dnmat_descr`: a dense matrix, or a batch of them, for the generic routines.

use std::ffi::c_void;

use spargo::{Dtype, Layout, Op};

use crate::ROCM_6;
use crate::argument::{Arg, Object, Out, non_null};
use crate::enums::{Order, Raw};
use crate::export::functions;
use crate::frame::{Frame, layout_after};
use crate::status::{Result, require};

pub struct DnMat {
    pub shape: (usize, usize),
    leading: i64,
    values: *mut c_void,
    pub dtype: Dtype,
    order: Order,
    pub batch_count: i32,
    batch_stride: i64,
}

impl DnMat {
    /// One of the batch, such that `op` of it has this shape; as that, but unconjugated. The interface
    /// takes shapes from the sparse operand, whatever this descriptor says.
    pub fn frame(&self, op: Op, shape: (usize, usize), member: usize) -> Result<Frame> {
        let layout = if self.order == Order::Row { Layout::RowMajor } else { Layout::ColumnMajor };
        let skipped = if self.batch_count > 1 { member * self.batch_stride as usize } else { 0 };
        let values = self.values.wrapping_byte_add(skipped * self.dtype.bytes());
        let leading = Arg { name: "a leading dimension", value: self.leading };
        let frame = Frame::check(shape, layout_after(op, layout), leading, values)?;
        require!(frame.is_empty() || !self.values.is_null(), InvalidPointer, "values are null");
        Ok(frame)
    }
}

functions! {
    fn rocsparse_create_dnmat_descr(
        descr: Out<Object<DnMat>>, rows: i64, cols: i64, ld: i64, values: *mut c_void,
        data_type: Raw<Dtype>, order: Raw<Order>,
    ) also rocsparse_create_const_dnmat_descr {
        non_null!(descr);
        let (dtype, order, shape) = (data_type.known()?, order.known()?, (rows.size()?, cols.size()?));
        let least = if order == Order::Row { shape.1 } else { shape.0 }.max(1);
        require!(ld.size()? >= least || !ROCM_6, InvalidSize, "ld is {}, not {least}", *ld);
        if shape.0 > 0 && shape.1 > 0 && *ld > 0 {
            non_null!(values);
        }
        let (leading, values) = (*ld, *values);
        descr.create(DnMat { shape, leading, values, dtype, order, batch_count: 1, batch_stride: 0 })
    }

    fn rocsparse_destroy_dnmat_descr(descr: Object<DnMat>) {
        non_null!(descr);
        drop(descr.value.take());
        Ok(())
    }

    fn rocsparse_dnmat_get(
        descr: Object<DnMat>, rows: Out<i64>, cols: Out<i64>, ld: Out<i64>,
        values: Out<*mut c_void>, data_type: Out<Raw<Dtype>>, order: Out<Raw<Order>>,
    ) also rocsparse_const_dnmat_get {
        let mat = descr.get()?;
        non_null!(rows, cols, ld, values, data_type, order);
        rows.write(mat.shape.0 as i64)?;
        cols.write(mat.shape.1 as i64)?;
        ld.write(mat.leading)?;
        values.write(mat.values)?;
        data_type.write(mat.dtype)?;
        order.write(mat.order)
    }

    fn rocsparse_dnmat_get_values(descr: Object<DnMat>, values: Out<*mut c_void>)
    also rocsparse_const_dnmat_get_values {
        values.write(descr.get()?.values)
    }

    fn rocsparse_dnmat_set_values(descr: Object<DnMat>, values: *mut c_void) {
        non_null!(descr, values);
        descr.get_mut()?.values = *values;
        Ok(())
    }

    fn rocsparse_dnmat_get_strided_batch(descr: Object<DnMat>, count: Out<i32>, stride: Out<i64>) {
        let mat = descr.get()?;
        non_null!(count, stride);
        count.write(mat.batch_count)?;
        stride.write(mat.batch_stride)
    }

    fn rocsparse_dnmat_set_strided_batch(descr: Object<DnMat>, count: i32, stride: i64) {
        let (mat, count, stride) = (descr.get_mut()?, *count, *stride);
        let lines = if mat.order == Order::Row { mat.shape.0 } else { mat.shape.1 };
        let least = if count > 1 { mat.leading.saturating_mul(lines as i64) } else { 0 };
        require!(count > 0, InvalidValue, "count is {count}");
        require!(stride >= least, InvalidValue, "stride is {stride}, not {least}");
        (mat.batch_count, mat.batch_stride) = (count, stride);
        Ok(())
    }
}
