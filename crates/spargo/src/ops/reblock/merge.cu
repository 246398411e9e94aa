// The columns of a new block row, by a merge of the old block rows, or lists, that it meets.
//
// A team of lanes, one for each list, finds one new block in each step. A long row is cut into a
// range of columns for each team of a block.

struct Args {
    Blocks a, to;
    i64 most_blocks;  // in the lists of a row that is not long
    u32 team, helpers;
};

constexpr Line NONE = ~(Line)0;

// The old block rows [first, end).
struct Lists {
    Line first, end;

    DEVICE static Lists of(const Args& args, Line row) {
        const Line top = row * args.to.height.value, bottom = smaller<Line>(top + args.to.height.value, args.a.rows);
        return {top / args.a.height, (bottom - 1) / args.a.height + 1};
    }

    DEVICE bool is_long(const Args& args) const { return args.a.start_of(end) - args.a.start_of(first) > args.most_blocks; }
};

template <class Item> DEVICE Item team_min(const Args& args, Item item) {
    for (u32 distance = 1; distance < args.team; distance *= 2) item = smaller(item, from_lane(item, lane_id() ^ distance));
    return item;
}

// Counts the new blocks in the block columns [next, end), and writes their columns if WRITES.
template <bool WRITES> DEVICE Offset merge(const Args& args, Lists lists, Line next, Line end, Column* columns) {
    const Blocks &a = args.a, &to = args.to;
    const u32 member = threadIdx.x & (args.team - 1);
    const auto first_old_column = [&] { return next < end ? next * to.width.value / a.width : 0; };
    const Line own = lists.first + member;
    Offset at = 0, stop = 0, count = 0;
    if (own < lists.end && next < end) at = a.start_of(own), stop = a.start_of(own + 1);
    if (next > 0) at = a.seek(at, stop, first_old_column());
    Line head = at < stop ? a.column_at(at) : NONE;

    while (ballot(next < end)) {
        const Line wanted = first_old_column();
        while (head < wanted) head = ++at < stop ? a.column_at(at) : NONE;
        Line nearest = head;
        // Lists beyond a warp's worth keep no place, and are searched anew.
        for (Line list = own + args.team; list < lists.end && next < end; list += args.team) {
            const Offset list_end = a.start_of(list + 1), found = a.seek(a.start_of(list), list_end, wanted);
            if (found < list_end) nearest = smaller(nearest, a.column_at(found));
        }
        nearest = team_min(args, nearest);
        next = nearest == NONE ? end : larger(next, nearest * a.width.value / to.width);
        if (next >= end) continue;
        if (WRITES && member == 0) columns[count] = next + to.base;
        count++, next++;
    }
    return count;
}

template <bool WRITES> DEVICE void merge_long_row(const Args& args, Line row) {
    const Blocks &a = args.a, &to = args.to;
    const Lists lists = Lists::of(args, row);
    const u32 teams = BLOCK / args.team, team = threadIdx.x / args.team, member = threadIdx.x % args.team;

    // The ranges cut the longest list evenly.
    Offset start = 0, length = 0;
    for (Line list = lists.first + member; list < lists.end; list += args.team)
        if (a.start_of(list + 1) - a.start_of(list) > length) start = a.start_of(list), length = a.start_of(list + 1) - start;
    const Offset longest = -team_min(args, -length);
    start = team_min(args, length == longest ? start : a.count());
    const auto cut = [&](u32 index) -> Line {
        if (index == 0 || index == teams) return index == 0 ? 0 : to.block_cols;
        return a.column_at(start + (i64)longest * index / teams) * a.width.value / to.width;
    };

    const Line from = cut(team), end = cut(team + 1);
    const Offset count = merge<false>(args, lists, from, end, nullptr);
    const Prefix<Offset> prefix = scan_block(member == 0 ? count : 0);
    if (WRITES) merge<true>(args, lists, from, end, to.columns + to.start_of(row) + prefix.before);
    else if (threadIdx.x == 0) to.offsets[row] = prefix.total;
}

template <bool WRITES> DEVICE void merge_rows(const Args& args) {
    const Blocks& to = args.to;
    if (blockIdx.x < args.helpers) {
        const auto is_long = [&](Line row) { return Lists::of(args, row).is_long(args); };
        return for_long_rows(to.block_rows, args.helpers, is_long, [&](Line row) { merge_long_row<WRITES>(args, row); });
    }
    const i64 team = (thread_in_grid() - (i64)args.helpers * BLOCK) >> lowest_bit(args.team);
    const Line row = smaller(team, to.block_rows - 1);
    const Lists lists = Lists::of(args, row);
    const bool is_own = team < to.block_rows && !lists.is_long(args);
    const Offset count = merge<WRITES>(args, lists, 0, is_own ? to.block_cols : 0, WRITES ? to.columns + to.start_of(row) : nullptr);
    if (!WRITES && is_own && (threadIdx.x & (args.team - 1)) == 0) to.offsets[row] = count;
}

KERNEL(count_blocks, BLOCK) { merge_rows<false>(args); }
KERNEL(write_columns, BLOCK) { merge_rows<true>(args); }
