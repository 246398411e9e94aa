//! The emulator as a driver. All work is done before the call that queues it returns, and is then
//! checked for an order that a real card would also keep.
#![allow(unsafe_code)]

use std::collections::HashMap;
use std::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use spargo_gpu::driver::Handle;
use spargo_gpu::{Address, Driver, Error, Grid, Heap, Info, Result, Source};

use crate::grid::{self, Stacks};
use crate::hooks::Launch;
use crate::memory::Memory;
use crate::module::{Kernel, Module};
use crate::streams::{Clock, Streams};
use crate::toolchain::Toolchain;
use crate::{Emulator, Order, shared};

/// Handles below this name default streams.
const FIRST_HANDLE: usize = 16;
const MAX_THREADS: u32 = 1024;
/// The threads in a row of a grid, where HIP is emulated. Its own limit is 2³² − 1; with this one, the
/// tests' small launches are folded as its largest are.
const HIP_ROW_THREADS: u32 = 4096;

pub(crate) struct Card {
    emulator: Emulator,
    info: Info,
    toolchain: &'static Toolchain,
    state: Mutex<State>,
}

/// Handles of modules and functions are positions in these lists.
#[derive(Default)]
struct State {
    memory: Memory,
    modules: Vec<Module>,
    functions: Vec<Function>,
    streams: Streams,
    events: HashMap<usize, (Clock, Instant)>,
    /// How many streams and events have been made.
    handles: usize,
    stacks: Stacks,
    /// The failure of a free, which its caller cannot report. The next wait does.
    late_error: Option<Error>,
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
        Ok(Self { emulator, info, toolchain, state: Mutex::default() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The size of a function's parameter.
    pub(crate) fn args_bytes(&self, function: Handle) -> usize {
        self.state().functions[function.0].kernel.args_bytes as usize
    }

    /// Has the host wait for what `pass` lets it know.
    fn wait(&self, pass: impl FnOnce(&mut State)) -> Result<()> {
        self.emulator.counters.waited();
        let mut state = self.state();
        pass(&mut state);
        state.late_error.take().map_or(Ok(()), Err)
    }
}

fn failure(function: &'static str) -> impl Fn(String) -> Error {
    move |message| Error::Call { code: None, function, message }
}

impl State {
    fn new_handle(&mut self) -> Handle {
        self.handles += 1;
        Handle(FIRST_HANDLE + self.handles)
    }

    /// Queues a step of `function` that reads one range, if any, and writes another, if any.
    fn step(
        &mut self,
        function: &'static str,
        stream: Handle,
        ranges: [Option<Address>; 2],
        bytes: usize,
    ) -> Result<()> {
        let ranges = ranges
            .into_iter()
            .zip([false, true])
            .filter_map(|(address, writes)| Some((address? as usize, writes)));
        let invalid =
            ranges.filter(|&(address, writes)| !self.memory.touch(address, bytes, writes)).min();
        let step = self.streams.queue(stream.0);
        let settled = self.memory.settle(&self.streams, step);
        let invalid = invalid.map(|(address, _)| {
            format!("invalid {bytes} bytes at {}", self.memory.describe(address, []))
        });
        invalid.map_or(settled, Err).map_err(failure(function))
    }
}

fn pointer(address: Address) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

// Each copy and fill holds the lock from the check of its ranges to its end.
#[allow(unsafe_op_in_unsafe_fn)]
impl Driver for Card {
    fn info(&self) -> &Info {
        &self.info
    }

    fn create_stream(&self) -> Result<Handle> {
        Ok(self.state().new_handle())
    }

    unsafe fn is_capturing(&self, _: Handle) -> Result<bool> {
        Ok(self.emulator.capture.is_on())
    }

    unsafe fn synchronize(&self, stream: Handle) -> Result<()> {
        self.wait(|State { streams, .. }| streams.wait(&streams.now(stream.0)))
    }

    fn synchronize_card(&self) -> Result<()> {
        self.wait(|state| state.streams.wait_for_all())
    }

    unsafe fn allocate(&self, bytes: usize, heap: Heap, stream: Handle) -> Result<Address> {
        let (mut state, counters) = (self.state(), &self.emulator.counters);
        let fits = bytes <= self.info.memory_bytes - counters.live_bytes();
        let Some(address) = fits.then(|| state.memory.allocate(bytes)).flatten() else {
            return Err(Error::OutOfMemory { device: self.info.label.clone(), bytes });
        };
        counters.allocated(bytes);
        // A pool's memory may be in use until the stream gets here.
        let written = (heap == Heap::Pool).then_some(address as Address);
        state.step("allocate", stream, [None, written], bytes).map(|()| address as Address)
    }

    unsafe fn free(&self, address: Address, _: usize, heap: Heap, stream: Handle) -> Result<()> {
        let state = &mut *self.state();
        let Some(bytes) = state.memory.size_at(address as usize) else {
            return Err(failure("free")(format!(
                "nothing starts at {}",
                state.memory.describe(address as usize, [])
            )));
        };
        if heap == Heap::Plain {
            state.streams.wait_for_all();
        }
        let result = state.step("free", stream, [None, Some(address)], bytes);
        state.memory.free(address as usize);
        self.emulator.counters.freed(bytes);
        result.inspect_err(|error| state.late_error = Some(error.clone()))
    }

    fn allocation_bytes(&self, address: Address) -> Option<usize> {
        self.state().memory.size_around(address as usize)
    }

    unsafe fn upload(&self, to: Address, from: &[u8], stream: Handle) -> Result<()> {
        let mut state = self.state();
        state
            .step("upload", stream, [None, Some(to)], from.len())
            .map(|()| pointer(to).copy_from(from.as_ptr(), from.len()))
    }

    unsafe fn download(&self, to: &mut [u8], from: Address, stream: Handle) -> Result<()> {
        let mut state = self.state();
        state
            .step("download", stream, [Some(from), None], to.len())
            .map(|()| pointer(from).copy_to(to.as_mut_ptr(), to.len()))
    }

    unsafe fn copy(&self, to: Address, from: Address, bytes: usize, stream: Handle) -> Result<()> {
        if to.abs_diff(from) < bytes as u64 {
            return Err(failure("copy")(format!(
                "the {bytes} bytes at {from:#x} and at {to:#x} overlap"
            )));
        }
        let mut state = self.state();
        state
            .step("copy", stream, [Some(from), Some(to)], bytes)
            .map(|()| pointer(to).copy_from(pointer(from), bytes))
    }

    unsafe fn fill(&self, to: Address, byte: u8, bytes: usize, stream: Handle) -> Result<()> {
        let mut state = self.state();
        state
            .step("fill", stream, [None, Some(to)], bytes)
            .map(|()| pointer(to).write_bytes(byte, bytes))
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

    unsafe fn launch(
        &self,
        function: Handle,
        grid: Grid,
        args: &[u8],
        stream: Handle,
    ) -> Result<()> {
        self.emulator.counters.launched();
        let State { memory, modules, functions, stacks, streams, .. } = &mut *self.state();
        let Function { module, name, kernel } = &functions[function.0];
        let (module, Info { label, warp_width, .. }) = (&modules[*module], &self.info);
        let named = |what| failure("launch")(format!("{}::{name} on {label}: {what}", module.name));

        let bound = kernel.max_threads.min(MAX_THREADS);
        if !(1..=bound).contains(&grid.threads) {
            return Err(named(format!("{} threads, where it takes 1 to {bound}", grid.threads)));
        }
        let launch = &Launch {
            threads: grid.threads,
            blocks: if *warp_width == 64 { grid.folded(HIP_ROW_THREADS) } else { [grid.blocks, 1] },
            memory,
            image: module.image.clone(),
            warp_width: *warp_width,
            writes: Default::default(),
            signals: Default::default(),
        };
        let ran = grid::run(
            launch,
            (kernel.entry, args),
            grid.shared_bytes as usize,
            self.emulator.order,
            stacks,
        );
        let step = streams.queue(stream.0);
        let settled = memory.settle(streams, step);
        ran.map_err(|fault| fault.report(|site| module.locate(site))).and(settled).map_err(named)
    }

    unsafe fn record_event(&self, stream: Handle) -> Result<Handle> {
        let state = &mut *self.state();
        let event = state.new_handle();
        state.events.insert(event.0, (state.streams.now(stream.0), Instant::now()));
        Ok(event)
    }

    unsafe fn seconds_between(&self, start: Handle, end: Handle) -> Result<f64> {
        self.wait(|state| state.streams.wait(&state.events[&end.0].0))?;
        let events = &self.state().events;
        Ok((events[&end.0].1 - events[&start.0].1).as_secs_f64())
    }

    unsafe fn record_untimed(&self, stream: Handle) -> Result<Handle> {
        self.record_event(stream)
    }

    unsafe fn follow_event(&self, stream: Handle, event: Handle) -> Result<()> {
        let state = &mut *self.state();
        state.streams.follow(stream.0, &state.events[&event.0].0);
        Ok(())
    }

    unsafe fn has_passed(&self, event: Handle) -> Result<bool> {
        let state = &mut *self.state();
        state.streams.wait(&state.events[&event.0].0);
        Ok(true)
    }

    unsafe fn destroy_event(&self, event: Handle) -> Result<()> {
        self.state().events.remove(&event.0);
        Ok(())
    }
}
