//! DLPack, in and out. The structs are those of `dlpack.h`, major version 1.

use std::ffi::{CStr, c_void};
use std::ptr::{self, NonNull};
use std::slice;

use pyo3::exceptions::PyBufferError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use spargo::Device;

use super::{Array, Layout, Reuse, dtype};
use crate::queue;

const CPU: i32 = 1;
const CUDA: i32 = 2;
const CUDA_HOST: i32 = 3;
const ROCM: i32 = 10;
const ROCM_HOST: i32 = 11;
const CUDA_MANAGED: i32 = 13;

const READ_ONLY: u64 = 1;
const IS_COPIED: u64 = 2;

#[repr(C)]
struct Tensor {
    data: *mut c_void,
    device_type: i32,
    device_id: i32,
    ndim: i32,
    code: u8,
    bits: u8,
    lanes: u16,
    shape: *const i64,
    /// In items. Null stands for packed.
    strides: *const i64,
    byte_offset: u64,
}

type Deleter<M> = Option<unsafe extern "C" fn(*mut M)>;

#[repr(C)]
struct Versioned {
    version: [u32; 2],
    context: *mut c_void,
    deleter: Deleter<Self>,
    flags: u64,
    tensor: Tensor,
}

#[repr(C)]
struct Legacy {
    tensor: Tensor,
    context: *mut c_void,
    deleter: Deleter<Self>,
}

/// What the two kinds of managed tensor share.
trait Managed: Sized + 'static {
    /// The capsule's name before and after a consumer takes it.
    const NAMES: [&CStr; 2];

    fn new(tensor: Tensor, flags: u64) -> PyResult<Self>;
    /// The tensor, and its flags if this kind has any.
    fn open(&self) -> PyResult<(&Tensor, Option<u64>)>;
    fn deleter(&self) -> Deleter<Self>;
}

impl Managed for Versioned {
    const NAMES: [&CStr; 2] = [c"dltensor_versioned", c"used_dltensor_versioned"];

    fn new(tensor: Tensor, flags: u64) -> PyResult<Self> {
        Ok(Self { version: [1, 0], context: ptr::null_mut(), deleter: Some(delete), flags, tensor })
    }

    fn open(&self) -> PyResult<(&Tensor, Option<u64>)> {
        match self.version[0] {
            1 => Ok((&self.tensor, Some(self.flags))),
            major => Err(PyBufferError::new_err(format!("DLPack {major} is not supported"))),
        }
    }

    fn deleter(&self) -> Deleter<Self> {
        self.deleter
    }
}

impl Managed for Legacy {
    const NAMES: [&CStr; 2] = [c"dltensor", c"used_dltensor"];

    fn new(tensor: Tensor, flags: u64) -> PyResult<Self> {
        if flags & READ_ONLY != 0 {
            return Err(PyBufferError::new_err("only DLPack 1 can pass a read-only array"));
        }
        Ok(Self { tensor, context: ptr::null_mut(), deleter: Some(delete) })
    }

    fn open(&self) -> PyResult<(&Tensor, Option<u64>)> {
        Ok((&self.tensor, None))
    }

    fn deleter(&self) -> Deleter<Self> {
        self.deleter
    }
}

/// A managed tensor that it is our duty to delete.
struct Taken<M: Managed>(NonNull<M>);

// SAFETY: the tensor is only read, and DLPack's deleters may be called from any thread.
unsafe impl<M: Managed> Send for Taken<M> {}
// SAFETY: a shared reference gives no access.
unsafe impl<M: Managed> Sync for Taken<M> {}

impl<M: Managed> Drop for Taken<M> {
    fn drop(&mut self) {
        // SAFETY: the tensor is live until this one call of its deleter.
        unsafe { self.0.as_ref().deleter().inspect(|delete| delete(self.0.as_ptr())) };
    }
}

/// A legacy capsule cannot say whether it may be written, so it may not unless `is_mutable`.
pub fn import(capsule: &Bound<'_, PyCapsule>, is_mutable: bool, reuse: Reuse) -> PyResult<Array> {
    if capsule.is_valid_checked(Some(Versioned::NAMES[0])) {
        take::<Versioned>(capsule, is_mutable, reuse)
    } else {
        take::<Legacy>(capsule, is_mutable, reuse)
    }
}

fn take<M: Managed>(
    capsule: &Bound<'_, PyCapsule>,
    is_mutable: bool,
    reuse: Reuse,
) -> PyResult<Array> {
    let managed = capsule.pointer_checked(Some(M::NAMES[0]))?.cast::<M>();
    // SAFETY: the capsule was just found valid, so this cannot fail, and the name is static.
    unsafe { ffi::PyCapsule_SetName(capsule.as_ptr(), M::NAMES[1].as_ptr()) };
    let owner = Taken(managed);
    // SAFETY: a capsule of this name holds such a tensor, which lives as long as `owner`.
    let (tensor, flags) = unsafe { managed.as_ref() }.open()?;
    // Writes to a copy would not reach the producer's array.
    let writable = flags.map_or(is_mutable, |flags| flags & (READ_ONLY | IS_COPIED) == 0);

    let dtype = dtype::from_dlpack(tensor.code, tensor.bits, tensor.lanes)?;
    let per_axis = |numbers: *const i64| {
        // SAFETY: a tensor's shape and strides, where it has them, have a number for each axis.
        (!numbers.is_null())
            .then(|| unsafe { slice::from_raw_parts(numbers, tensor.ndim as usize) })
    };
    let shape = per_axis(tensor.shape).unwrap_or_default().iter().map(|&extent| extent as usize);
    let address = tensor.data.expose_provenance() + tensor.byte_offset as usize;
    let mut layout = Layout { writable, ..Layout::packed(address, dtype, shape.collect()) };
    for (bytes, &items) in
        layout.strides.iter_mut().zip(per_axis(tensor.strides).unwrap_or_default())
    {
        *bytes = (items as isize).wrapping_mul(dtype.bytes() as isize);
    }
    if tensor.data.is_null() && layout.len() > 0 {
        return Err(PyBufferError::new_err("the array has items but no memory"));
    }
    let device = device_holding(tensor, &layout)?;
    // SAFETY: the producer keeps the memory until its deleter is called.
    Ok(unsafe { Array::new(device, layout, owner, reuse) })
}

