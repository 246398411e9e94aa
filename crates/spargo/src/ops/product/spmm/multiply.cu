// A block takes a job. It brings the tile to shared memory, and its teams take equal runs of the
// path. A team stores the rows that begin and end in its run. What it has of the two rows that it
// shares is added up in a fixed order: within the warp, across the block, and by `add_carries`.

struct alignas(8) Item {
    Value values[STRIP];
    Line x_row;
};

// The row of X for a column of padding, and the end of a row that goes on past a run.
constexpr Line NO_ROW = ~(Line)0;
constexpr int NO_END = -1;
// The items that a thread fetches for the tile before it waits.
constexpr int FETCHED = BLOCKED ? 2 : 4;

DEVICE Item fetch_item(const Args& args, const Job& job, i64 at) {
    const Blocks& a = args.a;
    Item item = {};
    if (!BLOCKED) {
        item.x_row = load_streamed(a.columns + at) - a.base;
        item.values[0] = load_streamed(args.values + at);
        return item;
    }
    const u64 block = (u64)at / a.width;
    const u32 j = at - block * a.width.value;
    item.x_row = a.column_at(block) * a.width.value + j;
    if (item.x_row >= (Line)a.cols) item.x_row = NO_ROW;
#pragma unroll
    for (int i = 0; i < STRIP; i++) {
        const u32 row = smaller(job.first_row + i, a.height.value - 1);
        item.values[i] = load_cached(args.values + a.position(block, row, j));
    }
    return item;
}

// A tile in shared memory. Rows and items count from its cut.
struct Tile {
    Item* items;
    u16* ends;
    int count, rows;

    DEVICE void fetch(const Args& args, const Job& job, Cut from) const {
        for (int first = threadIdx.x; first < larger(count, rows); first += FETCHED * BLOCK) {
            Item own[FETCHED];
            u32 own_ends[FETCHED];
#pragma unroll
            for (int k = 0, at = first; k < FETCHED; k++, at += BLOCK) {
                if (at < count) own[k] = fetch_item(args, job, from.item + at);
                if (at < rows) own_ends[k] = args.first_item(from.row + at + 1);
            }
#pragma unroll
            for (int k = 0, at = first; k < FETCHED; k++, at += BLOCK) {
                if (at < count) items[at] = own[k];
                if (at < rows) ends[at] = own_ends[k] - (u32)from.item;
            }
        }
    }

    // The row, from `low` to `high`, that the path is in after so many steps.
    DEVICE int row_after(int steps, int low, int high) const {
        return first_where(low, high, [&](int row) { return ends[row] + row >= steps; });
    }
};

// What the earlier teams of the block have of the row in which this team's run begins. `tail` is
// what a team has of the row in which its run stops, and `ends_row` says that this is another.
DEVICE Sums earlier_sums(const Args& args, Sums tail, bool ends_row, Sums* warp_tails) {
    typedef Array<bool, BLOCK / WARP> Flags;
    SHARED(Flags, warp_ends_row);
    const int lanes = args.lanes(), lane = args.lane_in_team(), warp = warp_in_block();
    const Mask heads = ballot(ends_row && lane == 0);
    const int reach = lane_id() - highest_bit((heads | 1) & (lanes_below() << 1 | 1));
    for (int distance = lanes; ballot(reach >= distance); distance *= 2) {
        const Sums below = from_below(tail, distance);
        if (reach >= distance) tail += below;
    }
    if (lane_id() >= WARP - lanes) warp_tails[warp * lanes + lane] = tail;
    if (lane_id() == 0) warp_ends_row[warp] = heads != 0;
    Sums earlier = from_below(tail, lanes % WARP);
    if (lane_id() < lanes) earlier = {};
    sync_block();

    bool is_open = !(heads & lanes_below() >> lane);
    for (int other = warp - 1; other >= 0 && is_open; other--) {
        earlier += warp_tails[other * lanes + lane];
        is_open = !warp_ends_row[other];
    }
    return earlier;
}

