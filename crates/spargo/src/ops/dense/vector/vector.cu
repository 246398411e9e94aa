struct Args { FIELDS(Args) };

KERNEL(axpby, BLOCK) {
    const Value alpha = args.alpha.get(), beta = args.beta.get();
    sweep(args.len, [&](i64 i) { args.out[i] = scaled(alpha, args.x + i) + scaled(beta, args.out + i); });
}

KERNEL(fill, BLOCK) {
    sweep(args.len, [&](i64 i) { args.out[i] = args.alpha.value; });
}

KERNEL(multiply, BLOCK) {
    sweep(args.len, [&](i64 i) { args.out[i] = args.x[i] * args.y[i]; });
}

KERNEL(invert, BLOCK) {
    sweep(args.len, [&](i64 i) {
        const Wide item = widened(args.out[i]);
        args.out[i] = is_zero(item) ? Value{} : narrowed(COMPLEX ? quotient({1, 0}, item) : Wide{1 / item.re, 0});
    });
}

KERNEL(sum_products, BLOCK) {
    args.partials.gather(args.len, [&](i64 i) { return Sums{inner(1, args.x[i], args.y[i]), {}}; });
}

KERNEL(store_dot, BLOCK) {
    const Sums total = args.partials.total();
    if (threadIdx.x == 0) *args.out = narrowed(total.first);
}

// As `Sums::square` in sums.rs.
DEVICE Sums square(double number) {
    const bool is_big = fabs(number) > 0x1p400, is_tiny = fabs(number) < 0x1p-400;
    number *= is_big ? 0x1p-600 : is_tiny ? 0x1p600 : 1;
    number *= number;
    return {{is_tiny ? number : 0, is_tiny || is_big ? 0 : number}, {is_big ? number : 0, 0}};
}

KERNEL(sum_squares, BLOCK) {
    args.partials.gather(args.len, [&](i64 i) {
        const Wide item = widened(args.x[i]);
        return COMPLEX ? square(item.re) + square(item.im) : square(item.re);
    });
}

KERNEL(store_norm, BLOCK) {
    const Sums total = args.partials.total();
    if (threadIdx.x > 0) return;
    const double tiny = sqrt(total.first.re) * 0x1p-600, big = sqrt(total.second.re) * 0x1p600;
    *(Real*)args.out = hypot(hypot(tiny, sqrt(total.first.im)), big);
}
