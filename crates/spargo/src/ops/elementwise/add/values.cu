// The kernels of a sum that compute its values.

struct Args { FIELDS(Args) };

struct Terms {
    const Value *a, *b;
    Value alpha, beta;

    DEVICE Terms(const Args& args, i64 first_a, i64 first_b)
        : a(args.values[0] + first_a), b(args.values[1] + first_b), alpha(args.factors[0].get()), beta(args.factors[1].get()) {}

    // A complex 1 times an infinity would be NaN.
    static DEVICE Value times(Value factor, Value value) { return COMPLEX && equals(factor, 1) ? value : factor * value; }

    template <class Integer> DEVICE Value sum(u32 kind, Integer at_a, Integer at_b) const {
        const Value from_a = kind & IN_A ? load_cached(a + at_a) : Value{}, from_b = kind & IN_B ? load_cached(b + at_b) : Value{};
        const Value left = times(alpha, from_a), right = times(beta, from_b);
        return kind == IN_A ? left : kind == IN_B ? right : left + right;
    }
};

KERNEL(fill, BLOCK) {
    SHARED(MergedTile::Items, items);
    SHARED(MergedTile::Sources, sources);
    const MergedTile tile(args.merge, items);
    tile.list(sources);

    // The values arrive while the block waits to learn where they go.
    const Terms terms(args, tile.origin.a, tile.origin.b);
    Value sums[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int entry = i * BLOCK + threadIdx.x;
        const MergedTile::Source source = entry < tile.sums.total ? sources[entry] : MergedTile::Source{};
        sums[i] = terms.sum<u32>(source.kind, source.a, source.b);
    }
    const i64 start = args.merge.look_back.sum_before(tile.index, tile.sums.total);
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int entry = i * BLOCK + threadIdx.x;
        if (entry >= tile.sums.total) continue;
        args.columns[start + entry] = tile.column_of(sources[entry]) + (int)args.base;
        args.sums[start + entry] = sums[i];
    }
}

// The values alone, from a plan's groups.
KERNEL(replay, BLOCK) {
    const Terms terms(args, 0, 0);
    const i64 first = (i64)blockIdx.x * (BLOCK * REPLAYED) + threadIdx.x;
    const int bit = threadIdx.x % 32;
    const u32 below = (1u << bit) - 1;
    Group groups[REPLAYED];
    Value sums[REPLAYED];
#pragma unroll
    for (int i = 0; i < REPLAYED; i++) groups[i] = first + i * BLOCK < args.len ? load_cached(args.groups + (u64)(first + i * BLOCK) / 32) : Group{};
#pragma unroll
    for (int i = 0; i < REPLAYED; i++) {
        const Group& group = groups[i];
        const u32 kind = (group.masks[0] >> bit & 1) * IN_A | (group.masks[1] >> bit & 1) * IN_B;
        sums[i] = terms.sum(kind, group.starts[0] + count_bits(group.masks[0] & below), group.starts[1] + count_bits(group.masks[1] & below));
    }
#pragma unroll
    for (int i = 0; i < REPLAYED; i++)
        if (first + i * BLOCK < args.len) args.sums[first + i * BLOCK] = sums[i];
}
