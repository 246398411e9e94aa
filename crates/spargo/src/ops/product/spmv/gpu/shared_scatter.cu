// Gives each group a table of its most used segments, and each entry its place there.

struct TileGroup { FIELDS(TileGroup) };
struct Args { FIELDS(Args) };

// A segment with fewer uses saves nothing.
constexpr u32 MIN_USES = 4;
// A group that reaches more segments than this is left cold.
constexpr u32 MAX_SEGMENTS = SET_SIZE * 3 / 4;
// Additions to one place take turns. So a segment that is used far more than the others, as that of a
// full column is, gets another copy in the table for each COPY_USES, and its entries take them in turn.
constexpr u32 COPY_USES = 128, MAX_COPIES = 16;

// A hash set of segments. A key is a segment's number plus one.
struct Set {
    u32 keys[SET_SIZE];
    u32 uses[SET_SIZE];  // and later, the first place in the table times MAX_COPIES, plus the further copies
    u32 len, chosen;

    DEVICE static u32 home(u32 key) { return (key * 2654435761u >> 16) % SET_SIZE; }

    // Gives false once the set is overfull.
    DEVICE bool add(u32 key, u32 count) {
        for (u32 slot = home(key);; slot = (slot + 1) % SET_SIZE) {
            const u32 other = atomic_swap_if(keys + slot, 0, key);
            if (other != key && atomic_add(&len, other == 0) > MAX_SEGMENTS) return false;
            if (other == 0 || other == key) return atomic_add(uses + slot, count), true;
        }
    }

    DEVICE u32 slot_of(u32 key) const {
        u32 slot = home(key);
        while (keys[slot] != key) slot = (slot + 1) % SET_SIZE;
        return slot;
    }

    // The room in the table that this thread's segments take, if they are used more than `bar`.
    DEVICE u32 room_above(u32 bar, u32 mean) const {
        u32 room = 0;
        for (int slot = threadIdx.x; slot < SET_SIZE; slot += BLOCK)
            if (uses[slot] > bar) room += copies(uses[slot], mean);
        return room;
    }

    DEVICE static u32 copies(u32 uses, u32 mean) { return uses > 2 * mean ? smaller(1 + (uses - mean) / COPY_USES, MAX_COPIES) : 1; }
};

// A block for each group. Which segments it chooses may depend on timing, but not the totals.
KERNEL(code_groups, BLOCK) {
    SHARED(Set, set);
    const Tiling& tiling = args.tiling;
    const i64 first_tile = (i64)blockIdx.x * args.group.tiles;
    const Tile head(tiling, first_tile), tail(tiling, smaller<i64>(first_tile + args.group.tiles, tiling.tiles) - 1);
    const Column* const columns = tiling.columns + head.origin + head.from;
    u16* const codes = (u16*)tiling.codes + head.origin + head.from;
    const int len = tail.origin + tail.to - head.origin - head.from;
    const auto column_at = [&](int at) -> UnsignedColumn { return load_cached(columns + at) - tiling.base; };

    for (int slot = threadIdx.x; slot < SET_SIZE; slot += BLOCK) set.keys[slot] = set.uses[slot] = 0;
    if (threadIdx.x == 0) set.len = set.chosen = 0;
    sync_block();
    bool fits = true;
    for (int at = threadIdx.x; at - lane_id() < len && !ballot(!fits); at += BLOCK) {
        // The first of the neighbouring lanes in one segment speaks for them all.
        const u32 key = at < len ? column_at(at) / SEGMENT + 1 : 0;
        const bool speaks = (from_below(key, 1) != key) | (lane_id() == 0);
        const Mask later = ballot(speaks) >> lane_id() >> 1;
        if (speaks && key) fits = set.add(key, later ? lowest_bit(later) + 1 : WARP - lane_id());
    }
    sync_block();
    if (set.len > MAX_SEGMENTS) {
        for (int at = threadIdx.x; at < len; at += BLOCK) codes[at] = COLD;
        return;
    }

    // All segments above the bar get a place, and then those at it, while there is room.
    const u32 mean = len / larger(set.len, 1u);
    const auto room_above = [&](u32 bar) {
        sync_block();
        return scan_block(set.room_above(bar, mean));
    };
    const u32 bar = first_where<u32>(MIN_USES, larger<u32>(len, MIN_USES), [&](u32 bar) { return room_above(bar).total <= args.group.segments; });
    auto [next, above] = room_above(bar);
    u32 served = 0;
    Column* const table = tiling.table + (i64)blockIdx.x * args.group.segments;
    for (int slot = threadIdx.x; slot < SET_SIZE; slot += BLOCK) {
        const u32 uses = set.uses[slot], copies = uses > bar ? Set::copies(uses, mean) : 1;
        const u32 place = uses > bar ? (next += copies) - copies : uses == bar ? above + atomic_add(&set.chosen, 1) : COLD;
        set.uses[slot] = place * MAX_COPIES + copies - 1;
        if (place >= args.group.segments) continue;
        for (u32 copy = 0; copy < copies; copy++) table[place + copy] = (UnsignedColumn)(set.keys[slot] - 1) * SEGMENT + tiling.base;
        served += uses;
    }
    sync_block();
    served = scan_block(served).total;
    if (threadIdx.x == 0) atomic_add(args.totals, served), atomic_max(args.totals + 1, smaller(above + set.chosen, args.group.segments));

#pragma unroll 4
    for (int at = threadIdx.x; at < len; at += BLOCK) {
        const UnsignedColumn column = column_at(at);
        const u32 places = set.uses[set.slot_of(column / SEGMENT + 1)];
        // A hash, since a full column's entries come at a regular stride.
        const u32 place = places / MAX_COPIES + Set::home(at) % (places % MAX_COPIES + 1);
        codes[at] = place < args.group.segments ? place * SEGMENT + column % SEGMENT : COLD;
    }
}
