// A team eliminates its row in shared memory, if it fits, and publishes the result on a board that has
// a place for each entry. The teams of a warp take their steps together.

struct Args {
    FIELDS(Args)
};

// Visits the pairs of numbers, into two ascending lists, that have one column. Lanes share the shorter.
template <class Visit>
DEVICE void for_shared(Team team, const Column* own, i64 own_len, const Column* theirs, i64 their_len, Visit visit) {
    const bool walks_own = own_len < their_len;
    const Column *walked = walks_own ? own : theirs, *searched = walks_own ? theirs : own;
    const i64 steps = smaller(own_len, their_len), len = larger(own_len, their_len);
    for (i64 k = team.lane, found = 0; k < steps; k += team.lanes) {
        const Column column = walked[k];
        found = first_where(found, len, [&](i64 at) { return searched[at] >= column; });
        if (found < len && searched[found] == column) visit(walks_own ? k : found, walks_own ? found : k);
    }
}

// An earlier row. Its pivot is fetched along with the first of its entries that a lane needs.
struct Earlier {
    Board<Value> board;
    i64 pivot_at;
    Value pivot;

    DEVICE Value entry(i64 at) {
        const auto items = board.wait(Array<i64, 2>{{pivot_at, at}});
        if (pivot_at >= 0) pivot = usable(items[0]), pivot_at = -1;
        return items[1];
    }
};

struct Row {
    const Column* columns;
    Value* values;
    // Its entries, and those left of the diagonal.
    i64 len, lower;
};

// Subtracts from the row what its entry `k` calls for. The first lane gets that entry of L.
DEVICE Value lu_step(const Args& args, Team team, Row row, i64 k) {
    if (k >= row.lower) return {};
    const i64 other = row.columns[k] - args.a.base;
    const Diagonal diagonal = {load_cached(args.schedule.diagonals_by_row + other)};
    const i64 from = diagonal.start_of_upper(), len = args.a.start_of(other + 1) - from;
    Earlier earlier = {args.board, diagonal.code, one()};
    Value factor = {};
    bool is_known = false;
    const auto fetch = [&](i64 at) {
        const Value entry = earlier.entry(at);
        if (!is_known) factor = divided(row.values[k], earlier.pivot), is_known = true;
        return entry;
    };
    for_shared(team, row.columns + k + 1, row.len - k - 1, args.a.columns + from, len, [&](i64 own, i64 theirs) {
        const Value entry = fetch(from + theirs);
        row.values[k + 1 + own] = row.values[k + 1 + own] - factor * entry;
    });
    if (team.lane == 0) fetch(-1);
    return factor;
}

// The first lane gets the row's entry `k` of L.
DEVICE Value cholesky_step(const Args& args, Team team, Row row, i64 k) {
    Earlier earlier = {args.board, -1, one()};
    Value sum = {};
    if (k < row.lower) {
        const i64 other = row.columns[k] - args.a.base, from = args.a.start_of(other);
        const Diagonal diagonal = {load_cached(args.schedule.diagonals_by_row + other)};
        earlier.pivot_at = diagonal.code;
        for_shared(team, row.columns, k, args.a.columns + from, diagonal.end_of_lower() - from, [&](i64 own, i64 theirs) {
            sum = sum + row.values[own] * conjugate_if(true, earlier.entry(from + theirs));
        });
        if (team.lane == 0) earlier.entry(-1);
    }
    sum = team.sum(sum);
    return k < row.lower && team.lane == 0 ? divided(row.values[k] - sum, earlier.pivot) : Value{};
}

// As `shifted` in cpu.rs.
DEVICE Value shifted(Value entry, double distance) {
    const Wide direction = equals(entry, 0) ? Wide{1, 0} : widened(entry) / magnitude(entry);
    return narrowed(widened(entry) + Wide{direction.re * distance, direction.im * distance});
}

template <bool CHOLESKY> DEVICE void eliminate(const Args& args, Team team, Column* staged_columns, Value* staged_values) {
    const i64 number = team.has_row ? load_cached(args.schedule.rows + team.place) : 0, start = args.a.start_of(number);
    const Diagonal diagonal = {load_cached(args.schedule.diagonals_by_row + number)};
    const i64 end = CHOLESKY ? diagonal.start_of_upper() : args.a.start_of(number + 1);
    Row row = {args.a.columns + start, args.values + start, 0, 0};
    if (team.has_row) row.len = end - start, row.lower = diagonal.end_of_lower() - start;
    if (row.len <= ROOM * team.lanes) {
        for (int k = team.lane; k < row.len; k += team.lanes) staged_columns[k] = row.columns[k], staged_values[k] = row.values[k];
        row.columns = staged_columns, row.values = staged_values;
    }
    sync_warp();

    const bool has_pivot = team.has_row && team.lane == 0 && diagonal.is_stored();
    Value pivot = has_pivot ? row.values[row.lower] : Value{};
    if (args.shift != 0) {
        Real largest = magnitude(pivot);
        for (i64 k = team.lane; !CHOLESKY && k < row.len; k += team.lanes) largest = larger(largest, magnitude(row.values[k]));
        largest = warp_reduce(largest, [](Real a, Real b) { return larger(a, b); }, team.lanes);
        sync_warp();
        if (has_pivot) row.values[row.lower] = pivot = shifted(pivot, args.shift * largest);
    }
    sync_warp();
    const double floor = larger(args.floors[1], args.floors[0] * magnitude(pivot));

    for (i64 k = 0; ballot(k < row.lower); k++) {
        const Value entry = CHOLESKY ? cholesky_step(args, team, row, k) : lu_step(args, team, row, k);
        // LU's lanes have all read this entry, and Cholesky's are about to.
        if (!CHOLESKY) sync_warp();
        if (team.lane == 0 && k < row.lower) row.values[k] = entry;
        if (CHOLESKY) pivot = pivot - entry * conjugate_if(true, entry), sync_warp();
    }

    bool is_bad = team.has_row && !diagonal.is_stored();
    if (has_pivot && CHOLESKY) {
        const double square = widened(pivot).re;
        is_bad = (args.is_strict ? square : fabs(square)) <= floor;
        row.values[row.lower] = narrowed({sqrt(fabs(square)), 0});
    } else if (has_pivot) {
        const double size = magnitude(row.values[row.lower]);
        if (size <= args.boost_tolerance) row.values[row.lower] = narrowed({args.boost[0], args.boost[1]});
        else is_bad = size <= floor;
    }
    sync_warp();

    for (i64 k = team.lane; k < row.len; k += team.lanes) {
        const Value value = row.values[k];
        if (CHOLESKY || k >= row.lower) args.board.publish(start + k, value);
        args.values[start + k] = value;
        is_bad |= args.is_strict && !is_finite(widened(value));
    }
    if (is_bad) atomic_min(args.bad_row, number);
}

template <bool CHOLESKY> DEVICE void factor(const Args& args) {
    struct Stage {
        Value values[BLOCK * ROOM];
        Column columns[BLOCK * ROOM];
    };
    SHARED(Stage, stage);
    args.board.by_ticket(args.schedule.tiles(), [&](i64 tile) {
        const Team team = args.schedule.team_in(tile);
        const int own = (threadIdx.x - team.lane) * ROOM;
        eliminate<CHOLESKY>(args, team, stage.columns + own, stage.values + own);
    });
}

KERNEL(lu, BLOCK) { factor<false>(args); }
KERNEL(cholesky, BLOCK) { factor<true>(args); }
