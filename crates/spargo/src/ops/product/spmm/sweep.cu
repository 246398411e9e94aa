// The product for long rows of like lengths, a warp for each. All rows sweep the columns at about
// one pace, so a row of X that one warp fetches is still in a cache when the others want it. Tiles
// would have each part of the card at a different place in X.

constexpr int TEAMS = WARP / LANES;
// The entries that a lane holds for its warp.
constexpr int HELD = UNROLL > LANES ? UNROLL / LANES : 1;

// Opens `skewed` if a row is longer than a tile.
KERNEL(find_skew, BLOCK) {
    for (i64 row = thread_in_grid(); row < args.a.block_rows; row += threads_in_grid())
        if (args.first_item(row + 1) - args.first_item(row) > args.shape.tile) args.skewed.set();
}

struct Entries {
    Line columns[HELD];
    Value values[HELD];

    // Those past the row's end repeat its last.
    DEVICE void load(const Args& args, i64 first, i64 end) {
#pragma unroll
        for (int h = 0; h < HELD; h++) {
            const i64 at = smaller(first + h * WARP + lane_id(), end - 1);
            columns[h] = load_streamed(args.a.columns + at) - args.a.base, values[h] = load_streamed(args.values + at);
        }
    }
};

// A job's tile is the block's rows.
RESIDENT_KERNEL(sweep, BLOCK, RESIDENT) {
    const Job job(args, blockIdx.x);
    const i64 row = (i64)job.tile * (BLOCK / WARP) + warp_in_block();
    if (row >= args.a.block_rows || !args.skewed.skips()) return;
    const Value alpha = args.alpha.get();
    const i64 start = args.first_item(row), end = equals(alpha, 0) ? start : args.first_item(row + 1);
    const u8* const x = job.has_columns ? job.x : args.x;
    const int team = lane_id() / LANES;

    Sums sums = {};
    Entries ahead = {};
    if (start < end) ahead.load(args, start, end);
    for (i64 first = start; first < end; first += HELD * WARP) {
        const Entries held = ahead;
        const int left = smaller<i64>(end - first, HELD * WARP);
        ahead.load(args, first + HELD * WARP, end);
#pragma unroll 2
        for (int step = 0; step < HELD * LANES; step += UNROLL) {
            Pack packs[UNROLL];
#pragma unroll
            for (int u = 0; u < UNROLL; u++) {
                const Line column = from_lane(held.columns[u / LANES], (step + u) * TEAMS + team);
                packs[u] = load_cached((const Pack*)(x + (u64)column * (Stride)args.x_stride));
            }
#pragma unroll
            for (int u = 0; u < UNROLL; u++) {
                const Value value = from_lane(held.values[u / LANES], (step + u) * TEAMS + team);
                if ((step + u) * TEAMS + team >= left) continue;
#pragma unroll
                for (int k = 0; k < PACK; k++) sums.at(k) = sums.at(k) + value * packs[u][k];
            }
        }
    }
#pragma unroll
    for (int distance = LANES; distance < WARP; distance *= 2) sums += from_lane(sums, lane_id() ^ distance);
    if (team == 0 && job.has_columns) job.store(args, row, alpha, sums, args.beta.get());
}
