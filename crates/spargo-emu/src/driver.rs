//! The emulator as a driver. All work is done before the call that queues it returns.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use spargo_gpu::driver::Handle;
use spargo_gpu::{Address, Driver, Error, Grid, Heap, Info, Result, Source};

use crate::block::Block;
use crate::fiber::{Fiber, Staggered};
use crate::hooks::Launch;
use crate::memory::Memory;
use crate::module::{Kernel, Module};
use crate::shared::{self, Shared};
use crate::toolchain::Toolchain;
use crate::{Emulator, Order};

const MAX_THREADS: u32 = 1024;
/// The threads in a row of a grid, where HIP is emulated. Its own limit is 2³² − 1; with this one, the
/// tests' small launches are folded as its largest are.
const HIP_ROW_THREADS: u32 = 4096;

pub(crate) struct Card {
    emulator: Emulator,
    info: Info,
    toolchain: &'static Toolchain,
    opened: Instant,
    state: Mutex<State>,
}

/// Handles of modules and functions are positions in these lists.
#[derive(Default)]
struct State {
    memory: Memory,
    modules: Vec<Module>,
    functions: Vec<Function>,
    streams: usize,
    stacks: Vec<Staggered>,
}

struct Function {
    module: usize,
    name: String,
    kernel: Kernel,
}

