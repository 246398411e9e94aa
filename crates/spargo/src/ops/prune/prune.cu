// Pruning looks at entries alone, whatever rows they are in. A warp takes ITEMS * WARP of them.

struct Args {
    Pattern a;
    const Value* values;
    Mask* marks;   // a bit for each entry that stays, and a word more
    Offset* kept;  // for each word of marks: how many it holds, and after a scan how many are before it
    Offset* to_offsets;
    Column* to_columns;
    Value* to_values;
    Chain chain;
    Coefficient<Real> threshold, floor;
    int to_base, nan_stays;
};

struct Rule {
    Real bar;
    bool nan_stays;

    DEVICE Rule(const Args& args) : bar(larger(args.threshold.get(), args.floor.get())), nan_stays(args.nan_stays) {}
    DEVICE bool keeps(Value value) const { return nan_stays ? !(magnitude(value) <= bar) : magnitude(value) > bar; }
};

template <class Item> DEVICE void load_items(Item (&items)[ITEMS], const Item* from, i64 left) {
#pragma unroll
    for (int i = 0; i < ITEMS; i++) items[i] = i * WARP < left ? load_streamed(from + i * WARP) : Item{};
}

KERNEL(mark, BLOCK) {
    const i64 first_word = warp_in_grid() * ITEMS, first = first_word * WARP + lane_id(), left = args.a.nnz - first;
    const Rule rule(args);
    Value values[ITEMS];
    load_items(values, args.values + first, left);
    Mask own = 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const Mask marks = ballot(i * WARP < left && rule.keeps(values[i]));
        if (lane_id() == i) own = marks;
    }
    const i64 word = first_word + lane_id();
    if (lane_id() < ITEMS && word <= args.a.nnz / WARP) args.marks[word] = own, args.kept[word] = count_bits(own);
}

KERNEL(read_offsets, BLOCK) {
    const Offset* __restrict__ const from = args.a.offsets;
    Offset* __restrict__ const to = args.to_offsets;
#pragma unroll 4
    for (i64 row = thread_in_grid(); row <= args.a.rows; row += threads_in_grid()) {
        const u64 start = load_streamed(from + row) - args.a.base;
        const Mask before = load_cached(args.marks + start / WARP) & (((Mask)1 << start % WARP) - 1);
        to[row] = load_cached(args.kept + start / WARP) + count_bits(before);
    }
}

KERNEL(compact, BLOCK) {
    const i64 tile = args.chain.take_tile();
    const i64 first = (tile * BLOCK + warp_in_block() * WARP) * ITEMS + lane_id(), left = args.a.nnz - first;
    const Rule rule(args);
    Value values[ITEMS];
    Column columns[ITEMS];
    load_items(values, args.values + first, left);
    load_items(columns, args.a.columns + first, left);
    u32 stays = 0;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) stays |= (u32)(i * WARP < left && rule.keeps(values[i])) << i;

    const Prefix<int> warps = scan_warps(warp_sum(count_bits(stays)));
    args.chain.publish(tile, warps.total);
    i64 next = args.chain.sum_before(tile, warps.total) + warps.before;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const Mask marks = ballot(stays >> i & 1);
        const i64 at = next + count_bits(marks & lanes_below());
        if (stays >> i & 1) args.to_columns[at] = columns[i] - (int)args.a.base + args.to_base, args.to_values[at] = values[i];
        next += count_bits(marks);
    }
}
