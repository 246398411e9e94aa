//! The launches of a walk over the rows. `crews.cuh` has the terms.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, KernelArg, Program, kernel_args};

use super::Edges;
use crate::base::Result;
use crate::format::PatternArg;
use crate::kernel::{grid_of_tiles, helpers};

/// Threads in a block that walks. It lasts as long as its longest row, so it has few.
const WALK_BLOCK: u32 = 64;
/// Those in a block that joins the pieces of a long row.
const BLOCK: u32 = 256;
/// A row with more entries is split into pieces of this many.
const PIECE: usize = 256;
/// The entries that a team asks for before it waits, if a lane holds one pack of each.
const UNROLL: usize = 4;
/// The blocks for each multiprocessor that join the pieces of long rows.
const HELPERS: usize = 4;

kernel_args! {
    #[derive(Default)]
    pub struct Walk {
        a: PatternArg,
        /// A team's states for each half of a piece, and each slab.
        partials: Address as "u8*",
        /// For each piece, the long row that starts in it, or -1.
        owners: Address as "i64*",
        pieces: usize,
        heads: usize,
        slabs: u32,
        /// Of one slab. Those that take pieces come first.
        blocks: u32,
        piece_blocks: u32,
        helpers: u32,
        /// A head, a team and a crew have 2^bits lanes.
        head_bits: u32,
        team_bits: u32,
        crew_bits: u32,
        unused: u32,
    }
}

/// How the lanes share the items of a row.
#[derive(Clone, Copy)]
pub struct Crews<'a> {
    gpu: &'a Gpu,
    heads: usize,
    head_lanes: usize,
    /// The packs of a head that a lane holds.
    held: usize,
}

impl<'a> Crews<'a> {
    /// For rows of so many heads, each of so many packs.
    pub fn new(gpu: &'a Gpu, heads: usize, packs: usize) -> Self {
        let packs = packs.next_power_of_two();
        let head_lanes = packs.min(gpu.info().warp_width as usize);
        Self { gpu, heads, head_lanes, held: packs / head_lanes }
    }

    pub fn held(self) -> usize {
        self.held
    }

    /// Queues a walk, and if it has a state of some bytes, the kernel that joins the pieces of long rows.
    ///
    /// # Safety
    ///
    /// The arrays of `args` are those that the kernels use, and a lane's state has at most `state_bytes`.
    pub unsafe fn run<A: KernelArg>(
        self,
        (program, defines): (&'static Program<A>, &[Define]),
        a: Edges<'_>,
        (walk_entry, join): (&'static str, Option<(&'static str, usize)>),
        args: &dyn Fn(Walk) -> A,
    ) -> Result<()> {
        let Self { gpu, heads, head_lanes, held } = self;
        let (rows, warp, block) =
            (a.shape().0, gpu.info().warp_width as usize, WALK_BLOCK as usize);
        if rows == 0 || heads == 0 {
            return Ok(());
        }
        let team = (heads.next_power_of_two() * head_lanes).min(warp);
        let (slabs, unroll) = ((heads * head_lanes).div_ceil(team), UNROLL.div_ceil(held));
        // A crew takes a row of the mean length in about two turns.
        let crew = ((a.nnz() / rows).div_ceil(2 * unroll).next_power_of_two() * team).min(warp);
        let pieces = if a.nnz() > PIECE { a.nnz().div_ceil(PIECE) } else { 0 };
        let piece_blocks = (2 * pieces * warp).div_ceil(block);
        let blocks = piece_blocks + (rows * crew).div_ceil(block);

        let to_partials = (pieces * size_of::<i64>()).next_multiple_of(16);
        let state_bytes = join.map_or(0, |(_, bytes)| bytes);
        let scratch = gpu.allocate::<u8>(to_partials + 2 * pieces * slabs * team * state_bytes)?;
        let (grid, helpers) =
            (grid_of_tiles(blocks * slabs, WALK_BLOCK), helpers(gpu, HELPERS, pieces));
        let args = &args(Walk {
            a: a.arg(),
            partials: scratch.address() + to_partials as Address,
            owners: scratch.address(),
            pieces,
            heads,
            slabs: slabs as u32,
            blocks: blocks as u32,
            piece_blocks: piece_blocks as u32,
            helpers,
            head_bits: head_lanes.ilog2(),
            team_bits: team.ilog2(),
            crew_bits: crew.ilog2(),
            unused: 0,
        });
        let own = [
            ("BLOCK", BLOCK as usize),
            ("WALK_BLOCK", block),
            ("PIECE", PIECE),
            ("UNROLL", unroll),
            ("HELD", held),
        ];
        let own = own.map(|(name, value)| Define::Int(name, value as u32));
        let defines = [defines, &a.types(), &own].concat();
        // SAFETY: the pattern is valid, the scratch is sized for it, and the caller vouches for the rest.
        unsafe {
            gpu.launch(gpu.kernel(program, &defines, walk_entry)?, grid, args)?;
            if let Some((entry, _)) = join {
                let grid = grid_of_tiles(helpers as usize, BLOCK);
                gpu.launch(gpu.kernel(program, &defines, entry)?, grid, args)?;
            }
        }
        Ok(())
    }
}
