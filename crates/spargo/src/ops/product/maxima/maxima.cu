struct Args { FIELDS(Args) };

// The largest of some items, times the sign, and the first column that holds it, counted from 1. That is 0
// if there are no items. `reduce_rows` joins its totals by `+`.
struct Largest {
    Wide item;
    i64 column;
};

DEVICE bool is_nan(Wide a) { return a.re != a.re || a.im != a.im; }
DEVICE bool beats(Wide a, Wide b) { return !is_nan(b) && (is_nan(a) || a.re > b.re || (a.re == b.re && a.im > b.im)); }

DEVICE Largest operator+(Largest a, Largest b) {
    if (!a.column || !b.column) return a.column ? a : b;
    return beats(a.item, b.item) || (!beats(b.item, a.item) && a.column < b.column) ? a : b;
}

KERNEL(row_extremes, BLOCK) {
    const auto count = [&](i64 row) { return args.a.start_of(row + 1) - args.a.start_of(row); };
    const auto fold = [&](i64 row, u32 first, u32 stride) {
        Largest largest = {};
        for (i64 at = args.a.start_of(row) + first, end = args.a.start_of(row + 1); at < end; at += stride)
            largest = largest + Largest{widened(load_cached(args.values + at), args.sign), args.a.column_at(at) + (i64)1};
        return largest;
    };
    reduce_rows(args.a.rows, args.teams, count, fold, [&](i64 row, Largest best) {
        const Wide zero = widened(Value{}, args.sign);
        if (count(row) < args.width && !beats(best.item, zero)) {
            const i64 start = args.a.start_of(row);
            best = best + Largest{zero, 1 + first_where<i64>(0, count(row), [&](i64 rank) { return args.a.column_at(start + rank) != rank; })};
        }
        args.extremes[row] = best.column ? narrowed({best.item.re * args.sign, best.item.im * args.sign}) : Value{};
        args.columns[row] = larger<i64>(best.column - 1, 0);
    });
}
