// Tiny rows. One thread keeps the head of each list in registers and takes the least, so the columns
// come out in order, with no table.

// The head of a list that has ended.
constexpr Column ENDED = (Column)(~0ull >> (65 - 8 * sizeof(Column)));

// Every loop over the lists is unrolled, so that these arrays stay in registers.
struct Merge {
    const Factors& factors;
    // The first of A's entries.
    Offset first;
    List lists[LISTS];
    Column heads[LISTS];
    bool is_tiny;

    // `exists` is false for the threads past the last row.
    DEVICE Merge(const Factors& factors, i64 row, bool exists) : factors(factors) {
        const List entries = exists ? row_of(factors.a, row) : List{};
        first = entries.from;
        is_tiny = exists && entries.len() <= LISTS - factors.has_d();
        i64 terms = 0;
#pragma unroll
        for (int k = 0; k < LISTS; k++) {
            lists[k] = {};
            if (is_tiny && k < entries.len()) lists[k] = row_of(factors.b, factors.a.column_at(first + k));
            if (is_tiny && is_d(k)) lists[k] = row_of(factors.d, row);
        }
#pragma unroll
        for (int k = 0; k < LISTS; k++) terms += lists[k].len();
        is_tiny = is_tiny && terms <= TINY_TERMS;
#pragma unroll
        for (int k = 0; k < LISTS; k++) heads[k] = is_tiny ? head_of(k) : ENDED;
    }

    DEVICE bool is_d(int k) const { return k == LISTS - 1 && factors.has_d(); }

    DEVICE Column head_of(int k) const {
        if (lists[k].len() == 0) return ENDED;
        return is_d(k) ? factors.d.column_at(lists[k].from) : factors.b.column_at(lists[k].from);
    }

    DEVICE void advance(int k) {
        lists[k].from++;
        heads[k] = head_of(k);
    }

    DEVICE Column least() const {
        Column column = heads[0];
#pragma unroll
        for (int k = 1; k < LISTS; k++) column = smaller(column, heads[k]);
        return column;
    }

    // Moves on each list whose head is `column`.
    DEVICE void pass(Column column) {
#pragma unroll
        for (int k = 0; k < LISTS; k++)
            if (heads[k] == column) advance(k);
    }

    // Drops the terms before `column`.
    DEVICE void seek(Column column) {
        for (Column next = least(); next < column; next = least()) pass(next);
    }
};

// Threads that wrote their own rows would each touch another line. So each leaves a ROUND of entries
// in shared memory, and the warp writes them together. The odd pitch spreads the lanes over the banks.
template <class Item> using Stage = Array<Array<Item, ROUND + 1>, BLOCK>;

// Has each lane `make(item, position)` the entries of its `own` part of C, and the warp
// `write(thread, item, position)` them.
template <class Make, class Write> DEVICE void in_rounds(List own, Make make, Write write) {
    while (ballot(own.len() > 0)) {
        const int made = smaller<Offset>(own.len(), ROUND), item = lane_id() % ROUND;
#pragma unroll 1
        for (int i = 0; i < made; i++) make(i, own.from + i);
        sync_warp();
#pragma unroll
        for (int i = 0; i < ROUND; i++) {
            const int lane = i * (WARP / ROUND) + lane_id() / ROUND;
            const Offset from = from_lane(own.from, lane);
            if (item < from_lane(made, lane)) write(threadIdx.x - lane_id() + lane, item, from + item);
        }
        sync_warp();
        own.from += made;
    }
}