impl Card {
    pub(crate) fn open(emulator: Emulator) -> Result<Self> {
        let Emulator { warp_width, order, memory_bytes, .. } = emulator;
        let order = if order == Order::Forward { "forward" } else { "reverse" };
        let info = Info {
            label: format!("emulator:{warp_width}-{order}"),
            name: "Emulator".into(),
            architecture: std::env::consts::ARCH.into(),
            warp_width,
            multiprocessors: 2,
            shared_bytes: shared::CAPACITY as u32,
            memory_bytes,
        };
        let toolchain = Toolchain::get()?;
        Ok(Self { emulator, info, toolchain, opened: Instant::now(), state: Mutex::default() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// # Safety
    ///
    /// The function's parameter has the size of `args`.
    unsafe fn run(
        &self,
        function: Handle,
        grid: Grid,
        args: &[u8],
    ) -> std::result::Result<(), String> {
        let State { memory, modules, functions, stacks, .. } = &mut *self.state();
        let Function { module, name, kernel } = &functions[function.0];
        let module = &modules[*module];
        let named = |what| format!("{}::{name} on {}: {what}", module.name, self.info.label);

        let bound = kernel.max_threads.min(MAX_THREADS);
        if !(1..=bound).contains(&grid.threads) {
            return Err(named(format!("{} threads, where it takes 1 to {bound}", grid.threads)));
        }
        let shared =
            Shared::new(grid.shared_bytes as usize, self.info.warp_width).map_err(named)?;
        for thread in stacks.len()..grid.threads as usize {
            stacks.push(Staggered::new(thread).map_err(|error| named(error.to_string()))?);
        }
        let is_hip = self.info.warp_width == 64;
        let [width, height] = if is_hip { grid.folded(HIP_ROW_THREADS) } else { [grid.blocks, 1] };
        let launch = &Launch {
            threads: grid.threads,
            blocks: [width, height],
            memory,
            image: module.image.clone(),
            shared: RefCell::new(shared),
            fault: RefCell::default(),
        };
        let fibers = (0..grid.threads)
            .zip(stacks)
            // SAFETY: the module stays loaded, and the caller vouches for `args`.
            .map(|(index, stack)| unsafe { Fiber::new(launch, kernel.entry, args, index, stack) })
            .collect();
        let (warp_width, order) = (self.info.warp_width as usize, self.emulator.order);
        let mut block = Block { launch, fibers, warp_width, order };

        for index in shuffled(width * height, order) {
            block.run(index).map_err(|fault| {
                named(format!("block {index}: {}", fault.report(|site| module.locate(site))))
            })?;
        }
        Ok(())
    }
}

/// The order of a grid's blocks. It is the same in every run, so that a failure repeats, and any
/// two blocks run one way round in forward order and the other way in reverse.
fn shuffled(blocks: u32, order: Order) -> Vec<u32> {
    let mut indices: Vec<u32> = (0..blocks).collect();
    fastrand::Rng::with_seed(blocks.into()).shuffle(&mut indices);
    if order == Order::Reverse {
        indices.reverse();
    }
    indices
}

impl State {
    /// The host's pointer to a range that `function` is about to touch, if it is allocated.
    fn range(&self, function: &'static str, address: Address, bytes: usize) -> Result<*mut u8> {
        let address = address as usize;
        if self.memory.holds(address, bytes) {
            return Ok(ptr::with_exposed_provenance_mut(address));
        }
        let message = format!("invalid {bytes} bytes at {}", self.memory.describe(address, []));
        Err(Error::Call { code: None, function, message })
    }
}

// Each copy and fill holds the lock from the check of its ranges to its end.
#[allow(unsafe_op_in_unsafe_fn)]
impl Driver for Card {
    fn info(&self) -> &Info {
        &self.info
    }

    fn create_stream(&self) -> Result<Handle> {
        let mut state = self.state();
        state.streams += 1;
        Ok(Handle(state.streams))
    }

    unsafe fn synchronize(&self, _: Handle) -> Result<()> {
        self.emulator.counters.waited();
        Ok(())
    }

    fn synchronize_card(&self) -> Result<()> {
        self.emulator.counters.waited();
        Ok(())
    }

    unsafe fn allocate(&self, bytes: usize, _: Heap, _: Handle) -> Result<Address> {
        let (mut state, counters) = (self.state(), &self.emulator.counters);
        let fits = bytes <= self.info.memory_bytes - counters.live_bytes();
        let Some(address) = fits.then(|| state.memory.allocate(bytes)).flatten() else {
            return Err(Error::OutOfMemory { device: self.info.label.clone(), bytes });
        };
        counters.allocated(bytes);
        Ok(address as Address)
    }

    unsafe fn free(&self, address: Address, _: usize, _: Heap, _: Handle) -> Result<()> {
        let memory = &mut self.state().memory;
        let bytes = memory.free(address as usize).ok_or_else(|| Error::Call {
            code: None,
            function: "free",
            message: format!("nothing starts at {}", memory.describe(address as usize, [])),
        })?;
        self.emulator.counters.freed(bytes);
        Ok(())
    }

    unsafe fn upload(&self, to: Address, from: &[u8], _: Handle) -> Result<()> {
        let state = self.state();
        state.range("upload", to, from.len())?.copy_from(from.as_ptr(), from.len());
        Ok(())
    }

    unsafe fn download(&self, to: &mut [u8], from: Address, _: Handle) -> Result<()> {
        let state = self.state();
        state.range("download", from, to.len())?.copy_to(to.as_mut_ptr(), to.len());
        Ok(())
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize, _: Handle) -> Result<()> {
        if to.abs_diff(from) < bytes as u64 {
            let message = format!("the {bytes} bytes at {from:#x} and at {to:#x} overlap");
            return Err(Error::Call { code: None, function: "copy", message });
        }
        let state = self.state();
        state.range("copy", to, bytes)?.copy_from(state.range("copy", from, bytes)?, bytes);
        Ok(())
    }

    unsafe fn fill(&self, to: Address, byte: u8, bytes: usize, _: Handle) -> Result<()> {
        let state = self.state();
        state.range("fill", to, bytes)?.write_bytes(byte, bytes);
        Ok(())
    }

    fn load(&self, source: &Source) -> Result<Handle> {
        (self.emulator.on_load)(source);
        let module = Module::load(self.toolchain, source, self.info.warp_width)?;
        let modules = &mut self.state().modules;
        modules.push(module);
        Ok(Handle(modules.len() - 1))
    }

    unsafe fn function(&self, Handle(module): Handle, name: &str) -> Result<Handle> {
        let State { modules, functions, .. } = &mut *self.state();
        let kernel = modules[module].kernel(name).ok_or_else(|| Error::Call {
            code: None,
            function: "function",
            message: format!("{} has no kernel {name}", modules[module].name),
        })?;
        functions.push(Function { module, name: name.into(), kernel });
        Ok(Handle(functions.len() - 1))
    }

    unsafe fn launch(&self, function: Handle, grid: Grid, args: &[u8], _: Handle) -> Result<()> {
        self.emulator.counters.launched();
        self.run(function, grid, args).map_err(|message| Error::Call {
            code: None,
            function: "launch",
            message,
        })
    }

    /// An event's handle is its time, in nanoseconds.
    unsafe fn record_event(&self, _: Handle) -> Result<Handle> {
        Ok(Handle(self.opened.elapsed().as_nanos() as usize))
    }

    unsafe fn seconds_between(&self, start: Handle, end: Handle) -> Result<f64> {
        self.emulator.counters.waited();
        Ok((end.0 as f64 - start.0 as f64) / 1e9)
    }

    unsafe fn record_untimed(&self, stream: Handle) -> Result<Handle> {
        self.record_event(stream)
    }

    unsafe fn follow_event(&self, _: Handle, _: Handle) -> Result<()> {
        Ok(())
    }

    unsafe fn has_passed(&self, _: Handle) -> Result<bool> {
        Ok(true)
    }

    unsafe fn destroy_event(&self, _: Handle) -> Result<()> {
        Ok(())
    }
}
