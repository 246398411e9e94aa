// The steps of gpu.rs, in order.

struct Args {
    FIELDS(Args)

    DEVICE Diagonal diagonal_of(i64 row) const { return {schedule.diagonals_by_row[row]}; }

    // The entries of a row that lie strictly inside the triangle.
    DEVICE i64 len_of(i64 row) const {
        const Diagonal diagonal = diagonal_of(row);
        return is_lower ? diagonal.end_of_lower() - a.start_of(row) : a.start_of(row + 1) - diagonal.start_of_upper();
    }

    DEVICE int width_at(i64 place) const { return schedule.keys[place] & ((1 << schedule.width_bits) - 1); }
    DEVICE bool starts_task(i64 place) const { return place % (WARP >> width_at(place)) == 0 || schedule.keys[place] != schedule.keys[place - 1]; }
};

// Leaves the complement of the first row with no diagonal entry in the first finding.
KERNEL(find_diagonals, BLOCK) {
    const i64 row = thread_in_grid();
    u64 absent = 0;
    if (row < args.a.rows) {
        const i64 end = args.a.start_of(row + 1);
        const i64 at = first_where(args.a.start_of(row), end, [&](i64 at) { return args.a.column_at(at) >= row; });
        const bool is_stored = at < end && args.a.column_at(at) == row;
        args.schedule.diagonals_by_row[row] = is_stored ? at : ~at;
        absent = is_stored ? 0 : ~row;
    }
    const Mask lanes = ballot(absent != 0);
    if (lane_id() == lowest_bit(lanes)) atomic_max(args.findings, absent);
}

// Leaves the highest label in the second finding, and the most entries on either side of a diagonal in the third.
KERNEL(label, BLOCK) {
    const Labelling labelling = {args.a, args.board, args.is_lower ? 1 : -1};
    Column highest = 0, longest = 0;
    args.board.by_ticket((args.a.rows + BLOCK - 1) / BLOCK, [&](i64 ticket) {
        const i64 turn = ticket * BLOCK + threadIdx.x;
        const i64 row = turn >= args.a.rows ? -1 : args.is_lower ? turn : args.a.rows - 1 - turn;
        const i64 len = row < 0 ? 0 : args.len_of(row), from = row < 0 ? 0 : args.diagonal_of(row).farthest(args.is_lower, len);
        highest = larger(highest, labelling.label(row, from, len, args.is_colour));
        if (row >= 0) longest = larger<i64>(longest, larger(len, args.a.start_of(row + 1) - args.a.start_of(row) - len - 1));
    });
    highest = -warp_min(-highest), longest = -warp_min(-longest);
    if (lane_id() == 0) atomic_max(args.findings + 1, highest), atomic_max(args.findings + 2, longest);
}

// A key is a row's label, above the logarithm of its team's width.
KERNEL(make_keys, BLOCK) {
    const i64 row = thread_in_grid();
    if (row >= args.a.rows) return;
    int width = 0;
    if (args.schedule.width_bits)
        for (const i64 len = args.len_of(row); 1 << width < WARP && ITEMS << width < len;) width++;
    args.keys[row] = *(const Column*)args.board.words(row) << args.schedule.width_bits | width;
}

KERNEL(invert, BLOCK) {
    const i64 place = thread_in_grid();
    if (place < args.a.rows) args.schedule.places[args.schedule.rows[place]] = place;
}

// Counts each place's entries, and the tasks that it starts.
KERNEL(count, BLOCK) {
    const i64 place = thread_in_grid();
    if (place >= args.a.rows) return;
    const i64 row = args.schedule.rows[place];
    args.schedule.offsets[place] = args.len_of(row);
    args.schedule.diagonals[place] = args.diagonal_of(row).code;
    args.task_numbers[place] = args.starts_task(place);
}

KERNEL(list_tasks, BLOCK) {
    const i64 place = thread_in_grid();
    if (place == args.a.rows) args.schedule.tasks[args.schedule.task_count] = place << Schedule::WIDTH_BITS;
    if (place < args.a.rows && args.starts_task(place))
        args.schedule.tasks[args.task_numbers[place]] = place << Schedule::WIDTH_BITS | args.width_at(place);
}

KERNEL(list_columns, BLOCK) {
    const Schedule& schedule = args.schedule;
    const Team team = schedule.team_in(blockIdx.x);
    if (!team.has_row) return;
    const i64 start = schedule.offsets[team.place], len = schedule.offsets[team.place + 1] - start;
    const i64 from = Diagonal{schedule.diagonals[team.place]}.farthest(args.is_lower, len);
#pragma unroll 4
    for (i64 k = team.lane; k < len; k += team.lanes)
        schedule.columns[start + k] = load_cached(schedule.places + args.a.column_at(args.is_lower ? from + k : from - k));
}
