//! cuSPARSE, loaded at run time as the benchmarks' peer. Nothing else calls it.
#![allow(unsafe_code)]

mod blocks;
mod dense_product;
mod editing;
mod product;

use std::ffi::{CStr, c_char, c_int, c_void};
use std::{fmt, ptr};

use anyhow::{Context, Result, bail};
use spargo::{Device, Dtype, Scalar, Slice};
use spargo_gpu::function_table;
use spargo_gpu::library::{Library, Search};

/// A handle, a descriptor, or an array on the card.
type Pointer = *mut c_void;
type Status = c_int;

const INDEX_32: c_int = 2;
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

/// The `cudaDataType` of `T`.
fn data_type<T: Scalar>() -> c_int {
    match T::DTYPE {
        Dtype::F32 => 0,
        Dtype::F64 => 1,
        Dtype::C64 => 4,
        _ => 5,
    }
}

/// The letter for `T` in a function's name.
fn letter<T: Scalar>() -> &'static str {
    match T::DTYPE {
        Dtype::F32 => "S",
        Dtype::F64 => "D",
        Dtype::C64 => "C",
        _ => "Z",
    }
}

fn address<'a, T: bytemuck::Pod>(array: impl Into<Slice<'a, T>>) -> Pointer {
    array.into().as_ptr().cast_mut().cast()
}

/// A scalar for cuSPARSE to read. Its double complex type is aligned to 16 bytes, unlike Rust's.
#[repr(align(16))]
struct Aligned<T>(T);

impl<T> Aligned<T> {
    fn pointer(&self) -> Pointer {
        ptr::from_ref(&self.0).cast_mut().cast()
    }
}
