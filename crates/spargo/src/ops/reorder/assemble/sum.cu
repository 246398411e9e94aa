struct Args { FIELDS(Args) };

// One thread adds an entry's terms one by one, which gives the same bits as the CPU.
KERNEL(sum, BLOCK) {
    for (i64 entry = thread_in_grid(); entry < args.entries; entry += threads_in_grid()) {
        const i64 end = entry + 1 < args.entries ? args.starts[entry + 1] : args.given;
        const i64 start = args.keeps_last ? end - 1 : args.starts[entry];
        Value sum = load_cached(args.values + load_cached(args.order + start));
#pragma unroll 8
        for (i64 at = start + 1; at < end; at++) sum = sum + load_cached(args.values + load_cached(args.order + at));
        args.sums[entry] = sum;
    }
}
