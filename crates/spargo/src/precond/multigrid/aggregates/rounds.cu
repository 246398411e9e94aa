// The twins of rounds.rs.

constexpr u32 OUT = 0, ROOT = ~0u;

DEVICE bool is_open(u32 key) { return key != OUT && key != ROOT; }

struct Args {
    FIELDS(Args)

    // Calls `finish(node, key)` with the largest of `keys` at each node for which `wants` holds, and at its neighbours.
    template <class Wants, class Finish> DEVICE void spread(const u32* keys, Wants wants, Finish finish) const {
        const auto term = [&](i64, i64 at) { return Largest<u32>{load_cached(keys + links.column_at(at))}; };
        total_some_rows(links, teams, wants, term, [&](i64 node, Largest<u32> key) { finish(node, larger(key.number, load_cached(keys + node))); });
    }
};

DEVICE u32 priority(u32 node) {
    for (int round = 0; round < 3; round++) node = (node ^ node >> 15) * 0x2c1b3c6du % 0x80000000u;
    return node + 1;
}

KERNEL(start, BLOCK) {
    sweep(args.links.rows, [&](i64 node) {
        args.near[node] = priority(node);
        args.keys[node] = args.links.start_of(node + 1) - args.links.start_of(node) > 1 ? priority(node) : OUT;
    });
}

KERNEL(look_near, BLOCK) {
    args.spread(args.keys, [&](i64 node) { return is_open(args.near[node]); }, [&](i64 node, u32 key) { args.near[node] = key; });
}

KERNEL(decide, BLOCK) {
    bool is_any_open = false;
    args.spread(args.near, [&](i64 node) { return is_open(args.keys[node]); }, [&](i64 node, u32 key) {
        if (key == ROOT) args.keys[node] = OUT;
        else if (key == args.keys[node]) args.keys[node] = ROOT;
        else is_any_open = true;
    });
    if (ballot(is_any_open) && lane_id() == 0) store_live(args.is_any_open, 1);
}

KERNEL(flag_roots, BLOCK) {
    sweep(args.links.rows, [&](i64 node) { args.ranks[node] = args.keys[node] == ROOT; });
}

KERNEL(number_roots, BLOCK) {
    sweep(args.links.rows, [&](i64 node) { args.keys[node] = args.keys[node] == ROOT ? args.ranks[node] + 1 : 0; });
}

KERNEL(join, BLOCK) {
    const auto term = [&](i64, i64 at) {
        const u32 aggregate = load_cached(args.keys + args.links.column_at(at));
        return Largest<u64>{aggregate ? (u64)bit_cast<u32>(load_cached(args.strengths + at)) << 32 | aggregate : 0};
    };
    const auto has_none = [&](i64 node) { return load_cached(args.keys + node) == 0; };
    total_some_rows(args.links, args.teams, has_none, term, [&](i64 node, Largest<u64> best) { args.near[node] = best.number; });
    sweep(args.links.rows, [&](i64 node) {
        if (!has_none(node)) args.near[node] = args.keys[node];
    });
}
