// One warp's walk over its tile.
//
// GATHERS: an entry adds to its row's sum. SCATTERS: it adds to its column's place in y, atomically,
// after `scale` has run. A matrix with one triangle stored does both.

// The rows that end in one step.
struct Ends {
    u32 bits;      // the entries of this lane's run that end one
    Mask heads;    // the lanes that end one
    bool crowded;  // whether a lane ends two
    u32 next;      // the rank of the row in which this lane's run starts

    DEVICE u32 rank_at(int k) const { return next + count_bits(bits & ((1 << k) - 1)); }
};

struct Walk : Context {
    const Tile& tile;
    const Value alpha, beta;
    Value* const y;  // from the tile's first row on
    const u16* row_list;
    u32 all_ends;   // this lane's row-end bits, from the current step on
    u32 rank;       // how many rows have ended before the current step
    Value open;     // this lane's part of the unfinished row's sum
    int is_spread;  // whether any lane but 0 has such a part

    DEVICE u32 row_at(u32 rank) const { return MARKED ? rank : row_list[rank]; }

    template <bool wide> DEVICE void finish_row(u32 row, Value sum) const {
        if (SCATTERS) atomic_add(y + row, alpha * sum);
        else Whole<wide>::store(y + row, equals(beta, 0) ? alpha * sum : alpha * sum + (COMPLEX ? scaled(beta, y + row) : beta * y[row]));
    }

    // Moves the unfinished row's sum to lane 0.
    DEVICE void collect_open() {
        if (!is_spread) return;
        open = warp_sum(open);
        if (lane_id() != 0) open = Value{};
        is_spread = false;
    }

    // Adds a run's terms to their rows.
    template <bool wide> DEVICE void sum_rows(Array<Value, RUN> terms, Ends ends) {
        auto [bits, heads, crowded, next] = ends;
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
        if (bits) finish_row<wide>(row_at(next), lane_id() == 0 ? first : left + first);
        if (!crowded) return;
        bits &= bits - 1;
#pragma unroll
        for (int k = 1; k < RUN; k++)
            if (bits >> k & 1) finish_row<wide>(row_at(++next), terms[k]);
    }

    DEVICE Ends take_ends() {
        const u32 bits = all_ends & ((1 << RUN) - 1);
        all_ends >>= RUN;
        Ends ends = {bits, ballot(bits != 0), ballot(bits & (bits - 1)) != 0, rank};
        if (ends.crowded) {
            ends.next += warp_count_below<3>(count_bits(bits));
            rank = from_lane(ends.next + count_bits(bits), WARP - 1);
        } else {
            ends.next += count_bits(ends.heads & lanes_below());
            rank += count_bits(ends.heads);
        }
        return ends;
    }

    // Takes the step in which this lane's run is at `at`.
    template <bool wide, int coding> DEVICE void step(Codes<coding> codes, u32 places, int at) {
        Array<Value, RUN> values;
        if (!FROZEN) values = load_run<wide>(args.values, tile, at);
        const Ends ends = take_ends();
        Array<Column, RUN> rows;
        Array<UnsignedColumn, RUN> columns;
        Array<Value, RUN> terms = {}, factors = {};
        const auto is_live = [&](int k) { return (MARKED && wide) || tile.holds(at + k); };
#pragma unroll
        for (int k = 0; k < RUN; k++) {
            rows[k] = tile.first_row + row_at(ends.rank_at(k));
            columns[k] = codes.column(*this, k, rows[k], tile.origin + at + k);
            if (GATHERS && is_live(k)) terms[k] = codes.template fetch<wide>(*this, k, columns[k]);
            if (SCATTERS && is_live(k)) factors[k] = Whole<wide>::load(args.x + rows[k]);
        }
        // Each kind of item has its branch, which ends in a wait. So the loads of x go first.
        if (FROZEN) values = frozen.run(tile, at, places);
#pragma unroll
        for (int k = 0; k < RUN; k++) {
            bool conjugate = args.conjugate_gathered;
            if (SCATTERS && is_live(k)) {
                if (GATHERS && rows[k] == (Column)(columns[k] - args.tiling.base)) conjugate = args.conjugate_diagonal;
                else codes.add(*this, k, columns[k], conjugate_if(args.conjugate_scattered, values[k]) * (alpha * factors[k]));
            }
            terms[k] = is_live(k) ? conjugate_if(conjugate, values[k]) * terms[k] : Value{};
        }

        if (!GATHERS) return;
        if (ends.heads) return sum_rows<wide>(terms, ends);
        // Inside a long row, lanes need not talk.
#pragma unroll
        for (int k = 0; k < RUN; k++) open = open + terms[k];
        is_spread = true;
    }

    // Takes a step that only scatters to y itself. Atomic additions cost by the cache lines that they
    // meet, so here neighbouring lanes take neighbouring entries.
    DEVICE void scatter_step(int done) {
        const Ends ends = take_ends();
        Array<Column, RUN> columns = {};
        Array<Value, RUN> terms = {};
#pragma unroll
        for (int k = 0; k < RUN; k++) {
            const int in_step = k * WARP + lane_id(), at = done + in_step;
            const u32 owner = from_lane(ends.next << RUN | ends.bits, in_step / RUN);
            if (!tile.holds(at)) continue;
            const u32 row = row_at(Ends{owner % (1 << RUN), 0, false, owner >> RUN}.rank_at(in_step % RUN));
            columns[k] = load_streamed(args.tiling.columns + tile.origin + at);
            terms[k] = conjugate_if(args.conjugate_scattered, load_streamed(args.values + tile.origin + at)) * (alpha * load_cached(args.x + tile.first_row + row));
        }
#pragma unroll
        for (int k = 0; k < RUN; k++)
            if (tile.holds(done + k * WARP + lane_id())) Codes<PLAIN>{}.add(*this, k, columns[k], terms[k]);
    }

    // Takes every step. Codes are loaded a step ahead, so that the loads of values and of x overlap.
    template <bool wide, int coding> DEVICE void run() {
        if constexpr (!GATHERS && coding == PLAIN) {
#pragma unroll 1
            for (int done = 0; done < tile.to; done += STEP) scatter_step(done);
            return;
        }
        Codes<coding> codes_ahead = {};
        u32 places_ahead = 0;
        const auto load_ahead = [&](int at) {
            codes_ahead.template load<wide>(*this, tile, at);
            if (FROZEN) places_ahead = frozen.places(tile, at);
        };
        load_ahead(lane_id() * RUN);
#pragma unroll 1
        for (int done = 0; done < tile.to; done += STEP) {
            const int at = done + lane_id() * RUN;
            const Codes<coding> codes = codes_ahead;
            const u32 places = places_ahead;
            if (done + STEP < tile.to) load_ahead(at + STEP);
            step<wide>(codes, places, at);
        }
    }
};
