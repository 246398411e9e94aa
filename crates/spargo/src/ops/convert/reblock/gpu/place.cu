// Values are read in order and scattered, so zeros cost no more than a plain write.

struct Args { FIELDS(Args) };

KERNEL(clear, BLOCK) {
    const Blocks &a = args.a, &to = args.to;
    const i64 len = (i64)to.count() * to.area.value;
    const bool is_padded = a.block_rows * a.height.value > a.rows || a.block_cols * a.width.value > a.cols;
    // If no place will be left over, each is about to be written.
    if (!is_padded && len == (i64)a.count() * a.area.value) return;
    for (i64 at = thread_in_grid(); at < len; at += threads_in_grid()) args.to_values[at] = Value{};
}

KERNEL(place, BLOCK) {
    if (args.to.count() == 0) return;
    walk(args.a, args.a.area, [&](const Items& items) {
        Value values[ITEMS];
#pragma unroll
        for (int k = 0; k < ITEMS; k++) values[k] = items.is_live(k) ? load_streamed(args.values + items.index(k)) : Value{};
        const Locations at = locate(args.a, items, args.to);
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (at.exists[k]) args.to_values[(u64)at.block[k] * args.to.area.value + at.within[k]] = values[k];
    });
}
