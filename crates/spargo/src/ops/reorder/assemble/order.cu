// The steps around the sort that orders entries by row and column.

struct Args {
    FIELDS(Args)

    DEVICE bool is_head(i64 at) const { return at == 0 || rows[at] != rows[at - 1] || columns[at] != columns[at - 1]; }
};

// Leaves `len` minus the first position that is outside the shape, or 0.
KERNEL(find_stray, BLOCK) {
    for (i64 at = thread_in_grid(); at < args.len; at += threads_in_grid()) {
        if ((u64)args.rows[at] < args.shape[0] && (u64)args.columns[at] < args.shape[1]) continue;
        atomic_max(args.stray, args.len - at);
        return;
    }
}

KERNEL(number, BLOCK) {
    for (i64 at = thread_in_grid(); at < args.len; at += threads_in_grid()) args.numbers[at] = at;
}

KERNEL(flag_heads, BLOCK) {
    for (i64 at = thread_in_grid(); at < args.len; at += threads_in_grid()) args.numbers[at] = args.is_head(at);
}

// The flags have been scanned.
KERNEL(collect_heads, BLOCK) {
    for (i64 at = thread_in_grid(); at < args.len; at += threads_in_grid()) {
        const Offset entry = args.numbers[at];
        if (entry == args.numbers[at + 1]) continue;
        args.to_rows[entry] = args.rows[at];
        args.to_columns[entry] = args.columns[at];
        args.starts[entry] = at;
    }
}
