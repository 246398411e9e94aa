// The plain product. A block row is cut into strips of STRIP rows, and a team takes one, with
// ACROSS lanes for each row. A lane stays in its row, so lanes meet only at the strip's end.

constexpr int TEAM = STRIP * ACROSS, TEAMS = WARP / TEAM;
constexpr int STRIPS = (HEIGHT + STRIP - 1) / STRIP;

// A lane's part in one strip.
struct Lane {
    const Args& args;
    const int member = lane_id() % TEAM;
    // Neighbours read neighbouring values.
    const int down = ROW_MAJOR ? member / ACROSS : member % STRIP, along = ROW_MAJOR ? member % ACROSS : member / STRIP;
    int i;
    i64 row;
    Offset start, blocks;

    DEVICE Lane(const Args& args, u64 strip) : args(args), i(strip % STRIPS * STRIP + down), row(strip / STRIPS * HEIGHT + i) {
        start = args.a.start_of(strip / STRIPS), blocks = args.a.start_of(strip / STRIPS + 1) - start;
    }

    DEVICE bool has_row() const { return i < HEIGHT && row < args.a.rows; }

    // The sum of this lane's terms in `count` blocks from the `first`.
    DEVICE Value sum(Offset first, Offset count) const {
        const Column* columns = args.a.columns + first;
        const Value* values = args.values + first * AREA + i * ROW_STRIDE;
        // A pass takes whole blocks, so each of its steps has the same place in a block every time.
        constexpr int SIDE_BY_SIDE = ACROSS < WIDTH ? 1 : ACROSS / WIDTH, STEPS_IN_BLOCK = (WIDTH + ACROSS - 1) / ACROSS;
        constexpr int DEEP = STEPS_IN_BLOCK < UNROLL ? UNROLL / STEPS_IN_BLOCK : 1, PASS = DEEP * SIDE_BY_SIDE;
        columns += along / WIDTH, values += along / WIDTH * AREA;
        Value sum = {};
#pragma unroll 1
        for (Offset left = count - along / WIDTH; left > 0; left -= PASS, columns += PASS, values += PASS * AREA) {
            Line firsts[DEEP];
#pragma unroll
            for (int k = 0; k < DEEP; k++) firsts[k] = k * SIDE_BY_SIDE < left ? load_cached(columns + k * SIDE_BY_SIDE) : 0;
#pragma unroll 4
            for (int step = 0; step < STEPS_IN_BLOCK; step++) {
                const int j = along % WIDTH + step * ACROSS;
                if (ACROSS < WIDTH && WIDTH % ACROSS && j >= WIDTH) break;
                Value terms[DEEP] = {}, factors[DEEP] = {};
#pragma unroll
                for (int k = 0; k < DEEP; k++)
                    if (k * SIDE_BY_SIDE < left) terms[k] = load_streamed(values + k * SIDE_BY_SIDE * AREA + j * COLUMN_STRIDE);
#pragma unroll
                for (int k = 0; k < DEEP; k++) {
                    const Line column = (firsts[k] - args.a.base) * WIDTH + j;
                    if (k * SIDE_BY_SIDE < left && column < (Line)args.a.cols) factors[k] = load_cached(args.x + column);
                    else terms[k] = Value{};
                }
#pragma unroll
                for (int k = 0; k < DEEP; k++) sum = sum + terms[k] * factors[k];
            }
        }
        return sum;
    }

    // The sum over a row's lanes, in the first of them.
    DEVICE Value team_sum(Value sum) const {
#pragma unroll
        for (int distance = 1; distance < ACROSS; distance *= 2) {
            const Value other = from_lane(sum, lane_id() + distance * (ROW_MAJOR ? 1 : STRIP));
            if (along + distance < ACROSS) sum = sum + other;
        }
        return sum;
    }

    DEVICE void finish(Value alpha, Value sum) const {
        if (along == 0 && has_row()) args.y[row] = alpha * sum + scaled(args.beta.get(), args.y + row);
    }
};

// The teams of a block each take a part of the strip, and the first adds their sums in order.
DEVICE void gather_long_strip(const Args& args, i64 strip, Value alpha) {
    constexpr int PARTS = BLOCK / WARP * TEAMS;
    typedef Array<Value, PARTS * STRIP> Sums;
    SHARED(Sums, sums);
    const Lane lane(args, strip);
    const int part = threadIdx.x / WARP * TEAMS + lane_id() / TEAM;
    const bool works = lane_id() < TEAMS * TEAM && lane.has_row();
    const Offset from = (i64)lane.blocks * part / PARTS, to = (i64)lane.blocks * (part + 1) / PARTS;
    Value sum = lane.team_sum(works ? lane.sum(lane.start + from, to - from) : Value{});
    if (works && lane.along == 0) sums[part * STRIP + lane.down] = sum;
    sync_block();
    if (!works || part != 0 || lane.along != 0) return;
#pragma unroll 1
    for (int other = 1; other < PARTS; other++) sum = sum + sums[other * STRIP + lane.down];
    lane.finish(alpha, sum);
}

KERNEL(gather, BLOCK) {
    const Blocks& a = args.a;
    const Value alpha = args.alpha.get();
    const i64 strips = a.block_rows * STRIPS;
    if (blockIdx.x < args.helpers) {
        const auto is_long = [&](u64 strip) { return a.start_of(strip / STRIPS + 1) - a.start_of(strip / STRIPS) > args.most_blocks; };
        if (!equals(alpha, 0)) for_long_rows(strips, args.helpers, is_long, [&](i64 strip) { gather_long_strip(args, strip, alpha); });
        return;
    }
    const i64 strip = (warp_in_grid() - args.helpers * (BLOCK / WARP)) * TEAMS + lane_id() / TEAM;
    const Lane lane(args, smaller(strip, strips - 1));
    const bool is_own = lane_id() < TEAMS * TEAM && strip < strips && (lane.blocks <= args.most_blocks || equals(alpha, 0));
    const bool works = is_own && lane.has_row() && !equals(alpha, 0);
    const Value sum = lane.team_sum(works ? lane.sum(lane.start, lane.blocks) : Value{});
    if (is_own) lane.finish(alpha, sum);
}
