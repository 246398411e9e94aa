// The arithmetic is that of cpu.rs.

struct Compensated {
    double sum, lost, doubt;

    // Adds term + rest, where rest is what the term's own rounding lost.
    DEVICE void add(double term, double rest) {
        const double before = sum;
        sum = before + term;
        const double taken = sum - before, loss = (before - (sum - taken)) + (term - taken) + rest;
        lost += loss, doubt += fabs(loss);
    }

    DEVICE void add_product(double a, double x) {
        // The compiler would fuse a plain product with the addition that follows it.
        const double product = fma(a, x, 0.0);
        add(product, sizeof(Real) == 8 ? fma(a, x, -product) : 0);
    }

    DEVICE void join(Compensated other) { add(other.sum, other.lost), doubt += other.doubt; }
};

// One row's A * x so far.
struct Row {
    Compensated parts[COMPLEX ? 2 : 1];
    double size;

    DEVICE void add(Wide a, Wide x) {
        parts[0].add_product(a.re, x.re), size = larger(size, fabs(a.re));
        if (!COMPLEX) return;
        parts[0].add_product(-a.im, x.im), size = larger(size, fabs(a.im));
        parts[COMPLEX].add_product(a.re, x.im), parts[COMPLEX].add_product(a.im, x.re);
    }
};

DEVICE Row operator+(Row a, Row b) {
    a.parts[0].join(b.parts[0]), a.size = larger(a.size, b.size);
    if (COMPLEX) a.parts[COMPLEX].join(b.parts[COMPLEX]);
    return a;
}

struct Term {
    FIELDS(Term)

    DEVICE i64 count(Line row) const { return (i64)(a.start_of(row / a.height + 1) - a.start_of(row / a.height)) * a.width.value; }

    DEVICE void fold(Line row, u32 first, u32 stride, Row& total) const {
        const Offset start = a.start_of(row / a.height);
        const u64 items = count(row);
#pragma unroll 2
        for (u64 item = first; item < items; item += stride) {
            const Offset block = start + item / a.width;
            const u32 j = item % a.width;
            const Line column = a.column_at(block) * a.width.value + j;
            const Value value = load_cached(values + a.position(block, row % a.height, j));
            if (column < (Line)a.cols) total.add(widened(value), widened(load_cached(x + column)));
        }
    }
};

struct Args { FIELDS(Args) };

KERNEL(residual, BLOCK) {
    const auto count = [&](i64 row) { return args.first.count(row) + (TERMS == 2 ? args.second.count(row) : 0); };
    const auto fold = [&](i64 row, u32 first, u32 stride) {
        Row total = {};
        args.first.fold(row, first, stride, total);
        if (TERMS == 2) args.second.fold(row, first, stride, total);
        return total;
    };
    reduce_rows(args.first.a.rows, args.teams, count, fold, [&](i64 row, Row total) {
        const Wide b = widened(args.b[row]);
        Compensated re = total.parts[0], im = COMPLEX ? total.parts[COMPLEX] : Compensated{};
        re.add(-b.re, 0), im.add(-b.im, 0);
        const Wide wide = -Wide{re.sum + re.lost, im.sum + im.lost};
        const Value value = narrowed(wide);
        // Joining the threads' sums rounds too, up to twice at each of 16 steps.
        const double roundings = 2 * count(row) + 34;
        double error = l1_norm(wide + -widened(value)) + 0x1p-52 * (l1_norm(wide) + roundings * (re.doubt + im.doubt));
        if (!is_zero(b) && l1_norm(b) < 1e-280) error += roundings * 0x1p-1074;
        args.values[row] = value;
        args.errors[row] = narrowed({error > 0 ? larger(2 * error, TINIEST) : error, 0});
        args.row_sizes[row] = narrowed({total.size, 0});
    });
}
