// The twins of passes.rs.

KERNEL(start, BLOCK) {
    const State state = *args.state;
    const Value *r = args.reads[0], *z = args.reads[1], *d = args.reads[2], *allowances = args.reads[3];
    args.gather([&](i64 i) {
        const Value p = scaled_by(d, i, z[i]);
        const Sums terms = {monitored(state, r[i], allowances, i), inner(state.scale, r[i], p)};
        args.writes[0][i] = p;
        return terms;
    });
}

KERNEL(curvature, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value *p = args.reads[0], *v = args.reads[1];
    args.gather([&](i64 i) { return Sums{inner(state.scale, p[i], v[i]), {}}; });
}

KERNEL(alpha, BLOCK) {
    args.update([](State& state, Sums sums) {
        const Wide curvature = sums.first, alpha = quotient(state.rho, curvature);
        state.halt_if(!is_finite(curvature), NOT_FINITE);
        state.halt_if(curvature.re <= 0, INDEFINITE);
        state.halt_if(!is_finite(alpha), BREAKDOWN);
        state.alpha = state.halt ? Wide{} : alpha;
    });
}

KERNEL(residual, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value *v = args.reads[0], *d = args.reads[1], *allowances = args.reads[2], minus_alpha = narrowed(-state.alpha);
    args.gather([&](i64 i) {
        const Value r = args.writes[0][i] + minus_alpha * v[i];
        const Sums terms = {monitored(state, r, allowances, i), inner(state.scale, r, scaled_by(d, i, r))};
        args.writes[0][i] = r;
        return terms;
    });
}

KERNEL(rho, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value *r = args.reads[0], *z = args.reads[1], *allowances = args.reads[2];
    args.gather([&](i64 i) { return Sums{monitored(state, r[i], allowances, i), inner(state.scale, r[i], z[i])}; });
}

KERNEL(beta, BLOCK) {
    args.update([](State& state, Sums sums) {
        if (state.halt) return;
        state.beta = quotient(sums.second, state.rho), state.rho = sums.second;
        state.iterations++;
        state.halt_if(!is_finite(sums), NOT_FINITE);
        state.monitor(sums.first.re);
        state.halt_if(state.rho.re <= 0, INDEFINITE);
        state.halt_if(!is_finite(state.beta), BREAKDOWN);
    });
}

KERNEL(direction, BLOCK) {
    const State state = *args.state;
    if (is_zero(state.alpha)) return;
    const Value alpha = narrowed(state.alpha), beta = narrowed(state.beta);
    sweep(args.len, [&](i64 i) {
        const Value x = args.writes[0][i], p = args.writes[1][i], z = scaled_by(args.reads[1], i, args.reads[0][i]);
        args.writes[0][i] = x + alpha * p, args.writes[1][i] = z + beta * p;
    });
}
