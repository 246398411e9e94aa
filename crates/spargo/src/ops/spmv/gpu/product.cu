// y = alpha * op(A) * x + beta * y, a warp for each tile.
//
// GATHERS: an entry adds to its row's sum. SCATTERS: it adds to its column's place in y, atomically,
// after `scale` has run. A matrix with one triangle stored does both.

struct Args {
    Tiling tiling;
    const Value* values;
    const Value* x;
    const Value* x_by_column;  // x less the index base
    Value* y;
    Value* carries;  // for each tile, its part of the row that it leaves unfinished
    Coefficient<Value> alpha, beta;
    i64 y_len;
    u16 aligned;  // whether values and columns allow 16-byte loads
    u16 conjugate_gathered, conjugate_scattered, conjugate_diagonal;
};

// beta * y, which does not read y if beta is 0.
DEVICE Value scaled(Value beta, const Value* y) { return equals(beta, 0) ? Value{} : equals(beta, 1) ? *y : beta * *y; }

// What a warp on the merge path keeps in shared memory.
struct RowList {
    u32 words[WARP];
    // The rows that have entries here, then the unfinished one. Each takes two of the tile's items.
    u16 rows[STEPS * STEP / 2];
};

// A lane's run of plain columns.
struct PlainRun {
    Array<Column, RUN> columns;
    DEVICE UnsignedColumn column(int k, Column) const { return columns[k]; }
};

// A lane's run of packed columns. Lane w holds window w, modulo WINDOWS.
struct PackedRun {
    Array<u32, RUN / 2> pairs;
    DEVICE UnsignedColumn column(int k, Column window) const {
        const u32 pair = pairs[k / 2];
        return from_lane(window, k % 2 ? pair >> 16 : pair) + (k % 2 ? pair : pair << 16) / (WINDOWS << 16);
    }
};

// One warp's walk over its tile.
struct Walk {
    const Args& args;
    const Tile& tile;
    const Column window;
    const Value alpha, beta;
    Value* const y;  // from the tile's first row on
    const u16* row_list;
    u32 ends;       // this lane's row-end bits, from the current step on
    u32 rank;       // how many rows have ended before the current step
    Value open;     // this lane's part of the unfinished row's sum
    int is_spread;  // whether any lane but 0 has such a part

    DEVICE u32 row_at(u32 rank) const { return MARKED ? rank : row_list[rank]; }

    DEVICE void finish_row(u32 row, Value sum) const {
        if (SCATTERS) atomic_add(y + row, alpha * sum);
        else y[row] = equals(beta, 0) ? alpha * sum : alpha * sum + beta * y[row];
    }

    // Moves the unfinished row's sum to lane 0.
    DEVICE void collect_open() {
        if (!is_spread) return;
        open = warp_sum(open);
        if (lane_id() != 0) open = Value{};
        is_spread = false;
    }

    // Adds a run's terms to their rows. `bits` marks those that end one, the first of rank `next`.
    // Unless `crowded`, no lane ends two.
    DEVICE void sum_rows(Array<Value, RUN> terms, u32 bits, Mask heads, bool crowded, u32 next) {
        collect_open();
        Value sum = open, first = {};
#pragma unroll
        for (int k = 0; k < RUN; k++) {
            terms[k] = sum = sum + terms[k];
            if (bits >> k & 1) sum = Value{};
        }
#pragma unroll
        for (int k = RUN - 1; k >= 0; k--)
            if (bits >> k & 1) first = terms[k];

        // Each lane gets what the lanes below left unfinished; lane 0 gets what the whole step did.
        const Value left = from_lane(warp_segmented_scan(sum, heads), lane_id() + WARP - 1);
        open = lane_id() == 0 ? left : Value{};
        if (bits) finish_row(row_at(next), lane_id() == 0 ? first : left + first);
        if (!crowded) return;
        bits &= bits - 1;
#pragma unroll
        for (int k = 1; k < RUN; k++)
            if (bits >> k & 1) finish_row(row_at(++next), terms[k]);
    }

    // Takes one step. `terms` holds x at the columns, and `live` marks the entries that belong to the tile.
    DEVICE void step(Array<Value, RUN> values, Array<UnsignedColumn, RUN> columns, Array<Value, RUN> terms, u32 live) {
        const u32 bits = ends & ((1 << RUN) - 1);
        ends >>= RUN;
        const Mask heads = ballot(bits != 0);
        const bool crowded = ballot(bits & (bits - 1));
        u32 next = rank;
        if (crowded) {
            next += warp_count_below<3>(count_bits(bits));
            rank = from_lane(next + count_bits(bits), WARP - 1);
        } else {
            next += count_bits(heads & lanes_below());
            rank += count_bits(heads);
        }

#pragma unroll
        for (int k = 0; k < RUN; k++) {
            bool conjugate = args.conjugate_gathered;
            if (SCATTERS && live >> k & 1) {
                const i64 row = tile.first_row + row_at(next + count_bits(bits & ((1 << k) - 1)));
                const i64 column = columns[k] - args.tiling.base;
                if (GATHERS && row == column) conjugate = args.conjugate_diagonal;
                else atomic_add(args.y + column, conjugate_if(args.conjugate_scattered, values[k]) * (alpha * load_cached(args.x + row)));
            }
            terms[k] = live >> k & 1 ? conjugate_if(conjugate, values[k]) * terms[k] : Value{};
        }

        if (!GATHERS) return;
        if (heads) return sum_rows(terms, bits, heads, crowded, next);
        // Inside a long row, lanes need not talk.
#pragma unroll
        for (int k = 0; k < RUN; k++) open = open + terms[k];
        is_spread = true;
    }