fn device_holding(tensor: &Tensor, layout: &Layout) -> PyResult<Device> {
    match tensor.device_type {
        CPU | CUDA_HOST | ROCM_HOST => Ok(Device::cpu()),
        CUDA => queue::open(&format!("cuda:{}", tensor.device_id)),
        // Its number is 0 whichever card it was allocated for.
        CUDA_MANAGED => layout.cuda_card(),
        ROCM => queue::open(&format!("hip:{}", tensor.device_id)),
        other => Err(PyBufferError::new_err(format!("DLPack's device {other} is not supported"))),
    }
}

/// DLPack's type and number of a device.
pub fn device_of(device: &Device) -> (i32, i32) {
    match device.as_gpu() {
        None => (CPU, 0),
        Some(gpu) if gpu.info().label.starts_with("hip") => (ROCM, queue::ordinal(gpu)),
        Some(gpu) => (CUDA, queue::ordinal(gpu)),
    }
}

/// A managed tensor of ours, followed by all that it points to.
#[repr(C)]
struct Given<M> {
    managed: M,
    shape: Vec<i64>,
    strides: Vec<i64>,
    array: Array,
}

pub fn export<'py>(
    py: Python<'py>,
    array: &Array,
    versioned: bool,
    is_copy: bool,
) -> PyResult<Bound<'py, PyCapsule>> {
    let flags =
        if array.layout.writable { 0 } else { READ_ONLY } | if is_copy { IS_COPIED } else { 0 };
    if versioned { give::<Versioned>(py, array, flags) } else { give::<Legacy>(py, array, flags) }
}

fn give<'py, M: Managed>(
    py: Python<'py>,
    array: &Array,
    flags: u64,
) -> PyResult<Bound<'py, PyCapsule>> {
    let layout @ Layout { dtype, .. } = &array.layout;
    if layout.strides.iter().any(|stride| stride % dtype.bytes() as isize != 0) {
        return Err(PyBufferError::new_err("DLPack needs strides of whole items"));
    }
    let shape: Vec<_> = layout.shape.iter().map(|&extent| extent as i64).collect();
    let strides: Vec<_> =
        layout.strides.iter().map(|&bytes| bytes as i64 / dtype.bytes() as i64).collect();
    let (device_type, device_id) = device_of(array.device());
    let tensor = Tensor {
        data: ptr::with_exposed_provenance_mut(if layout.len() == 0 { 0 } else { layout.address }),
        device_type,
        device_id,
        ndim: shape.len() as i32,
        code: dtype::codes(*dtype).1,
        bits: 8 * dtype.bytes() as u8,
        lanes: 1,
        shape: shape.as_ptr(),
        strides: strides.as_ptr(),
        byte_offset: 0,
    };
    let given = Given { managed: M::new(tensor, flags)?, shape, strides, array: array.clone() };
    let pointer = NonNull::from(Box::leak(Box::new(given))).cast();
    // SAFETY: the pointer is to a managed tensor, which lives until its deleter is called.
    unsafe {
        PyCapsule::new_with_pointer_and_destructor(
            py,
            pointer,
            M::NAMES[0],
            Some(delete_unused::<M>),
        )
    }
}

/// PyTorch lets go of the GIL to free a tensor, even inside one of our calls, where pyo3 would
/// believe that it still had it. So this asks Python itself.
unsafe extern "C" fn delete<M>(managed: *mut M) {
    // SAFETY: `give` leaked a box that starts with this tensor, and a deleter is called once. The
    // GIL is taken only from a running interpreter; after that the process is ending.
    unsafe {
        if ffi::Py_IsInitialized() != 0 {
            let state = ffi::PyGILState_Ensure();
            drop(Box::from_raw(managed.cast::<Given<M>>()));
            ffi::PyGILState_Release(state);
        }
    }
}

/// A consumer renames the capsule, and so takes over the duty to delete.
unsafe extern "C" fn delete_unused<M: Managed>(capsule: *mut ffi::PyObject) {
    let name = M::NAMES[0].as_ptr();
    // SAFETY: Python passes a capsule from `give`, and one of this name still has its tensor.
    unsafe {
        if ffi::PyCapsule_IsValid(capsule, name) != 0 {
            delete(ffi::PyCapsule_GetPointer(capsule, name).cast::<M>());
        }
    }
}
