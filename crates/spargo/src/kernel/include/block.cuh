// Sums across the BLOCK threads of a block. Every thread must call, and a barrier must stand
// between two calls.

template <class Item> struct Prefix {
    Item before, total;
};

// The sums of the lower warps' items and of all. A warp's item is that of its last lane.
template <class Item> DEVICE Prefix<Item> scan_warps(Item item) {
    typedef Array<Item, BLOCK / WARP> Totals;
    SHARED(Totals, totals);
    const int warp = warp_in_block();
    if (lane_id() == WARP - 1) totals[warp] = item;
    sync_block();
    Prefix<Item> prefix = {};
#pragma unroll
    for (int other = 0; other < BLOCK / WARP; other++) {
        if (other == warp) prefix.before = prefix.total;
        prefix.total += totals[other];
    }
    return prefix;
}

// The sums of the lower threads' items and of all.
template <class Item> DEVICE Prefix<Item> scan_block(Item item) {
    const Item inclusive = warp_scan(item);
    const Prefix<Item> warps = scan_warps(inclusive);
    return {warps.before + inclusive - item, warps.total};
}
