// The columns of a new block row, by a merge of the old block rows, or lists, that it meets.
//
// In each step a team of lanes finds the nearest new block, and marks all those of the WARP block
// columns from there on. So a cluster of blocks takes one step, and a gap takes none.
//
// A C caller may forget to sort its rows. The result is then void, but stays inside its arrays.

struct Args { FIELDS(Args) };

constexpr Line NONE = ~(Line)0;

// The old block rows [first, end).
struct Lists {
    Line first, end;

    DEVICE static Lists of(const Args& args, Line row) {
        const Line top = row * args.to.height.value, bottom = smaller<Line>(top + args.to.height.value, args.a.rows);
        if (FROM_CSR) return {top, bottom};
        return {top / args.a.height, (bottom - 1) / args.a.height + 1};
    }

    DEVICE bool is_long(const Args& args) const { return args.a.start_of(end) - args.a.start_of(first) > args.most_blocks; }
};

// Neighbouring lanes. Each list has `sharers` of them, which take its blocks in turn.
struct Team {
    u32 size, sharers;

    DEVICE u32 member() const { return threadIdx.x & (size - 1); }
    DEVICE u32 list() const { return member() >> lowest_bit(sharers); }

    template <class Item> DEVICE Item min(Item item) const {
        return size == WARP ? warp_min(item) : warp_reduce(item, [](Item a, Item b) { return smaller(a, b); }, size);
    }
    DEVICE Mask any(Mask bits) const {
        return size == WARP ? warp_any(bits) : warp_reduce(bits, [](Mask a, Mask b) { return a | b; }, size);
    }
};

// A lane's place in a list.
struct Cursor {
    Length at, stop;
    Line left;  // the first column of the block `at`, or NONE

    DEVICE static u32 width(const Blocks& a) { return FROM_CSR ? 1 : a.width.value; }

    // Starts `skip` blocks after the first that reaches the new block column `next`.
    DEVICE static Cursor in(const Args& args, Line list, bool exists, Line next, u32 skip) {
        const Blocks& a = args.a;
        Cursor cursor = {0, 0, NONE};
        if (!exists) return cursor;
        cursor.at = a.start_of(list), cursor.stop = a.start_of(list + 1);
        if (next > 0) cursor.at = a.seek(cursor.at, cursor.stop, next * args.to.width.value / a.width);
        if (cursor.at < cursor.stop) cursor.advance(a, skip);
        return cursor;
    }

    DEVICE void advance(const Blocks& a, u32 blocks) {
        at += blocks;
        // A load that needs no branch.
        left = a.column_at(smaller(at, stop - 1)) * width(a) | (at < stop ? 0 : NONE);
    }

    // A bit for each of the new block columns [first, end) that every `stride`-th old block meets.
    // It stays on a block that reaches further.
    DEVICE Mask mark(const Args& args, Line first, Line end, u32 stride) {
        const Divisor to_width = args.to.width;
        const Line from = first * to_width.value, until = smaller<Line>(end * to_width.value, args.a.cols);
        Mask bits = 0;
        for (; left < until; advance(args.a, stride)) {
            if (FROM_CSR) {
                bits |= (Mask)1 << (left - from) / to_width % WARP;
            } else {
                const Line right = left + width(args.a);
                const u32 low = (larger(left, from) - from) / to_width, high = (smaller(right, until) - 1 - from) / to_width % WARP;
                bits |= ((Mask)2 << high) - ((Mask)1 << low);
                if (right > until) break;
            }
        }
        return bits;
    }
};

// The new blocks that one step found.
struct Window {
    Line first;  // the block column of the lowest bit
    Mask blocks;
    Offset position;  // of the first block, among all
    Length from, to;  // where this lane's cursor was before the step and after it

    DEVICE int rank(u32 bit) const { return count_bits(blocks & (((Mask)1 << bit % WARP) - 1)); }

    DEVICE void write_columns(const Blocks& pattern, Team team) const {
        const Mask one_in_each_team = ballot(team.member() == 0);
        for (Mask own = blocks & one_in_each_team << team.member(); own; own &= own - 1)
            pattern.columns[position + rank(lowest_bit(own))] = first + lowest_bit(own) + pattern.base;
    }
};

// Has `job` visit the new blocks in the block columns [next, end), and gives the position after them.
// They begin at `position`, and may not pass `limit`. A warp's teams step together, so a window may be empty.
template <class Job>
DEVICE Offset merge(const Args& args, Team team, Lists lists, Line next, Line end, Job job, Offset position = 0, Offset limit = 0) {
    const Line own = lists.first + team.list();
    Cursor cursor = Cursor::in(args, own, own < lists.end && next < end, next, team.member() & (team.sharers - 1));
    // Lists beyond a warp's worth keep no place, and are searched anew.
    const auto other = [&](Line list) { return Cursor::in(args, list, next < end, next, 0); };
    for (;;) {
        Line nearest = cursor.left;
        for (Line list = own + WARP; list < lists.end; list += WARP) nearest = smaller(nearest, other(list).left);
        nearest = team.min(nearest);
        next = nearest == NONE ? end : larger(next, nearest / args.to.width);
        if (!ballot(next < end)) return position;

        const Line after = next < end ? smaller<Line>(next + WARP, end) : 0;
        const Length from = cursor.at;
        Mask blocks = cursor.mark(args, next, after, team.sharers);
        for (Line list = own + WARP; list < lists.end; list += WARP) blocks |= other(list).mark(args, next, after, 1);
        blocks = team.any(blocks);
        if (Job::WRITES && count_bits(blocks) > limit - position) blocks = 0;
        job.visit(args, team, Window{next, blocks, position, from, cursor.at});
        position += count_bits(blocks), next = larger(next, after);
    }
}
