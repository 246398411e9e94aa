//! The shared library that cargo built, loaded as a C program would have it.

use std::env;
use std::ffi::c_void;
use std::ptr;

use spargo::Device;
use spargo_gpu::function_table;
use spargo_gpu::library::Library;

use crate::Result;

pub type Object = *mut c_void;
type Ints = *const i32;
type Reals = *const f64;

pub const PLAIN: i32 = 111;
pub const BY_ROWS: i32 = 0;
pub const NUMERIC: i32 = 1;
/// The library never touches a caller's buffer.
pub const BUFFER: Object = ptr::dangling_mut();

function_table! {
    pub struct Api {
        fn create_handle(*mut Object) -> i32;
        fn set_stream(Object, Object) -> i32;
        fn create_mat_descr(*mut Object) -> i32;
        fn create_mat_info(*mut Object) -> i32;
        fn dcsrmv_analysis(Object, i32, i32, i32, i32, Object, Reals, Ints, Ints, Object) -> i32;
        fn dcsrmv(Object, i32, i32, i32, i32, Reals, Object, Reals, Ints, Ints, Object, Reals, Reals, *mut f64) -> i32;
        fn create_csr_descr(*mut Object, i64, i64, i64, Ints, Ints, Reals, i32, i32, i32, i32) -> i32;
        fn create_dnvec_descr(*mut Object, i64, Reals, i32) -> i32;
        fn dnvec_set_values(Object, *mut f64) -> i32;
        fn destroy_spmat_descr(Object) -> i32;
        fn destroy_dnvec_descr(Object) -> i32;
        fn spmv(Object, i32, Reals, Object, Object, Reals, Object, i32, i32, *mut usize, Object) -> i32;
        fn csrgeam_nnz(Object, i32, i32, Object, i32, Ints, Ints, Object, i32, Ints, Ints, Object, *mut i32, *mut i32) -> i32;
        fn dcsrgeam(Object, i32, i32, Reals, Object, i32, Reals, Ints, Ints, Reals, Object, i32, Reals, Ints, Ints, Object, *mut f64, Ints, *mut i32) -> i32;
        fn dprune_csr2csr_nnz(Object, i32, i32, i32, Object, Reals, Ints, Ints, Reals, Object, *mut i32, *mut i32, Object) -> i32;
        fn dprune_csr2csr(Object, i32, i32, i32, Object, Reals, Ints, Ints, Reals, Object, *mut f64, Ints, *mut i32, Object) -> i32;
        fn dprune_csr2csr_nnz_by_percentage(Object, i32, i32, i32, Object, Reals, Ints, Ints, f64, Object, *mut i32, *mut i32, Object, Object) -> i32;
        fn dprune_csr2csr_by_percentage(Object, i32, i32, i32, Object, Reals, Ints, Ints, f64, Object, *mut f64, Ints, *mut i32, Object, Object) -> i32;
        fn dcsr2csc(Object, i32, i32, i32, Reals, Ints, Ints, *mut f64, *mut i32, *mut i32, i32, i32, Object) -> i32;
        fn csr2gebsr_nnz(Object, i32, i32, i32, Object, Ints, Ints, Object, *mut i32, i32, i32, *mut i32, Object) -> i32;
        fn dcsr2gebsr(Object, i32, i32, i32, Object, Reals, Ints, Ints, Object, *mut f64, *mut i32, *mut i32, i32, i32, Object) -> i32;
        fn dgebsr2csr(Object, i32, i32, i32, Object, Reals, Ints, Ints, i32, i32, Object, *mut f64, *mut i32, *mut i32) -> i32;
        fn gebsr2gebsr_nnz(Object, i32, i32, i32, i32, Object, Ints, Ints, i32, i32, Object, *mut i32, i32, i32, *mut i32, Object) -> i32;
        fn dgebsr2gebsr(Object, i32, i32, i32, i32, Object, Reals, Ints, Ints, i32, i32, Object, *mut f64, *mut i32, *mut i32, i32, i32, Object) -> i32;
        fn create_dnmat_descr(*mut Object, i64, i64, i64, Reals, i32, i32) -> i32;
        fn dnmat_set_values(Object, *mut f64) -> i32;
        fn destroy_dnmat_descr(Object) -> i32;
        fn spmm(Object, i32, i32, Reals, Object, Object, Reals, Object, i32, i32, i32, *mut usize, Object) -> i32;
        fn spsv(Object, i32, Reals, Object, Object, Object, i32, i32, i32, *mut usize, Object) -> i32;
        fn dcsrsv_analysis(Object, i32, i32, i32, Object, Reals, Ints, Ints, Object, i32, i32, Object) -> i32;
        fn dcsrsv_solve(Object, i32, i32, i32, Reals, Object, Reals, Ints, Ints, Object, Reals, *mut f64, i32, Object) -> i32;
        fn dcsrgemm_buffer_size(Object, i32, i32, i32, i32, i32, Reals, Object, i32, Ints, Ints, Object, i32, Ints, Ints, Reals, Object, i32, Ints, Ints, Object, *mut usize) -> i32;
        fn csrgemm_nnz(Object, i32, i32, i32, i32, i32, Object, i32, Ints, Ints, Object, i32, Ints, Ints, Object, i32, Ints, Ints, Object, *mut i32, *mut i32, Object, Object) -> i32;
        fn dcsrgemm(Object, i32, i32, i32, i32, i32, Reals, Object, i32, Reals, Ints, Ints, Object, i32, Reals, Ints, Ints, Reals, Object, i32, Reals, Ints, Ints, Object, *mut f64, Ints, *mut i32, Object, Object) -> i32;
        fn dgebsrmv(Object, i32, i32, i32, i32, i32, Reals, Object, Reals, Ints, Ints, i32, i32, Reals, Reals, *mut f64) -> i32;
    }
}

/// The functions, and the objects that all calls share until the process ends.
pub struct Session {
    pub api: Api,
    pub handle: Object,
    pub descr: Object,
    pub info: Object,
}

/// Calls a routine with the session's handle, and names it if it fails.
macro_rules! call {
    ($session:expr, $routine:ident($($argument:expr),*)) => {
        $crate::library::check(stringify!($routine), ($session.api.$routine)($session.handle, $($argument),*))
    };
}
pub(crate) use call;

pub fn check(function: &str, status: i32) -> Result {
    if status == 0 {
        Ok(())
    } else {
        Err(format!("rocsparse_{function} gave status {status}").into())
    }
}

impl Session {
    /// `device` is the one that `SPARGO_DEVICE` gives the library. Both then queue on its stream.
    pub fn open(device: &Device) -> Result<Self> {
        let path = env::current_exe()?.with_file_name("librocsparse.so");
        let [mut handle, mut descr, mut info] = [ptr::null_mut(); 3];
        // SAFETY: the signatures are the header's, and the library stays loaded.
        unsafe {
            let library = Box::leak(Box::new(Library::new(path)?));
            let api = Api::bind(library, "rocsparse_").ok_or("the library lacks a function")?;
            check("create_handle", (api.create_handle)(&mut handle))?;
            check("set_stream", (api.set_stream)(handle, device.stream().unwrap_or_default()))?;
            check("create_mat_descr", (api.create_mat_descr)(&mut descr))?;
            check("create_mat_info", (api.create_mat_info)(&mut info))?;
            Ok(Self { api, handle, descr, info })
        }
    }
}
