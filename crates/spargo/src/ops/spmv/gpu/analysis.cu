// Kernels that cut a pattern into tiles.

struct Args {
    Tiling tiling;
    u64* longest;
};

// Finds the length of the longest row. An empty one counts as endless.
KERNEL(find_longest_row, BLOCK) {
    const Tiling& tiling = args.tiling;
    u64 longest = 0;
    for (i64 row = thread_in_grid(); row < tiling.rows; row += threads_in_grid()) {
        const u64 length = tiling.start_of(row + 1) - tiling.start_of(row);
        longest = larger(longest, length ? length : ~0ull);
    }
    longest = ~warp_min(~longest);
    if (lane_id() == 0 && longest > load_live(args.longest)) atomic_max(args.longest, longest);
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
