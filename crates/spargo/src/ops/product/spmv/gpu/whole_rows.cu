// y = alpha * A * x + beta * y in one launch, with or without an analysis.
//
// Entries and rows are counted together, and a block takes the rows that start in its SHARE of them.
// It puts their terms in shared memory and sums each row there. Only its last row can reach past the
// share, and all its threads sum that part together.

constexpr int SHARE = BLOCK * ITEMS;
// A team leaves a row to its whole warp if each of its lanes would take more terms than this.
constexpr int MOST_LANE_TERMS = 16;

struct Args {
    FIELDS(Args)

    // By a whole warp.
    DEVICE i64 find_first_row(i64 block) const {
        return warp_first_where(0, a.rows, [&](i64 row) { return a.start_of(row) + row >= block * SHARE; });
    }

    // This thread's terms among the SHARE entries from `first` on. Those from `end` on are zero.
    DEVICE Array<Value, ITEMS> terms(i64 first, i64 end) const {
        Array<Column, ITEMS> columns = {};
        Array<Value, ITEMS> terms = {};
        const auto position = [&](int k) { return first + k * BLOCK + threadIdx.x; };
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (position(k) < end) columns[k] = a.column_at(position(k)), terms[k] = load_cached(values + position(k));
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (position(k) < end) terms[k] = terms[k] * load_cached(x + columns[k]);
        return terms;
    }
};

KERNEL(find_first_rows, BLOCK) {
    const i64 block = warp_in_grid();
    if (block > args.blocks) return;
    const i64 row = args.find_first_row(block);
    if (lane_id() == 0) args.first_rows[block] = row;
}

// The block's first row, and the next block's.
DEVICE Array<i64, 2> own_rows(const Args& args) {
    if (args.first_rows) return {load_cached(args.first_rows + blockIdx.x), load_cached(args.first_rows + blockIdx.x + 1)};
    typedef Array<i64, 2> Bounds;
    SHARED(Bounds, bounds);
    if (const int warp = warp_in_block(); warp < 2) {
        const i64 row = args.find_first_row((i64)blockIdx.x + warp);
        if (lane_id() == 0) bounds[warp] = row;
    }
    sync_block();
    return bounds;
}

// Leaves the terms of the entries [first, end) in `staged`. Its last item takes all that do not fit.
DEVICE void stage(const Args& args, i64 first, i64 end, Value* staged) {
    const Array<Value, ITEMS> terms = args.terms(first, end);
#pragma unroll
    for (int k = 0; k < ITEMS; k++) staged[k * BLOCK + threadIdx.x] = terms[k];
    if (end - first > SHARE) {
        Value rest = {};
#pragma unroll 2
        for (i64 from = first + SHARE; from < end; from += SHARE) {
            const Array<Value, ITEMS> more = args.terms(from, end);
#pragma unroll
            for (int k = 0; k < ITEMS; k++) rest = rest + more[k];
        }
        rest = block_sum(rest);
        if (threadIdx.x == 0) staged[SHARE - 1] = staged[SHARE - 1] + rest;
    }
    sync_block();
}

KERNEL(multiply, BLOCK) {
    typedef Array<Value, SHARE> Terms;
    SHARED(Terms, staged);
    const Value alpha = args.alpha.get(), beta = args.beta.get();
    const Array<i64, 2> bounds = own_rows(args);
    const int rows = bounds[1] - bounds[0];
    if (rows == 0) return;
    const i64 first = args.a.start_of(bounds[0]), end = equals(alpha, 0) ? first : args.a.start_of(bounds[1]);
    const auto place_of = [&](int row) -> int { return smaller<i64>(smaller(args.a.start_of(bounds[0] + smaller(row, rows)), end) - first, SHARE); };
    const auto sum_of = [&](int from, int to, int stride) {
        Value sum = {};
        for (int at = from; at < to; at += stride) sum = sum + staged[at];
        return sum;
    };

    // The first rows' offsets are on their way while the terms are.
    const int lanes = smaller(1 << highest_bit((u32)larger(BLOCK / rows, 1)), WARP), member = threadIdx.x % lanes, team = threadIdx.x / lanes;
    int from = place_of(team), to = place_of(team + 1);
    stage(args, first, end, staged.at);

    for (int done = 0; done < rows; done += BLOCK / lanes) {
        const int row = done + team;
        if (done > 0) from = place_of(row), to = place_of(row + 1);
        const bool is_long = to - from > MOST_LANE_TERMS * lanes;
        Value sum = warp_reduce(sum_of(from + member, is_long ? 0 : to, lanes), [](Value a, Value b) { return a + b; }, lanes);
        for (Mask waiting = ballot(is_long && member == 0); waiting; waiting &= waiting - 1) {
            const int owner = lowest_bit(waiting);
            const Value whole = warp_sum(sum_of(from_lane(from, owner) + lane_id(), from_lane(to, owner), WARP));
            if (lane_id() == owner) sum = whole;
        }
        if (member != 0 || row >= rows) continue;
        Value* const y = args.y + bounds[0] + row;
        *y = from < to ? alpha * sum + scaled(beta, y) : scaled(beta, y);
    }
}
