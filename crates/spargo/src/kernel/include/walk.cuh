// A walk over a pattern's items in which every warp gets an equal share, whatever the rows'
// lengths. It reads the number of items from the last offset, so any grid will do.

// Moves each of ITEMS places to the last index, up to `last[k]`, at which `holds(k, index)`; it stays
// if there is none. The searches advance in step, so that their loads overlap. None is longer than `longest`.
template <class Index, class Holds>
DEVICE void advance_while(Array<Index, ITEMS>& places, Array<Index, ITEMS> last, Index longest, Holds holds) {
    for (Index stride = longest ? (Index)1 << highest_bit(longest) : 0; stride > 0; stride /= 2) {
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const Index probe = smaller(places[k] + stride, last[k]);
            if (holds(k, probe)) places[k] = probe;
        }
    }
}

// A lane's items. Those past the end repeat the last one, so only writes need to ask `is_live`.
struct Items {
    i64 first;
    int left;
    Array<Line, ITEMS> row;
    Array<Offset, ITEMS> entry;
    Array<u32, ITEMS> part;

    DEVICE bool is_live(int k) const { return k * WARP < left; }
    DEVICE i64 index(int k) const { return first + k * WARP; }
};

// Calls `visit(items)` until it has seen each of the `parts` items of every entry.
template <class Visit> DEVICE void walk(const Blocks& pattern, Divisor parts, Visit visit) {
    constexpr int TILE = WARP * ITEMS;
    const u64 total = (u64)pattern.count() * parts.value, round = threads_in_grid() * ITEMS;
    const u64 share = (total + round - 1) / round * TILE;
    u64 first = warp_in_grid() * share;
    const u64 end = smaller(total, first + share);
    if (first >= end) return;

    const auto row_of = [&](Offset entry, i64 from, i64 to) {
        return warp_first_where(from, to, [&](i64 row) { return pattern.start_of(row + 1) > entry; });
    };
    Line row = row_of(first / parts, 0, pattern.block_rows);
    for (; first < end; first += TILE) {
        const u32 length = smaller<u64>(TILE, end - first), skipped = first % parts;
        const Offset first_entry = first / parts, last_entry = first_entry + (skipped + length - 1) / parts;
        i64 reach = WARP;
        while (row + reach < pattern.block_rows && pattern.start_of(row + reach) <= last_entry) reach *= WARP;
        const Line last_row = row_of(last_entry, row, smaller<i64>(row + reach, pattern.block_rows));

        Items items = {(i64)first + lane_id(), (int)length - lane_id()};
        Array<Line, ITEMS> last_rows;
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const u32 item = skipped + smaller<u32>(k * WARP + lane_id(), length - 1);
            items.entry[k] = first_entry + item / parts, items.part[k] = item % parts;
            items.row[k] = row, last_rows[k] = last_row;
        }
        advance_while(items.row, last_rows, last_row - row, [&](int k, Line probe) {
            return load_cached(pattern.offsets + probe) <= items.entry[k] + pattern.base;
        });
        visit(items);
        row = last_row;
    }
}
