// The twin of cpu.rs. A thread inverts a block.

struct Args {
    FIELDS(Args)
};

DEVICE void exchange(Value& a, Value& b) {
    const Value old = a;
    a = b, b = old;
}

// Gives the step at which it failed, or -1.
DEVICE int invert_block(Value* block, int size, int len) {
    u8 swaps[LARGEST];
    for (int k = 0; k < len; k++) {
        const auto weight = [&](int row) { return l1_norm(widened(block[row * size + k])); };
        int best = k;
        for (int row = k + 1; row < len; row++) best = weight(row) > weight(best) ? row : best;
        if (!(weight(best) > 0 && is_finite({weight(best), 0}))) return k;
        swaps[k] = best;
        for (int j = 0; j < len; j++) exchange(block[k * size + j], block[best * size + j]);
        const Value pivot = block[k * size + k];
        block[k * size + k] = one();
        for (int j = 0; j < len; j++) block[k * size + j] = divided(block[k * size + j], pivot);
        for (int row = 0; row < len; row++) {
            if (row == k) continue;
            const Value factor = block[row * size + k];
            block[row * size + k] = {};
            for (int j = 0; j < len; j++) block[row * size + j] = block[row * size + j] - factor * block[k * size + j];
        }
    }
    for (int k = len - 1; k >= 0; k--)
        for (int row = 0; row < len; row++) exchange(block[row * size + k], block[row * size + swaps[k]]);
    for (int at = 0; at < len * size; at++)
        if (!is_finite(widened(block[at]))) return at / size;
    return -1;
}

KERNEL(invert, BLOCK) {
    const i64 first = thread_in_grid() * args.size;
    if (first >= args.a.rows) return;
    const int len = smaller(args.size, args.a.rows - first);
    Value* block = args.blocks + first * args.size;
    for (int row = 0; row < len; row++) {
        const i64 end = args.a.start_of(first + row + 1);
        i64 at = first_where(args.a.start_of(first + row), end, [&](i64 at) { return args.a.column_at(at) >= first; });
        for (; at < end && args.a.column_at(at) < first + len; at++) block[row * args.size + args.a.column_at(at) - first] = args.values[at];
    }
    const int failure = invert_block(block, args.size, len);
    if (failure >= 0) atomic_min(args.bad_row, first + failure);
}
