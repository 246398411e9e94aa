// The twins of passes.rs.

KERNEL(start, BLOCK) {
    const State state = *args.state;
    const Value *z = args.reads[1], *d = args.reads[2], *allowances = args.reads[3];
    args.gather([&](i64 i) {
        const Value r = args.reads[0][i], p = scaled_by(d, i, z[i]);
        const Sums terms = {monitored(state, r, allowances, i), inner(state.scale, r, r)};
        args.writes[0][i] = r, args.writes[1][i] = p;
        return terms;
    });
}

KERNEL(project, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value *shadow = args.reads[0], *v = args.reads[1];
    args.gather([&](i64 i) { return Sums{inner(state.scale, shadow[i], v[i]), {}}; });
}

KERNEL(alpha, BLOCK) {
    args.update([](State& state, Sums sums) {
        state.alpha = quotient(state.rho, sums.first);
        state.halt_if(!is_finite(sums), NOT_FINITE);
        state.halt_if(!is_finite(state.alpha), BREAKDOWN);
    });
}

KERNEL(half_step, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value *v = args.reads[0], *d = args.reads[1], minus_alpha = narrowed(-state.alpha);
    sweep(args.len, [&](i64 i) {
        const Value r = args.writes[0][i] + minus_alpha * v[i], z = scaled_by(d, i, r);
        args.writes[0][i] = r;
        if (d) args.writes[1][i] = z;
    });
}

KERNEL(minimise, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value *t = args.reads[0], *r = args.reads[1];
    args.gather([&](i64 i) { return Sums{inner(state.scale, t[i], t[i]), inner(state.scale, t[i], r[i])}; });
}

KERNEL(omega, BLOCK) {
    args.update([](State& state, Sums sums) {
        state.halt_if(!is_finite(sums), NOT_FINITE);
        state.omega = sums.first.re > 0 ? sums.second / sums.first.re : Wide{};
    });
}

KERNEL(full_step, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value *p = args.reads[0], *z = args.reads[1], *t = args.reads[2], *shadow = args.reads[3], *allowances = args.reads[4];
    const Value alpha = narrowed(state.alpha), omega = narrowed(state.omega), minus_omega = narrowed(-state.omega);
    args.gather([&](i64 i) {
        const Value s = args.writes[1][i], r = s + minus_omega * t[i];
        const Value x = args.writes[0][i] + alpha * p[i] + omega * (z ? z[i] : s);
        const Sums terms = {monitored(state, r, allowances, i), inner(state.scale, shadow[i], r)};
        args.writes[0][i] = x, args.writes[1][i] = r;
        return terms;
    });
}

KERNEL(beta, BLOCK) {
    args.update([](State& state, Sums sums) {
        if (state.halt) return;
        state.beta = quotient(sums.second, state.rho) * quotient(state.alpha, state.omega), state.rho = sums.second;
        state.iterations++;
        state.halt_if(!is_finite(sums), NOT_FINITE);
        state.monitor(sums.first.re);
        state.halt_if(is_zero(state.rho) || !is_finite(state.beta), BREAKDOWN);
    });
}

KERNEL(unpreconditioned, BLOCK) {
    const State state = *args.state;
    const Value *r = args.reads[0], *v = args.reads[1], weight = narrowed(-(state.beta * state.omega));
    sweep(args.len, [&](i64 i) { args.writes[0][i] = state.halt ? r[i] : r[i] + weight * v[i]; });
}

KERNEL(direction, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value *r = args.reads[0], *v = args.reads[1], *d = args.reads[2];
    const Value beta = narrowed(state.beta), weight = narrowed(-(state.beta * state.omega));
    sweep(args.len, [&](i64 i) { args.writes[0][i] = scaled_by(d, i, v ? r[i] + weight * v[i] : r[i]) + beta * args.writes[0][i]; });
}
