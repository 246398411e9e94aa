struct Args { FIELDS(Args) };

// A piece that is alone in its rows stays one run. It also writes the offsets of the empty rows around it.
KERNEL(copy_piece, BLOCK) {
    for (i64 row = args.rows[0] + thread_in_grid(); row < args.rows[1]; row += threads_in_grid())
        args.cursors[row] = args.to_base + args.before + args.piece.start_of(smaller(larger<i64>(row - args.top, 0), args.piece.rows));
    const i64 count = args.piece.count();
    for (i64 first = (i64)blockIdx.x * (ITEMS * BLOCK) + threadIdx.x; first < count; first += ITEMS * threads_in_grid()) {
        Column columns[ITEMS];
        Value values[ITEMS];
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const i64 at = smaller(first + k * BLOCK, count - 1);
            columns[k] = args.piece.column_at(at) + args.left + args.to_base, values[k] = load_streamed(args.values + at);
        }
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (const i64 at = first + k * BLOCK; at < count) args.to_columns[args.before + at] = columns[k], args.to_values[args.before + at] = values[k];
    }
}

KERNEL(advance, BLOCK) {
#pragma unroll 4
    for (i64 row = thread_in_grid(); row < args.piece.rows; row += threads_in_grid())
        args.cursors[args.top + row] += args.piece.start_of(row + 1) - args.piece.start_of(row);
}

KERNEL(append, BLOCK) {
    walk(args.piece, args.piece.area, [&](const Items& items) {
        Offset places[ITEMS];
        Column columns[ITEMS];
        Value values[ITEMS];
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const Offset within = items.entry[k] - args.piece.start_of(items.row[k]);
            places[k] = load_cached(args.cursors + args.top + items.row[k]) - args.to_base + within;
            columns[k] = args.piece.column_at(items.entry[k]) + args.left + args.to_base;
            values[k] = load_streamed(args.values + items.entry[k]);
        }
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (items.is_live(k)) args.to_columns[places[k]] = columns[k], args.to_values[places[k]] = values[k];
    });
}
