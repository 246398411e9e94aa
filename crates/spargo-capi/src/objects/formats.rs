//! The functions that make, read and change a `rocsparse_spmat_descr` of each format.

use std::ffi::c_void;

use spargo::{Base, Dtype, Layout};

use super::{Descr, Info, SpMat};
use crate::ROCM_6;
use crate::argument::{Arg, Object, Out, non_null};
use crate::enums::{IndexType, Raw};
use crate::export::functions;
use crate::status::{Result, require};
use crate::stored::Form;

type Array = *mut c_void;

/// Offsets may be null if there are no entries, unless they `are_needed`.
fn create(
    (descr, form, are_needed): (Arg<Out<Object<SpMat>>>, Result<Form>, bool),
    [rows, cols, nnz]: [Arg<i64>; 3],
    [outer, inner, val]: [Arg<Array>; 3],
    [outer_type, inner_type]: [Arg<Raw<IndexType>>; 2],
    (base, data_type): (Arg<Raw<Base>>, Arg<Raw<Dtype>>),
) -> Result {
    non_null!(descr);
    let (form, index_types) = (form?, [outer_type.known()?, inner_type.known()?]);
    let (base, dtype) = (base.known()?, data_type.known()?);
    let (shape, nnz) = ((rows.size()?, cols.size()?), nnz.size()?);
    require!(nnz <= shape.0.saturating_mul(shape.1), InvalidSize, "nnz is more than rows·cols");
    if nnz > 0 {
        non_null!(outer, inner, val);
    } else if are_needed {
        non_null!(outer);
    }
    descr.create(SpMat {
        form,
        shape,
        nnz,
        arrays: [*outer, *inner, *val],
        index_types,
        dtype,
        descr: Descr { base, ..Descr::NEW },
        batch_count: 1,
        batch_strides: [0; 3],
        info: Info::default(),
        has_plan: false.into(),
        has_triangles: false.into(),
    })
}

fn get<const TYPES: usize>(
    mat: &SpMat,
    sizes: [Arg<Out<i64>>; 3],
    arrays: [Arg<Out<Array>>; 3],
    index_types: [Arg<Out<Raw<IndexType>>>; TYPES],
    base: Arg<Out<Raw<Base>>>,
    data_type: Arg<Out<Raw<Dtype>>>,
) -> Result {
    non_null!(sizes[0], sizes[1], sizes[2], arrays[0], arrays[1], arrays[2]);
    non_null!(index_types[0], index_types[TYPES - 1], base, data_type);
    let known = [mat.shape.0, mat.shape.1, mat.nnz];
    sizes.into_iter().zip(known).try_for_each(|(to, size)| to.write(size as i64))?;
    arrays.into_iter().zip(mat.arrays).try_for_each(|(to, array)| to.write(array))?;
    index_types.into_iter().zip(mat.index_types).try_for_each(|(to, it)| to.write(it))?;
    base.write(mat.descr.base)?;
    data_type.write(mat.dtype)
}

