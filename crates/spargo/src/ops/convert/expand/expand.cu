// A thread fetches each entry that it writes, so writes are contiguous. The rows of a block row
// are written one soon after another, so the caches make the reads so too.

struct Args { FIELDS(Args) };

// If no block is cut on the right, a row's offset follows from its block row's, with no scan.
KERNEL(start_rows, BLOCK) {
    const Blocks& a = args.a;
    for (i64 row = thread_in_grid(); row <= a.rows; row += threads_in_grid()) {
        const Line block_row = (Line)row / a.height, above = (Line)row % a.height;
        const i64 start = a.start_of(block_row), blocks = above ? a.start_of(block_row + 1) - start : 0;
        const i64 before = (start * a.height.value + blocks * above) * a.width.value;
        args.to.offsets[row] = before + args.to.base;
        if (row == a.rows) *args.total = before;
    }
}

KERNEL(measure_rows, BLOCK) {
    const Blocks& a = args.a;
    const u32 padding = a.block_cols * a.width.value - a.cols;
    for (i64 row = thread_in_grid(); row < a.rows; row += threads_in_grid()) {
        const Line block_row = (Line)row / a.height;
        const Offset end = a.start_of(block_row + 1), blocks = end - a.start_of(block_row);
        const bool is_cut = blocks && a.column_at(end - 1) == a.block_cols - 1;
        args.to.offsets[row] = (i64)blocks * a.width.value - (is_cut ? padding : 0);
    }
}

RESIDENT_KERNEL(write_entries, BLOCK, 4) {
    const Blocks &a = args.a, &to = args.to;
    walk(to, Divisor{1, 1u << 31, 0}, [&](const Items& items) {
        Column columns[ITEMS];
        Value values[ITEMS] = {};
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const Length along = items.entry[k] - to.start_of(items.row[k]);
            const Offset block = a.start_of(items.row[k] / a.height) + along / a.width;
            columns[k] = a.column_at(block) * a.width.value + along % a.width + to.base;
            if (args.values) values[k] = load_cached(args.values + a.position(block, items.row[k] % a.height, along % a.width));
        }
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            if (items.is_live(k)) to.columns[items.index(k)] = columns[k];
            if (items.is_live(k) && args.values) args.to_values[items.index(k)] = values[k];
        }
    });
}
