//! Where work is queued, and how it is ordered with that of other libraries.
//!
//! A card's matrices live on its default stream, which is never destroyed and which CuPy and PyTorch
//! use unless told otherwise. Products and graph layers run on the caller's stream. All other work goes
//! to the default one, which waits for the caller's before the call and is waited for after it.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::collections::VecDeque;
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;
use spargo::{Device, Error};
use spargo_gpu::driver::Handle;
use spargo_gpu::{Gpu, UntimedEvent};

use crate::error::raise;

/// The named device, on its default stream.
pub fn open(name: &str) -> PyResult<Device> {
    let device: Device = name.parse().map_err(raise)?;
    // SAFETY: the default stream lasts as long as the card's context.
    Ok(unsafe { device.with_stream(ptr::null_mut()) })
}

/// The number of a card among those of its vendor.
pub fn ordinal(gpu: &Gpu) -> i32 {
    let (_, number) = gpu.info().label.split_once(':').expect("cards are named vendor:N");
    number.parse().expect("cards are named vendor:N")
}

/// Runs `work` on `device` without the GIL, in order with the caller's current streams.
pub fn run<R: Send>(
    py: Python<'_>,
    device: &Device,
    work: impl FnOnce() -> spargo::Result<R> + Send,
) -> PyResult<R> {
    let Some(gpu) = device.as_gpu() else { return py.detach(work).map_err(raise) };
    let others = current_streams(py, gpu)?;
    if is_any_capturing(&others) {
        let cause = "only products and graph layers can be captured, on operands that need no copy";
        return Err(raise(Error::invalid_argument("capture", cause.into())));
    }
    let result = py.detach(|| {
        others.iter().try_for_each(|other| gpu.follow(other))?;
        // Work that fails may have queued some of its steps.
        let result = work();
        others.iter().try_for_each(|other| other.follow(gpu))?;
        result
    });
    caught_up().clear();
    release_finished();
    result.map_err(raise)
}

/// As [`run`], on the caller's `stream` of the card whose default stream is `home`. 0 is that one.
///
/// # Safety
///
/// The stream is live until this returns.
pub unsafe fn run_on<R: Send>(
    py: Python<'_>,
    home: &Device,
    stream: usize,
    work: impl FnOnce(&Device) -> spargo::Result<R> + Send,
) -> PyResult<R> {
    let Some(gpu) = home.as_gpu() else { return py.detach(|| work(home)).map_err(raise) };
    // SAFETY: the caller vouches for the stream.
    let Some(other) = (unsafe { other_stream(gpu, stream) }) else {
        let result = py.detach(|| work(home));
        caught_up().clear();
        release_finished();
        return result.map_err(raise);
    };
    let (device, name) = (Device::from(other.clone()), (ordinal(gpu), stream));
    // No event may cross into a capture or out of it. The graph's owner keeps the matrix and the arrays.
    if is_any_capturing(std::slice::from_ref(&other)) {
        return py.detach(|| work(&device)).map_err(raise);
    }
    if !caught_up().contains(&name) {
        other.follow(gpu).map_err(raise)?;
        let mut streams = caught_up();
        streams.truncate(REMEMBERED_STREAMS - 1);
        streams.insert(0, name);
    }
    let result = py.detach(|| {
        let result = work(&device);
        // What the work reads is freed in the order of the default stream.
        gpu.follow(&other)?;
        result
    });
    release_finished();
    result.map_err(raise)
}

/// As [`run_on`], unless the other library has yet another stream current, with which [`run`] orders it too.
///
/// # Safety
///
/// As for [`run_on`].
pub unsafe fn run_on_current<R: Send>(
    py: Python<'_>,
    home: &Device,
    stream: usize,
    work: impl FnOnce(&Device) -> spargo::Result<R> + Send,
) -> PyResult<R> {
    if let Some(gpu) = home.as_gpu().filter(|_| stream > 1)
        && current_streams(py, gpu)?.iter().all(|other| other.stream().0 == stream)
    {
        // SAFETY: the caller vouches for the stream.
        return unsafe { run_on(py, home, stream, work) };
    }
    run(py, home, || work(home))
}

const REMEMBERED_STREAMS: usize = 64;

/// The cards and streams that already follow all our work on the default stream. They need not wait for it
/// again, and so not for each other. It is locked only under the GIL.
fn caught_up() -> MutexGuard<'static, Vec<(i32, usize)>> {
    static CAUGHT_UP: Mutex<Vec<(i32, usize)>> = Mutex::new(Vec::new());
    CAUGHT_UP.lock().unwrap_or_else(PoisonError::into_inner)
}

