// One pass of a stable radix sort: `count_digits`, a scan of the counts, then `distribute`.
// A block takes a tile. Neighbouring tiles write neighbouring runs at about the same time, so the
// cache can join their ragged ends.

struct Records { FIELDS(Records) };

struct Args {
    FIELDS(Args)

    DEVICE u32 digit_of(Key key) const { return (u32)(key >> shift) & ((1u << bits) - 1); }
    DEVICE Count& count_of(int digit) const { return counts[(i64)digit * gridDim.x + blockIdx.x]; }
    DEVICE int in_tile() const { return smaller<i64>(TILE, len - (i64)blockIdx.x * TILE); }
};

KERNEL(count_digits, BLOCK) {
    if (args.run_if.skips()) return;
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

// A tile in shared memory. sort.rs computes its size.
struct Tile {
    i64 shifts[DIGITS];  // from a place in the sorted tile to the place in the output
    DigitSort sort;
    Key keys[TILE], tags[TILE];
    Load loads[WORDS > 0 ? TILE : 1];
    u16 sources[TILE];   // for each place in the sorted tile, the record that goes there
};

KERNEL(distribute, BLOCK) {
    if (args.run_if.skips()) return;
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

    int places[ITEMS];
    tile.sort.clear(warp);
#pragma unroll
    for (int i = 0; i < ITEMS; i++) places[i] = tile.sort.count(warp, args.digit_of(keys[i]));
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        tile.keys[own + i * WARP] = keys[i];
        tile.tags[own + i * WARP] = tags[i];
        if (WORDS > 0) tile.loads[own + i * WARP] = loads[i];
    }
    sync_block();

    const Span span = tile.sort.spread();
    if (threadIdx.x < DIGITS) tile.shifts[threadIdx.x] = in_output - span.start;
    sync_block();
#pragma unroll
    for (int i = 0; i < ITEMS; i++) tile.sources[tile.sort.start(warp, args.digit_of(keys[i])) + places[i]] = own + i * WARP;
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
