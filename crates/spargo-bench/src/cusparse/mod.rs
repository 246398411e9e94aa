//! cuSPARSE, loaded at run time as the benchmarks' peer. Nothing else calls it.
#![allow(unsafe_code)]

mod blocks;
mod dense_product;
mod editing;
mod product;
mod sampled_product;
mod sliced;
mod sparse_product;
mod triangular;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::{fmt, ptr};

use anyhow::{Context, Result, bail};
use spargo::{Device, Dtype};
use spargo_dyn::{Slice, Vector};
use spargo_gpu::function_table;
use spargo_gpu::library::{Library, Search};

/// A handle, a descriptor, or an array on the card.
type Pointer = *mut c_void;
type Status = c_int;

const INDEX_32: c_int = 2;
const INDEX_64: c_int = 3;
const BASE_ZERO: c_int = 0;

function_table! {
    struct Core {
        fn Create(*mut Pointer) -> Status;
        fn CreateMatDescr(*mut Pointer) -> Status;
        fn GetVersion(Pointer, *mut c_int) -> Status;
        fn SetStream(Pointer, Pointer) -> Status;
        fn GetErrorString(Status) -> *const c_char;
    }
}

pub struct Cusparse {
    library: &'static Library,
    core: Core,
    handle: Pointer,
    /// The descriptor of a general matrix with base 0, which the older functions take.
    general: Pointer,
    version: c_int,
    device: Device,
}

impl Cusparse {
    /// Loads the library, on the device's stream. Only NVIDIA's cards have one.
    pub fn open(device: &Device) -> Result<Option<Self>> {
        let Some(stream) = device.stream().filter(|_| device.to_string().starts_with("cuda"))
        else {
            return Ok(None);
        };
        let search = Search { file: "libcusparse.so", majors: &[12], variable: "SPARGO_CUSPARSE" };
        let library =
            Box::leak(Box::new(search.open().next().with_context(|| search.failure())?.1));
        // This leaves the card's context current, which is how cuSPARSE finds it.
        device.synchronize()?;
        // SAFETY: the signatures are those of cusparse.h, and the library is never unloaded.
        unsafe {
            let core = Core::bind(library, "cusparse")
                .context("this cuSPARSE lacks its basic functions")?;
            let (mut handle, mut general, mut version) = (ptr::null_mut(), ptr::null_mut(), 0);
            core.check((core.CreateMatDescr)(&mut general))?;
            core.check((core.Create)(&mut handle))?;
            core.check((core.GetVersion)(handle, &mut version))?;
            core.check((core.SetStream)(handle, stream))?;
            Ok(Some(Self { library, core, handle, general, version, device: device.clone() }))
        }
    }

    fn check(&self, status: Status) -> Result<()> {
        self.core.check(status)
    }

    /// Room of the size that a function asked for.
    fn buffer(&self, bytes: usize) -> Result<Vector> {
        Ok(Vector::zeros(&self.device, Dtype::U8, bytes.max(1))?)
    }

    /// Binds a table of functions whose names go on from `cusparse` with `infix`.
    ///
    /// # Safety
    ///
    /// The table has the signatures of cusparse.h.
    unsafe fn bind<Table>(
        &self,
        bind: unsafe fn(&Library, &str) -> Option<Table>,
        infix: &str,
    ) -> Result<Table> {
        // SAFETY: the caller vouches for the signatures, and the library is never unloaded.
        unsafe { bind(self.library, &format!("cusparse{infix}")) }
            .with_context(|| format!("{self} lacks this operation"))
    }
}

impl Core {
    fn check(&self, status: Status) -> Result<()> {
        if status != 0 {
            // SAFETY: the library gives a static string for any status.
            let words = unsafe { CStr::from_ptr((self.GetErrorString)(status)) };
            bail!("cuSPARSE failed: {}", words.to_string_lossy());
        }
        Ok(())
    }
}

impl fmt::Display for Cusparse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "cuSPARSE {}.{}.{}",
            self.version / 1000,
            self.version / 100 % 10,
            self.version % 100
        )
    }
}

/// The `cudaDataType` of a scalar type.
fn data_type(dtype: Dtype) -> c_int {
    4 * c_int::from(dtype.is_complex()) + c_int::from(!dtype.is_single())
}

/// The letter for a scalar type in a function's name.
fn letter(dtype: Dtype) -> &'static str {
    [["S", "D"], ["C", "Z"]][usize::from(dtype.is_complex())][usize::from(!dtype.is_single())]
}

fn address(array: Slice<'_>) -> Pointer {
    array.as_ptr().cast_mut()
}

/// A real scalar for cuSPARSE to read as a `dtype`. Its double complex type is aligned to 16 bytes.
#[repr(align(16))]
struct Aligned([u8; 16]);

impl Aligned {
    fn new(dtype: Dtype, real: f64) -> Self {
        let mut bytes = [0; 16];
        match dtype.is_single() {
            true => bytes[..4].copy_from_slice(&(real as f32).to_ne_bytes()),
            false => bytes[..8].copy_from_slice(&real.to_ne_bytes()),
        }
        Self(bytes)
    }

    fn pointer(&self) -> Pointer {
        self.0.as_ptr().cast_mut().cast()
    }
}
