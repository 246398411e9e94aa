// y = alpha * op(A) * x + beta * y, a warp for each tile.
//
// GATHERS: an entry adds to its row's sum. SCATTERS: it adds to its column's place in y, atomically,
// after `scale` has run. A matrix with one triangle stored does both.

struct Args {
    Tiling tiling;
    const Value* values;
    const Value* x;
    Value* y;
    Value* carries;  // for each tile, its part of the row that it leaves unfinished
    Coefficient alpha, beta;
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

// One warp's walk over its tile.
struct Walk {
    const Args& args;
    const Tile& tile;
    const Value alpha, beta;
    const u16* row_list;
    u32 ends;        // this lane's row-end bits, from the current step on
    int rank;        // how many rows have ended before the current step
    Value open;      // the unfinished row's sum so far
    bool is_spread;  // whether all lanes hold a part of that sum, or lane 0 the whole

    DEVICE i64 row_at(int rank) const { return tile.first_row + (MARKED ? rank : row_list[rank]); }

    DEVICE void finish_row(i64 row, Value sum) const {
        Value* const y = args.y + row;
        if (SCATTERS) atomic_add(y, alpha * sum);
        else *y = equals(beta, 0) ? alpha * sum : alpha * sum + beta * *y;
    }

    DEVICE Value take_open() {
        const Value total = is_spread ? warp_sum(open) : open;
        is_spread = false;
        return lane_id() == 0 ? total : Value{};
    }

    // Adds a run's products to their rows. `bits` marks those that end one, the first of rank `next`.
    DEVICE void sum_rows(Array<Value, RUN> terms, u32 bits, Mask heads, int next) {
        Value sum = take_open();
#pragma unroll
        for (int k = 0; k < RUN; k++) {
            terms[k] = sum = sum + terms[k];
            if (bits >> k & 1) sum = Value{};
        }
        // Each lane gets what the lanes below left unfinished; lane 0 gets what the whole step did.
        open = from_lane(warp_segmented_scan(sum, heads), (lane_id() + WARP - 1) % WARP);
        Value inherited = lane_id() == 0 ? Value{} : open;
        if (lane_id() != 0) open = Value{};
#pragma unroll
        for (int k = 0; k < RUN; k++) {
            if (!(bits >> k & 1)) continue;
            finish_row(row_at(next++), inherited + terms[k]);
            inherited = Value{};
        }
    }

    // Takes one step. `live` marks the entries of this lane's run that belong to the tile.
    DEVICE void step(Array<Value, RUN> values, Array<Column, RUN> columns, u32 live) {
        const int base = args.tiling.base;
        Array<Value, RUN> terms = {};
#pragma unroll
        for (int k = 0; k < RUN; k++)
            if (GATHERS && live >> k & 1) terms[k] = load_cached(args.x - base + columns[k]);

        const u32 bits = ends & ((1 << RUN) - 1);
        ends >>= RUN;
        const Mask heads = ballot(bits != 0);
        const int next = heads ? rank + warp_count_below<3>(count_bits(bits)) : rank;
        if (heads) rank = from_lane(next + count_bits(bits), WARP - 1);

#pragma unroll
        for (int k = 0; k < RUN; k++) {
            if (!(live >> k & 1)) continue;
            bool conjugate = args.conjugate_gathered;
            if (SCATTERS) {
                const i64 row = row_at(next + count_bits(bits & ((1 << k) - 1))), column = columns[k] - base;
                if (GATHERS && row == column) conjugate = args.conjugate_diagonal;
                else atomic_add(args.y + column, conjugate_if(args.conjugate_scattered, values[k]) * (alpha * load_cached(args.x + row)));
            }
            terms[k] = conjugate_if(conjugate, values[k]) * terms[k];
        }

        if (!GATHERS) return;
        if (heads) return sum_rows(terms, bits, heads, next);
        // Inside a long row, lanes need not talk.
#pragma unroll
        for (int k = 0; k < RUN; k++) open = open + terms[k];
        is_spread = true;
    }

    // This lane's run at `at`. Unless `wide`, it is read item by item and may be cut short.
    template <bool wide, class Item> DEVICE Array<Item, RUN> load_run(const Item* array, int at) const {
        const Item* const from = array + tile.origin + at;
        Array<Item, RUN> run = {};
        if (wide) {
            if (MARKED || at < tile.to) run = load_aligned<RUN>(from);
        } else {
#pragma unroll
            for (int k = 0; k < RUN; k++)
                if (at + k < tile.to) run[k] = load_streamed(from + k);
        }
        return run;
    }

    // Takes every step. `decode` turns the items of `indices` into columns.
    template <bool wide, class Item, class Decode> DEVICE void run(const Item* indices, Decode decode) {
        int at = lane_id() * RUN;
        Array<Item, RUN> items = load_run<wide>(indices, at);
        Array<Value, RUN> values = load_run<wide>(args.values, at);
#pragma unroll 1
        for (int left = tile.to; left > 0; left -= STEP) {
            Array<Column, RUN> columns;
            u32 live = 0;
#pragma unroll
            for (int k = 0; k < RUN; k++) {
                columns[k] = decode(items[k]);
                live |= ((MARKED && wide) || tile.holds(at + k)) << k;
            }
            // The next step's loads are in flight while this one waits for x.
            const Array<Value, RUN> current = values;
            at += STEP;
            if (left > STEP) {
                items = load_run<wide>(indices, at);
                values = load_run<wide>(args.values, at);
            }
            step(current, columns, live);
        }
    }
};

KERNEL(multiply, BLOCK) {
    const Tiling& tiling = args.tiling;
    if (warp_in_grid() >= tiling.tiles) return;
    const Tile tile(tiling, warp_in_grid());
    const int lane = lane_id();
    const Column window = PACKED ? load_streamed(tiling.windows + tile.index * WINDOWS + lane % WINDOWS) : NOT_PACKED;
    Walk walk = {args, tile, args.alpha.get(), args.beta.get()};
    const auto scale_row = [&](int row) {
        if (!SCATTERS) args.y[tile.first_row + row] = scaled(walk.beta, args.y + tile.first_row + row);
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
        RowList& list = lists[warp_in_block()];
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

    const auto plain = [](Column column) { return column; };
    const auto unpack = [&](u16 code) { return from_lane(window, code >> WINDOW_BITS) + (code & ((1 << WINDOW_BITS) - 1)); };
    const int reach = MARKED ? tiling.pitch() : (tile.to + RUN - 1) / RUN * RUN;
    if (!args.aligned || tile.origin + reach > tiling.nnz) walk.run<false>(tiling.columns, plain);
    else if (PACKED && window != NOT_PACKED) walk.run<true>(tiling.codes, unpack);
    else walk.run<true>(tiling.columns, plain);

    if (!GATHERS) return;
    const Value carry = walk.take_open();
    if (lane != 0) return;
    if (!SCATTERS) args.carries[tile.index] = carry;
    else if (!equals(carry, 0)) walk.finish_row(tile.first_row + tile.rows, carry);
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
