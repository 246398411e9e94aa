// values = alpha * U[row] · V[column] + beta * values. A warp takes a batch of WARP entries, a lane for
// each. The LANES lanes of a team work on their entries together, each on its own packs of the rows.
// They read the entries' places from shared memory, which takes fewer instructions than shuffles do.

struct Args { FIELDS(Args) };

typedef Choose<sizeof(Column) == 4, u32, u64>::Type Line;
typedef Array<Value, LANES> Sums;

template <int N> struct alignas(N * sizeof(Line) < 16 ? N * sizeof(Line) : 16) Lines {
    Line at[N];
};

// The most rows that the entries of any team lie in.
enum Span { ONE_ROW, TWO_ROWS, MANY_ROWS };

DEVICE int member() { return lane_id() % LANES; }

// Gives each lane its team's total of the sum with its own number. Each step halves the sums that a lane holds.
DEVICE Value own_total(Sums sums) {
#pragma unroll
    for (int half = LANES / 2; half > 0; half /= 2) {
        const bool is_upper = lane_id() & half;
#pragma unroll
        for (int e = 0; e < LANES / 2; e++) {
            if (e >= half) continue;
            const Value lower = sums[e], upper = sums[e + half];
            sums[e] = (is_upper ? upper : lower) + from_lane(is_upper ? lower : upper, lane_id() ^ half);
        }
    }
    return sums[0];
}

// Each lane's U[row] · V[column]. The places are those of its team's entries, or for ONE_ROW the row of all.
template <Span span> DEVICE Value product(const Args& args, const Line* team_rows, const Line* team_columns) {
    // The entries whose loads are in flight together, as many as the registers hold.
    constexpr int GROUP = span == MANY_ROWS ? LANES / 2 : LANES;
    Sums sums = {};
#pragma unroll 1
    for (Stride turn = 0; turn < (Stride)args.packs; turn += LANES) {
        const Stride pack = turn + member();
        const u8 *const u = (const u8*)((const Pack*)args.u + pack), *const v = (const u8*)((const Pack*)args.v + pack);
        const auto of_u = [&](Line row) { return load_cached((const Pack*)(u + (u64)row * (Stride)args.u_stride)); };
#pragma unroll
        for (int group = 0; group < LANES; group += GROUP) {
            // This also keeps the compiler from holding every address in registers from turn to turn.
            sync_warp();
            if (pack >= (Stride)args.packs) continue;
            const Lines<GROUP> columns = *(const Lines<GROUP>*)(team_columns + group);
            Lines<GROUP> rows;
            if (span == ONE_ROW) rows.at[0] = *team_rows;
            else rows = *(const Lines<GROUP>*)(team_rows + group);
            Pack others[GROUP];
#pragma unroll
            for (int e = 0; e < GROUP; e++) others[e] = load_cached((const Pack*)(v + (u64)columns.at[e] * (Stride)args.v_stride));
            const Pack first = of_u(rows.at[0]), last = span == ONE_ROW ? first : of_u(rows.at[GROUP - 1]);
#pragma unroll
            for (int e = 0; e < GROUP; e++) {
                const bool is_first = span == ONE_ROW || e == 0 || (span == TWO_ROWS && e < GROUP - 1 && rows.at[e] == rows.at[0]);
                const Pack own = is_first ? first : span == MANY_ROWS && e < GROUP - 1 ? of_u(rows.at[e]) : last;
                sums[group + e] = add_dot(sums[group + e], own, others[e]);
            }
        }
    }
    return own_total(sums);
}

// The entries that a warp does, counted from its first.
struct Stretch {
    const Column* columns;
    Value* values;
    Line base;
    int count;
    Value alpha, beta;

    DEVICE Stretch(const Args& args, i64 begin, int count)
        : columns(args.a.columns + begin), values(args.values + begin), base(args.a.base), count(count),
          alpha(args.packs ? args.alpha.get() : Value{}), beta(args.beta.get()) {}

    // Those past the end repeat the last.
    DEVICE Line column(int at) const { return load_streamed(columns + smaller(at, count - 1)) - base; }

    template <class Product> DEVICE void store(int at, Product product) const {
        const Value term = equals(alpha, 0) ? Value{} : alpha * product();
        if (at < count) store_streamed(values + at, equals(beta, 0) ? term : term + beta * values[at]);
    }
};

