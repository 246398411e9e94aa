constexpr int PREFETCH_TURNS = 4;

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
        for (i64 first = team.lane; first < len; first += ITEMS * team.lanes) {
            // A warp goes through a hub's row alone, so it asks for entries well before it needs them.
            const i64 later = first + (ITEMS - 1) * team.lane + PREFETCH_TURNS * ITEMS * WARP;
            if (later < len) prefetch(schedule.columns + start + later), prefetch(values + args.step * later);
            Array<i64, ITEMS> places;
            Array<Value, ITEMS> factors;
#pragma unroll
            for (int i = 0; i < ITEMS; i++) {
                const i64 k = first + i * team.lanes;
                places[i] = k < len ? load_cached(schedule.columns + start + k) + column * schedule.len : -1;
                factors[i] = k < len ? conjugate_if(args.conjugates_a, load_cached(values + args.step * k)) : Value{};
            }
            const auto unknowns = args.board.wait(places);
#pragma unroll
            for (int i = 0; i < ITEMS; i++) sum = sum - factors[i] * unknowns[i];
        }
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
