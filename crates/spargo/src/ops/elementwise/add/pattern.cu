// The kernels of a sum that see patterns only.

struct Args { FIELDS(Args) };

KERNEL(partition, BLOCK) {
    const Pattern &a = args.merge.a, &b = args.merge.b;
    const i64 tile = thread_in_grid();
    if (tile > args.merge.tiles) return;
    const auto start = [&](i64 row) { return Cut<i64>{row, a.start_of(row), b.start_of(row)}; };
    args.merge.cuts[tile] = tile * PITCH >= a.rows + a.nnz + b.nnz
        ? Cut<i64>{a.rows, a.nnz, b.nnz}
        : cut_at(tile * PITCH, a.rows - 1, start, [&](i64 at) { return a.column_at(at); }, [&](i64 at) { return b.column_at(at); });
}

KERNEL(count, BLOCK) {
    SHARED(MergedTile::Items, items);
    const MergedTile tile(args.merge, items);
    // Through shared memory, so that the writes run together.
    tile.replay([&](u32 kind, Cut<int> at, int entry) {
        if (kind == ROW_END) items[at.row] = entry;
    });
    const i64 start = args.base + args.merge.look_back.sum_before(tile.index, tile.sums.total);
    for (int row = threadIdx.x; row < tile.size.row; row += BLOCK) args.offsets[tile.origin.row + row + 1] = start + items[row];
    if (thread_in_grid() == 0) args.offsets[0] = args.base;
}

// Writes the columns, and the groups, which start as zeros.
KERNEL(record, BLOCK) {
    SHARED(MergedTile::Items, items);
    SHARED(MergedTile::Sources, sources);
    const MergedTile tile(args.merge, items);
    tile.list(sources);
    const i64 start = args.merge.look_back.sum_before(tile.index, tile.sums.total);
    // Lanes line up with the groups, which the neighbouring tiles may share.
    for (int first = -(int)(start % 32); first < tile.sums.total; first += BLOCK) {
        const int entry = first + threadIdx.x;
        const bool is_own = 0 <= entry && entry < tile.sums.total;
        const MergedTile::Source source = is_own ? sources[entry] : MergedTile::Source{};
        if (is_own) args.columns[start + entry] = tile.column_of(source) + args.base;
        const u32 in_a = ballot(source.kind & IN_A) >> lane_id(), in_b = ballot(source.kind & IN_B) >> lane_id();
        if (lane_id() % 32 != 0 || !(in_a | in_b)) continue;
        Group& group = args.groups[(start + entry) / 32];
        atomic_or(&group.masks[0], in_a);
        atomic_or(&group.masks[1], in_b);
        if (is_own) group.starts[0] = tile.origin.a + source.a, group.starts[1] = tile.origin.b + source.b;
    }
}
