// Each array has `len` items, but for the values that positions or strides lead to.
struct Arrays { FIELDS(Arrays) };
struct Args { FIELDS(Args) };

template <class Visit> DEVICE void for_items(const Args& args, Visit visit) {
#pragma unroll 4
    for (i64 i = thread_in_grid(); i < args.arrays.len; i += threads_in_grid()) visit(i);
}

// Calls `visit(entry, row, column)` for each entry of a.
template <class Visit> DEVICE void for_entries(const Args& args, Visit visit) {
    walk(args.a, args.a.area, [&](const Items& items) {
        Array<Line, ITEMS> columns;
#pragma unroll
        for (int k = 0; k < ITEMS; k++) columns[k] = args.a.column_at(items.entry[k]);
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (items.is_live(k)) visit(items.entry[k], (i64)items.row[k], (i64)columns[k]);
    });
}

KERNEL(find, BLOCK) {
    u64 misses = 0;
    for_items(args, [&](i64 i) {
        const Line row = args.arrays.rows[i], column = args.arrays.columns[i];
        const Offset end = args.a.start_of(row + 1), at = args.a.seek(args.a.start_of(row), end, column);
        const bool is_found = at < end && args.a.column_at(at) == column;
        args.arrays.positions[i] = is_found ? at : -1;
        misses += !is_found;
    });
    if (ballot(misses) && lane_id() == 0) atomic_add(args.arrays.misses, 1);
}

KERNEL(find_entries, BLOCK) {
    walk(args.a, args.a.area, [&](const Items& items) {
        Array<Column, ITEMS> wanted;
        Array<Length, ITEMS> at, last;
        Array<bool, ITEMS> has_any;
        Length longest = 0;
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const Line row = args.arrays.strides[0] ? items.row[k] : 0;
            const Length start = args.b.start_of(row), end = args.b.start_of(row + 1);
            wanted[k] = args.arrays.strides[1] ? args.a.column_at(items.entry[k]) : 0;
            has_any[k] = start < end, at[k] = start, last[k] = end - has_any[k];
            longest = larger<Length>(longest, last[k] - start);
        }
        advance_while(at, last, longest, [&](int k, Length probe) { return has_any[k] && args.b.column_at(probe) <= wanted[k]; });
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const bool is_found = has_any[k] && args.b.column_at(at[k]) == wanted[k];
            if (items.is_live(k)) args.arrays.positions[items.entry[k]] = is_found ? (Offset)at[k] : -1;
        }
    });
}

KERNEL(fetch, BLOCK) {
    for_items(args, [&](i64 i) {
        const Offset at = load_streamed(args.arrays.positions + i);
        args.arrays.to[i] = at < 0 ? Value{} : load_cached(args.arrays.from + at);
    });
}

KERNEL(store, BLOCK) {
    for_items(args, [&](i64 i) { args.arrays.to[load_streamed(args.arrays.positions + i)] = load_streamed(args.arrays.from + i); });
}

KERNEL(sample, BLOCK) {
    for_entries(args, [&](Offset entry, i64 row, i64 column) {
        args.arrays.to[entry] = load_cached(args.arrays.from + (row * args.arrays.strides[0] + column * args.arrays.strides[1]));
    });
}

KERNEL(places, BLOCK) {
    for_entries(args, [&](Offset entry, i64 row, i64 column) {
        if (args.arrays.width != args.a.cols) {
            const u64 item = (u64)row * args.a.cols + column;
            row = item / args.arrays.width, column = item % args.arrays.width;
        }
        args.arrays.rows[entry] = row, args.arrays.columns[entry] = column;
    });
}