thread_local! {
    /// Whether this thread's latest call that could have been captured was.
    static WAS_CAPTURING: Cell<bool> = const { Cell::new(false) };
}

fn is_any_capturing(streams: &[Gpu]) -> bool {
    // Only a lost card fails to answer, and then the work fails too.
    let is_capturing = streams.iter().any(|stream| stream.is_capturing().unwrap_or(false));
    WAS_CAPTURING.set(is_capturing);
    is_capturing
}

/// The streams other than the default that CuPy and PyTorch have current on this card and thread.
fn current_streams(py: Python<'_>, gpu: &Gpu) -> PyResult<Vec<Gpu>> {
    static MODULES: PyOnceLock<Py<PyDict>> = PyOnceLock::new();
    let (modules, card) = (MODULES.import(py, "sys", "modules")?, (ordinal(gpu),));

    let mut handles = Vec::new();
    if let Some(cuda) = modules.get_item(intern!(py, "cupy.cuda"))? {
        let stream = cuda.call_method1(intern!(py, "get_current_stream"), card)?;
        handles.push(stream.getattr(intern!(py, "ptr"))?.extract()?);
    }
    if let Some(cuda) = modules.get_item(intern!(py, "torch.cuda"))?
        && cuda.call_method0(intern!(py, "is_initialized"))?.is_truthy()?
    {
        // The public way builds an object, which takes as long as launching a product.
        let quick = (modules.get_item(intern!(py, "torch._C"))?)
            .and_then(|native| native.getattr(intern!(py, "_cuda_getCurrentRawStream")).ok());
        let handle = match quick {
            Some(raw_stream) => raw_stream.call1(card)?,
            None => cuda.call_method1("current_stream", card)?.getattr("cuda_stream")?,
        };
        handles.push(handle.extract()?);
    }
    // SAFETY: a current stream is live until its thread, which is in this call, leaves it.
    Ok(handles.into_iter().filter_map(|handle| unsafe { other_stream(gpu, handle) }).collect())
}

/// The stream that DLPack or the CUDA array interface numbers so, unless it is the default one.
///
/// # Safety
///
/// It is a stream of this card, and outlives the result.
pub unsafe fn other_stream(gpu: &Gpu, handle: usize) -> Option<Gpu> {
    // CUDA's own handles for the legacy and per-thread default streams are the protocols' 1 and 2.
    // SAFETY: the caller vouches for the stream.
    (handle > 1).then(|| unsafe { gpu.with_stream(Handle(handle)) })
}

/// Another library's array that queued work may still use.
pub struct Borrowed {
    pub owner: Box<dyn Send + Sync>,
    pub address: usize,
    pub bytes: usize,
}

/// Oldest first. It is locked only under the GIL, so a fork never copies it locked.
static OUTSTANDING: Mutex<VecDeque<(UntimedEvent, Borrowed)>> = Mutex::new(VecDeque::new());

/// A host that runs ahead of the card waits rather than hold more than this share of its memory.
const LARGEST_SHARE: usize = 64;

fn outstanding() -> MutexGuard<'static, VecDeque<(UntimedEvent, Borrowed)>> {
    OUTSTANDING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps an array until a later call finds that the work queued so far has ended.
pub fn release_later(py: Python<'_>, gpu: &Gpu, borrowed: Borrowed) {
    if WAS_CAPTURING.get() && current_streams(py, gpu).is_ok_and(|them| is_any_capturing(&them)) {
        return;
    }
    // Only a lost card fails here, and it runs nothing more.
    let Ok(event) = gpu.record_untimed() else { return };
    let mut waiting = outstanding();
    let is_renewed = |(_, last): &(_, Borrowed)| {
        (last.address, last.bytes) == (borrowed.address, borrowed.bytes)
    };
    let superseded = if waiting.back().is_some_and(is_renewed) { waiting.pop_back() } else { None };
    waiting.push_back((event, borrowed));
    let held: usize = waiting.iter().map(|(_, borrowed)| borrowed.bytes).sum();
    // An owner may run any code when it is dropped, this function included.
    drop(waiting);
    drop(superseded);
    if held > gpu.info().memory_bytes / LARGEST_SHARE {
        let _ = py.detach(|| gpu.synchronize());
        release_finished();
    }
}

fn release_finished() {
    let mut waiting = outstanding();
    let count = waiting.iter().take_while(|(end, _)| end.has_passed().unwrap_or(true)).count();
    let finished: Vec<_> = waiting.drain(..count).map(|(_, borrowed)| borrowed.owner).collect();
    drop(waiting);
    drop(finished);
}