/// Exports functions that differ only in their names, since the descriptor knows its format.
macro_rules! alike {
    ($($(#[$only:meta])* $name:ident),+: $parameters:tt $body:block) => {
        functions! { $($(#[$only])* fn $name $parameters $body)+ }
    };
}

functions! {
    fn rocsparse_create_csr_descr(
        descr: Out<Object<SpMat>>, rows: i64, cols: i64, nnz: i64, ptr: Array, col: Array, val: Array,
        ptr_type: Raw<IndexType>, col_type: Raw<IndexType>, base: Raw<Base>, data_type: Raw<Dtype>,
    ) also rocsparse_create_const_csr_descr {
        let what = (descr, Ok(Form::Csr), ROCM_6 && *rows > 0);
        create(what, [rows, cols, nnz], [ptr, col, val], [ptr_type, col_type], (base, data_type))
    }

    // hipSPARSE 6 calls this in place of the last. No header declares it.
    #[cfg(rocm6)]
    fn rocsparse_create_csr_descr_SWDEV_453599(
        descr: Out<Object<SpMat>>, rows: i64, cols: i64, nnz: i64, ptr: Array, col: Array, val: Array,
        ptr_type: Raw<IndexType>, col_type: Raw<IndexType>, base: Raw<Base>, data_type: Raw<Dtype>,
    ) {
        let what = (descr, Ok(Form::Csr), false);
        create(what, [rows, cols, nnz], [ptr, col, val], [ptr_type, col_type], (base, data_type))
    }

    fn rocsparse_create_csc_descr(
        descr: Out<Object<SpMat>>, rows: i64, cols: i64, nnz: i64, ptr: Array, row: Array, val: Array,
        ptr_type: Raw<IndexType>, row_type: Raw<IndexType>, base: Raw<Base>, data_type: Raw<Dtype>,
    ) also rocsparse_create_const_csc_descr {
        let what = (descr, Ok(Form::Csc), *cols > 0);
        create(what, [rows, cols, nnz], [ptr, row, val], [ptr_type, row_type], (base, data_type))
    }

    fn rocsparse_create_coo_descr(
        descr: Out<Object<SpMat>>, rows: i64, cols: i64, nnz: i64, row: Array, col: Array, val: Array,
        index_type: Raw<IndexType>, base: Raw<Base>, data_type: Raw<Dtype>,
    ) also rocsparse_create_const_coo_descr {
        let what = (descr, Ok(Form::Coo), false);
        create(what, [rows, cols, nnz], [row, col, val], [index_type; 2], (base, data_type))
    }

    fn rocsparse_create_bsr_descr(
        descr: Out<Object<SpMat>>, mb: i64, nb: i64, nnzb: i64, dir: Raw<Layout>, dim: i64,
        ptr: Array, col: Array, val: Array,
        ptr_type: Raw<IndexType>, col_type: Raw<IndexType>, base: Raw<Base>, data_type: Raw<Dtype>,
    ) also rocsparse_create_const_bsr_descr {
        let side = if ROCM_6 { dim.positive() } else { dim.size() };
        let form = dir.known().and_then(|layout| side.map(|side| Form::Bsr((side, side), layout)));
        let what = (descr, form, ROCM_6 && *mb > 0);
        create(what, [mb, nb, nnzb], [ptr, col, val], [ptr_type, col_type], (base, data_type))
    }

    fn rocsparse_coo_get(
        descr: Object<SpMat>, rows: Out<i64>, cols: Out<i64>, nnz: Out<i64>,
        row: Out<Array>, col: Out<Array>, val: Out<Array>,
        index_type: Out<Raw<IndexType>>, base: Out<Raw<Base>>, data_type: Out<Raw<Dtype>>,
    ) also rocsparse_const_coo_get {
        get(descr.get()?, [rows, cols, nnz], [row, col, val], [index_type], base, data_type)
    }

    fn rocsparse_coo_set_strided_batch(descr: Object<SpMat>, count: i32, stride: i64) {
        descr.get_mut()?.set_batch(count, [stride; 3])
    }
}

alike! {
    rocsparse_csr_get, #[cfg(rocm6)] rocsparse_const_csr_get,
    #[cfg(rocm6)] rocsparse_csc_get, #[cfg(rocm6)] rocsparse_const_csc_get:
    (
        descr: Object<SpMat>, rows: Out<i64>, cols: Out<i64>, nnz: Out<i64>,
        ptr: Out<Array>, indices: Out<Array>, val: Out<Array>,
        ptr_type: Out<Raw<IndexType>>, index_type: Out<Raw<IndexType>>,
        base: Out<Raw<Base>>, data_type: Out<Raw<Dtype>>,
    ) {
        let types = [ptr_type, index_type];
        get(descr.get()?, [rows, cols, nnz], [ptr, indices, val], types, base, data_type)
    }
}

alike! {
    #[cfg(rocm6)] rocsparse_bsr_get, #[cfg(rocm6)] rocsparse_const_bsr_get:
    (
        descr: Object<SpMat>, mb: Out<i64>, nb: Out<i64>, nnzb: Out<i64>,
        dir: Out<Raw<Layout>>, dim: Out<i64>, ptr: Out<Array>, col: Out<Array>, val: Out<Array>,
        ptr_type: Out<Raw<IndexType>>, col_type: Out<Raw<IndexType>>,
        base: Out<Raw<Base>>, data_type: Out<Raw<Dtype>>,
    ) {
        let mat = descr.get()?;
        non_null!(dir, dim);
        get(mat, [mb, nb, nnzb], [ptr, col, val], [ptr_type, col_type], base, data_type)?;
        dir.write(if let Form::Bsr(_, layout) = mat.form { layout } else { Layout::RowMajor })?;
        dim.write(mat.form.block().0 as i64)
    }
}

alike! {
    rocsparse_csr_set_pointers, rocsparse_csc_set_pointers,
    rocsparse_coo_set_pointers, rocsparse_bsr_set_pointers:
    (descr: Object<SpMat>, ptr: Array, indices: Array, val: Array) {
        let mat = descr.get_mut()?;
        // ROCm 6 takes the null arrays of a result that has turned out empty.
        if !ROCM_6 || mat.nnz > 0 {
            non_null!(ptr, indices, val);
        } else if mat.form != Form::Coo {
            non_null!(ptr);
        }
        (mat.arrays, mat.has_plan, mat.has_triangles) = ([*ptr, *indices, *val], false.into(), false.into());
        Ok(())
    }
}

alike! {
    rocsparse_csr_set_strided_batch, rocsparse_csc_set_strided_batch:
    (descr: Object<SpMat>, count: i32, ptr_stride: i64, entry_stride: i64) {
        descr.get_mut()?.set_batch(count, [ptr_stride, entry_stride, entry_stride])
    }
}
