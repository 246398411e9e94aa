struct Args { FIELDS(Args) };

// A team of lanes shares the rows of a judged block, and sums in a fixed order.
KERNEL(measure, BLOCK) {
    const Blocks &a = args.a, &judged = args.judged;
    const u32 team = args.team, member = threadIdx.x & (team - 1);
    const i64 block = thread_in_grid() >> lowest_bit(team);
    const bool exists = block < judged.count();
    Squares sum = {};
    if (exists) {
        const Line top = (Line)load_cached(args.block_rows + block) * judged.height.value;
        const Line left = judged.column_at(block) * judged.width.value;
        const Line bottom = smaller<Line>(top + judged.height.value, a.rows), right = smaller<Line>(left + judged.width.value, a.cols);
        for (Line row = top + member; row < bottom; row += team) {
            const Offset end = a.start_of(row / a.height + 1);
            for (Offset at = a.seek(a.start_of(row / a.height), end, left / a.width); at < end; at++) {
                const Line first = a.column_at(at) * a.width.value;
                if (first >= right) break;
                for (Line column = larger(first, left); column < smaller<Line>(first + a.width.value, right); column++)
                    sum.add(load_cached(args.values + a.position(at, row % a.height, column - first)));
            }
        }
    }
    for (u32 distance = 1; distance < team; distance *= 2) sum.add(from_lane(sum, lane_id() ^ distance));
    if (exists && member == 0) args.norms[block] = sum.root();
}

KERNEL(spread, BLOCK) {
    walk(args.a, args.a.area, [&](const Items& items) {
        const Locations at = locate(args.a, items, args.judged);
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (at.exists[k]) args.spread[items.index(k)] = load_cached(args.norms + at.block[k]);
    });
}
