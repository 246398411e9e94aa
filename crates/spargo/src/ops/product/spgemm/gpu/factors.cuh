// The patterns of C = αAB + βD. A row of C is a sum of lists: a row of B for each entry of A's row,
// and then D's row. Each entry of a list makes one term.

// The positions of a list's entries.
struct List {
    Offset from, to;

    DEVICE Offset len() const { return to - from; }
};

DEVICE List row_of(const Pattern& pattern, i64 row) { return {(Offset)pattern.start_of(row), (Offset)pattern.start_of(row + 1)}; }

// The part of a list whose columns are from `low` to `high`.
DEVICE List clipped(const Pattern& pattern, List list, Column low, Column high) {
    if (list.len() == 0) return list;
    const Column least = pattern.column_at(list.from), greatest = pattern.column_at(list.to - 1);
    if (greatest < low || high < least) return {};
    if (least < low) list.from = first_where(list.from, list.to, [&](Offset at) { return pattern.column_at(at) >= low; });
    if (high < greatest) list.to = first_where(list.from, list.to, [&](Offset at) { return pattern.column_at(at) > high; });
    return list;
}

struct Factors {
    FIELDS(Factors)

    DEVICE bool has_d() const { return d.nnz > 0; }
    DEVICE List row_of_d(i64 row) const { return has_d() ? row_of(d, row) : List{}; }
};

// Reserves an item of a queue for each lane that wants one, with one atomic for the warp.
DEVICE i64 reserve(u64* len, bool wants) {
    const Mask wanting = ballot(wants);
    if (!wanting) return 0;
    const u64 first = lane_id() == 0 ? atomic_add(len, (u64)count_bits(wanting)) : 0;
    return from_lane(first, 0) + count_bits(wanting & lanes_below());
}

DEVICE i64 warps_in_grid() { return threads_in_grid() / WARP; }
