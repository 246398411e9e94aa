// One pass of a stable radix sort: `count_digits`, a scan of the counts, then `distribute`.
// A block takes a chunk of several tiles, so that the counts stay few.

constexpr int TILE = BLOCK * ITEMS;
constexpr int WARPS = BLOCK / WARP;
static_assert(DIGITS <= BLOCK && TILE <= 65536, "a thread looks after a digit, and places in a tile take 16 bits");

struct Records {
    Key* keys;
    Key* tags;
    Word* loads;  // WORDS for each record
};

struct Args {
    Records from, to;
    i64* counts;  // by digit, then by chunk
    i64 len, chunk;
    int shift, bits;

    DEVICE u32 digit_of(Key key) const { return (u32)(key >> shift) & ((1u << bits) - 1); }
};

KERNEL(count_digits, BLOCK) {
    typedef Array<u32, DIGITS> Counts;
    SHARED(Counts, counts);
    if (threadIdx.x < DIGITS) counts[threadIdx.x] = 0;
    sync_block();
    const i64 end = smaller(args.len, (blockIdx.x + 1) * args.chunk);
    for (i64 first = blockIdx.x * args.chunk + threadIdx.x; first < end; first += TILE) {
        Key keys[ITEMS];
#pragma unroll
        for (int i = 0; i < ITEMS; i++) keys[i] = first + i * BLOCK < end ? load_streamed(args.from.keys + first + i * BLOCK) : -1;
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            if (keys[i] >= 0) atomic_add(&counts[args.digit_of(keys[i])], 1);
    }
    sync_block();
    if (threadIdx.x < 1 << args.bits) args.counts[(i64)threadIdx.x * gridDim.x + blockIdx.x] = counts[threadIdx.x];
}

// The lanes whose digit equals this lane's.
DEVICE Mask peers_of(u32 digit) {
    Mask peers = ~(Mask)0;
#pragma unroll
    for (int bit = 1; bit < DIGITS; bit *= 2) {
        const Mask set = ballot(digit & bit);
        peers &= digit & bit ? set : ~set;
    }
    return peers;
}

struct Sorting {
    u16 counts[WARPS][DIGITS];  // then where each warp's records of a digit start in the sorted tile
    i64 shifts[DIGITS];         // from a place in the sorted tile to the place in the output
    u8 digits[TILE];            // in sorted order
    union {
        Key keys[TILE];
        Word words[TILE];
    };
};

// Reads one field of a tile's records. Missing records take the highest digit, and so sort to the end.
template <bool full, class Field> DEVICE void load_field(Field (&fields)[ITEMS], const Field* from, int stride, int own, int len) {
#pragma unroll
    for (int i = 0; i < ITEMS; i++) fields[i] = full || own + i * WARP < len ? load_streamed(from + (own + i * WARP) * stride) : -1;
}

// Moves one field of a tile's records, through shared memory so that the writes run together.
template <bool full, class Field>
DEVICE void move_field(const Sorting& sorting, Field* sorted, const Field (&fields)[ITEMS], const u16 (&places)[ITEMS], Field* to, int stride, int len) {
#pragma unroll
    for (int i = 0; i < ITEMS; i++) sorted[places[i]] = fields[i];
    sync_block();
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int place = i * BLOCK + threadIdx.x;
        if (full || place < len) to[(sorting.shifts[sorting.digits[place]] + place) * stride] = sorted[place];
    }
    sync_block();
}

// Sorts the `len` records from `first` on. `next` is where this thread's digit goes in the output.
template <bool full> DEVICE void distribute_tile(const Args& args, Sorting& sorting, i64 first, int len, i64& next) {
    const int warp = warp_in_block(), own = warp * (WARP * ITEMS) + lane_id();
    Key keys[ITEMS], tags[ITEMS];
    load_field<full>(keys, args.from.keys + first, 1, own, len);

    u16* const counts = sorting.counts[warp];
    for (int digit = lane_id(); digit < DIGITS; digit += WARP) counts[digit] = 0;
    sync_warp();
    u16 places[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const u32 digit = args.digit_of(keys[i]);
        const Mask peers = peers_of(digit);
        places[i] = counts[digit] + count_bits(peers & lanes_below());
        sync_warp();
        if (lane_id() == highest_bit(peers)) counts[digit] = places[i] + 1;
        sync_warp();
    }
    load_field<full>(tags, args.from.tags + first, 1, own, len);
    sync_block();

    int count = 0;
    if (threadIdx.x < DIGITS)
        for (int other = 0; other < WARPS; other++) count += sorting.counts[other][threadIdx.x];
    int start = scan_block(count).before;
    if (threadIdx.x < DIGITS) {
        sorting.shifts[threadIdx.x] = next - start;
        next += count;
        for (int other = 0; other < WARPS; other++) {
            const int in_warp = sorting.counts[other][threadIdx.x];
            sorting.counts[other][threadIdx.x] = start;
            start += in_warp;
        }
    }
    sync_block();
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const u32 digit = args.digit_of(keys[i]);
        places[i] += counts[digit];
        sorting.digits[places[i]] = digit;
    }

    Word words[ITEMS];
    move_field<full>(sorting, sorting.keys, keys, places, args.to.keys, 1, len);
    if (WORDS > 0) load_field<full>(words, args.from.loads + first * WORDS, WORDS, own, len);
    move_field<full>(sorting, sorting.keys, tags, places, args.to.tags, 1, len);
    for (int word = 0; word < WORDS; word++) {
        if (word > 0) load_field<full>(words, args.from.loads + first * WORDS + word, WORDS, own, len);
        move_field<full>(sorting, sorting.words, words, places, args.to.loads + word, WORDS, len);
    }
}

KERNEL(distribute, BLOCK) {
    SHARED(Sorting, sorting);
    i64 next = threadIdx.x < 1 << args.bits ? args.counts[(i64)threadIdx.x * gridDim.x + blockIdx.x] : 0;
    const i64 end = smaller(args.len, (blockIdx.x + 1) * args.chunk);
    i64 first = blockIdx.x * args.chunk;
    for (; first + TILE <= end; first += TILE) distribute_tile<true>(args, sorting, first, TILE, next);
    if (first < end) distribute_tile<false>(args, sorting, first, end - first, next);
}
