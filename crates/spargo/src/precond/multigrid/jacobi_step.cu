// The twins of jacobi_step.rs.

struct Args {
    FIELDS(Args)

    // Where the step has this entry, or -1.
    DEVICE i64 find(i64 row, Column column) const {
        const i64 end = step.start_of(row + 1), at = first_where(step.start_of(row), end, [&](i64 at) { return step.column_at(at) >= column; });
        return at < end && step.column_at(at) == column ? at : -1;
    }
};

KERNEL(jacobi_step, BLOCK) {
    const auto term = [&](i64 row, i64 at) {
        const Column column = args.a.column_at(at);
        const Value value = load_cached(args.values + at);
        if (column == row) return Sums{widened(value), {}};
        const i64 kept = args.find(row, column);
        if (kept >= 0) args.step_values[kept] = times(-args.omega, value);
        return Sums{{}, kept < 0 ? widened(value * load_cached(args.vector + column)) : Wide{}};
    };
    total_rows(args.a, args.teams, term, [&](i64 row, Sums sums) {
        const Wide lump = is_zero(sums.second) ? Wide{} : quotient(sums.second, widened(args.vector[row]));
        const Wide diagonal = l1_norm(lump) <= 1 ? sums.first + lump : sums.first;
        if (const i64 at = args.find(row, row); at >= 0) args.step_values[at] = real_value(1) + times(-args.omega, narrowed(diagonal));
    });
}

KERNEL(count_terms, BLOCK) {
    u64 terms = 0;
    sweep(args.a.rows, [&](i64 row) { terms += (args.a.start_of(row + 1) - args.a.start_of(row)) * (args.step.start_of(row + 1) - args.step.start_of(row)); });
    terms = warp_sum(terms);
    if (lane_id() == 0) atomic_add(args.terms, terms);
}
