// values = alpha * U[row] · V[column] + beta * values. A warp takes a batch of WARP entries, a lane for
// each. The LANES lanes of a team work on their entries together, each on its own packs of the rows.

struct Args { FIELDS(Args) };

typedef Choose<sizeof(Column) == 4, u32, u64>::Type Line;
typedef Array<Value, LANES> Sums;

// The most rows that the entries of any team lie in.
enum Span { ONE_ROW, TWO_ROWS, MANY_ROWS };

DEVICE int member() { return lane_id() % LANES; }
template <class Item> DEVICE Item from_member(Item item, int other) { return from_lane(item, lane_id() - member() + other); }

// Gives each lane its team's total of the sum with its own number. Each step halves the sums that a lane holds.
DEVICE Value own_total(Sums sums) {
#pragma unroll
    for (int half = LANES / 2; half > 0; half /= 2) {
        const bool is_upper = lane_id() & half;
#pragma unroll
        for (int e = 0; e < LANES / 2; e++) {
            if (e >= half) continue;
            const Value lower = sums[e], upper = sums[e + half];
            sums[e] = (is_upper ? upper : lower) + from_lane(is_upper ? lower : upper, lane_id() ^ half);
        }
    }
    return sums[0];
}

// U[row] · V[column], for each lane's own.
template <Span span> DEVICE Value product(const Args& args, Line row, Line column) {
    Line rows[LANES], columns[LANES];
#pragma unroll
    for (int e = 0; e < LANES; e++) {
        columns[e] = from_member(column, e);
        rows[e] = span == MANY_ROWS || (span == TWO_ROWS && (e == 0 || e == LANES - 1)) ? from_member(row, e) : row;
    }
    const u32 is_last = span == TWO_ROWS ? ballot(row != rows[0]) >> (lane_id() - member()) : 0;

    Sums sums = {};
#pragma unroll 1
    for (i64 pack = member(); pack < args.packs; pack += LANES) {
        const u8 *const u = args.u + pack * sizeof(Pack), *const v = args.v + pack * sizeof(Pack);
        const auto of_u = [&](int e) { return load_cached((const Pack*)(u + (u64)rows[e] * (Stride)args.u_stride)); };
        Pack others[LANES];
#pragma unroll
        for (int e = 0; e < LANES; e++) others[e] = load_cached((const Pack*)(v + (u64)columns[e] * (Stride)args.v_stride));
        const Pack first = of_u(0), last = span == ONE_ROW ? first : of_u(LANES - 1);
#pragma unroll
        for (int e = 0; e < LANES; e++) {
            const Pack own = e == 0 ? first : e == LANES - 1 ? last : span == MANY_ROWS ? of_u(e) : is_last >> e & 1 ? last : first;
            sums[e] = add_dot(sums[e], own, others[e]);
        }
    }
    return own_total(sums);
}

// Has the warp do the entries from `begin` to `end`. `product_at(position, column)` gives one's product.
template <class Product> DEVICE void sample(const Args& args, i64 begin, i64 end, Product product_at) {
    const Value alpha = args.packs ? args.alpha.get() : Value{}, beta = args.beta.get();
    // Lanes past the end repeat the last entry.
    const auto position = [&](i64 first) { return smaller(first + lane_id(), end - 1); };
    const auto column_at = [&](i64 first) { return (Line)(load_streamed(args.a.columns + position(first)) - args.a.base); };
    Line ahead = column_at(begin);
    for (i64 first = begin; first < end; first += WARP) {
        const Line column = ahead;
        ahead = column_at(first + WARP);
        const Value term = equals(alpha, 0) ? Value{} : alpha * product_at(position(first), column);
        Value* const value = args.values + first + lane_id();
        if (first + lane_id() < end) store_streamed(value, term + scaled(beta, value));
    }
}

// Finds the rows of ascending positions. Each lane holds the end of one of the next rows.
struct Cursor {
    const Pattern& a;
    i64 first;
    Offset end;

    DEVICE void move_to(i64 row) { first = row, end = a.start_of(smaller(row + lane_id() + 1, a.rows)); }

    DEVICE Line row_of(Offset position) {
        if (ballot(from_lane(end, WARP - 1) <= position)) {
            // The rows that end before this batch make room for later ones.
            const int passed = count_bits(ballot(end <= from_lane(position, 0)));
            move_to(first + passed);
        }
        int passed = 0;
#pragma unroll
        for (int step = WARP / 2; step > 0; step /= 2) passed += from_lane(end, passed + step - 1) <= position ? step : 0;
        const bool is_beyond = from_lane(end, WARP - 1) <= position;
        i64 row = first + passed;
        if (ballot(is_beyond)) {
            if (is_beyond) row = beyond(position);
            move_to(from_lane(row, WARP - 1));
        }
        return row;
    }

    // The search past a run of empty rows, which is most likely short.
    DEVICE i64 beyond(Offset position) const {
        const auto ends_after = [&](i64 row) { return a.start_of(row + 1) > position; };
        i64 low = first + WARP, reach = WARP;
        for (; low + reach < a.rows && !ends_after(low + reach); reach *= 2) low += reach;
        return first_where(low, smaller(low + reach, a.rows - 1), ends_after);
    }
};

RESIDENT_KERNEL(tiles, BLOCK, RESIDENT) {
    const i64 begin = warp_in_grid() * args.tile, end = smaller(begin + args.tile, args.a.nnz);
    if (begin >= end || args.skewed.skips()) return;
    Cursor cursor = {args.a};
    cursor.move_to(warp_first_where(0, args.a.rows, [&](i64 row) { return args.a.start_of(row + 1) > begin; }));
    sample(args, begin, end, [&](i64 position, Line column) {
        const Line row = cursor.row_of(position), first = from_member(row, 0), last = from_member(row, LANES - 1);
        if (!ballot(first != last)) return product<ONE_ROW>(args, row, column);
        if (!ballot(row != first && row != last)) return product<TWO_ROWS>(args, row, column);
        return product<MANY_ROWS>(args, row, column);
    });
}

// Opens `skewed` if a row is too long to sweep.
KERNEL(find_skew, BLOCK) {
    for (i64 row = thread_in_grid(); row < args.a.rows; row += threads_in_grid())
        if (args.a.start_of(row + 1) - args.a.start_of(row) > args.tile) args.skewed.set();
}

// A warp for each row. All pass over the columns at about one pace, so a row of V that one warp fetches is
// still in a cache when the others want it.
RESIDENT_KERNEL(sweep, SWEEP_BLOCK, 1) {
    const i64 row = warp_in_grid();
    if (row >= args.a.rows || !args.skewed.skips()) return;
    const i64 begin = args.a.start_of(row), end = args.a.start_of(row + 1);
    if (begin < end) sample(args, begin, end, [&](i64, Line column) { return product<ONE_ROW>(args, row, column); });
}
