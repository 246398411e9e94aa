// y = alpha * op(A) * x + beta * y, a warp for each tile.

// What a warp on the merge path keeps in shared memory.
struct RowList {
    u32 words[WARP];
    // The rows that have entries here, then the unfinished one. Each takes two of the tile's items.
    u16 rows[STEPS * STEP / 2];
};

constexpr int WARPS = THREADS / WARP;
constexpr int RESIDENT_THREADS = sizeof(Value) > 8 ? 640 : FROZEN ? 1280 : sizeof(Value) + sizeof(Column) == 8 && !SCATTERS ? 1536 : 1024;

DEVICE void multiply_tile(const Args& args, i64 index, int warp, Held held) {
    const Tiling& tiling = args.tiling;
    const int lane = lane_id();
    const Tile tile(tiling, index);
    const Column window = CODING == WINDOWED ? load_streamed(tiling.table + index * WINDOWS + lane % WINDOWS) : 0;
    const FrozenTile frozen = FROZEN ? FrozenTile::at((u8*)args.values, load_cached(args.heads + index)) : FrozenTile{};
    const Column* const columns = FROZEN ? frozen.columns(tile) - tile.origin : tiling.columns;
    Walk walk = {{args, window, held, frozen, columns}, tile, args.alpha.get(), args.beta.get(), args.y + tile.first_row};
    const auto scale_row = [&](int row) {
        if (!SCATTERS) walk.y[row] = scaled(walk.beta, walk.y + row);
    };

    if (equals(walk.alpha, 0)) {
        for (int row = lane; row < tile.rows; row += WARP) scale_row(row);
        return;
    }

    if (MARKED || tiling.ends) walk.all_ends = load_streamed(tiling.ends + index * WARP + lane);
    if constexpr (!MARKED) {
        typedef Array<RowList, WARPS> Lists;
        SHARED(Lists, lists);
        RowList& list = lists[warp];
        int listed = 0;
        const auto list_row = [&](int row, bool in_tile, bool has_entries) {
            const Mask listing = ballot(has_entries);
            if (has_entries) list.rows[listed + count_bits(listing & lanes_below())] = row;
            else if (in_tile) scale_row(row);
            listed += count_bits(listing);
        };
        if (tiling.ends) recall_rows(tiling, tile, list_row);
        else walk.all_ends = find_ends(tiling, tile, list.words, list_row);
        if (lane == 0) list.rows[listed] = tile.rows;
        sync_warp();
        walk.row_list = list.rows;
    }

    const int reach = MARKED ? tiling.pitch() : (tile.to + RUN - 1) / RUN * RUN;
    const bool is_coded = CODING != WINDOWED || !ballot(window == NO_WINDOW);
    if (args.aligned && tile.origin + reach <= tiling.nnz) is_coded ? walk.run<true, CODING>() : walk.run<true, PLAIN>();
    else FROZEN && is_coded ? walk.run<false, FROZEN ? CODING : PLAIN>() : walk.run<false, PLAIN>();

    if (!GATHERS) return;
    walk.collect_open();
    if (lane != 0) return;
    if (!SCATTERS) args.carries[index] = walk.open;
    else if (!equals(walk.open, 0)) walk.finish_row<false>(tile.rows, walk.open);
}

// A block takes a group. With hot columns, one stays on each multiprocessor, so that it loads them once.
DEVICE void multiply_holding(const Args& args, int warp) {
    DYNAMIC_SHARED(Value, items);
    const Held held = {items, args.tiling.table + (i64)blockIdx.x * args.group.segments};
    const int len = args.held_len;
#pragma unroll 8
    for (int i = threadIdx.x; i < len; i += THREADS) items[i] = SCATTERS ? Value{} : load_cached(args.hot + i);
    sync_block();

    for (i64 index = (i64)blockIdx.x * WARPS + warp; index < args.tiling.tiles; index += gridDim.x * WARPS) {
        multiply_tile(args, index, warp, held);
        sync_warp();
    }

    if (!SCATTERS) return;
    sync_block();
    constexpr int BATCH = 8;
    for (int batch = threadIdx.x; batch < len; batch += BATCH * THREADS) {
        UnsignedColumn columns[BATCH];
#pragma unroll
        for (int b = 0; b < BATCH; b++) columns[b] = held.column_at(smaller(batch + b * THREADS, len - 1)) - args.tiling.base;
#pragma unroll
        for (int b = 0; b < BATCH; b++) {
            // Places that stand for no column stay zero.
            const Value sum = batch + b * THREADS < len ? *held.sum_at(batch + b * THREADS) : Value{};
            if (!equals(sum, 0)) atomic_add(args.y + columns[b], sum);
        }
    }
}

