enum Take : u32 { NOTHING, ALL, MIRRORED, CONJUGATED };

struct Args {
    FIELDS(Args)

    DEVICE Wide taken(Take take, Line row, Offset entry) const {
        if (take != ALL && a.column_at(entry) == row) return {};
        return widened(conjugate_if(take == CONJUGATED, load_cached(values + entry)));
    }
};

constexpr int PARTS = COMPLEX ? 2 : 1;

KERNEL(add_to_columns, BLOCK) {
    walk(args.a, args.a.height, [&](const Items& items) {
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            if (!items.is_live(k)) continue;
            const Wide term = args.taken(args.by_column, items.row[k], items.entry[k]);
            double* const total = args.totals + (u64)args.a.column_at(items.entry[k]) * PARTS;
            atomic_add(total, term.re);
            if (COMPLEX) atomic_add(total + 1, term.im);
        }
    });
}

// Adds each row's entries, if they are wanted, to its total, and rounds that.
KERNEL(add_rows, BLOCK) {
    const auto count = [&](i64 row) -> i64 { return args.by_row ? args.a.start_of(row + 1) - args.a.start_of(row) : 0; };
    const auto fold = [&](i64 row, u32 first, u32 stride) {
        Wide sum = {};
        for (i64 at = first, end = count(row); at < end; at += stride) sum = sum + args.taken(args.by_row, row, args.a.start_of(row) + at);
        return sum;
    };
    reduce_rows(args.len, args.teams, count, fold, [&](i64 row, Wide sum) {
        args.sums[row] = narrowed(sum + Wide{args.totals[row * PARTS], COMPLEX ? args.totals[row * PARTS + 1] : 0});
    });
}
