// Gives each new block row to a team. A long row is cut into a range of columns for each team of a
// thread block.

// What a merge does with its windows: here, nothing. Other jobs replace some of these members.
struct Counting {
    // If not, each row's count is written in place of its offset.
    static constexpr bool WRITES = false;
    // Lanes share a list if that leaves each this many blocks of an average one. Sharing makes their
    // loads neighbours, and each step dearer.
    static constexpr int SHARE = 32;

    DEVICE void expect(const Args& args, Length block) const { prefetch(args.a.columns + block); }
    DEVICE void visit(const Args&, Team, Window) const {}
};

// A team with as many sharers as leave each `least` of `blocks`.
DEVICE Team team_for(const Args& args, i64 blocks, i64 least) {
    Team team = {args.lists, 1};
    while (team.size < WARP && team.sharers < MOST_SHARERS && blocks >= 2 * team.sharers * least) team.size *= 2, team.sharers *= 2;
    return team;
}

template <class Job> DEVICE void merge_long_row(const Args& args, Line row, Job job) {
    const Blocks &a = args.a, &to = args.to;
    const Lists lists = Lists::of(args, row);

    // The ranges cut the longest list evenly.
    Offset start = 0, length = 0;
    for (Line list = lists.first + lane_id(); list < lists.end; list += WARP)
        if (a.start_of(list + 1) - a.start_of(list) > length) start = a.start_of(list), length = a.start_of(list + 1) - start;
    const Offset longest = -warp_min(-length);
    start = warp_min(length == longest ? start : a.count());

    // Sharers make the teams fewer, so each should find two blocks in an average window.
    const Team team = team_for(args, (i64)longest * WARP / to.block_cols, 2);
    const u32 teams = BLOCK / team.size, own = threadIdx.x / team.size;
    const auto cut = [&](u32 index) -> Line {
        if (index == 0 || index == teams) return index == 0 ? 0 : to.block_cols;
        return a.column_at(start + (i64)longest * index / teams) * a.width.value / to.width;
    };

    const Line from = cut(own), end = cut(own + 1);
    const Offset count = merge(args, team, lists, from, end, Counting());
    const Prefix<Offset> prefix = scan_block(team.member() == team.size - 1 ? count : 0);
    if (Job::WRITES) merge(args, team, lists, from, end, job, to.start_of(row) + prefix.before, to.start_of(row + 1));
    else if (threadIdx.x == 0) to.offsets[row] = prefix.total;
}

template <class Job> DEVICE void merge_rows(const Args& args, Job job) {
    const Blocks &a = args.a, &to = args.to;
    if (blockIdx.x < args.helpers) {
        const auto is_long = [&](Line row) { return Lists::of(args, row).is_long(args); };
        return for_long_rows(to.block_rows, args.helpers, is_long, [&](Line row) { merge_long_row(args, row, job); });
    }
    const Team team = team_for(args, a.count(), a.block_rows * Job::SHARE);
    const i64 helping = (i64)args.helpers * BLOCK;
    for (i64 first = warp_in_grid() * WARP - helping; first < to.block_rows * team.size; first += threads_in_grid() - helping) {
        const i64 index = (first + lane_id()) >> lowest_bit(team.size);
        const Line row = smaller(index, to.block_rows - 1);
        const Lists lists = Lists::of(args, row);
        const bool is_own = index < to.block_rows && !lists.is_long(args);

        // The merge waits for each load, so its lines are asked for first.
        constexpr int STRIDE = LINE / sizeof(u64);
        const Length stop = is_own ? a.start_of(lists.end) : 0;
        for (Length block = a.start_of(lists.first) + team.member() * STRIDE; block < stop; block += team.size * STRIDE)
            job.expect(args, block);

        const Line end = is_own ? to.block_cols : 0;
        if (Job::WRITES) {
            merge(args, team, lists, 0, end, job, to.start_of(row), to.start_of(row + 1));
        } else {
            const Offset count = merge(args, team, lists, 0, end, job);
            if (is_own && team.member() == 0) to.offsets[row] = count;
        }
    }
}
