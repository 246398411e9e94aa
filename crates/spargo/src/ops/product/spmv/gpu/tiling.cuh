// How a matrix is cut into tiles of equal work, one for each warp.
//
// A tile is up to STEPS steps, and in a step each lane takes a run of RUN adjacent entries.
// If MARKED, no row is empty, and tiles hold equally many entries. If not, they hold equally many
// entries and row ends together (the merge path). An analysis stores a bit for each entry that ends
// a row, and on the merge path one for each row that has entries in its last tile. With no analysis,
// a warp finds those bits from the row offsets.

constexpr int STEP = RUN * WARP;
static_assert(RUN * STEPS == 32, "a lane's row-end bits fill one word");
// The masks that have a bit for each row of a tile.
constexpr int ROW_MASKS = RUN * STEPS;

// CODING says what the analysis has stored for each entry's column. `coding.rs` chooses.
constexpr int PLAIN = 0, DIAGONAL = 1, WINDOWED = 2, HOT = 3, SHARED_SCATTER = 4, FEW_DIAGONALS = 5;

// DIAGONAL: a byte that picks the column's distance from its row out of the table.
// FEW_DIAGONALS: the same in half a byte, the lower half first.

// WINDOWED: WINDOWS times an offset into one of the tile's windows, plus that window's number. The
// table has the first column of each, or NO_WINDOW if the tile's columns did not fit.
constexpr int WINDOWS = 32;
constexpr int WINDOW_WIDTH = 65536 / WINDOWS;
constexpr Column NO_WINDOW = -1;

// HOT: the column's place in the table of the most used ones, or COLD. Their items of x are copied
// side by side before each product, and each block keeps them in shared memory. If the product
// scatters, the block keeps their sums there instead.
constexpr u16 COLD = 65535;

// SHARED_SCATTER: the same for sums, but each group of tiles has a table of its own, which lists segments
// of SEGMENT adjacent columns by their first.
constexpr int SEGMENT = 32;

typedef Choose<sizeof(Column) == 4, u32, u64>::Type UnsignedColumn;

struct Tiling {
    FIELDS(Tiling)

    DEVICE i64 start_of(i64 row) const { return load_cached(offsets + row) - base; }

    // The items in a tile. The merge path leaves room to align a tile's start.
    DEVICE int pitch() const { return steps * STEP - (MARKED ? 0 : RUN); }

    // Where a row's end stands among the items.
    DEVICE i64 end_item(i64 row) const { return start_of(row + 1) + (MARKED ? -1 : row); }
};

struct Tile {
    i64 index;
    i64 origin;    // a multiple of RUN, from which the tile counts its entries
    int from, to;  // its entries
    i64 first_row;
    int rows;      // how many end in it

    DEVICE Tile(const Tiling& tiling, i64 index) : index(index) {
        first_row = load_cached(tiling.first_rows + index);
        const i64 next_row = load_cached(tiling.first_rows + index + 1);
        rows = next_row - first_row;
        const i64 item = index * tiling.pitch();
        const i64 first = item - (MARKED ? 0 : first_row);
        origin = first / RUN * RUN;
        from = MARKED ? 0 : first - origin;
        to = smaller(item + tiling.pitch() - (MARKED ? 0 : next_row), tiling.nnz) - origin;
    }

    DEVICE bool holds(int at) const { return from <= at && at < to; }
};

// Gives this lane's row-end bits, using WARP words of shared memory. For each row that ends in the
// tile, counted from its first, the whole warp calls visit(row, in_tile, has_entries_here).
template <class Visit> DEVICE u32 find_ends(const Tiling& tiling, const Tile& tile, u32* words, Visit visit) {
    words[lane_id()] = 0;
    sync_warp();
    for (int batch = 0; batch < tile.rows; batch += WARP) {
        const int row = batch + lane_id();
        bool has_entries = false;
        if (row < tile.rows) {
            const i64 start = tiling.start_of(tile.first_row + row) - tile.origin;
            const int last = tiling.start_of(tile.first_row + row + 1) - tile.origin - 1;
            has_entries = last >= larger<i64>(start, tile.from);
            if (has_entries) atomic_or(words + last % STEP / RUN, 1u << (last / STEP * RUN + last % RUN));
        }
        visit(row, row < tile.rows, has_entries);
    }
    sync_warp();
    return words[lane_id()];
}

// Makes the calls of `find_ends` from the stored bits, so that no round waits for memory.
template <class Visit> DEVICE void recall_rows(const Tiling& tiling, const Tile& tile, Visit visit) {
    const Mask masks = load_streamed(tiling.filled + tile.index * ROW_MASKS + lane_id() % ROW_MASKS);
    for (int batch = 0; batch < tile.rows; batch += WARP)
        visit(batch + lane_id(), batch + lane_id() < tile.rows, from_lane(masks, batch / WARP) >> lane_id() & 1);
}
