struct Args { FIELDS(Args) };

// Replaces each count by `start` plus the sum of those before it, and writes one more for them all.
KERNEL(scan, BLOCK) {
    if (args.run_if.skips()) return;
    const i64 tile = args.look_back.take_tile();
    const i64 first = (tile * BLOCK + warp_in_block() * WARP) * ITEMS + lane_id();
    i64 before[ITEMS], in_warp = 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) before[i] = first + i * WARP < args.len ? args.items[first + i * WARP] : 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const i64 through = in_warp + warp_scan(before[i]);
        before[i] = through - before[i];
        in_warp = from_lane(through, WARP - 1);
    }
    const Prefix<i64> warps = scan_warps(in_warp);
    args.look_back.publish(tile, warps.total);
    const i64 start = args.start + args.look_back.sum_before(tile, warps.total) + warps.before;
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (first + i * WARP <= args.len) args.items[first + i * WARP] = start + before[i];
}

// Stores a finished scan's total, or -1 if `start` plus it does not fit.
KERNEL(store_total, BLOCK) {
    const i64 total = args.look_back.words[0];
    if (threadIdx.x == 0) *args.items = (Item)(args.start + total) == args.start + total ? total : -1;
}