KERNEL(cut_tiles, BLOCK) {
    const i64 tile = thread_in_grid(), steps = tile * args.shape.tile, rows = args.a.block_rows;
    if (tile > args.shape.tiles || args.skewed.skips()) return;
    const i64 row = first_where<i64>(0, rows, [&](i64 row) { return args.first_item(row + 1) + row >= steps; });
    const i64 first = args.first_item(row);
    const i64 carries = row < rows ? tile - (first + row + args.shape.slack) / args.shape.tile : 0;
    args.cuts[tile] = {row, carries ? steps - row : first, carries};
}

RESIDENT_KERNEL(multiply, BLOCK, RESIDENT) {
    if (args.skewed.skips()) return;
    DYNAMIC_SHARED(Item, items);
    const Job job(args, blockIdx.x);
    const Cut from = load_cached(args.cuts + job.tile), to = load_cached(args.cuts + job.tile + 1);
    Sums* const warp_tails = (Sums*)((u16*)(items + args.shape.most_items) + args.shape.most_items);
    const Tile tile = {items, (u16*)(items + args.shape.most_items), (int)(to.item - from.item), (int)(to.row - from.row)};
    tile.fetch(args, job, from);
    const Value alpha = args.alpha.get(), beta = args.beta.get();
    sync_block();

    // An odd run keeps the teams of a warp in different banks.
    const int steps = tile.count + tile.rows, run = ((steps << args.shape.lane_bits) + BLOCK - 1) / BLOCK | 1;
    const int begin = smaller<int>((threadIdx.x >> args.shape.lane_bits) * run, steps), end = smaller(begin + run, steps);
    const int first_row = tile.row_after(begin, 0, tile.rows);
    const int last_row = tile.row_after(end, first_row, job.has_columns ? smaller(first_row + run, tile.rows) : first_row);
    const int stop = equals(alpha, 0) || !job.has_columns ? 0 : end - last_row;

    Sums head = {}, sums = {};
    int row = first_row, row_end = row < last_row ? tile.ends[row] : NO_END;
    const auto finish_row = [&] {
        if (row == first_row) head = sums;
        else job.store(args, from.row + row, alpha, sums, beta);
        sums = {};
        row_end = ++row < last_row ? tile.ends[row] : NO_END;
    };
    // The shuffle keeps the compiler from adding this address up again for each load.
    const u8* const x = from_lane(job.x, lane_id());
    for (int at = begin - first_row; at < stop; at += UNROLL) {
        Item own[UNROLL];
        Pack packs[UNROLL];
        const auto is_term = [&](int u) { return at + u < stop && !(BLOCKED && own[u].x_row == NO_ROW); };
#pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            own[u] = items[at + u];
            // A spare load repeats a row, which costs less than a condition.
            const Line x_row = is_term(u) ? own[u].x_row : BLOCKED ? 0 : own[0].x_row;
            packs[u] = load_cached((const Pack*)(x + (u64)x_row * (Stride)args.x_stride));
        }
#pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            while (at + u == row_end) finish_row();
            if (!is_term(u)) continue;
#pragma unroll
            for (int k = 0; k < STRIP * PACK; k++) sums.at(k) = sums.at(k) + own[u].values[k / PACK] * packs[u][k % PACK];
        }
    }
    while (row < last_row) finish_row();

    const Sums earlier = earlier_sums(args, sums, first_row < last_row, warp_tails);
    if (first_row < last_row) {
        head += earlier;
        if (IS_HALF && first_row == 0 && from.carries) args.carry(args.shape.jobs + blockIdx.x) = head;
        else job.store(args, from.row + first_row, alpha, head, beta);
    } else {
        sums += earlier;
    }
    if (to.carries && threadIdx.x >= BLOCK - args.lanes()) args.carry(blockIdx.x) = sums;
}
