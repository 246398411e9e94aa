// The plain product. A block row is cut into strips of STRIP rows, and a team takes one: SIDE blocks
// side by side, with SPAN lanes across each. A lane stays in its row, so lanes meet only at the end.

constexpr u32 TEAM = SIDE * STRIP * SPAN, TEAMS = WARP / TEAM;
constexpr u32 STRIPS = (HEIGHT + STRIP - 1) / STRIP;
// A team's lanes lie as its values do, so that neighbours read neighbours.
constexpr u32 NEXT_ROW = ROW_MAJOR ? SPAN : 1, NEXT_COLUMN = ROW_MAJOR ? 1 : STRIP, NEXT_BLOCK = STRIP * SPAN;

// A lane's part in one strip.
struct Lane {
    const Args& args;
    const u32 team = threadIdx.x % WARP / TEAM, member = threadIdx.x % WARP % TEAM;
    const u32 side = member / NEXT_BLOCK, down = member / NEXT_ROW % STRIP, along = member / NEXT_COLUMN % SPAN;
    u32 i;
    Line row;
    Offset start, blocks;

    DEVICE void take(Line strip) {
        i = strip % STRIPS * STRIP + down, row = strip / STRIPS * HEIGHT + i;
        start = args.a.start_of(strip / STRIPS), blocks = args.a.start_of(strip / STRIPS + 1) - start;
    }

    DEVICE bool has_row() const { return team < TEAMS && i < HEIGHT && row < (Line)args.a.rows; }
    DEVICE bool leads_row() const { return side == 0 && along == 0 && has_row(); }

    // Asks for a line each of the row's values, so that later rounds of loads find them near.
    DEVICE void prefetch_row() const {
        const u32 at = member * (LINE / sizeof(Value));
        if (at < blocks * AREA) prefetch(args.values + start * AREA + at);
    }

    // The sum of this lane's terms in `count` blocks from the `first`.
    DEVICE Value sum(Offset first, Offset count) const {
        constexpr int STEPS = (WIDTH + SPAN - 1) / SPAN, DEEP = STEPS < UNROLL ? UNROLL / STEPS : 1;
        const Column* columns = args.a.columns + first + side;
        const Value* values = args.values + (first + (i64)side) * AREA + (i * ROW_STRIDE + along * COLUMN_STRIDE);
        const Line shift = (Line)along - args.a.base * WIDTH, last_column = args.a.cols - 1;
        Value sum = {};
#pragma unroll 1
        for (Offset left = count - side; left > 0; left -= DEEP * SIDE, columns += DEEP * SIDE, values += DEEP * SIDE * AREA) {
            // Loads past an end repeat the last one. With no condition on them, all are issued before any is awaited.
            const auto block = [&](int k) { return (u32)smaller<Offset>(k * SIDE, left - 1); };
            Line firsts[DEEP];
#pragma unroll
            for (int k = 0; k < DEEP; k++) firsts[k] = (Line)load_cached(columns + block(k)) * WIDTH + shift;
#pragma unroll 4
            for (int j = 0; j < WIDTH; j += SPAN) {
                if (WIDTH % SPAN && j + along >= WIDTH) break;
                Value terms[DEEP], factors[DEEP];
#pragma unroll
                for (int k = 0; k < DEEP; k++) terms[k] = load_cached(values + block(k) * AREA + j * COLUMN_STRIDE);
#pragma unroll
                for (int k = 0; k < DEEP; k++) factors[k] = load_cached(args.x + smaller(firsts[k] + j, last_column));
#pragma unroll
                for (int k = 0; k < DEEP; k++) {
                    const Value more = sum + terms[k] * factors[k];
                    sum = (k * (int)SIDE < left) & (firsts[k] + j <= last_column) ? more : sum;
                }
            }
        }
        return sum;
    }

    // The sum over a row's lanes, in its leader.
    DEVICE Value row_sum(Value sum) const { return fold<SIDE, NEXT_BLOCK>(fold<SPAN, NEXT_COLUMN>(sum, along), side); }

    template <u32 COUNT, u32 APART> DEVICE static Value fold(Value sum, u32 rank) {
#pragma unroll
        for (u32 distance = 1; distance < COUNT; distance *= 2) {
            const Value other = from_lane(sum, threadIdx.x % WARP + distance * APART);
            if (rank + distance < COUNT) sum = sum + other;
        }
        return sum;
    }

    DEVICE void finish(Value alpha, Value sum) const { args.y[row] = (blocks ? alpha * sum : sum) + scaled(args.beta.get(), args.y + row); }
};

// The teams of a block each take a part of the strip, and the first adds their sums in order.
DEVICE void gather_long_strip(const Args& args, Line strip, Value alpha) {
    constexpr int PARTS = BLOCK / WARP * TEAMS;
    typedef Array<Value, PARTS * STRIP> Sums;
    SHARED(Sums, sums);
    Lane lane = {args};
    lane.take(strip);
    const int part = threadIdx.x / WARP * TEAMS + lane.team;
    const Offset from = (i64)lane.blocks * part / PARTS, to = (i64)lane.blocks * (part + 1) / PARTS;
    Value sum = lane.row_sum(lane.has_row() ? lane.sum(lane.start + from, to - from) : Value{});
    if (lane.leads_row()) sums[part * STRIP + lane.down] = sum;
    sync_block();
    if (part != 0 || !lane.leads_row()) return;
#pragma unroll 1
    for (int other = 1; other < PARTS; other++) sum = sum + sums[other * STRIP + lane.down];
    lane.finish(alpha, sum);
}

RESIDENT_KERNEL(gather, BLOCK, 1024 / BLOCK) {
    const Blocks& a = args.a;
    const Value alpha = args.alpha.get();
    const Line strips = (Line)a.block_rows * STRIPS;
    if (blockIdx.x < args.helpers) {
        const auto is_long = [&](Line strip) { return a.start_of(strip / STRIPS + 1) - a.start_of(strip / STRIPS) > args.most_blocks; };
        if (!equals(alpha, 0)) for_long_rows(strips, args.helpers, is_long, [&](Line strip) { gather_long_strip(args, strip, alpha); });
        return;
    }
    Lane lane = {args};
    const Line strip = ((Line)(blockIdx.x - args.helpers) * (BLOCK / WARP) + threadIdx.x / WARP) * TEAMS + lane.team;
    lane.take(smaller(strip, strips - 1));
    const bool is_own = strip < strips && (lane.blocks <= args.most_blocks || equals(alpha, 0));
    if (STRIPS == 1 && !equals(alpha, 0)) lane.prefetch_row();
    const Value sum = lane.row_sum(is_own && lane.has_row() && !equals(alpha, 0) ? lane.sum(lane.start, lane.blocks) : Value{});
    if (is_own && lane.leads_row()) lane.finish(alpha, sum);
}
