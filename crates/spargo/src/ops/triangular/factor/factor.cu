// A team eliminates its row in shared memory, if it fits, and publishes the result on a board that has
// a place for each entry.

// Wide teams hold few rows, so more of them must be resident.
constexpr int RESIDENT = COMPLEX ? 4 : LANES == 4 ? 6 : 7;

// As `shifted` in cpu.rs.
DEVICE Value shifted(Value entry, double distance) {
    const Wide direction = equals(entry, 0) ? Wide{1, 0} : widened(entry) / magnitude(entry);
    return narrowed(widened(entry) + Wide{direction.re * distance, direction.im * distance});
}

// Moves the row to the stage, if it fits.
DEVICE Row staged(Row row, Stage& stage) {
    constexpr Column LARGEST = (Column)(~0ull >> (65 - 8 * sizeof(Column)));
    const bool fits = row.len < ROOM;
#pragma unroll
    for (int i = 0; i < ROOM / LANES; i++) {
        const int k = i * LANES + lane_in_team();
        stage.columns[k] = fits && k < row.len ? load_cached(row.columns + k) : LARGEST;
        if (fits && k < row.len) stage.values[k] = row.values[k];
    }
    sync_warp();
    return fits ? Row{stage.columns, stage.values, row.len, row.lower} : row;
}

// Shifts the diagonal entry, and gives the first lane the size up to which a pivot is bad.
template <bool CHOLESKY> DEVICE double shift_diagonal(const Args& args, Row row, bool has_pivot) {
    Value entry = has_pivot ? row.values[row.lower] : Value{};
    if (args.shift != 0) {
        Real largest = magnitude(entry);
        for (i64 k = lane_in_team(); !CHOLESKY && k < row.len; k += LANES) largest = larger(largest, magnitude(row.values[k]));
        largest = warp_reduce(largest, [](Real a, Real b) { return larger(a, b); }, LANES);
        sync_warp();
        if (has_pivot) row.values[row.lower] = entry = shifted(entry, args.shift * largest);
    }
    sync_warp();
    return larger(args.floors[1], args.floors[0] * magnitude(entry));
}

// Makes a pivot of the diagonal entry, and says whether it is bad.
template <bool CHOLESKY> DEVICE bool settle(const Args& args, Value& entry, Value squares, double floor) {
    if (CHOLESKY) {
        const double square = widened(entry - squares).re;
        entry = narrowed({sqrt(fabs(square)), 0});
        return (args.is_strict ? square : fabs(square)) <= floor;
    }
    if (!(magnitude(entry) <= args.boost_tolerance)) return magnitude(entry) <= floor;
    entry = narrowed({args.boost[0], args.boost[1]});
    return false;
}

template <bool CHOLESKY> DEVICE void eliminate(const Args& args, i64 place, Stage& stage) {
    bool is_pending = place < args.schedule.len;
    const i64 number = is_pending ? load_cached(args.schedule.rows + place) : 0, start = args.a.start_of(number);
    const Column level = is_pending ? args.schedule.level_at(place) : 0;
    const Diagonal diagonal = {is_pending ? load_cached(args.schedule.diagonals + place) : ~start};
    const i64 end = CHOLESKY || !is_pending ? diagonal.start_of_upper() : args.a.start_of(number + 1);
    const Row row = staged({args.a.columns + start, args.values + start, (Offset)(end - start), (Offset)(diagonal.end_of_lower() - start)}, stage);
    const bool has_pivot = lane_in_team() == 0 && diagonal.is_stored();
    const double floor = shift_diagonal<CHOLESKY>(args, row, has_pivot);

    // The rows of a warp may be of several levels, which take turns.
    Steps<CHOLESKY> steps = {args, stage, row};
    for (bool wants_window = is_pending; const Mask pending = ballot(is_pending);) {
        if (ballot(wants_window)) steps.prepare_window(wants_window);
        const bool is_due = (level == from_lane(level, lowest_bit(pending))) & is_pending;
        steps.take_window(is_due);
        const bool ends = is_due && steps.is_over();
        wants_window = is_due && !ends, is_pending &= !ends;

        bool is_bad = ends && (has_pivot ? settle<CHOLESKY>(args, row.values[row.lower], steps.squares, floor) : !diagonal.is_stored());
        sync_warp();
        for (i64 k = (CHOLESKY ? 0 : row.lower) + lane_in_team(); ends && k < row.len; k += LANES) args.board.publish(start + k, row.values[k]);
        for (i64 k = lane_in_team(); ends && k < row.len; k += LANES) {
            args.values[start + k] = row.values[k];
            is_bad |= args.is_strict && !is_finite(widened(row.values[k]));
        }
        if (is_bad) atomic_min(args.bad_row, number);
    }
}

template <bool CHOLESKY> DEVICE void factor(const Args& args) {
    constexpr int TEAMS = BLOCK / LANES;
    typedef Array<Stage, TEAMS> Stages;
    SHARED(Stages, stages);
    const int team = threadIdx.x / LANES;
    args.board.by_ticket((args.schedule.len + TEAMS - 1) / TEAMS, [&](i64 tile) { eliminate<CHOLESKY>(args, tile * TEAMS + team, stages[team]); });
}

RESIDENT_KERNEL(lu, BLOCK, RESIDENT) { factor<false>(args); }
RESIDENT_KERNEL(cholesky, BLOCK, RESIDENT) { factor<true>(args); }