// Writes the row of each of a tile's entries. Each row marks its first, and the marks then spread.
DEVICE void find_rows(const Pattern& a, i64 begin, int count, Line* rows) {
    Lines<HELD>& own = ((Lines<HELD>*)rows)[lane_id()];
    own = {};
    sync_warp();
    for (i64 reached = begin, first = 0, before = begin; reached < begin + count; first += WARP) {
        // A search finds the first row, and skips a run of empty ones.
        if (reached == before) first = warp_first_where(first, a.rows, [&](i64 row) { return a.start_of(row + 1) > reached; });
        const i64 row = first + lane_id(), start = a.start_of(smaller(row, a.rows)), end = a.start_of(smaller(row + 1, a.rows));
        if (start < end && start < begin + count) rows[larger(start, begin) - begin] = row;
        before = reached, reached = from_lane(end, WARP - 1);
    }
    sync_warp();
    Lines<HELD> marks = own;
#pragma unroll
    for (int h = 1; h < HELD; h++) marks.at[h] = larger(marks.at[h], marks.at[h - 1]);
    const Mask marked = ballot(marks.at[HELD - 1] > 0) & lanes_below();
    const Line earlier = from_lane(marks.at[HELD - 1], marked ? highest_bit(marked) : lane_id());
#pragma unroll
    for (int h = 0; h < HELD; h++) marks.at[h] = larger(marks.at[h], marked ? earlier : 0);
    own = marks;
}

RESIDENT_KERNEL(tiles, BLOCK, RESIDENT) {
    typedef Lines<BLOCK * HELD> Staged;
    SHARED(Staged, all_rows);
    SHARED(Staged, all_columns);
    const i64 begin = warp_in_grid() * args.tile;
    if (begin >= args.a.nnz || args.skewed.skips()) return;
    const Stretch tile(args, begin, smaller(args.tile, args.a.nnz - begin));
    Line *const rows = all_rows.at + warp_in_block() * WARP * HELD, *const columns = all_columns.at + warp_in_block() * WARP * HELD;

    Line held[HELD];
#pragma unroll
    for (int h = 0; h < HELD; h++) held[h] = tile.column(h * WARP + lane_id());
    find_rows(args.a, begin, tile.count, rows);
#pragma unroll
    for (int h = 0; h < HELD; h++) columns[h * WARP + lane_id()] = held[h];
    sync_warp();

    for (int batch = 0; batch < tile.count; batch += WARP) {
        const int at = batch + lane_id(), team = at - member();
        tile.store(at, [&] {
            const Line row = rows[at], first = rows[team], last = rows[team + LANES - 1];
            if (!ballot(first != last)) return product<ONE_ROW>(args, rows + team, columns + team);
            if (!ballot(row != first && row != last)) return product<TWO_ROWS>(args, rows + team, columns + team);
            return product<MANY_ROWS>(args, rows + team, columns + team);
        });
    }
}

// Opens `skewed` if a row is too long to sweep.
KERNEL(find_skew, BLOCK) {
    for (i64 row = thread_in_grid(); row < args.a.rows; row += threads_in_grid())
        if (args.a.start_of(row + 1) - args.a.start_of(row) > args.tile) args.skewed.set();
}

// A warp for each row. All pass over the columns at about one pace, so a row of V that one warp fetches is
// still in a cache when the others want it.
RESIDENT_KERNEL(sweep, SWEEP_BLOCK, 1) {
    typedef Lines<SWEEP_BLOCK> Staged;
    SHARED(Staged, columns);
    const i64 row = warp_in_grid();
    if (row >= args.a.rows || !args.skewed.skips()) return;
    const Stretch entries(args, args.a.start_of(row), args.a.start_of(row + 1) - args.a.start_of(row));
    const Line own_row = row;
    Line ahead = entries.count ? entries.column(lane_id()) : 0;
    for (int batch = 0; batch < entries.count; batch += WARP) {
        sync_warp();
        columns.at[threadIdx.x] = ahead;
        ahead = entries.column(batch + WARP + lane_id());
        entries.store(batch + lane_id(), [&] { return product<ONE_ROW>(args, &own_row, columns.at + threadIdx.x - member()); });
    }
}
