//! Who owns an array's memory, and when it may be given back.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::Python;
use spargo::Device;

use crate::queue::{self, Borrowed};

/// What must happen before memory on a card is given back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    /// Nothing: it is next used on a stream that waits for ours.
    InOrder,
    /// Our queued work must end, since its owner may reuse it on any stream.
    AnyTime,
}

pub struct Memory {
    pub device: Device,
    borrowed: Option<Borrowed>,
    reuse: Reuse,
    exported: AtomicBool,
}

impl Memory {
    pub fn new(device: Device, borrowed: Borrowed, reuse: Reuse) -> Arc<Self> {
        Arc::new(Self { device, borrowed: Some(borrowed), reuse, exported: AtomicBool::new(false) })
    }

    /// Notes that another library has the address, and may queue work on streams unknown to us.
    pub fn export(&self) {
        self.exported.store(true, Ordering::Relaxed);
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let Some(gpu) = self.device.as_gpu() else { return };
        if *self.exported.get_mut() {
            // This is what `cudaFree` does. It fails only on a lost card, which runs nothing more.
            Python::try_attach(|py| py.detach(|| drop(gpu.synchronize_card())));
        } else if let Some(borrowed) = self.borrowed.take_if(|_| self.reuse == Reuse::AnyTime) {
            Python::try_attach(|py| queue::release_later(py, gpu, borrowed));
        }
    }
}
