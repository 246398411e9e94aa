// The product for long rows over many columns. A slab is as many columns as shared memory holds of
// x, and a piece is one row's entries in one slab. Pieces are numbered slab by slab; a block takes
// a range of them with equally many entries, and a warp sums one at a time.

struct Args { FIELDS(Args) };

// Leaves each piece's length in `before`.
KERNEL(find_pieces, SMALL_BLOCK) {
    const Pattern& a = args.a;
    const i64 piece = thread_in_grid(), slab = piece / a.rows, row = piece % a.rows;
    if (slab >= args.slabs) return;
    const auto first_from = [&](i64 column) {
        return first_where(a.start_of(row), a.start_of(row + 1), [&](i64 at) { return a.column_at(at) >= column; });
    };
    const i64 start = first_from(slab * args.width);
    args.starts[piece] = start;
    args.before[piece] = larger<i64>(0, first_from((slab + 1) * args.width) - start);
}

// A warp for each piece. An entry outside its piece's slab shows that a row is not sorted, and is
// reported as an endless piece.
KERNEL(code_pieces, SMALL_BLOCK) {
    const i64 piece = warp_in_grid(), slab = piece / args.a.rows;
    if (slab >= args.slabs) return;
    const i64 start = args.starts[piece], length = args.before[piece + 1] - args.before[piece];
    bool is_stray = false;
#pragma unroll 4
    for (i64 at = start + lane_id(); at < start + length; at += WARP) {
        const u64 code = args.a.column_at(at) - slab * args.width;
        is_stray |= code >= (u64)args.width;
        if (code < (u64)args.width) args.codes[at] = code;
    }
    const u64 reported = ballot(is_stray) ? ~0ull : length;
    if (lane_id() == 0 && reported > load_live(args.longest)) atomic_max(args.longest, reported);
}

KERNEL(share_pieces, SMALL_BLOCK) {
    // Taking a piece costs about as much as a step of entries.
    const auto work_before = [&](i64 piece) { return args.before[piece] + piece * WARP; };
    const i64 block = thread_in_grid(), pieces = args.slabs * args.a.rows;
    if (block > args.blocks) return;
    const i64 due = (work_before(pieces) + args.blocks - 1) / args.blocks * block;
    args.shares[block] = first_where<i64>(0, pieces, [&](i64 piece) { return work_before(piece) >= due; });
}

DEVICE Value sum_piece(const Args& args, const Value* slab, i64 start, int length) {
    constexpr int STEP = RUN * WARP;
    const i64 origin = start / RUN * RUN;
    const int from = start - origin, to = from + length;
    const u16* const codes = args.codes + origin;
    const Value* const values = args.values + origin;
    Value sum = {};
    if (!args.aligned || origin + to + RUN > args.a.nnz) {
        for (int at = from + lane_id(); at < to; at += WARP) sum = sum + load_streamed(values + at) * slab[load_streamed(codes + at)];
        return warp_sum(sum);
    }
    for (int first = lane_id() * RUN; first < to; first += BATCH * STEP) {
        Array<u32, RUN / 2> pairs[BATCH] = {};
        Array<Value, RUN> runs[BATCH] = {};
#pragma unroll
        for (int b = 0; b < BATCH; b++) {
            if (first + b * STEP >= to) continue;
            pairs[b] = bit_cast<Array<u32, RUN / 2>>(load_aligned<RUN>(codes + first + b * STEP));
            runs[b] = load_aligned<RUN>(values + first + b * STEP);
        }
#pragma unroll
        for (int b = 0; b < BATCH; b++)
#pragma unroll
            for (int k = 0; k < RUN; k++)
                if ((u32)(first + b * STEP + k - from) < (u32)length) sum = sum + runs[b][k] * slab[pairs[b][k / 2] >> 16 * (k % 2) & 65535];
    }
    return warp_sum(sum);
}

KERNEL(sum_pieces, BLOCK) {
    constexpr int WARPS = BLOCK / WARP;
    DYNAMIC_SHARED(Value, slab);
    if (equals(args.alpha.get(), 0)) return;
    const int warp = warp_in_block();
    const i64 end = args.shares[blockIdx.x + 1];
    for (i64 first = args.shares[blockIdx.x]; first < end;) {
        const i64 number = first / args.a.rows, last = smaller(end, (number + 1) * args.a.rows);
        const Value* const x = args.x + number * args.width;
        const int width = smaller(args.width, args.cols - number * args.width);
        sync_block();
#pragma unroll 8
        for (int i = threadIdx.x; i < width; i += BLOCK) slab[i] = load_cached(x + i);
        sync_block();

        // Each lane looks up one of the warp's next pieces, and gets its sum back.
        for (i64 batch = first + warp; batch < last; batch += WARPS * WARP) {
            const i64 own = batch + lane_id() * WARPS;
            const Offset start = own < last ? load_cached(args.starts + own) : 0;
            const int length = own < last ? load_cached(args.before + own + 1) - load_cached(args.before + own) : 0;
            Value own_sum = {};
            for (Mask left = ballot(length > 0); left; left &= left - 1) {
                const int lane = lowest_bit(left);
                const Value sum = sum_piece(args, slab, from_lane(start, lane), from_lane(length, lane));
                if (lane == lane_id()) own_sum = sum;
            }
            if (own < last) args.sums[own] = own_sum;
        }
        first = last;
    }
}

// A warp for each row.
KERNEL(sum_rows, SMALL_BLOCK) {
    const i64 row = warp_in_grid();
    if (row >= args.a.rows) return;
    const Value alpha = args.alpha.get(), beta = args.beta.get();
    const bool has_terms = !equals(alpha, 0) && args.a.start_of(row) < args.a.start_of(row + 1);
    Value sum = {};
    for (i64 slab = lane_id(); has_terms && slab < args.slabs; slab += WARP) sum = sum + load_cached(args.sums + slab * args.a.rows + row);
    sum = warp_sum(sum);
    if (lane_id() == 0) args.y[row] = has_terms ? alpha * sum + scaled(beta, args.y + row) : scaled(beta, args.y + row);
}
