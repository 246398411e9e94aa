// Kernels that cut a pattern into tiles.

struct Args { FIELDS(Args) };

// Finds the length of the longest row, and whether any is empty.
KERNEL(measure_rows, BLOCK) {
    const Tiling& tiling = args.tiling;
    u64 longest = 0;
    bool is_any_empty = false;
    for (i64 row = thread_in_grid(); row < tiling.rows; row += threads_in_grid()) {
        const u64 length = tiling.start_of(row + 1) - tiling.start_of(row);
        longest = larger(longest, length), is_any_empty |= length == 0;
    }
    longest = ~warp_min(~longest);
    if (lane_id() == 0 && longest > load_live(args.result)) atomic_max(args.result, longest);
    if (is_any_empty) store_live(args.result + 1, 1);
}

// Counts the columns that are less than the one before in their row: all that fall, less those that
// start a row. The threads' counts may wrap, but their sum is exact.
KERNEL(count_falls, BLOCK) {
    const Tiling& tiling = args.tiling;
    const auto falls_at = [&](i64 at) { return load_cached(tiling.columns + at) < load_cached(tiling.columns + at - (at > 0)); };
    u64 falls = 0;
    for (i64 at = thread_in_grid(); at < tiling.nnz; at += threads_in_grid()) falls += falls_at(at);
    for (i64 row = thread_in_grid(); row < tiling.rows; row += threads_in_grid()) {
        const i64 start = tiling.start_of(row);
        falls -= falls_at(start < tiling.start_of(row + 1) ? start : 0);
    }
    falls = warp_sum(falls);
    if (lane_id() == 0 && falls) atomic_add(args.result, falls);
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
    tiling.ends[thread_in_grid()] = find_ends(tiling, tile, &words[warp_in_block() * WARP], [&](int row, bool, bool has_entries) {
        if (MARKED) return;
        const Mask filled = ballot(has_entries);
        if (lane_id() == 0) tiling.filled[index * ROW_MASKS + row / WARP] = filled;
    });
}
