//! Attention on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Gpu, Program, kernel_args};

use super::super::crews::{Crews, Walk};
use super::super::{Edges, Float};
use super::{Attention, Backward, Score};
use crate::base::Result;
use crate::device::SliceMut;
use crate::kernel::{StoredType, flag, program};

static ATTENTION: Program<Args> = program!(
    "attention",
    [
        "portable.cuh",
        "scalar.cuh",
        "stored.cuh",
        "search.cuh",
        "pattern.cuh",
        "warp.cuh",
        "long_rows.cuh"
    ],
    ["../crews.cuh", "heads.cuh", "attention.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Args {
        walk: Walk,
        queries: Address as "const KeyItems*",
        keys: Address as "const KeyItems*",
        values: Address as "const Pack*",
        result: Address as "Pack*",
        normalisers: Address as "Real*",
        gradient: Address as "const Pack*",
        notes: Address as "Note*",
        to_queries: Address as "KeyItems*",
        to_keys: Address as "KeyItems*",
        to_values: Address as "Pack*",
        /// In a head.
        key_packs: usize,
        packs: usize,
        /// The scale, or the slope.
        factor: f64,
    }
}

pub fn forward<S: Float>(
    gpu: &Gpu,
    given: Attention<'_, S>,
    result: SliceMut<'_, S>,
    normalisers: SliceMut<'_, S::Accumulator>,
) -> Result<()> {
    let args =
        Args { result: result.address(), normalisers: normalisers.address(), ..inputs(given) };
    Shape::of(given).launch(gpu, &[(given.a, "attend", "join_attend")], args)
}

pub fn backward<S: Float>(
    gpu: &Gpu,
    given: Attention<'_, S>,
    kept: Backward<'_, S>,
    notes: SliceMut<'_, S::Accumulator>,
    to: [SliceMut<'_, S>; 3],
) -> Result<()> {
    let [to_queries, to_keys, to_values] = to.map(|items| items.address());
    let args = Args {
        result: kept.result.address(),
        normalisers: kept.normalisers.address(),
        gradient: kept.gradient.address(),
        notes: notes.address(),
        to_queries,
        to_keys,
        to_values,
        ..inputs(given)
    };
    let walks = [
        (given.a, "along_rows", "join_along_rows"),
        (kept.transposed, "along_columns", "join_along_columns"),
    ];
    Shape::of(given).launch(gpu, &walks, args)
}

fn inputs<S: Float>(given: Attention<'_, S>) -> Args {
    let (Score::Dot(factor) | Score::Additive(factor)) = given.score;
    let [queries, keys, values] = [given.queries, given.keys, given.values].map(|it| it.address());
    Args { queries, keys, values, factor, ..Args::default() }
}

/// What the launches need to know of the inputs, whatever their type.
struct Shape {
    stored: StoredType,
    is_dot: bool,
    heads: usize,
    key_width: usize,
    width: usize,
}

impl Shape {
    fn of<S: Float>(Attention { score, heads, key_width, width, .. }: Attention<'_, S>) -> Self {
        let is_dot = matches!(score, Score::Dot(_));
        Self { stored: StoredType::of::<S>(), is_dot, heads, key_width, width }
    }

    fn launch(
        self,
        gpu: &Gpu,
        walks: &[(Edges<'_>, &'static str, &'static str)],
        args: Args,
    ) -> Result<()> {
        let Self { stored, is_dot, heads, key_width, width } = self;
        let bytes = |width: usize| (width * stored.dtype.bytes()) as u64;
        let of_keys = bytes(key_width) | args.queries | args.keys | args.to_queries | args.to_keys;
        let of_values = bytes(width) | args.values | args.result | args.gradient | args.to_values;
        let (defines, pack) = stored.packed(of_values | if is_dot { of_keys } else { 0 });
        let (key_packs, packs) = (if is_dot { key_width / pack } else { 1 }, width / pack);
        let crews = Crews::new(gpu, heads, key_packs.max(packs));
        let defines = [&defines[..], &[flag("DOT", is_dot)]].concat();
        // The largest state has sums for a key and for a value, or for a value and two more numbers.
        let held = crews.held() * pack;
        let state_bytes = (held + if is_dot { held.max(2) } else { 2 }) * stored.value.bytes;
        walks.iter().try_for_each(|&(a, entry, join)| {
            let args = &|walk| Args { walk, key_packs, packs, ..args };
            // SAFETY: the arrays were checked against the pattern.
            unsafe {
                crews.run((&ATTENTION, &defines), a, (entry, Some((join, state_bytes))), args)
            }
        })
    }
}
