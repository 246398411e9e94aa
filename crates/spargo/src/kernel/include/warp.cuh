// Sums and scans across the lanes of a warp. Each adds in a fixed order.

// Combines the items of each group of `lanes`, a power of two, and gives every lane its group's result.
template <class Item, class Combine> DEVICE Item warp_reduce(Item item, Combine combine, u32 lanes = WARP) {
#pragma unroll
    for (u32 distance = WARP / 2; distance > 0; distance /= 2)
        if (distance < lanes) item = combine(item, from_lane(item, lane_id() ^ distance));
    return item;
}

template <class Item> DEVICE Item warp_sum(Item item) {
    return warp_reduce(item, [](Item a, Item b) { return a + b; });
}

template <class Item> DEVICE Item warp_min(Item item) {
    return warp_reduce(item, [](Item a, Item b) { return smaller(a, b); });
}

// The bits that any lane has.
template <class Bits> DEVICE Bits warp_any(Bits bits) {
    return warp_reduce(bits, [](Bits a, Bits b) { return a | b; });
}

// The sum of the items of this lane and those below.
template <class Item> DEVICE Item warp_scan(Item item) {
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        const Item below = from_below(item, distance);
        if (lane_id() >= distance) item = below + item;
    }
    return item;
}

// The sum of the items from the nearest lane of `heads` at or below this one, up to this one.
template <class Item> DEVICE Item warp_segmented_scan(Item item, Mask heads) {
    const int reach = lane_id() - highest_bit((heads | 1) & (lanes_below() << 1 | 1));
#pragma unroll
    for (int distance = 1; distance < WARP; distance *= 2) {
        if (distance % 4 == 0 && !ballot(reach >= distance)) break;
        const Item below = from_below(item, distance);
        if (reach >= distance) item = below + item;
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
