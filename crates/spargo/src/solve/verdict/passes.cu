// The twins of passes.rs.

DEVICE Wide operator*(Wide a, double b) { return {a.re * b, a.im * b}; }
DEVICE double size_of_row(Value size) { return equals(size, 0) ? 1 : widened(size).re; }

KERNEL(survey, BLOCK) {
    const Value *b = args.reads[0], *x = args.reads[1], *d = args.reads[2];
    args.gather([&](i64 i) {
        return Sums{{norm_squared(widened(b[i], args.numbers[0])), 1}, {(double)!equals(x[i], 0), (double)(d && equals(d[i], 0))}};
    });
}

KERNEL(mend, BLOCK) {
    sweep(args.len, [&](i64 i) {
        const Wide d = widened(args.writes[0][i]);
        args.writes[0][i] = narrowed(is_zero(d) ? Wide{1, 0} : args.numbers[0] ? Wide{l1_norm(d), 0} : d);
    });
}

KERNEL(judge, BLOCK) {
    const double* scales = args.numbers;
    args.gather([&](i64 i) {
        const Wide r = widened(args.reads[0][i]), error = widened(args.reads[1][i]), b = widened(args.reads[3][i]);
        const Wide most = {fabs(r.re) + error.re, fabs(r.im) + error.re};
        const double size = size_of_row(args.reads[2][i]);
        return Sums{{norm_squared(r * scales[0]), norm_squared(error * scales[1])},
                    {norm_squared(most / size * scales[2]), norm_squared(b / size * scales[3])}};
    });
}

KERNEL(allot, BLOCK) {
    const double scale = args.numbers[0], per_size = args.numbers[1], most = args.numbers[2], least = args.numbers[3];
    args.gather([&](i64 i) {
        const double allowance = larger(smaller(per_size * size_of_row(args.reads[0][i]), most), least);
        const bool is_lost = l1_norm(widened(args.writes[0][i])) <= EPSILON * l1_norm(widened(args.reads[1][i]));
        const Value r = is_lost ? Value{} : args.writes[0][i];
        args.writes[0][i] = r, args.writes[1][i] = narrowed({allowance, 0});
        return Sums{inner(scale, r, r), {}};
    });
}

KERNEL(jitter, BLOCK) {
    const Value* source = args.reads[0];
    sweep(args.len, [&](i64 i) {
        u64 bits = (i + ((u64)args.numbers[0] << 40)) * 0x9e3779b97f4a7c15;
        bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
        const double size = 0.5 + (bits >> 44) * 0x1p-21;
        args.writes[0][i] = narrowed((source ? widened(source[i]) : Wide{1, 0}) * (bits >> 43 & 1 ? -size : size));
    });
}

KERNEL(add_sizes, BLOCK) {
    const Value* other = args.reads[0];
    sweep(args.len, [&](i64 i) {
        const double sum = l1_norm(widened(args.writes[0][i])) + (other ? l1_norm(widened(other[i])) : 0);
        args.writes[0][i] = narrowed({args.numbers[0] * sum, 0});
    });
}

KERNEL(asymmetry, BLOCK) {
    const Value *u = args.reads[0], *av = args.reads[1], *au = args.reads[2], *v = args.reads[3];
    args.gather([&](i64 i) {
        const Wide left = inner(args.numbers[0], u[i], av[i]), right = inner(args.numbers[0], au[i], v[i]);
        return Sums{left + -right, {norm_squared(left) + norm_squared(right), 0}};
    });
}
