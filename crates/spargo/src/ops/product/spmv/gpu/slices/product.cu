// y = alpha * A * x + beta * y, a block for each panel.

// A panel of short rows is small, and its warps would wait for memory once for each slice. So the block
// first asks for this many lines of it at once.
constexpr int FIRST_LINES = 128;

RESIDENT_KERNEL(multiply, BLOCK, COMPLEX ? 3 : 5) {
    DYNAMIC_SHARED(Whole, table);
    const Panel panel = load_cached(args.panels + blockIdx.x);
    const Value alpha = args.alpha.get(), beta = args.beta.get();
    const u8* const bytes = args.bytes + panel.start;
    Whole* const sums = table + panel.table_len;

    if (!equals(alpha, 0)) {
        if (threadIdx.x < FIRST_LINES && panel.start + threadIdx.x * LINE < args.room) prefetch(bytes + threadIdx.x * LINE);
        Slice next = Slice::of(panel, bytes, warp_in_block());
#pragma unroll 4
        for (int i = threadIdx.x; i < panel.table_len; i += BLOCK) table[i] = load_streamed((const Whole*)bytes + i);
        sync_block();

        for (int index = warp_in_block(); index < panel.slices(); index += BLOCK / WARP) {
            const Slice slice = next;
            next = Slice::of(panel, bytes, index + BLOCK / WARP);
            Value sum = {};
            walk(panel, bytes, table, slice, [&](int step, Array<u32, BATCH> columns, Array<Value, BATCH> values) {
                Array<Value, BATCH> factors = {};
#pragma unroll
                for (int b = 0; b < BATCH; b++)
                    if (step + b < slice.length()) factors[b] = load_cached(args.x + columns[b]);
#pragma unroll
                for (int b = 0; b < BATCH; b++)
                    if (step + b < slice.length()) sum = sum + values[b] * factors[b];
            });
            if (slice.piece() < panel.pieces) sums[slice.piece()] = {sum};
        }
        sync_block();
    }

    const u16* const ends = (const u16*)(bytes + panel.ends_at());
    const auto end_of = [&](int row) -> int { return panel.has_ends() && row >= 0 ? load_cached(ends + row) : row + 1; };
    for (int row = threadIdx.x; row < panel.rows; row += BLOCK) {
        const i64 whole_row = (i64)panel.first_row + row;
        Value sum = {};
        for (int piece = end_of(row - 1), end = equals(alpha, 0) ? 0 : end_of(row); piece < end; piece++) sum = sum + sums[piece].value;
        const Value factor = factor_for(alpha, [&] { return args.a.start_of(whole_row) == args.a.start_of(whole_row + 1); });
        if (panel.is_unfinished && row == panel.rows - 1) args.carries[blockIdx.x] = sum;
        else args.y[whole_row] = factor * sum + scaled(beta, args.y + whole_row);
    }
}

// A thread looks at one panel, and takes charge of a row if that is the first to leave it unfinished.
KERNEL(add_carries, BLOCK) {
    const auto left_by = [&](i64 index) -> i64 {
        if (index < 0 || index >= args.panel_count) return -1;
        const Panel panel = load_cached(args.panels + index);
        return panel.is_unfinished ? (i64)panel.first_row + panel.rows - 1 : -1;
    };
    const i64 first = thread_in_grid(), row = left_by(first);
    const Value alpha = args.alpha.get();
    if (row < 0 || row == left_by(first - 1) || equals(alpha, 0)) return;
    const i64 end = first_where(first, args.panel_count, [&](i64 index) { return left_by(index) != row; });
    Value sum = {};
#pragma unroll 8
    for (i64 index = first; index < end; index++) sum = sum + load_cached(args.carries + index);
    args.y[row] = args.y[row] + alpha * sum;
}
