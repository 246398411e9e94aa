// The twins of equilibrate.rs.

struct Args { FIELDS(Args) };

struct Row {
    Wide diagonal;
    double others;

    DEVICE Row operator+(Row other) const { return {diagonal + other.diagonal, others + other.others}; }
};

KERNEL(find_scales, BLOCK) {
    const auto term = [&](i64 row, i64 at) {
        const Wide value = widened(load_cached(args.values + at));
        return args.a.column_at(at) == row ? Row{value, 0} : Row{{}, l1_norm(value)};
    };
    total_rows(args.a, args.teams, term, [&](i64 row, Row total) {
        const double size = magnitude(narrowed(total.diagonal)), weight = args.weights[row];
        const bool is_null = size <= args.noise * weight, is_detached = is_null || total.others < args.detached * size;
        const double right = is_null ? args.is_finest : 1 / sqrt(size);
        args.left[row] = is_null ? real_value(right) : times(right, conjugate_if(true, narrowed(total.diagonal / size)));
        const double own = (args.a.start_of(row + 1) - args.a.start_of(row)) * args.weight_of_entry;
        args.right[row] = real_value(right), args.weights[row] = is_detached ? 0 : (args.is_finest ? 1 : weight / size) + own;
        for (i64 at = row * args.width; at < (row + 1) * args.width; at++) args.vectors[at] = is_detached ? Value{} : times(sqrt(size), args.vectors[at]);
    });
}

KERNEL(scale_values, BLOCK) {
    visit_entries(args.a, args.teams, [&](i64 row, i64 at) {
        const i64 column = args.a.column_at(at);
        const bool is_kept = column == row || (load_cached(args.weights + row) != 0 && load_cached(args.weights + column) != 0);
        args.values[at] = is_kept ? load_cached(args.left + row) * args.values[at] * load_cached(args.right + column) : Value{};
    });
}
