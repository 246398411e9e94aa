//! The passes on a GPU. None waits.
#![allow(unsafe_code)]

use bytemuck::NoUninit;
use spargo_gpu::{Address, Gpu, Program};

use super::state::Pass;
use super::workspace::{Conclusion, Workspace};
use crate::primitives::launch::{ValueType, program};
use crate::primitives::sums::{Partials, PartialsArg, sweeping_grid, sweeping_kernel};
use crate::{Result, Scalar};

static SOLVE: Program<Args> = program!(
    "solve",
    ["portable.cuh", "scalar.cuh", "warp.cuh", "sums.cuh"],
    ["state.cuh", "passes.cu"]
);

/// In the order of [`Pass`].
const KERNELS: [&str; 9] = [
    "invert",
    "restart",
    "project",
    "cg_descend",
    "cg_turn",
    "bi_halve",
    "bi_smooth",
    "bi_descend",
    "bi_turn",
];

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Args {
    len: usize,
    vectors: [Address; 9],
    partials: PartialsArg,
    sums: Address,
    state: Address,
    pass: u32,
    totals: u16,
    absorbs: u16,
}

/// Launches passes over one workspace, which must outlive it.
pub struct Passes {
    gpu: Gpu,
    value: ValueType,
    args: Args,
    _partials: Partials,
}

impl Passes {
    pub fn new<T: Scalar>(gpu: &Gpu, workspace: &Workspace<'_, T>) -> Result<Self> {
        let Workspace { b, x, r, p, v, d, shadow, z, t, sums, state } = workspace;
        let [r, p, v, d, shadow, z, t] = [r, p, v, d, shadow, z, t]
            .map(|own| if own.is_empty() { 0 } else { own.as_slice().address() });
        let partials = Partials::new(gpu, b.len())?;
        let args = Args {
            len: b.len(),
            vectors: [b.address(), x.address(), r, p, v, d, shadow, z, t],
            partials: partials.arg(),
            sums: sums.as_slice().address(),
            state: state.as_slice().address(),
            pass: 0,
            totals: 0,
            absorbs: 0,
        };
        Ok(Self { gpu: gpu.clone(), value: ValueType::of::<T>(), args, _partials: partials })
    }

    pub fn sweep(&self, pass: Pass) -> Result<()> {
        self.launch(KERNELS[pass as usize], self.args.len, &self.args)
    }

    pub fn conclude(&self, pass: Pass, Conclusion { totals, absorbs }: Conclusion) -> Result<()> {
        let args =
            Args { pass: pass as u32, totals: totals.into(), absorbs: absorbs.into(), ..self.args };
        self.launch("conclude", 1, &args)
    }

    fn launch(&self, entry: &'static str, items: usize, args: &Args) -> Result<()> {
        let kernel = sweeping_kernel(&self.gpu, &SOLVE, self.value, entry)?;
        // SAFETY: the workspace is live, and the vectors that its method uses have b's length.
        Ok(unsafe { self.gpu.launch(kernel, sweeping_grid(&self.gpu, items), args) }?)
    }
}
