struct Args { FIELDS(Args) };

// Each row of the result is a run of the source's entries. Every warp writes as many.
KERNEL(copy_runs, BLOCK) {
    walk(args.result, args.result.area, [&](const Items& items) {
        Column columns[ITEMS];
        Value values[ITEMS];
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const Offset from = load_cached(args.starts + items.row[k]) + (items.entry[k] - args.result.start_of(items.row[k]));
            columns[k] = load_streamed(args.columns + from), values[k] = load_streamed(args.values + from);
        }
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (items.is_live(k)) args.result.columns[items.entry[k]] = columns[k] - (Column)args.shift, args.to_values[items.entry[k]] = values[k];
    });
}
