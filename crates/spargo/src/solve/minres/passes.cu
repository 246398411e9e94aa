// The twins of passes.rs.

// a·u - b·v - c·w, in double precision.
DEVICE Value combined(double a, Value u, double b, Value v, double c = 0, Value w = {}) {
    return narrowed(widened(u, a) + widened(v, -b) + widened(w, -c));
}

KERNEL(start, BLOCK) {
    const double scale = args.state->scale;
    sweep(args.len, [&](i64 i) {
        const Value v = narrowed(widened(args.reads[0][i], scale)), z = scaled_by(args.reads[1], i, v);
        args.writes[0][i] = v, args.writes[1][i] = z;
    });
}

KERNEL(product, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value *u = args.reads[0], *v = args.reads[1], *r = args.reads[2], *allowances = args.reads[3];
    args.gather([&](i64 i) { return Sums{r ? monitored(state, r[i], allowances, i) : Wide{}, inner(1, u[i], v[i])}; });
}

KERNEL(alpha, BLOCK) {
    args.update([](State& state, Sums sums) {
        Lanczos& it = state.lanczos;
        it.alpha = sums.second.re / it.beta[0] / it.beta[0];
        state.halt_if(!is_finite(Wide{it.alpha, 0}), NOT_FINITE);
    });
}

KERNEL(lanczos, BLOCK) {
    if (args.state->halt) return;
    const Lanczos it = args.state->lanczos;
    const double a = 1 / it.beta[0], b = it.alpha / it.beta[0], c = it.beta[0] / it.beta[1];
    args.gather([&](i64 i) {
        const Value next = combined(a, args.writes[1][i], b, args.reads[0][i], c, args.writes[0][i]), z = scaled_by(args.reads[1], i, next);
        args.writes[0][i] = next, args.writes[1][i] = z;
        return Sums{{}, inner(1, next, z)};
    });
}

KERNEL(rotate, BLOCK) {
    args.update([](State& state, Sums sums) {
        const Lanczos old = state.lanczos;
        const double square = sums.second.re, beta = sqrt(square);
        state.halt_if(!is_finite(Wide{square, 0}), NOT_FINITE);
        state.halt_if(square < 0, INDEFINITE_PRECONDITIONER);
        const double diagonal = old.sine * old.next[0] - old.cosine * old.alpha, size = larger(old.size, hypot(old.alpha, beta));
        state.halt_if(hypot(diagonal, old.cosine * beta) <= 4 * EPSILON * size, SMALL_RESIDUAL);
        if (state.halt) return;
        const double gamma = hypot(diagonal, beta), cosine = diagonal / gamma, sine = beta / gamma;
        state.lanczos = {
            old.alpha,
            {beta, old.beta[0]},
            cosine,
            sine,
            {gamma, old.cosine * old.next[0] + old.sine * old.alpha, old.next[1]},
            {-old.cosine * beta, old.sine * beta},
            cosine * old.remaining,
            sine * old.remaining,
            size,
        };
    });
}

KERNEL(direction, BLOCK) {
    if (args.state->halt) return;
    const Lanczos it = args.state->lanczos;
    const double gamma = it.column[0], a = 1 / it.beta[1] / gamma, b = it.column[1] / gamma, c = it.column[2] / gamma;
    const double step = it.step / args.state->scale;
    sweep(args.len, [&](i64 i) {
        const Value next = combined(a, args.reads[0][i], b, args.reads[1][i], c, args.writes[0][i]), x = args.writes[1][i];
        args.writes[0][i] = next, args.writes[1][i] = x + narrowed(widened(next, step));
    });
}

KERNEL(residual, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Lanczos& it = state.lanczos;
    const double a = it.sine * it.sine, b = it.step / it.column[0] / state.scale;
    args.gather([&](i64 i) {
        const Value r = combined(a, args.writes[0][i], b, args.reads[0][i]);
        const Sums terms = {monitored(state, r, args.reads[1], i), {}};
        args.writes[0][i] = r;
        return terms;
    });
}

KERNEL(count, BLOCK) {
    args.update([](State& state, Sums sums) {
        if (state.halt) return;
        state.iterations++;
        state.halt_if(!is_finite(sums), NOT_FINITE);
        state.monitor(sums.first.re);
        state.halt_if(state.lanczos.beta[0] == 0, INDEFINITE_PRECONDITIONER);
    });
}
