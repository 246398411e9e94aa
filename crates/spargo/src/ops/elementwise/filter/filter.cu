struct Args {
    FIELDS(Args)

    DEVICE Offset key_of(i64 entry) const { return load_cached(keys + (is_by_column ? a.column_at(entry) : entry)); }

    // How many entries stay before this one.
    DEVICE i64 kept_before(u64 entry) const {
        return load_cached(before + entry / WARP) + count_bits(load_cached(marks + entry / WARP) & (((Mask)1 << entry % WARP) - 1));
    }
};

// A thread's k-th item. A warp's k-th items share a word of marks.
DEVICE i64 item(int k) { return ((i64)blockIdx.x * ITEMS + k) * BLOCK + threadIdx.x; }

template <class Visit> DEVICE void for_items(const Args& args, Visit visit) {
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        if (item(k) < args.len) visit(item(k));
}

KERNEL(clear_keys, BLOCK) {
    for_items(args, [&](i64 column) { args.keys[column] = -1; });
}

KERNEL(number_keys, BLOCK) {
    for_items(args, [&](i64 place) { args.keys[load_streamed(args.to_columns + place)] = place; });
}

// Raises the flag if the list has a repeat, which lost its key to the other.
KERNEL(find_repeats, BLOCK) {
    for_items(args, [&](i64 place) {
        if (load_cached(args.keys + load_streamed(args.to_columns + place)) != place) store_live(args.flag, 1);
    });
}

KERNEL(find_long_rows, BLOCK) {
    for_items(args, [&](i64 row) {
        if (args.a.start_of(row + 1) - args.a.start_of(row) > MAX_RANKED_ROW) store_live(args.flag, 1);
    });
}

KERNEL(mark, BLOCK) {
    Offset keys[ITEMS];
#pragma unroll
    for (int k = 0; k < ITEMS; k++) keys[k] = item(k) < args.a.nnz ? args.key_of(item(k)) : -1;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const Mask marks = ballot(keys[k] >= 0);
        if (lane_id() == 0 && item(k) < args.len) args.marks[item(k) / WARP] = marks, args.before[item(k) / WARP] = count_bits(marks);
    }
}

KERNEL(read_offsets, BLOCK) {
    for_items(args, [&](i64 row) { args.to_offsets[row] = args.kept_before(args.a.start_of(row)) + args.a.base; });
}

// The marks are read first, so that only the entries that stay are loaded.
KERNEL(compact, BLOCK) {
    bool stays[ITEMS];
    Column columns[ITEMS] = {};
    Value values[ITEMS] = {};
#pragma unroll
    for (int k = 0; k < ITEMS; k++) stays[k] = item(k) < args.len && load_cached(args.marks + item(k) / WARP) >> lane_id() & 1;
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        if (stays[k]) columns[k] = args.a.column_at(item(k)), values[k] = load_streamed(args.values + item(k));
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        if (stays[k] && args.is_by_column) columns[k] = load_cached(args.keys + columns[k]);
        if (stays[k] && !args.is_by_column) values[k] = values[k] * load_cached(args.factors + load_streamed(args.keys + item(k)));
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        if (!stays[k]) continue;
        const i64 to = args.kept_before(item(k));
        args.to_columns[to] = columns[k] + (Column)args.a.base, args.to_values[to] = values[k];
    }
}

// Sorts short rows that have no repeat. Each entry counts the lesser columns of its row.
KERNEL(rank, BLOCK) {
    for_items(args, [&](i64 entry) {
        const i64 row = load_streamed(args.rows + entry), start = args.a.start_of(row);
        const Column column = load_cached(args.a.columns + entry), *const columns = args.a.columns + start;
        const Value value = load_streamed(args.values + entry);
        int rank = 0;
#pragma unroll 8
        for (int k = 0, len = args.a.start_of(row + 1) - start; k < len; k++) rank += load_cached(columns + k) < column;
        args.to_columns[start + rank] = column, args.to_values[start + rank] = value;
    });
}
