// The transposed products. A thread sums one column of one block, and adds that to y atomically.

KERNEL(scale, BLOCK) {
    const Value beta = args.beta.get();
    if (equals(beta, 1)) return;
    for (i64 i = thread_in_grid(); i < args.a.cols; i += threads_in_grid()) args.y[i] = scaled(beta, args.y + i);
}

KERNEL(scatter, BLOCK) {
    const Blocks& a = args.a;
    const Value alpha = args.alpha.get();
    if (equals(alpha, 0)) return;
    walk(a, a.width, [&](const Items& items) {
        Value sums[ITEMS] = {};
        Line columns[ITEMS];
#pragma unroll
        for (int k = 0; k < ITEMS; k++) columns[k] = a.column_at(items.entry[k]) * WIDTH + items.part[k];
#pragma unroll 4
        for (int i = 0; i < HEIGHT; i++) {
#pragma unroll
            for (int k = 0; k < ITEMS; k++) {
                const Line row = items.row[k] * HEIGHT + i;
                const Value value = load_cached(args.values + items.entry[k] * AREA + items.part[k] * COLUMN_STRIDE + i * ROW_STRIDE);
                if (row < (Line)a.rows) sums[k] = sums[k] + conjugate_if(args.conjugate, value) * load_cached(args.x + row);
            }
        }
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (items.is_live(k) && columns[k] < (Line)a.cols) atomic_add(args.y + columns[k], alpha * sums[k]);
    });
}
