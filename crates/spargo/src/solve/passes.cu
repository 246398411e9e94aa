// A kernel for each pass of state.rs. Each reads all that it needs of an item before it writes, so
// that its loads overlap.

struct Args {
    i64 len;
    const Value* b;
    Value *x, *r, *p, *v, *d, *shadow, *z, *t;  // null where a method has none
    Partials partials;
    Sums* sums;
    State* state;
    Pass pass;
    u16 totals, absorbs;  // what `conclude` does

    DEVICE Value preconditioned(i64 i, Value item) const { return d ? d[i] * item : item; }
};

KERNEL(invert, BLOCK) {
    args.partials.gather(args.len, [&](i64 i) {
        const Wide item = widened(args.d[i]);
        args.d[i] = is_zero(item) ? Value{} : narrowed(COMPLEX ? quotient({1, 0}, item) : Wide{1 / item.re, 0});
        return Sums{{(double)is_zero(item), 0}, {}};
    });
}

KERNEL(restart, BLOCK) {
    const double scale = args.state->scale;
    args.partials.gather(args.len, [&](i64 i) {
        const Value r = args.b[i] + Value{-1} * args.v[i], p = args.preconditioned(i, r);
        args.r[i] = r, args.p[i] = p;
        return Sums{inner(scale, r, r), inner(scale, r, p)};
    });
}

KERNEL(project, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value* const u = state.is_cg ? args.p : args.shadow;
    args.partials.gather(args.len, [&](i64 i) { return Sums{inner(state.scale, u[i], args.v[i]), {}}; });
}

KERNEL(cg_descend, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value minus_alpha = narrowed(-state.alpha);
    args.partials.gather(args.len, [&](i64 i) {
        const Value r = args.r[i] + minus_alpha * args.v[i], z = args.preconditioned(i, r);
        args.r[i] = r;
        return Sums{inner(state.scale, r, r), inner(state.scale, r, z)};
    });
}

KERNEL(cg_turn, BLOCK) {
    const State state = *args.state;
    if (is_zero(state.alpha)) return;
    const Value alpha = narrowed(state.alpha), beta = narrowed(state.beta);
    sweep(args.len, [&](i64 i) {
        const Value x = args.x[i], p = args.p[i], z = args.preconditioned(i, args.r[i]);
        args.x[i] = x + alpha * p, args.p[i] = z + beta * p;
    });
}

KERNEL(bi_halve, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value minus_alpha = narrowed(-state.alpha);
    sweep(args.len, [&](i64 i) {
        const Value r = args.r[i] + minus_alpha * args.v[i], z = args.preconditioned(i, r);
        args.r[i] = r;
        if (args.z) args.z[i] = z;
    });
}

KERNEL(bi_smooth, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    args.partials.gather(args.len, [&](i64 i) {
        return Sums{inner(state.scale, args.t[i], args.t[i]), inner(state.scale, args.t[i], args.r[i])};
    });
}

KERNEL(bi_descend, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value alpha = narrowed(state.alpha), omega = narrowed(state.omega), minus_omega = narrowed(-state.omega);
    args.partials.gather(args.len, [&](i64 i) {
        const Value x = args.x[i] + alpha * args.p[i] + omega * args.preconditioned(i, args.r[i]);
        const Value r = args.r[i] + minus_omega * args.t[i], shadow = args.shadow[i];
        args.x[i] = x, args.r[i] = r;
        return Sums{inner(state.scale, r, r), inner(state.scale, shadow, r)};
    });
}

KERNEL(bi_turn, BLOCK) {
    const State state = *args.state;
    if (state.halt) return;
    const Value beta = narrowed(state.beta), weight = narrowed(-(state.beta * state.omega));
    sweep(args.len, [&](i64 i) { args.p[i] = args.preconditioned(i, args.r[i] + weight * args.v[i]) + beta * args.p[i]; });
}

// Totals the blocks' sums, or has the state absorb the total, or both.
KERNEL(conclude, BLOCK) {
    const Sums sums = args.totals ? args.partials.total() : *args.sums;
    if (threadIdx.x > 0) return;
    if (args.totals) *args.sums = sums;
    if (args.absorbs) args.state->absorb(args.pass, sums);
}
