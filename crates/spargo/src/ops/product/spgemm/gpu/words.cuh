// Sets of columns, kept as words: the word w has a bit for each column from 32w on. Neighbouring
// columns then cost one item, and only words need sorting.

typedef Choose<sizeof(Column) == 4, u32, u64>::Type Word;

DEVICE u32 bit_of(Column column) { return 1u << column % 32; }

// A warp or the block.
template <int THREADS> struct Team {
    static DEVICE int member() { return threadIdx.x % THREADS; }
    static DEVICE void sync() { THREADS == WARP ? sync_warp() : sync_block(); }

    template <class Item> static DEVICE Prefix<Item> scan(Item item) {
        if (THREADS == WARP) {
            const Item through = warp_scan(item);
            return {through - item, from_lane(through, WARP - 1)};
        }
        sync_block();
        return scan_block(item);
    }
};

// Where a row's columns go. While they are only counted, `columns` is null.
struct Output {
    Column* columns;
    Column base;

    // Writes each lane's word from its `place` on. The warp writes the fuller ones together.
    DEVICE void write(Word word, u32 bits, Offset place) const {
        const bool is_full = count_bits(bits) > 8;
        const Column first = word * 32 + base;
        for (Mask waiting = ballot(is_full); waiting; waiting &= waiting - 1) {
            const int lane = lowest_bit(waiting), bit = lane_id();
            const u32 its_bits = from_lane(bits, lane);
            const Column its_first = from_lane(first, lane);
            const Offset its_place = from_lane(place, lane);
            if (bit < 32 && its_bits >> bit & 1) columns[its_place + count_bits(its_bits & (u32)lanes_below())] = its_first + bit;
        }
        for (; bits && !is_full; bits &= bits - 1) columns[place++] = first + lowest_bit(bits);
    }
};

// A hash table of words in shared memory, which a team fills in any order. Were it not aligned, a wide
// load of whatever follows it could take in its last word too, which racecheck reports.
template <int THREADS, int SLOTS> struct alignas(16) Table {
    typedef Team<THREADS> Owner;
    // The words that fit. Each thread may add one more before it learns that the table is full.
    static constexpr int ROOM = SLOTS * 5 / 8, BUCKETS = SLOTS / 8 > THREADS ? SLOTS / 8 : THREADS;
    // A bucket counts its words in the low bits, and their columns from this bit on.
    static constexpr u32 COLUMN = 1 << 12;
    static_assert(ROOM + THREADS < SLOTS && ROOM < COLUMN, "a search must end, and a bucket's counts must fit");

    // A word plus one, or 0 in a free slot.
    Word keys[SLOTS];
    u32 bits[SLOTS];
    u32 len;
    // The slots in use: in the order taken, and then by bucket.
    u16 taken[ROOM], bucketed[ROOM];
    u32 buckets[BUCKETS];

    DEVICE void clear() {
        Owner::sync();
        for (int slot = Owner::member(); slot < SLOTS; slot += THREADS) keys[slot] = 0, bits[slot] = 0;
        if (Owner::member() == 0) len = 0;
        Owner::sync();
    }

    // False if the word did not fit, after which this thread must add no more.
    DEVICE bool insert(Word word, u32 its_bits) {
        const u32 hash = (u32)(word ^ (u64)word >> 32) * 0x9e3779b1u;
        for (u32 slot = hash / (u32)((1ull << 32) / SLOTS);; slot = (slot + 1) % SLOTS) {
            const Word found = atomic_swap_if(keys + slot, (Word)0, word + 1);
            if (found != 0 && found != word + 1) continue;
            atomic_or(bits + slot, its_bits);
            if (found != 0) return true;
            const u32 index = atomic_add(&len, 1u);
            if (index < ROOM) taken[index] = slot;
            return index < ROOM;
        }
    }

    // Writes the columns in order from `place` on. The words are dealt to buckets by their leading
    // bits, and each then counts the columns before it in its own bucket.
    DEVICE void write(Output output, Offset place) {
        const int words = len;
        Word low = ~(Word)0, inverted_high = ~(Word)0;
        for (int i = lane_id(); i < words; i += WARP) low = smaller(low, keys[taken[i]]), inverted_high = smaller<Word>(inverted_high, ~keys[taken[i]]);
        low = warp_min(low);
        const int shift = highest_bit((Word)((~warp_min(inverted_high) - low) / BUCKETS)) + 1;
        const auto bucket_of = [&](int slot) { return buckets + ((keys[slot] - low) >> shift); };

        constexpr int EACH = BUCKETS / THREADS;
        u32* const own = buckets + Owner::member() * EACH;
        for (int i = 0; i < EACH; i++) own[i] = 0;
        Owner::sync();
        for (int i = Owner::member(); i < words; i += THREADS) atomic_add(bucket_of(taken[i]), 1 + count_bits(bits[taken[i]]) * COLUMN);
        Owner::sync();
        u32 sum = 0;
        for (int i = 0; i < EACH; i++) sum += own[i];
        u32 before = Owner::scan(sum).before;
        for (int i = 0; i < EACH; i++) {
            const u32 counts = own[i];
            own[i] = before, before += counts;
        }
        Owner::sync();
        for (int i = Owner::member(); i < words; i += THREADS) bucketed[atomic_add(bucket_of(taken[i]), 1u) % COLUMN] = taken[i];
        Owner::sync();

        for (int i = Owner::member(); i - lane_id() < words; i += THREADS) {
            const int slot = bucketed[smaller(i, words - 1)];
            const u32* const bucket = bucket_of(slot);
            u32 rank = *bucket / COLUMN;
            for (u32 other = bucket == buckets ? 0 : bucket[-1] % COLUMN; other < *bucket % COLUMN; other++)
                if (keys[bucketed[other]] < keys[slot]) rank += count_bits(bits[bucketed[other]]);
            output.write(keys[slot] - 1, i < words ? bits[slot] : 0, place + rank);
        }
    }

    // Empties a table that is not overfull into `output`, and gives the number of its columns.
    DEVICE u32 drain(Output output, Offset place) {
        const int words = len;
        if (output.columns) write(output, place);
        Owner::sync();
        u32 columns = 0;
        for (int i = Owner::member(); i < words; i += THREADS) {
            const int slot = taken[i];
            columns += count_bits(bits[slot]);
            keys[slot] = 0, bits[slot] = 0;
        }
        if (Owner::member() == 0) len = 0;
        columns = Owner::scan(columns).total;
        Owner::sync();
        return columns;
    }
};

// The block empties a bitmap of the words from `low` to `high` into `output`, and counts its columns.
DEVICE Offset drain_bitmap(volatile u32* bitmap, Word low, Word high, Output output, Offset place) {
    Offset columns = 0;
    for (Word first = low; first <= high; first += BLOCK) {
        const Word word = first + threadIdx.x;
        const u32 bits = word <= high ? bitmap[word - low] : 0;
        if (bits) bitmap[word - low] = 0;
        if (!output.columns) {
            columns += count_bits(bits);
            continue;
        }
        const Prefix<int> prefix = Team<BLOCK>::scan(count_bits(bits));
        output.write(word, bits, place + columns + prefix.before);
        columns += prefix.total;
    }
    return output.columns ? columns : Team<BLOCK>::scan(columns).total;
}
