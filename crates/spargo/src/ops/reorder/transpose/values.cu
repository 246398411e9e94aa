// The values of a transposed matrix.

struct Args { FIELDS(Args) };

// Fetches the value at each entry's mirror image, and sets `misses` if one has none. The pattern
// is square and canonical. In a regular pattern an entry stands as far from its row's end as its
// image does from the start of its own, which makes a good first guess.
KERNEL(mirror, BLOCK) {
    constexpr int BATCH = 4;
    const Pattern& pattern = args.pattern;
    const i64 first = warp_in_grid() * args.stride * (WARP * ITEMS), end = smaller(first + WARP * ITEMS, args.len);
    if (first >= end) return;
    const auto row_of = [&](i64 at) { return warp_first_where(0, pattern.rows, [&](i64 row) { return pattern.start_of(row + 1) > at; }); };
    const Column last_row = row_of(end - 1);
    Column row = row_of(first);
    // The searches of a batch advance together, so that their loads overlap.
    for (i64 batch = first + lane_id(); batch < end; batch += BATCH * WARP) {
        Column rows[BATCH], found[BATCH];
        Offset from[BATCH], to[BATCH], place[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            const Column column = pattern.column_at(smaller(batch + i * WARP, end - 1));
            from[i] = pattern.start_of(column), to[i] = pattern.start_of(column + 1);
        }
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            const Offset at = smaller(batch + i * WARP, end - 1);
            const auto ends_after = [&](Column row) { return (Offset)pattern.start_of(row + 1) > at; };
            Column stride = 1;
            for (; !ends_after(row + stride - 1); stride = smaller<Column>(2 * stride, last_row - row + 1)) row += stride;
            rows[i] = row = first_where(row, row + stride - 1, ends_after);
            place[i] = smaller<i64>(from[i] + pattern.start_of(row + 1) - 1 - at, to[i] - 1);
            found[i] = from[i] < to[i] ? pattern.column_at(place[i]) : -1;
        }
        bool is_missing = false;
#pragma unroll
        for (int i = 0; i < BATCH; i++) {
            for (bool is_first = true; found[i] != rows[i] && from[i] < to[i]; is_first = false) {
                const bool is_above = found[i] < rows[i];
                if (is_above) from[i] = place[i] + 1, to[i] = smaller<i64>(to[i], (i64)from[i] + (rows[i] - found[i]));
                else to[i] = place[i], from[i] = larger<i64>(from[i], (i64)to[i] - (found[i] - rows[i]));
                // Where columns run without gaps, the far end is the place.
                place[i] = !is_first ? from[i] + (to[i] - from[i]) / 2 : is_above ? to[i] - 1 : from[i];
                if (from[i] < to[i]) found[i] = pattern.column_at(place[i]);
            }
            is_missing |= found[i] != rows[i];
        }
        if (is_missing) return store_live(args.misses, 1);
        Value values[BATCH];
#pragma unroll
        for (int i = 0; i < BATCH; i++) values[i] = load_cached(args.source + place[i]);
#pragma unroll
        for (int i = 0; i < BATCH; i++)
            if (batch + i * WARP < end) args.values[batch + i * WARP] = values[i];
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
        i64 at = first_where(pattern.start_of(row), end, [&](i64 at) { return pattern.column_at(at) >= row; });
        for (; at < end && pattern.column_at(at) == row; at++) args.values[at] = Value{};
    }
}
