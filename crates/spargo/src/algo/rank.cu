struct Args {
    FIELDS(Args)

    // How many queries an item is not below.
    DEVICE i64 queries_before(i64 at) const { return load_cached(sorted + at) - first_query + 1; }

    // How many items are among the first `steps` of the items and the queries, merged.
    DEVICE i64 items_within(i64 steps) const {
        return warp_first_where(larger<i64>(0, steps - queries), smaller(len, steps), [&](i64 at) { return at + queries_before(at) >= steps; });
    }
};

// ranks[q] = start + the number of items below first_query + q. A warp takes TILE steps of the merge.
KERNEL(rank, BLOCK) {
    typedef Array<Array<u16, TILE>, BLOCK / WARP> Marks;
    SHARED(Marks, all_marks);
    Array<u16, TILE>& marks = all_marks[warp_in_block()];
    const int lane = lane_id();
    const i64 from = warp_in_grid() * TILE, to = smaller(from + TILE, args.len + args.queries);
    if (from >= to || args.run_if.skips()) return;
    const i64 first_item = args.items_within(from), first = from - first_item;
    const int items = args.items_within(to) - first_item, queries = to - from - items;

    // The last of equal items marks the first query that they are below, with the count so far.
    for (int query = lane; query < queries; query += WARP) marks[query] = 0;
    sync_warp();
    const Item* const sorted = args.sorted + first_item;
    const Item least = args.first_query + first - 1;
#pragma unroll 8
    for (int at = lane; at < items; at += WARP) {
        const Item item = load_cached(sorted + at), next = at + 1 < items ? load_cached(sorted + at + 1) : -1;
        if (item != next && item - least < queries) marks[item - least] = at + 1;
    }
    sync_warp();

    Rank* const ranks = args.ranks + first;
    const Rank start = args.start + first_item;
    int carried = 0;
    for (int batch = 0; batch < queries; batch += WARP) {
        const int query = batch + lane, mark = query < queries ? marks[query] : 0;
        const Mask marked = ballot(mark || lane == 0) & (lanes_below() << 1 | 1);
        const int below = from_lane(mark ? mark : carried, highest_bit(marked));
        if (query < queries) ranks[query] = start + below;
        carried = from_lane(below, WARP - 1);
    }
}
