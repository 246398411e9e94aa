// Where values of one block pattern fall in another, whose columns ascend.

struct Locations {
    Array<Offset, ITEMS> block;  // -1 for padding, past the walk's end, or where there is none
    Array<u32, ITEMS> i, j;
};

// The items are those of a walk over the values of `a`.
DEVICE Locations locate(const Blocks& a, const Items& items, const Blocks& to) {
    Locations found;
    Line wanted[ITEMS], length[ITEMS], longest = 0;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const Divisor run = a.row_major ? a.width : a.height;
        const u32 major = items.part[k] / run, minor = items.part[k] % run;
        const Line row = items.row[k] * a.height.value + (a.row_major ? major : minor);
        const Line column = a.column_at(items.entry[k]) * a.width.value + (a.row_major ? minor : major);
        const bool is_inside = items.is_live(k) && row < (Line)a.rows && column < (Line)a.cols;
        const Line block_row = is_inside ? row / to.height : 0;
        found.block[k] = to.start_of(block_row), found.i[k] = row % to.height, found.j[k] = column % to.width;
        wanted[k] = column / to.width + to.base;
        length[k] = is_inside ? to.start_of(block_row + 1) - found.block[k] : 0;
        longest = larger(longest, length[k]);
    }
    const auto column_at = [&](int k, Line index) { return (Line)load_cached(to.columns + (found.block[k] + (Offset)index)); };
    const auto before = count_below(longest, [&](int k, Line index) { return index < length[k] && column_at(k, index) < wanted[k]; });
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        found.block[k] = before[k] < length[k] && column_at(k, before[k]) == wanted[k] ? found.block[k] + (Offset)before[k] : -1;
    return found;
}
