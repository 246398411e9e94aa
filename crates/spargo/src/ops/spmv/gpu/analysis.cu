// Kernels that cut a pattern into tiles.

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