    // This lane's run at `at`. Unless `wide`, it is read item by item and may be cut short.
    template <bool wide, class Item> DEVICE Array<Item, RUN> load_run(const Item* array, int at) const {
        const Item* const from = array + tile.origin + at;
        if (wide && (MARKED || at < tile.to)) return load_aligned<RUN>(from);
        Array<Item, RUN> run = {};
#pragma unroll
        for (int k = 0; k < RUN; k++)
            if (!wide && at + k < tile.to) run[k] = load_streamed(from + k);
        return run;
    }

    // Takes every step. Indices are loaded a step ahead, so that the loads of values and of x overlap.
    template <bool wide, class Run, class Item> DEVICE void run(const Item* indices) {
        Run ahead = bit_cast<Run>(load_run<wide>(indices, lane_id() * RUN));
#pragma unroll 1
        for (int done = 0; done < tile.to; done += STEP) {
            const int at = done + lane_id() * RUN;
            const Run run = ahead;
            if (done + STEP < tile.to) ahead = bit_cast<Run>(load_run<wide>(indices, at + STEP));
            const Array<Value, RUN> values = load_run<wide>(args.values, at);
            Array<UnsignedColumn, RUN> columns;
            Array<Value, RUN> gathered = {};
            u32 live = 0;
#pragma unroll
            for (int k = 0; k < RUN; k++) {
                const bool is_live = (MARKED && wide) || tile.holds(at + k);
                live |= is_live << k;
                columns[k] = run.column(k, window);
                if (GATHERS && is_live) gathered[k] = load_cached(args.x_by_column + columns[k]);
            }
            step(values, columns, gathered, live);
        }
    }
};

KERNEL(multiply, BLOCK) {
    const Tiling& tiling = args.tiling;
    const int lane = lane_id(), warp = warp_in_block();
    const i64 index = (i64)blockIdx.x * (BLOCK / WARP) + warp;
    if (index >= tiling.tiles) return;
    const Tile tile(tiling, index);
    const Column window = PACKED ? load_streamed(tiling.windows + index * WINDOWS + lane % WINDOWS) : NOT_PACKED;
    Walk walk = {args, tile, window, args.alpha.get(), args.beta.get(), args.y + tile.first_row};
    const auto scale_row = [&](int row) {
        if (!SCATTERS) walk.y[row] = scaled(walk.beta, walk.y + row);
    };

    if (equals(walk.alpha, 0)) {
        for (int row = lane; row < tile.rows; row += WARP) scale_row(row);
        return;
    }

    if constexpr (MARKED) {
        walk.ends = load_streamed(tiling.ends + thread_in_grid());
    } else {
        typedef Array<RowList, BLOCK / WARP> Lists;
        SHARED(Lists, lists);
        RowList& list = lists[warp];
        int listed = 0;
        walk.ends = find_ends(tiling, tile, list.words, [&](int row, bool in_tile, bool has_entries) {
            const Mask listing = ballot(has_entries);
            if (has_entries) list.rows[listed + count_bits(listing & lanes_below())] = row;
            else if (in_tile) scale_row(row);
            listed += count_bits(listing);
        });
        if (lane == 0) list.rows[listed] = tile.rows;
        sync_warp();
        walk.row_list = list.rows;
    }

    const int reach = MARKED ? tiling.pitch() : (tile.to + RUN - 1) / RUN * RUN;
    if (!args.aligned || tile.origin + reach > tiling.nnz) walk.run<false, PlainRun>(tiling.columns);
    else if (PACKED && ballot(window != NOT_PACKED)) walk.run<true, PackedRun>(tiling.codes);
    else walk.run<true, PlainRun>(tiling.columns);

    if (!GATHERS) return;
    walk.collect_open();
    if (lane != 0) return;
    if (!SCATTERS) args.carries[index] = walk.open;
    else if (!equals(walk.open, 0)) walk.finish_row(tile.rows, walk.open);
}

// Adds the carries to their rows, in an order that the tiling fixes. A thread looks at one tile,
// and takes charge of a row if that is the first tile to leave it unfinished.
KERNEL(add_carries, BLOCK) {
    constexpr int FEW = 16;
    const Tiling& tiling = args.tiling;
    const Value alpha = args.alpha.get();
    if (equals(alpha, 0)) return;

    const i64 tile = thread_in_grid();
    i64 row = 0, count = 0;
    Value sum = {};
    if (tile + 1 < tiling.tiles) {
        sum = load_cached(args.carries + tile);
        row = load_cached(tiling.first_rows + tile + 1);
        const bool is_first = tile == 0 || load_cached(tiling.first_rows + tile) != row;
        const bool ends_next = load_cached(tiling.first_rows + tile + 2) != row;
        if (is_first) count = ends_next ? 1 : tiling.end_item(row) / tiling.pitch() - tile;
    }
    if (count <= FEW)
        for (int i = 1; i < count; i++) sum = sum + load_cached(args.carries + tile + i);

    // The whole warp helps with each long row.
    for (Mask waiting = ballot(count > FEW); waiting; waiting &= waiting - 1) {
        const int owner = lowest_bit(waiting);
        const i64 first = tile - lane_id() + owner, length = from_lane(count, owner);
        Value part = {};
#pragma unroll 4
        for (i64 i = lane_id(); i < length; i += WARP) part = part + load_cached(args.carries + first + i);
        part = warp_sum(part);
        if (lane_id() == owner) sum = part;
    }
    if (count > 0 && !equals(sum, 0)) args.y[row] = args.y[row] + alpha * sum;
}

KERNEL(scale, BLOCK) {
    const Value beta = args.beta.get();
    if (equals(beta, 1)) return;
    for (i64 i = thread_in_grid(); i < args.y_len; i += threads_in_grid()) args.y[i] = scaled(beta, args.y + i);
}
