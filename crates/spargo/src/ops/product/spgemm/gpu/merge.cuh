// Tiny rows. One thread keeps the head of each list in registers and takes the least, so the columns
// come out in order, with no table.

// A column with B's base, as a list's head holds it.
typedef Choose<sizeof(Column) == 4, u32, u64>::Type Head;
constexpr Head ENDED = ~(Head)0;

// The entries of a row of A, if it has few enough for a merge.
struct Merged {
    List entries;
    bool has_room;

    DEVICE Merged(const Factors& factors, i64 row) : entries(row < factors.a.rows ? row_of(factors.a, row) : List{}) {
        has_room = row < factors.a.rows && entries.len() <= LISTS - factors.has_d();
        if (!has_room) entries = {};
    }

    // A merge's time follows its room for lists, so a warp whose rows all have few takes a smaller one.
    DEVICE bool are_all_few(const Factors& factors) const { return !ballot(entries.len() > FEW_LISTS - factors.has_d()); }
};

// For up to N lists. Every loop over them is unrolled, so that these arrays stay in registers. No loop
// uses what it loads, or each list would wait for the one before.
template <int N> struct Merge {
    const Factors& factors;
    // The first of A's entries.
    Offset first;
    List lists[N];
    Head heads[N];
    bool is_tiny;

    DEVICE Merge(const Factors& factors, i64 row, Merged merged) : factors(factors), first(merged.entries.from) {
        const Pattern &a = factors.a, &b = factors.b;
        const auto [entries, has_room] = merged;
        Column rows[N];
        i64 terms = 0;
#pragma unroll
        for (int k = 0; k < N; k++) rows[k] = k < entries.len() ? load_cached(a.columns + first + k) : 0;
#pragma unroll
        for (int k = 0; k < N; k++) {
            const Offset* const offsets = b.offsets - a.base + rows[k];
            lists[k].from = k < entries.len() ? load_cached(offsets) : 0, lists[k].to = k < entries.len() ? load_cached(offsets + 1) : 0;
        }
#pragma unroll
        for (int k = 0; k < N; k++) lists[k].from -= b.base, lists[k].to -= b.base;
        if (has_room && is_d(N - 1)) lists[N - 1] = row_of(factors.d, row);
#pragma unroll
        for (int k = 0; k < N; k++) terms += lists[k].len();
        is_tiny = has_room && terms <= TINY_TERMS;
#pragma unroll
        for (int k = 0; k < N; k++) heads[k] = ENDED, load_head_if(is_tiny, k);
    }

    DEVICE bool is_d(int k) const { return k == N - 1 && factors.has_d(); }
    DEVICE Column column_of(Head head) const { return head - (Head)factors.b.base; }
    DEVICE Head head_of(Column column) const { return column + (Head)factors.b.base; }

    DEVICE void load_head_if(bool wanted, int k) {
        if (wanted && lists[k].from < lists[k].to) heads[k] = is_d(k) ? head_of(factors.d.column_at(lists[k].from)) : load_cached(factors.b.columns + lists[k].from);
    }

    DEVICE Head least() const {
        Head head = heads[0];
#pragma unroll
        for (int k = 1; k < N; k++) head = smaller(head, heads[k]);
        return head;
    }

    // Moves on each list that has this head.
    DEVICE void pass(Head head) {
#pragma unroll
        for (int k = 0; k < N; k++) {
            const bool moves = heads[k] == head;
            lists[k].from += moves, heads[k] = moves ? ENDED : heads[k];
            load_head_if(moves, k);
        }
    }

    // Drops the terms before this head.
    DEVICE void seek(Head head) {
        for (Head next = least(); next < head; next = least()) pass(next);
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
