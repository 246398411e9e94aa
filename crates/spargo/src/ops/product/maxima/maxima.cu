struct Args { FIELDS(Args) };

// The largest of some items, if there are any. `reduce_rows` joins its totals by `+`.
struct Largest {
    Wide item;
    i64 count;
};

DEVICE bool is_nan(Wide a) { return a.re != a.re || a.im != a.im; }

DEVICE Largest operator+(Largest first, Largest second) {
    const Wide a = first.item, b = second.item;
    const bool stays = is_nan(a) || (!is_nan(b) && (a.re > b.re || (a.re == b.re && a.im >= b.im)));
    return {!second.count || (first.count && stays) ? a : b, first.count + second.count};
}

KERNEL(row_maxima, BLOCK) {
    const auto count = [&](i64 row) { return args.a.start_of(row + 1) - args.a.start_of(row); };
    const auto fold = [&](i64 row, u32 first, u32 stride) {
        Largest largest = {};
        for (i64 at = args.a.start_of(row) + first, end = args.a.start_of(row + 1); at < end; at += stride)
            largest = largest + Largest{widened(load_cached(args.values + at)), 1};
        return largest;
    };
    reduce_rows(args.a.rows, args.teams, count, fold, [&](i64 row, Largest stored) {
        const Largest zeros = {{0, 0}, args.width - stored.count};
        args.maxima[row] = narrowed((zeros + stored).item);
    });
}
