// One pass of a stable radix sort: `count_digits`, a scan of the counts, then `distribute`.
// A block takes a tile. Neighbouring tiles write neighbouring runs at about the same time, so the
// cache can join their ragged ends.

constexpr int TILE = BLOCK * ITEMS;
constexpr int WARPS = BLOCK / WARP;
static_assert(DIGITS <= BLOCK && TILE <= 65536, "a thread looks after a digit, and places in a tile take 16 bits");

typedef Array<Word, (WORDS > 0 ? WORDS : 1)> Load;

struct Records {
    Key* keys;
    Key* tags;
    Load* loads;
};

struct Args {
    Records from, to;
    Count* counts;  // by digit, then by tile
    i64 len;
    int shift, bits;

    DEVICE u32 digit_of(Key key) const { return (u32)(key >> shift) & ((1u << bits) - 1); }
    DEVICE Count& count_of(int digit) const { return counts[(i64)digit * gridDim.x + blockIdx.x]; }
    DEVICE int in_tile() const { return smaller<i64>(TILE, len - (i64)blockIdx.x * TILE); }
};

// Reads this thread's items of a tile: those from `own` on, a warp's width apart.
template <class Field> DEVICE void load_field(Field (&fields)[ITEMS], const Field* array, int own, int len, Field missing) {
    const Field* const from = array + (i64)blockIdx.x * TILE + own;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) fields[i] = own + i * WARP < len ? load_streamed(from + i * WARP) : missing;
}

KERNEL(count_digits, BLOCK) {
    typedef Array<u32, DIGITS> Counts;
    SHARED(Counts, counts);
    Key keys[ITEMS];
    load_field<Key>(keys, args.from.keys, warp_in_block() * (WARP * ITEMS) + lane_id(), args.in_tile(), -1);
    if (threadIdx.x < DIGITS) counts[threadIdx.x] = 0;
    sync_block();
#pragma unroll
    for (int i = 0; i < ITEMS; i++)
        if (keys[i] >= 0) atomic_add(&counts[args.digit_of(keys[i])], 1);
    sync_block();
    if (threadIdx.x < 1 << args.bits) args.count_of(threadIdx.x) = counts[threadIdx.x];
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

// A tile in shared memory. sort.rs computes its size.
struct Tile {
    i64 shifts[DIGITS];         // from a place in the sorted tile to the place in the output
    u16 counts[WARPS][DIGITS];  // then where each warp's records of a digit start in the sorted tile
    Key keys[TILE], tags[TILE];
    Load loads[WORDS > 0 ? TILE : 1];
    u16 sources[TILE];          // for each place in the sorted tile, the record that goes there
};

KERNEL(distribute, BLOCK) {
    DYNAMIC_SHARED(Tile, shared);
    Tile& tile = *shared;
    const int warp = warp_in_block(), own = warp * (WARP * ITEMS) + lane_id(), len = args.in_tile();

    // Missing records take the highest digit, and so sort to the tile's end.
    Key keys[ITEMS], tags[ITEMS];
    Load loads[ITEMS];
    load_field<Key>(keys, args.from.keys, own, len, -1);
    load_field<Key>(tags, args.from.tags, own, len, 0);
    if (WORDS > 0) load_field<Load>(loads, args.from.loads, own, len, {});
    const i64 in_output = threadIdx.x < 1 << args.bits ? args.count_of(threadIdx.x) : 0;

    u16* const counts = tile.counts[warp];
    for (int digit = lane_id(); digit < DIGITS; digit += WARP) counts[digit] = 0;
    sync_warp();
    int places[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const u32 digit = args.digit_of(keys[i]);
        const Mask peers = peers_of(digit);
        places[i] = counts[digit] + count_bits(peers & lanes_below());
        sync_warp();
        if (peers >> lane_id() == 1) counts[digit] = places[i] + 1;
        sync_warp();
    }
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        tile.keys[own + i * WARP] = keys[i];
        tile.tags[own + i * WARP] = tags[i];
        if (WORDS > 0) tile.loads[own + i * WARP] = loads[i];
    }
    sync_block();

    int count = 0;
    if (threadIdx.x < DIGITS)
        for (int other = 0; other < WARPS; other++) count += tile.counts[other][threadIdx.x];
    int start = scan_block(count).before;
    if (threadIdx.x < DIGITS) {
        tile.shifts[threadIdx.x] = in_output - start;
        for (int other = 0; other < WARPS; other++) {
            const int in_warp = tile.counts[other][threadIdx.x];
            tile.counts[other][threadIdx.x] = start;
            start += in_warp;
        }
    }
    sync_block();
#pragma unroll
    for (int i = 0; i < ITEMS; i++) tile.sources[counts[args.digit_of(keys[i])] + places[i]] = own + i * WARP;
    sync_block();

#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int place = i * BLOCK + threadIdx.x, source = tile.sources[place];
        if (place >= len) continue;
        const Key key = tile.keys[source];
        const i64 at = tile.shifts[args.digit_of(key)] + place;
        args.to.keys[at] = key;
        args.to.tags[at] = tile.tags[source];
        if (WORDS > 0) args.to.loads[at] = tile.loads[source];
    }
}
