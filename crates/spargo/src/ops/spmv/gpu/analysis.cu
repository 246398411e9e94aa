// Kernels that fill in a Tiling. They see the pattern only.

struct Args {
    Tiling tiling;
    u64* count;
};

// Makes the count positive if a row is empty.
KERNEL(find_empty_rows, BLOCK) {
    const Tiling& tiling = args.tiling;
    bool found = false;
    for (i64 row = thread_in_grid(); row < tiling.rows; row += threads_in_grid())
        found |= tiling.start_of(row) == tiling.start_of(row + 1);
    if (ballot(found) && lane_id() == 0) atomic_add(args.count, 1);
}

KERNEL(partition, BLOCK) {
    const Tiling& tiling = args.tiling;
    const i64 tile = thread_in_grid(), item = tile * tiling.pitch();
    if (tile > tiling.tiles) return;
    tiling.first_rows[tile] = first_where<i64>(0, tiling.rows, [&](i64 row) { return tiling.end_item(row) >= item; });
}

KERNEL(mark_ends, BLOCK) {
    typedef Array<u32, BLOCK> Words;
    SHARED(Words, words);
    const Tiling& tiling = args.tiling;
    const i64 index = warp_in_grid();
    if (index >= tiling.tiles) return;
    const Tile tile(tiling, index);
    tiling.ends[thread_in_grid()] = find_ends(tiling, tile, &words[warp_in_block() * WARP], [](int, bool, bool) {});
}

// Covers a tile's columns greedily with windows, and counts the tiles for which that succeeds.
KERNEL(pack_columns, BLOCK) {
    constexpr UnsignedColumn NONE = ~(UnsignedColumn)0;
    constexpr int HELD = RUN * STEPS;

    const Tiling& tiling = args.tiling;
    const i64 index = warp_in_grid();
    if (index >= tiling.tiles) return;
    const Tile tile(tiling, index);
    const int lane = lane_id();

    UnsignedColumn columns[HELD];
#pragma unroll
    for (int i = 0; i < HELD; i++)
        columns[i] = tile.holds(i * WARP + lane) ? load_streamed(tiling.columns + tile.origin + i * WARP + lane) : NONE;

    // Lane w holds window w, so they ascend across the warp.
    UnsignedColumn window = NONE, covered = 0;
    for (int used = 0;; used++) {
        UnsignedColumn least = NONE;
#pragma unroll
        for (int i = 0; i < HELD; i++) least = columns[i] >= covered ? smaller(least, columns[i]) : least;
        least = warp_min(least);
        if (least == NONE) break;
        if (used == WINDOWS) {
            if (lane < WINDOWS) tiling.windows[tile.index * WINDOWS + lane] = NOT_PACKED;
            return;
        }
        if (lane == used) window = least;
        covered = least + WINDOW_WIDTH;
    }

#pragma unroll
    for (int i = 0; i < HELD; i++) {
        int chosen = 0;
#pragma unroll
        for (int stride = WINDOWS / 2; stride > 0; stride /= 2)
            if (from_lane(window, chosen + stride) <= columns[i]) chosen += stride;
        const u16 code = (columns[i] - from_lane(window, chosen)) * WINDOWS + chosen;
        if (tile.holds(i * WARP + lane)) tiling.codes[tile.origin + i * WARP + lane] = code;
    }
    if (lane < WINDOWS) tiling.windows[tile.index * WINDOWS + lane] = window == NONE ? 0 : window;
    if (lane == 0) atomic_add(args.count, 1);
}
