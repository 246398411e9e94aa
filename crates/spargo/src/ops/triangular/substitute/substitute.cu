constexpr int HUB_ITEMS = 128 / sizeof(Value) < 16 ? 8 : 16, PREFETCH_TURNS = 3;

struct Args {
    FIELDS(Args)

    // Where the values of a place's `len` entries start, which are `step` apart.
    DEVICE const Value* values_at(i64 place, i64 start, i64 len) const {
        return values + (is_packed ? start : Diagonal{load_cached(schedule.diagonals + place)}.farthest(step > 0, len));
    }

    // The stored pivot, or zero.
    DEVICE Value pivot_at(i64 place) const {
        const Diagonal diagonal = {load_cached(schedule.diagonals + place)};
        return diagonal.is_stored() ? conjugate_if(conjugates_a, load_cached(values + diagonal.code)) : Value{};
    }
};

// The entries of a row, beside its diagonal.
struct Terms {
    const Args& args;
    const Column* places;
    const Value* values;
    i64 len;
    // Where the unknowns of this column of x start on the board.
    i64 origin;

    // Takes up to N of them from the sum.
    template <int N> DEVICE void subtract(Value& sum, i64 first, int stride) const {
        Array<Column, N> loaded;
        Array<Value, N> factors;
        Array<i64, N> awaited;
#pragma unroll
        for (int i = 0; i < N; i++) {
            const i64 k = first + i * stride;
            loaded[i] = k < len ? load_cached(places + k) : -1, factors[i] = k < len ? load_cached(values + args.step * k) : Value{};
        }
#pragma unroll
        for (int i = 0; i < N; i++) awaited[i] = loaded[i] < 0 ? -1 : origin + loaded[i];
        const auto unknowns = args.board.wait(awaited);
#pragma unroll
        for (int i = 0; i < N; i++) sum = sum - conjugate_if(args.conjugates_a, factors[i]) * unknowns[i];
    }
};

// All loads that do not depend on an unknown come before the first wait.
KERNEL(substitute, BLOCK) {
    const Schedule& schedule = args.schedule;
    const Value alpha = args.alpha.get();
    args.board.by_ticket(schedule.tiles() * args.width, [&](i64 ticket) {
        const i64 tile = args.width == 1 ? ticket : ticket / args.width, column = ticket - tile * args.width;
        const Team team = schedule.team_in(tile);
        const bool leads = team.has_row && team.lane == 0;
        i64 start = 0, len = 0, row = 0;
        const Value* values = nullptr;
        Value sum = {}, pivot = {};
        if (team.has_row) {
            start = load_cached(schedule.offsets + team.place), len = load_cached(schedule.offsets + team.place + 1) - start;
            values = args.values_at(team.place, start, len);
        }
        if (leads) {
            row = load_cached(schedule.rows + team.place);
            sum = conjugate_if(args.conjugates_b, args.b[load_cached(args.b_rows + team.place) * args.b_strides[0] + column * args.b_strides[1]]);
            if (!equals(alpha, 1)) sum = alpha * sum;
            if (!args.is_unit) pivot = args.is_packed ? load_cached(args.reciprocals + team.place) : args.pivot_at(team.place);
        }
        const Terms terms = {args, schedule.columns + start, values, len, column * schedule.len};
        i64 first = team.lane;
        // A warp goes through a hub's row alone, so it takes more at a time.
        for (; HAS_HUBS && team.lanes == WARP && first - team.lane + HUB_ITEMS * WARP < len; first += HUB_ITEMS * WARP) {
            const i64 later = first + (HUB_ITEMS - 1) * team.lane + PREFETCH_TURNS * HUB_ITEMS * WARP;
            if (later < len) prefetch(terms.places + later), prefetch(values + args.step * later);
            terms.subtract<HUB_ITEMS>(sum, first, WARP);
        }
        for (; ballot(first < len); first += ITEMS * team.lanes) terms.subtract<ITEMS>(sum, first, team.lanes);
        sum = team.sum(sum);
        if (!leads) return;
        if (!args.is_unit) sum = args.is_packed ? sum * pivot : divided(sum, usable(pivot));
        args.board.publish(team.place + column * schedule.len, sum);
        if (args.x) args.x[row * args.x_strides[0] + column * args.x_strides[1]] = sum;
        if (args.bad_row && !args.is_unit && equals(pivot, 0)) atomic_min(args.bad_row, row);
    });
}

// Copies the triangle's values to `x`, in the schedule's order, and inverts its pivots.
KERNEL(pack, BLOCK) {
    const Team team = args.schedule.team_in(blockIdx.x);
    if (!team.has_row) return;
    const i64 start = args.schedule.offsets[team.place], len = args.schedule.offsets[team.place + 1] - start;
    const Value* values = args.values_at(team.place, start, len);
#pragma unroll 4
    for (i64 k = team.lane; k < len; k += team.lanes) args.x[start + k] = conjugate_if(args.conjugates_a, load_cached(values + args.step * k));
    if (team.lane == 0 && !args.is_unit) args.reciprocals[team.place] = divided(one(), args.pivot_at(team.place));
}
