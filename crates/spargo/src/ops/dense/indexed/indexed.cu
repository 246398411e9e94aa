struct Args {
    FIELDS(Args)

    DEVICE Value* place(i64 at) const {
        const i64 line = lines ? load_streamed(lines + at) - base : 0;
        return dense + (load_streamed(indices + at) - base + line * leading);
    }
};

KERNEL(gather, BLOCK) {
#pragma unroll 4
    for (i64 at = thread_in_grid(); at < args.len; at += threads_in_grid())
        store_streamed(args.packed + at, load_cached(args.place(at)));
}

KERNEL(scatter, BLOCK) {
#pragma unroll 4
    for (i64 at = thread_in_grid(); at < args.len; at += threads_in_grid())
        *args.place(at) = load_streamed(args.packed + at);
}

// As `fused` in mod.rs.
DEVICE Real fused(Real a, Real b, Real c) { return sizeof(Real) == 4 ? (Real)fmaf(a, b, c) : (Real)fma((double)a, (double)b, (double)c); }
DEVICE Complex fused(Complex a, Complex b, Complex c) {
    return {fused(-a.im, b.im, fused(a.re, b.re, c.re)), fused(a.re, b.im, fused(a.im, b.re, c.im))};
}

KERNEL(add, BLOCK) {
    const Value alpha = args.alpha.get();
    if (equals(alpha, 0)) return;
#pragma unroll 4
    for (i64 at = thread_in_grid(); at < args.len; at += threads_in_grid()) {
        Value* const sum = args.place(at);
        *sum = fused(alpha, load_streamed(args.packed + at), *sum);
    }
}
