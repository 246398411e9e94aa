// Reduces each row of a matrix in a fixed order. A team of lanes takes a row, and a block a long one.

struct Teams { FIELDS(Teams) };

// A row has `count(row)` items. `fold(row, first, stride)` totals those at first, first + stride and so on.
// Totals are joined by `+`, for which `{}` is neutral, and one thread calls `finish(row, total)`.
template <class Count, class Fold, class Finish> DEVICE void reduce_rows(i64 rows, Teams teams, Count count, Fold fold, Finish finish) {
    typedef decltype(fold(0, 0, 0)) Total;
    const auto is_long = [&](i64 row) { return count(row) > teams.longest; };
    if (blockIdx.x < teams.helpers) {
        for_long_rows(rows, teams.helpers, is_long, [&](i64 row) {
            const Total total = block_sum(fold(row, threadIdx.x, BLOCK));
            if (threadIdx.x == 0) finish(row, total);
        });
        return;
    }
    const u32 member = threadIdx.x % teams.lanes, team = threadIdx.x / teams.lanes, per_block = BLOCK / teams.lanes;
    const i64 round = (i64)(gridDim.x - teams.helpers) * per_block;
    for (i64 first = (i64)(blockIdx.x - teams.helpers) * per_block; first < rows; first += round) {
        const i64 row = first + team;
        const bool is_own = row < rows && !is_long(row);
        const Total own = is_own ? fold(row, member, teams.lanes) : Total{};
        const Total total = warp_reduce(own, [](Total a, Total b) { return a + b; }, teams.lanes);
        if (is_own && member == 0) finish(row, total);
    }
}
