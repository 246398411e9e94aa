// Sums and scans across the lanes of a warp. Each adds in a fixed order.

// Combines the items of all lanes, and gives every lane the result.
template <class Item, class Combine> DEVICE Item warp_reduce(Item item, Combine combine) {
#pragma unroll
    for (int distance = WARP / 2; distance > 0; distance /= 2) item = combine(item, from_lane(item, lane_id() ^ distance));
    return item;
}

template <class Item> DEVICE Item warp_sum(Item item) {
    return warp_reduce(item, [](Item a, Item b) { return a + b; });
}

template <class Item> DEVICE Item warp_min(Item item) {
    return warp_reduce(item, [](Item a, Item b) { return smaller(a, b); });
}

// The sum of the items from the nearest lane of `heads` at or below this one, up to this one.
template <class Item> DEVICE Item warp_segmented_scan(Item item, Mask heads) {
    // The lanes whose sums do not reach their heads yet. Short segments leave the loop early.
    Mask open = ~(heads | 1);
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        if (!open) break;
        const Item below = from_below(item, distance);
        if (open >> lane_id() & 1) item = below + item;
        open &= open << distance;
    }
    return item;
}

// The sum of the lower lanes' counts, each less than 2^BITS.
template <int BITS> DEVICE int warp_count_below(int count) {
    int below = 0;
#pragma unroll
    for (int bit = 0; bit < BITS; bit++) below += count_bits(ballot(count >> bit & 1) & lanes_below()) << bit;
    return below;
}
