struct Args {
    FIELDS(Args)

    DEVICE u64 index_at(i64 at) const {
        const i64 index = given ? load_cached(given + at) : first + step * at;
        return index < 0 ? index + count : index;
    }
};

KERNEL(resolve, BLOCK) {
    u64 stray = 0;
    bool falls = false;
#pragma unroll 4
    for (i64 at = thread_in_grid(); at < args.len; at += threads_in_grid()) {
        const u64 index = args.index_at(at);
        args.list[at] = index;
        if (index >= (u64)args.count) stray = larger<u64>(stray, args.len - at);
        falls |= at > 0 && args.index_at(at - 1) >= index;
    }
    if (stray) atomic_max(args.findings, stray);
    if (ballot(falls) && lane_id() == 0 && !load_live(args.findings + 1)) atomic_max(args.findings + 1, 1);
}

KERNEL(measure, BLOCK) {
#pragma unroll 4
    for (i64 at = thread_in_grid(); at < args.len; at += threads_in_grid()) {
        const i64 row = args.list ? load_streamed(args.list + at) : args.first + at;
        i64 start = args.a.start_of(row), end = args.a.start_of(row + 1);
        if (!args.is_whole) {
            const auto reaches = [&](i64 edge) {
                return first_where(start, end, [&](i64 entry) { return args.a.column_at(entry) - args.slope * row >= edge; });
            };
            start = reaches(args.from);
            end = reaches(args.to);
        }
        if (args.starts) args.starts[at] = start;
        args.lengths[at] = end - start;
    }
}
