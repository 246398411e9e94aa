// The twins of strength.rs.

struct Args {
    FIELDS(Args)

    DEVICE float size_at(i64 at) const {
        double size = 0;
        for (i64 k = at * area; k < (at + 1) * area; k++) size = larger(size, l1_norm(widened(load_cached(values + k))));
        return size;
    }
};

KERNEL(find_largest, BLOCK) {
    const auto term = [&](i64 row, i64 at) { return Largest<float>{args.a.column_at(at) == row ? 0 : args.size_at(at)}; };
    total_rows(args.a, args.teams, term, [&](i64 row, Largest<float> largest) { args.largest[row] = largest.number; });
}

KERNEL(rate_links, BLOCK) {
    visit_entries(args.a, args.teams, [&](i64 row, i64 at) {
        const i64 column = args.a.column_at(at);
        const float size = args.size_at(at), own = load_cached(args.largest + row), other = load_cached(args.largest + column);
        args.strengths[at] = column == row ? 1 : size == 0 ? 0 : size == own ? 1 : size / sqrtf(own) / sqrtf(larger(other, size));
    });
}
