// Values are read in order and scattered, so zeros cost no more than a plain write.

struct Args {
    Blocks a, to;
    const Value* values;
    Value* to_values;
};

KERNEL(clear, BLOCK) {
    const Blocks &a = args.a, &to = args.to;
    const i64 len = (i64)to.count() * to.area.value;
    const bool is_padded = a.block_rows * a.height.value > a.rows || a.block_cols * a.width.value > a.cols;
    // If no place will be left over, each is about to be written.
    if (!is_padded && len == (i64)a.count() * a.area.value) return;
    for (i64 at = thread_in_grid(); at < len; at += threads_in_grid()) args.to_values[at] = Value{};
}

KERNEL(place, BLOCK) {
    walk(args.a, args.a.area, [&](const Items& items) {
        Value values[ITEMS];
#pragma unroll
        for (int k = 0; k < ITEMS; k++) values[k] = items.is_live(k) ? load_streamed(args.values + items.index(k)) : Value{};
        const Locations at = locate(args.a, items, args.to);
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (at.block[k] >= 0) args.to_values[args.to.position(at.block[k], at.i[k], at.j[k])] = values[k];
    });
}
