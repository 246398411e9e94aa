struct Args { FIELDS(Args) };

KERNEL(start_rows, BLOCK) {
    for (i64 row = thread_in_grid(); row <= args.result.rows; row += threads_in_grid()) {
        i64 start = args.a.nnz * args.b.nnz;
        if (row < args.result.rows) {
            const Line i = (Line)row / (Line)args.b.rows, k = (Line)row % (Line)args.b.rows;
            const i64 in_a = args.a.start_of(i);
            start = in_a * args.b.nnz + (args.a.start_of(i + 1) - in_a) * args.b.start_of(k);
        }
        args.result.offsets[row] = start + args.result.base;
    }
}

KERNEL(multiply, BLOCK) {
    walk(args.result, args.result.area, [&](const Items& items) {
#pragma unroll
        for (int item = 0; item < ITEMS; item++) {
            const Line i = items.row[item] / (Line)args.b.rows, k = items.row[item] % (Line)args.b.rows;
            const Length within = items.entry[item] - args.result.start_of(items.row[item]);
            const Length first = args.b.start_of(k), length = args.b.start_of(k + 1) - first;
            const i64 in_a = args.a.start_of(i) + within / length, in_b = first + within % length;
            const Column column = args.a.column_at(in_a) * args.b_width + args.b.column_at(in_b) + args.result.base;
            const Value product = load_cached(args.a_values + in_a) * load_cached(args.b_values + in_b);
            if (items.is_live(item)) args.result.columns[items.entry[item]] = column, args.products[items.entry[item]] = product;
        }
    });
}
