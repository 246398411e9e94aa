// The twins of tentative.rs.

struct Args { FIELDS(Args) };

KERNEL(count_entries, BLOCK) {
    sweep(args.t.rows, [&](i64 row) { ((Offset*)args.t.offsets)[row] = args.aggregates[row / args.block] ? args.width : 0; });
}

KERNEL(write_columns, BLOCK) {
    sweep(args.t.rows, [&](i64 row) {
        const i64 aggregate = args.aggregates[row / args.block], start = args.t.start_of(row);
        for (i64 k = 0; aggregate && k < args.width; k++) ((Column*)args.t.columns)[start + k] = (aggregate - 1) * args.width + k;
    });
}

// Sums `term(row, q)` over this lane's rows of an aggregate, and then over the warp. q is the row's values.
template <class Term> DEVICE Wide over_members(const Args& args, i64 first, Term term) {
    Wide sum = {};
    for (i64 at = args.members.start_of(first) + lane_id(); at < args.members.start_of(first + 1); at += WARP) {
        const i64 row = args.members.column_at(at);
        sum = sum + term(row, args.values + args.t.start_of(row));
    }
    return warp_sum(sum);
}

// A warp for each aggregate. A lane keeps to its own rows, so the lanes share nothing but sums.
KERNEL(orthonormalise, BLOCK) {
    const i64 width = args.width, first = warp_in_grid() * width;
    if (first >= args.members.rows) return;
    for (i64 k = 0; k < width; k++) {
        const auto record = [&](i64 j, Value item) {
            if (lane_id() == 0) args.coarse_vectors[(first + j) * width + k] = item;
        };
        const double given = over_members(args, first, [&](i64 row, Value* q) { return q[k] = args.vectors[row * width + k], Wide{square(q[k])}; }).re;
        double left = given;
        for (i64 j = 0; j < k; j++) {
            const Wide along = over_members(args, first, [&](i64, Value* q) { return inner(1, q[j], q[k]); });
            left = over_members(args, first, [&](i64, Value* q) { return q[k] = q[k] + narrowed(-along) * q[j], Wide{square(q[k])}; }).re;
            record(j, narrowed(along));
        }
        const double norm = left > args.dependent * given ? sqrt(left) : 0;
        const Wide weight = over_members(args, first, [&](i64 row, Value* q) {
            return q[k] = times(norm > 0 ? 1 / norm : 0, q[k]), Wide{square(q[k]) * args.weights[row]};
        });
        record(k, real_value(norm));
        if (lane_id() == 0) args.coarse_weights[first + k] = weight.re;
    }
}