// A block that stays for several rounds takes adjacent tiles, which find each other's items of x in its cache.
DEVICE void multiply_staying(const Args& args, int warp) {
    const i64 first = (i64)blockIdx.x * args.group.tiles, end = smaller(first + args.group.tiles, args.tiling.tiles);
    for (i64 index = first + warp; index < end; index += WARPS) {
        multiply_tile(args, index, warp, {});
        sync_warp();
    }
}

RESIDENT_KERNEL(multiply, THREADS, RESIDENT_THREADS < THREADS ? 1 : RESIDENT_THREADS / THREADS) {
    const int warp = warp_in_block();
    const i64 index = (i64)blockIdx.x * WARPS + warp;
    if constexpr (CODING == HOT || CODING == SHARED_SCATTER) multiply_holding(args, warp);
    else if constexpr (STAYS) multiply_staying(args, warp);
    else if (index < args.tiling.tiles) multiply_tile(args, index, warp, {});
}

// Adds the carries to their rows, in an order that the tiling fixes. A thread looks at one tile,
// and takes charge of a row if that is the first tile to leave it unfinished.
KERNEL(add_carries, BLOCK) {
    constexpr int FEW = 16;
    const Tiling& tiling = args.tiling;
    const Value alpha = args.alpha.get();
    if (equals(alpha, 0)) return;

    const i64 tile = thread_in_grid();
    i64 row = 0, count = 0;
    Value sum = {};
    if (tile + 1 < tiling.tiles) {
        sum = load_cached(args.carries + tile);
        row = load_cached(tiling.first_rows + tile + 1);
        const bool is_first = tile == 0 || load_cached(tiling.first_rows + tile) != row;
        const bool ends_next = load_cached(tiling.first_rows + tile + 2) != row;
        if (is_first) count = ends_next ? 1 : tiling.end_item(row) / tiling.pitch() - tile;
    }
    if (count <= FEW)
        for (int i = 1; i < count; i++) sum = sum + load_cached(args.carries + tile + i);

    // The whole warp helps with each long row.
    for (Mask waiting = ballot(count > FEW); waiting; waiting &= waiting - 1) {
        const int owner = lowest_bit(waiting);
        const i64 first = tile - lane_id() + owner, length = from_lane(count, owner);
        Value part = {};
#pragma unroll 4
        for (i64 i = lane_id(); i < length; i += WARP) part = part + load_cached(args.carries + first + i);
        part = warp_sum(part);
        if (lane_id() == owner) sum = part;
    }
    if (count == 0 || equals(sum, 0)) return;
    // No other thread has this row, but a native atomic addition does not wait for y. It may treat a
    // subnormal float as zero, which makes no difference beside a term of this size.
    const Value term = alpha * sum;
    if (FLOAT_ATOMICS_ARE_NATIVE && !COMPLEX && magnitude(term) >= 0x1p-100f) atomic_add(args.y + row, term);
    else args.y[row] = args.y[row] + term;
}

KERNEL(scale, BLOCK) {
    const Value beta = args.beta.get();
    if (equals(beta, 1)) return;
    for (i64 i = thread_in_grid(); i < args.y_len; i += threads_in_grid()) args.y[i] = scaled(beta, args.y + i);
}

KERNEL(copy_hot, BLOCK) {
    for (i64 i = thread_in_grid(); i < args.held_len; i += threads_in_grid()) args.hot[i] = args.x_by_column[args.tiling.table[i]];
}
