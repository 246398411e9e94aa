// Pruning looks at entries alone, whatever rows they are in. A warp takes ITEMS * WARP at a time.

constexpr int TILE = BLOCK * ITEMS;

// What a segment of the entries leaves to the next: the row that is unfinished at its end, and
// how many of that row's entries it keeps.
struct Tail {
    i64 row, kept;
};

struct Args { FIELDS(Args) };

struct Rule {
    Real bar;

    DEVICE Rule(const Args& args) : bar(larger(args.threshold.get(), args.floor.get())) {}
    DEVICE bool keeps(Value value) const { return NAN_STAYS ? !(magnitude(value) <= bar) : magnitude(value) > bar; }
};

// A thread's entries of a tile: those from `first` on, a warp's width apart, that are before `end`.
struct Share {
    i64 first;
    int left;

    DEVICE Share(i64 tile_start, i64 end)
        : first(tile_start + warp_in_block() * (WARP * ITEMS) + lane_id()), left(smaller<i64>(end - first, TILE)) {}

    template <class Item> DEVICE void load(Item (&items)[ITEMS], const Item* array) const {
        const Item* const from = array + first;
#pragma unroll
        for (int i = 0; i < ITEMS; i++) items[i] = i * WARP < left ? load_streamed(from + i * WARP) : Item{};
    }

    // Reads the values, and gives the warp's verdicts on them.
    DEVICE void judge(const Args& args, Rule rule, Value (&values)[ITEMS], Mask (&marks)[ITEMS]) const {
        load(values, args.values);
#pragma unroll
        for (int i = 0; i < ITEMS; i++) marks[i] = ballot((i * WARP < left) & rule.keeps(values[i]));
    }
};

KERNEL(mark, BLOCK) {
    Value values[ITEMS];
    Mask marks[ITEMS], own = 0;
    const Share share((i64)blockIdx.x * TILE, args.a.nnz);
    share.judge(args, Rule(args), values, marks);
    int in_warp = 0, before = 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        if (lane_id() == i) own = marks[i], before = in_warp;
        in_warp += count_bits(marks[i]);
    }
    const Prefix<int> warps = scan_warps(in_warp);
    if (threadIdx.x == 0) args.kept[blockIdx.x] = warps.total;
    const u64 word = (u64)share.first / WARP + lane_id();
    if (lane_id() < ITEMS && word <= (u64)args.a.nnz / WARP) args.marks[word] = own, args.within[word] = warps.before + before;
}

KERNEL(read_offsets, BLOCK) {
    const Offset* __restrict__ const from = args.a.offsets;
    Offset* __restrict__ const to = args.to_offsets;
#pragma unroll 4
    for (i64 row = thread_in_grid(); row <= args.a.rows; row += threads_in_grid()) {
        const u64 start = load_streamed(from + row) - args.a.base;
        const Mask before = load_cached(args.marks + start / WARP) & (((Mask)1 << start % WARP) - 1);
        to[row] = load_cached(args.kept + start / TILE) + load_cached(args.within + start / WARP) + count_bits(before);
    }
}

// TAIL_BLOCKS blocks for each segment but the last, which take its tail's tiles in turn.
KERNEL(count_tails, BLOCK) {
    const i64 start = blockIdx.x / TAIL_BLOCKS * args.segment, end = start + args.segment;
    const i64 row = warp_first_where(0, args.a.rows, [&](i64 row) { return args.a.start_of(row + 1) > end; });
    const Rule rule(args);
    i64 kept = 0;
    for (i64 tile = larger(start, args.a.start_of(row)) + blockIdx.x % TAIL_BLOCKS * TILE; tile < end; tile += TAIL_BLOCKS * TILE) {
        Value values[ITEMS];
        Mask marks[ITEMS];
        Share(tile, end).judge(args, rule, values, marks);
#pragma unroll
        for (int i = 0; i < ITEMS; i++) kept += count_bits(marks[i]);
    }
    kept = scan_warps(kept).total;
    if (threadIdx.x == 0) args.tails[blockIdx.x] = {row, kept};
}

// Where a segment's first kept entry goes: its row's start in the output, plus what earlier
// segments keep of that row.
DEVICE i64 output_start(const Args& args, i64 segment) {
    if (segment == 0) return 0;
    const i64 last = segment * TAIL_BLOCKS - 1, row = args.tails[last].row;
    i64 kept = 0;
    for (i64 other = last - lane_id(); other >= 0 && args.tails[other].row == row; other -= WARP) kept += args.tails[other].kept;
    return args.to_offsets[row] - args.to_base + warp_sum(kept);
}

// A block waits at its barriers with no load in flight, unless it has asked for the next tile.
template <class Item> DEVICE void prefetch_tile(const Item* array, i64 start, i64 end) {
    const u32 at = threadIdx.x * (LINE / sizeof(Item));
    if (at < TILE && start + at < end) prefetch(array + start + at);
}

// A block for each segment.
KERNEL(compact, BLOCK) {
    const i64 start = blockIdx.x * args.segment, end = smaller(start + args.segment, args.a.nnz);
    const Rule rule(args);
    const int rebase = args.to_base - args.a.base;
    i64 written = output_start(args, blockIdx.x);
    for (i64 tile = start; tile < end; tile += TILE) {
        const Share share(tile, end);
        Column columns[ITEMS];
        Value values[ITEMS];
        Mask marks[ITEMS];
        share.load(columns, args.a.columns);
        prefetch_tile(args.values, tile + TILE, end);
        prefetch_tile(args.a.columns, tile + TILE, end);
        share.judge(args, rule, values, marks);
        int kept = 0;
#pragma unroll
        for (int i = 0; i < ITEMS; i++) kept += count_bits(marks[i]);
        sync_block();
        const Prefix<int> warps = scan_warps(kept);

        Column* const to_columns = args.to_columns + written;
        Value* const to_values = args.to_values + written;
        u32 next = warps.before;
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const u32 at = next + count_bits(marks[i] & lanes_below());
            if (marks[i] >> lane_id() & 1) to_columns[at] = columns[i] + rebase, to_values[at] = values[i];
            next += count_bits(marks[i]);
        }
        written += warps.total;
    }
}
