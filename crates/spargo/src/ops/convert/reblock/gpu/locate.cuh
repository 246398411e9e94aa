// Where values of one block pattern fall in another, whose columns ascend.

struct Locations {
    Array<Length, ITEMS> block;
    Array<u32, ITEMS> within;
    Array<bool, ITEMS> exists;  // false for padding, past the walk's end, and where there is no block
};

// The items are those of a walk over the values of `a`, and `to` has at least one block.
DEVICE Locations locate(const Blocks& a, const Items& items, const Blocks& to) {
    Locations found;
    Array<Length, ITEMS> last;
    Column wanted[ITEMS];
    Length longest = 0;
    const Divisor run = a.row_major ? a.width : a.height;
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const u32 major = items.part[k] / run, minor = items.part[k] % run;
        const Line row = items.row[k] * a.height.value + (a.row_major ? major : minor);
        const Line column = a.column_at(items.entry[k]) * a.width.value + (a.row_major ? minor : major);
        const Line block_row = smaller<Line>(row, a.rows - 1) / to.height, block_column = smaller<Line>(column, a.cols - 1) / to.width;
        const Length start = to.start_of(block_row), end = to.start_of(block_row + 1);
        found.exists[k] = items.is_live(k) & (row < (Line)a.rows) & (column < (Line)a.cols) & (start < end);
        found.within[k] = (row - block_row * to.height.value) * to.row_stride + (column - block_column * to.width.value) * to.column_stride;
        found.block[k] = start < end ? start : 0, last[k] = start < end ? end - 1 : 0;
        wanted[k] = block_column + to.base;
        longest = larger(longest, last[k] - found.block[k]);
    }
    advance_while(found.block, last, longest, [&](int k, Length block) { return load_cached(to.columns + block) <= wanted[k]; });
#pragma unroll
    for (int k = 0; k < ITEMS; k++) found.exists[k] &= load_cached(to.columns + found.block[k]) == wanted[k];
    return found;
}
