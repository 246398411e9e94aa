// Changes to a transposed matrix's values, in place.

struct Args {
    Pattern pattern;
    Value* values;
    i64 len;
};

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
