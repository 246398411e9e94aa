struct Args {
    FIELDS(Args)

    // Adds up the threads' own counts, which may wrap.
    DEVICE void total(int which, u64 own) const {
        own = warp_sum(own);
        if (lane_id() == 0 && own) atomic_add(counts + which, own);
    }
};

// Counts the faults, and the columns that do not ascend within their row: all that do not, less those
// that start a row.
KERNEL(check, BLOCK) {
    const Pattern& a = args.a;
    const auto offset = [&](i64 row) { return load_cached(a.offsets + row); };
    const auto is_disordered = [&](i64 at) { return 0 < at && at < a.nnz && load_cached(a.columns + at) <= load_cached(a.columns + at - 1); };
    u64 faults = thread_in_grid() == 0 && (offset(0) != a.base || offset(a.rows) != a.nnz + a.base), disordered = 0;
    for (i64 at = thread_in_grid(); at < a.nnz; at += threads_in_grid()) {
        faults += (u64)(i64)load_cached(a.columns + at) - a.base >= (u64)args.cols;
        disordered += is_disordered(at);
    }
    for (i64 row = thread_in_grid(); row < a.rows; row += threads_in_grid()) {
        faults += offset(row) > offset(row + 1);
        if (offset(row) < offset(row + 1)) disordered -= is_disordered((u64)(i64)offset(row) - a.base);
    }
    args.total(0, faults);
    args.total(1, disordered);
}

// Counts the entries below and above the diagonal, and the rows that have one on it.
KERNEL(count_sides, BLOCK) {
    u64 below = 0, above = 0, diagonal = 0;
    for (i64 at = thread_in_grid(); at < args.a.nnz; at += threads_in_grid()) {
        const Column row = load_streamed(args.rows + at), column = args.a.column_at(at);
        below += column < row, above += column > row;
        if (column == row) diagonal += !(atomic_or(args.seen + row / 32, 1u << row % 32) >> row % 32 & 1);
    }
    args.total(0, below);
    args.total(1, above);
    args.total(2, diagonal);
}
