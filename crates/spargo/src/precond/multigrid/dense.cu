// The twins of dense.rs.

struct Args { FIELDS(Args) };

KERNEL(scatter_signs, BLOCK) {
    sweep(args.len, [&](i64 i) {
        u64 bits = args.first + i + 1;
        for (int round = 0; round < 2; round++) bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15ull;
        args.items[i] = real_value((i64)bits * 0x1p-63);
    });
}

// One block. Each step first sets the pivot's row and column aside, since it overwrites them.
KERNEL(invert, BLOCK) {
    const int n = args.len;
    Value *const a = args.items, *const pivot_row = args.spare, *const pivot_column = args.spare + n;
    for (int k = 0; k < n; k++) {
        const Wide pivot = widened(a[k * n + k]);
        const bool is_null = l1_norm(pivot) <= (pivot.re < 0 ? args.noise[1] : args.noise[0]);
        const Value reciprocal = is_null ? Value{} : narrowed(quotient({1, 0}, pivot));
        for (int i = threadIdx.x; i < n; i += BLOCK) pivot_row[i] = i == k ? reciprocal : a[k * n + i] * reciprocal, pivot_column[i] = times(-1, a[i * n + k]);
        sync_block();
#pragma unroll 4
        for (int at = threadIdx.x; at < n * n; at += BLOCK) {
            const int i = at / n, j = at % n;
            a[at] = i == k ? pivot_row[j] : (j == k ? Value{} : a[at]) + pivot_column[i] * pivot_row[j];
        }
        sync_block();
    }
}
