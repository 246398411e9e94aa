// The norms of blocks whose entries have been listed, one block after another.

struct Args { FIELDS(Args) };

KERNEL(measure, BLOCK) {
    const auto count = [&](i64 block) { return (block + 1 < args.blocks ? args.starts[block + 1] : args.entries) - args.starts[block]; };
    const auto fold = [&](i64 block, u32 first, u32 stride) {
        Squares sum = {};
        for (i64 at = first, end = count(block); at < end; at += stride) sum.add(args.values[args.order[args.starts[block] + at]]);
        return sum;
    };
    reduce_rows(args.blocks, args.teams, count, fold, [&](i64 block, Squares sum) { args.norms[block] = sum.root(); });
}

KERNEL(spread, BLOCK) {
    sweep(args.entries, [&](i64 at) {
        args.spread[args.order[at]] = args.norms[first_where<i64>(0, args.blocks, [&](i64 block) { return args.starts[block] > at; }) - 1];
    });
}
