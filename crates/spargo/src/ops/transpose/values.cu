// The values of a transposed matrix.

struct Args {
    Pattern pattern;
    const Value* source;
    Value* values;
    u64* misses;
    i64 len;
};

// Fetches the value at each entry's mirror image, and sets `misses` if one has none. The pattern
// is square and canonical. `find` in cpu.rs explains the search.
KERNEL(mirror, BLOCK) {
    const Pattern& pattern = args.pattern;
    const i64 first = warp_in_grid() * (WARP * ITEMS), end = smaller(first + WARP * ITEMS, args.len);
    if (first >= end || ballot(load_live(args.misses))) return;
    const auto row_of = [&](i64 at) { return warp_first_where(0, pattern.rows, [&](i64 row) { return pattern.start_of(row + 1) > at; }); };
    const Column last_row = row_of(end - 1);
    Column row = row_of(first);
#pragma unroll 2
    for (i64 at = first + lane_id(); at < end; at += WARP) {
        const Column column = pattern.column_at(at);
        // Unless rows are empty, the next is at most WARP rows on.
        const Column near = smaller<i64>((i64)row + WARP, last_row);
        row = first_where(row, pattern.start_of(near + 1) > at ? near : last_row, [&](Column row) { return pattern.start_of(row + 1) > at; });

        Offset from = pattern.start_of(column), to = pattern.start_of(column + 1);
        Offset place = smaller<i64>(from + pattern.start_of(row + 1) - 1 - at, to - 1);
        Column found = from < to ? pattern.column_at(place) : -1;
        while (found != row && from < to) {
            if (found < row) from = place + 1, to = smaller<i64>(to, (i64)from + (row - found));
            else to = place, from = larger<i64>(from, (i64)to - (found - row));
            place = from + (to - from) / 2;
            if (from < to) found = pattern.column_at(place);
        }
        if (found != row) return store_live(args.misses, 1);
        args.values[at] = load_cached(args.source + place);
    }
}

KERNEL(conjugate, BLOCK) {
    for (i64 at = thread_in_grid(); at < args.len; at += threads_in_grid()) args.values[at] = conjugate_if(true, args.values[at]);
}

// The pattern is canonical.
KERNEL(clear_diagonal, BLOCK) {
    const Pattern& pattern = args.pattern;
    for (i64 row = thread_in_grid(); row < pattern.rows; row += threads_in_grid()) {
        const i64 end = pattern.start_of(row + 1);
        const i64 at = first_where(pattern.start_of(row), end, [&](i64 at) { return pattern.column_at(at) >= row; });
        if (at < end && pattern.column_at(at) == row) args.values[at] = Value{};
    }
}
