// The twins of cpu.rs. A launch takes up to GROUP vectors, whose loads all overlap. Each warp leaves its
// own sums, by vector and then by warp, for `total` to add.

struct Args {
    FIELDS(Args)

    DEVICE void leave(int k, Wide first, Wide second) const {
        const auto sum = [](Wide own) { return Wide{warp_sum(own.re), COMPLEX ? warp_sum(own.im) : 0}; };
        const Sums sums = {sum(first), sum(second)};
        if (lane_id() == 0) of_warp[k * warps + thread_in_grid() / WARP] = sums;
    }

    DEVICE Array<Value, GROUP> load(i64 i) const {
        Array<Value, GROUP> items;
#pragma unroll
        for (int k = 0; k < GROUP; k++) items[k] = k < count ? load_streamed(vectors[k] + i) : Value{};
        return items;
    }
};

KERNEL(products, BLOCK) {
    Array<Sums, GROUP> own = {};
    sweep(args.len, [&](i64 i) {
        const auto items = args.load(i);
        Value w = args.w[i], last = load_cached(args.last + i);
        if (args.allowances) {
            const double by = widened(args.allowances[i]).re;
            w = narrowed(widened(w) / by / by), last = narrowed(widened(last) / by / by);
        }
#pragma unroll
        for (int k = 0; k < GROUP; k++) own[k] = own[k] + Sums{inner(1, items[k], w), inner(1, items[k], last)};
    });
#pragma unroll
    for (int k = 0; k < GROUP; k++)
        if (k < args.count) args.leave(k, own[k].first, own[k].second);
}

KERNEL(combine, BLOCK) {
    double square = 0;
    sweep(args.len, [&](i64 i) {
        const auto items = args.load(i);
        Value w = args.keeps ? args.w[i] : Value{};
#pragma unroll
        for (int k = 0; k < GROUP; k++) w = w + narrowed(args.factors[k]) * items[k];
        args.w[i] = w = narrowed(widened(w, args.scale));
        const Wide share = args.allowances ? widened(w) / widened(args.allowances[i]).re : widened(w);
        square += share.re * share.re + share.im * share.im;
    });
    args.leave(0, {square, 0}, {});
}

// A block for each vector.
KERNEL(total, BLOCK) {
    Sums own = {};
#pragma unroll 4
    for (i64 warp = threadIdx.x; warp < args.warps; warp += BLOCK) own = own + load_cached(args.of_warp + blockIdx.x * args.warps + warp);
    own = block_sum(own);
    if (threadIdx.x == 0) args.totals[blockIdx.x] = own;
}
