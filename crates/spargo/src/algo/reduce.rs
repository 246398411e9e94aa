//! Sweeps over vectors that write some and sum others, in double precision and in a fixed order.

use std::ops::{Add, Range};

use bytemuck::{Pod, Zeroable};
use spargo_gpu::{Address, Buffer, Define, Gpu, Grid, Kernel, KernelArg, Program, kernel_args};

use crate::base::{Complex, Result, Scalar};
use crate::cpu::split::GRAIN;
use crate::cpu::threads;
use crate::kernel::{ValueType, grid_of_threads};

/// What one sweep adds up. The twin of `Sums` in `reduce.cuh`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Sums(pub [f64; 4]);

impl Add for Sums {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] + other.0[at]))
    }
}

impl Sums {
    pub fn pair(first: Complex<f64>, second: Complex<f64>) -> Self {
        Self([first.re, first.im, second.re, second.im])
    }

    pub fn first(self) -> Complex<f64> {
        Complex::new(self.0[0], self.0[1])
    }

    pub fn second(self) -> Complex<f64> {
        Complex::new(self.0[2], self.0[3])
    }

    /// A number's square, in the one of three scales in which it neither overflows nor vanishes.
    pub fn square(number: f64) -> Self {
        match number.abs() {
            big if big > 2_f64.powi(400) => Self([0.0, 0.0, (big * 2_f64.powi(-600)).powi(2), 0.0]),
            tiny if tiny < 2_f64.powi(-400) => {
                Self([(tiny * 2_f64.powi(600)).powi(2), 0.0, 0.0, 0.0])
            }
            plain => Self([0.0, plain * plain, 0.0, 0.0]),
        }
    }

    /// The square root of a sum of [`Self::square`]s.
    pub fn root(self) -> f64 {
        let [tiny, plain, big, _] = self.0.map(f64::sqrt);
        (tiny * 2_f64.powi(-600)).hypot(plain).hypot(big * 2_f64.powi(600))
    }
}

#[inline(always)]
pub fn widened<T: Scalar>(value: T) -> Complex<f64> {
    let (re, im) = value.to_re_im();
    Complex::new(re, im)
}

#[inline(always)]
pub fn narrowed<T: Scalar>(value: Complex<f64>) -> T {
    T::from_re_im(value.re, value.im)
}

/// a/b, with no square that could overflow. It is NaN if b is 0.
#[inline]
pub fn quotient(a: Complex<f64>, b: Complex<f64>) -> Complex<f64> {
    let size = b.l1_norm();
    a / size / (b / size)
}

/// The most items that a sweep on the CPU takes at a time. Several loops over them read memory once.
pub const LEAF: usize = 256;

/// What a sweep does with a range of its vectors, given that range of the two that it may write.
pub type Leaf<'a, T> = dyn Fn(Range<usize>, [&mut [T]; 2]) -> Sums + Sync + 'a;

/// Sums `leaf` over `range`, by halves, so the bits are the same for any number of threads. An
/// output has an item for each of the range, or none.
pub fn sweep<T: Send>(range: Range<usize>, outputs: [&mut [T]; 2], leaf: &Leaf<'_, T>) -> Sums {
    if range.len() <= LEAF {
        return leaf(range, outputs);
    }
    let half = range.len().div_ceil(LEAF) / 2 * LEAF;
    let [(a, c), (b, d)] = outputs.map(|items| items.split_at_mut(half.min(items.len())));
    let (mut left, mut right) = (Sums::default(), Sums::default());
    let mut first = || left = sweep(range.start..range.start + half, [a, b], leaf);
    let mut second = || right = sweep(range.start + half..range.end, [c, d], leaf);
    if range.len() > GRAIN {
        threads::join(&mut first, &mut second);
    } else {
        first();
        second();
    }
    left + right
}

/// Σ conj(scale·uᵢ)·(scale·vᵢ).
#[inline(always)]
pub fn inner<T: Scalar>(scale: f64, u: &[T], v: &[T]) -> Complex<f64> {
    const LANES: usize = 16;
    let (mut re, mut im) = ([0.0; LANES], [0.0; LANES]);
    let mut add = |lane: usize, u: T, v: T| {
        let (u, v) = (widened(u) * scale, widened(v) * scale);
        re[lane] += u.re * v.re;
        if T::DTYPE.is_complex() {
            re[lane] += u.im * v.im;
            im[lane] += u.re * v.im - u.im * v.re;
        }
    };
    let ((us, last_u), (vs, last_v)) = (u.as_chunks::<LANES>(), v.as_chunks::<LANES>());
    for (u, v) in us.iter().zip(vs) {
        for lane in 0..LANES {
            add(lane, u[lane], v[lane]);
        }
    }
    for (&u, &v) in last_u.iter().zip(last_v) {
        add(0, u, v);
    }
    Complex::new(re.iter().sum(), if T::DTYPE.is_complex() { im.iter().sum() } else { 0.0 })
}

const BLOCK: u32 = 256;
const BLOCKS_PER_MULTIPROCESSOR: usize = 8;

/// The grid of a sweep on a GPU. It has a block even for no items, so that the sums are written.
pub fn sweeping_grid(gpu: &Gpu, len: usize) -> Grid {
    let most = gpu.info().multiprocessors as usize * BLOCKS_PER_MULTIPROCESSOR * BLOCK as usize;
    grid_of_threads(len.clamp(1, most), BLOCK)
}

/// A kernel of a program that includes `partials.cuh`.
pub fn sweeping_kernel<A: KernelArg>(
    gpu: &Gpu,
    program: &'static Program<A>,
    value: ValueType,
    entry: &'static str,
) -> Result<Kernel<A>> {
    Ok(gpu.kernel(program, &[value.real, value.complex, Define::Int("BLOCK", BLOCK)], entry)?)
}

/// Room for the sums of each block of a sweep.
pub struct Partials(Buffer);

kernel_args! {
    /// [`Partials`] as kernels take them.
    #[derive(Default)]
    pub struct PartialsArg as Partials {
        of_block: Address as "Sums*",
        count: usize,
    }
}

impl Partials {
    pub fn new(gpu: &Gpu, len: usize) -> Result<Self> {
        Ok(Self(gpu.allocate::<Sums>(sweeping_grid(gpu, len).blocks as usize)?))
    }

    pub fn arg(&self) -> PartialsArg {
        PartialsArg { of_block: self.0.address(), count: self.0.bytes() / size_of::<Sums>() }
    }
}
