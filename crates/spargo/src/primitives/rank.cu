struct Args {
    const Item* sorted;
    Rank* ranks;
    i64 len, queries, first_query, start;
};

// ranks[q] = start + the number of items below first_query + q. A warp first narrows the search
// to the items between its own queries.
KERNEL(rank, BLOCK) {
    const i64 first = warp_in_grid() * (WARP * ITEMS);
    if (first >= args.queries) return;
    const i64 least = args.first_query + first;
    const i64 from = warp_first_where(0, args.len, [&](i64 at) { return load_cached(args.sorted + at) >= least; });
    const i64 to = warp_first_where(from, args.len, [&](i64 at) { return load_cached(args.sorted + at) >= least + WARP * ITEMS; });

    // The searches advance in step, so that their loads overlap.
    typedef Choose<sizeof(Rank) == 4, u32, u64>::Type Distance;
    const Item* const items = args.sorted + from;
    const Distance span = to - from;
    Distance below[ITEMS] = {};
    for (Distance stride = span ? (Distance)1 << highest_bit(span) : 0; stride > 0; stride /= 2) {
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const Distance next = below[i] + stride;
            if (next <= span && (int)(load_cached(items + (next - 1)) - (Item)least) < i * WARP + lane_id()) below[i] = next;
        }
    }
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const i64 query = first + i * WARP + lane_id();
        if (query < args.queries) args.ranks[query] = args.start + from + below[i];
    }
}
