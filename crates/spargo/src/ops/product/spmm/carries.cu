// Adds to each row that spans tiles what all but its last have of it. A team takes the job of that
// last tile, or if the row is long, a helper does with all its teams.

// How many earlier tiles carry to the first row that a job's tile ends.
DEVICE i64 carries_to(const Args& args, u32 number) {
    const Cut* const cuts = args.cuts + Job(args, number).tile;
    return cuts[1].row > cuts[0].row ? cuts[0].carries : 0;
}

// The sum of every `stride`-th carry to a job, from the one after `skipped`.
DEVICE Sums sum_carries(const Args& args, u32 number, u32 skipped, u32 stride) {
    const u32 count = carries_to(args, number);
    Sums sums = {};
#pragma unroll 4
    for (u32 back = skipped + 1; back <= count; back += stride) sums += load_streamed(&args.carry(number - back * args.shape.strips));
    return sums;
}

// Half precision would round the last tile's part of the row, so that waits in a carry too.
DEVICE void add_to_row(const Args& args, u32 number, Sums sums) {
    const Job job(args, number);
    if (!job.has_columns) return;
    if (IS_HALF) sums += args.carry(args.shape.jobs + number);
    job.store(args, args.cuts[job.tile].row, args.alpha.get(), sums, IS_HALF ? args.beta.get() : Value{1});
}

KERNEL(add_carries, BLOCK) {
    if (args.skewed.skips()) return;
    const u32 lane_bits = args.shape.lane_bits, team = threadIdx.x >> lane_bits, teams = BLOCK >> lane_bits;
    const auto is_long = [&](u32 number) { return carries_to(args, number) > FEW_CARRIES; };
    if (blockIdx.x >= args.shape.helpers) {
        const u32 number = (blockIdx.x - args.shape.helpers) * teams + team;
        if (number < args.shape.jobs && carries_to(args, number) > 0 && !is_long(number))
            add_to_row(args, number, sum_carries(args, number, 0, 1));
        return;
    }
    typedef Array<Sums, BLOCK> Shares;
    SHARED(Shares, shares);
    for_long_rows(args.shape.jobs, args.shape.helpers, is_long, [&](u32 number) {
        Sums sums = shares[threadIdx.x] = sum_carries(args, number, team, teams);
        sync_block();
        if (team > 0) return;
        for (u32 other = 1; other < teams; other++) sums += shares[(other << lane_bits) + threadIdx.x];
        add_to_row(args, number, sums);
    });
}
