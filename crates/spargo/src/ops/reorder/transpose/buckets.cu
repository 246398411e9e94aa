// Transposition by buckets of adjacent columns: `distribute`, a scan of the buckets' sizes, then `collect`.
// A run is one tile's entries in one bucket.

static_assert(DIGITS == BLOCK && RUNS <= BLOCK, "every thread looks after a digit, and one at most after a run");

// One block sorts a bucket, so a much larger one would hold up the card.
constexpr int LARGEST_BUCKET = 64 * TILE;

typedef Choose<sizeof(Offset) == 4, u32, u64>::Type Counter;

struct Records { FIELDS(Records) };

struct Args { FIELDS(Args) };

// Shared memory. buckets.rs computes its size.
struct Tile {
    Load loads[WORDS > 0 ? TILE : 1];
    Column rows[TILE];
    u16 keys[TILE];
    DigitSort sort;
    u32 of_digit[DIGITS];
};

// A thread's records.
struct Hand {
    u32 digits[ITEMS];
    u16 keys[ITEMS];
    Column rows[ITEMS];
    Load loads[ITEMS];

    // Sorts the first `items` of every thread into the tile, which is whole after a barrier.
    DEVICE Span sort_into(Tile& tile, int items) const {
        const int warp = warp_in_block();
        int places[ITEMS];
        tile.sort.clear(warp);
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            if (i < items) places[i] = tile.sort.count(warp, digits[i]);
        sync_block();
        const Span span = tile.sort.spread();
        sync_block();
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            if (i >= items) break;
            const int place = places[i] + tile.sort.start(warp, digits[i]);
            tile.keys[place] = keys[i], tile.rows[place] = rows[i];
            if (WORDS > 0) tile.loads[place] = loads[i];
        }
        return span;
    }
};

// Missing records take the highest digit, and so sort to the tile's end.
constexpr u32 LAST_DIGIT = DIGITS - 1;

// A hash table that gives a digit to each of a tile's buckets.
struct BucketDigits {
    u32* names;  // a bucket plus one, or zero
    RunIf fallback;

    DEVICE static u32 home(u32 name) { return name * 2654435761u / ((1ull << 32) / DIGITS); }

    DEVICE u32 claim(u32 name) const {
        constexpr int PROBES = 32;
        for (int probe = 0; probe < PROBES; probe++) {
            const u32 digit = (home(name) + probe) % DIGITS, found = atomic_swap_if(names + digit, 0, name);
            if (found == 0 || found == name) return digit;
        }
        fallback.set();
        return 0;
    }
};

// Sorts each tile by bucket, and tells the buckets of their runs. Fails if a tile meets too many
// buckets, or a bucket too many tiles or entries.
RESIDENT_KERNEL(distribute, BLOCK, 4) {
    DYNAMIC_SHARED(Tile, shared);
    SHARED(bool, has_failed);
    Tile& tile = *shared;
    const i64 first = (i64)blockIdx.x * TILE;
    const int own = warp_in_block() * (WARP * ITEMS) + lane_id(), len = smaller<i64>(TILE, args.pattern.nnz - first);
    if (threadIdx.x == 0) has_failed = load_live(args.fallback.flag);
    tile.of_digit[threadIdx.x] = 0;
    sync_block();
    if (has_failed) return;

    Hand hand;
    Column columns[ITEMS];
    load_field<Column>(columns, args.pattern.columns, own, len, 0);
    load_field<Column>(hand.rows, args.rows, own, len, 0);
    if (WORDS > 0) load_field<Load>(hand.loads, args.loads, own, len, {});

    // The threads' first records claim most of the digits, which spares the others an atomic operation.
    const BucketDigits table = {tile.of_digit, args.fallback};
    const auto name_of = [&](int i) { return (u32)((columns[i] - (Column)args.pattern.base) >> args.shift) + 1; };
    if (own < len) table.claim(name_of(0));
    sync_block();
    u32 at_home[ITEMS];
#pragma unroll
    for (int i = 0; i < ITEMS; i++) at_home[i] = table.names[table.home(name_of(i))];
    sync_block();
#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        hand.digits[i] = own + i * WARP >= len ? LAST_DIGIT : at_home[i] == name_of(i) ? table.home(name_of(i)) : table.claim(name_of(i));
        hand.keys[i] = (columns[i] - (Column)args.pattern.base) & ((1 << args.shift) - 1);
    }
    const Span span = hand.sort_into(tile, ITEMS);
    sync_block();

#pragma unroll
    for (int i = 0; i < ITEMS; i++) {
        const int place = i * BLOCK + threadIdx.x;
        if (place >= len) break;
        args.distributed.keys[first + place] = tile.keys[place], args.distributed.rows[first + place] = tile.rows[place];
        if (WORDS > 0) args.distributed.loads[first + place] = tile.loads[place];
    }
    if (const u32 name = table.names[threadIdx.x]) {
        const i64 bucket = name - 1, run_len = smaller(span.len, len - span.start);
        const u32 slot = atomic_add(args.listed + bucket, 1);
        if (atomic_add((Counter*)args.sizes + bucket, run_len) > LARGEST_BUCKET || slot >= RUNS) args.fallback.set();
        else args.runs[bucket * RUNS + slot] = (first + span.start) << 16 | run_len;
    }
}

// A bucket's runs, end to end in the order of the input.
struct Runs {
    u64 listed[RUNS];
    i64 shifts[RUNS];  // from a place in the bucket to a position among the distributed records
    int ends[RUNS];

    // It is ready after a barrier.
    DEVICE void load(const u64* runs, int count) {
        if (threadIdx.x < count) listed[threadIdx.x] = load_streamed(runs + threadIdx.x);
        sync_block();
        if (threadIdx.x >= count) return;
        const u64 own = listed[threadIdx.x];
        int rank = 0, start = 0;
        for (int other = 0; other < count; other++)
            if (listed[other] < own) rank++, start += (u16)listed[other];
        shifts[rank] = (i64)(own >> 16) - start, ends[rank] = start + (u16)own;
    }

    // Moves `run` on to the one that holds `place`.
    DEVICE i64 position_of(int place, int& run) const {
        while (ends[run] <= place) run++;
        return place + shifts[run];
    }
};

// A block sorts a bucket by column, a tile at a time. Most buckets fit one.
RESIDENT_KERNEL(collect, BLOCK, 4) {
    DYNAMIC_SHARED(Tile, shared);
    SHARED(Runs, runs);
    Tile& tile = *shared;
    if (!args.fallback.skips()) return;
    const i64 bucket = blockIdx.x, first = load_cached(args.sizes + bucket), column = (bucket << args.shift) + threadIdx.x;
    const int size = load_cached(args.sizes + bucket + 1) - first, count = load_cached(args.listed + bucket);
    tile.of_digit[threadIdx.x] = 0;
    runs.load(args.runs + bucket * RUNS, count);
    sync_block();

    // Where in the bucket the next entry of this thread's column goes.
    int next = 0;
    if (size > TILE) {
        for (int place = threadIdx.x, run = 0; place < size; place += BLOCK)
            atomic_add(tile.of_digit + load_cached(args.distributed.keys + runs.position_of(place, run)), 1);
        sync_block();
        next = scan_block((int)tile.of_digit[threadIdx.x]).before;
    }

    for (int done = 0; done == 0 || done < size; done += TILE) {
        const int len = smaller(TILE, size - done), items = (len + BLOCK - 1) / BLOCK;
        const int own = done + warp_in_block() * (WARP * items) + lane_id();
        int run = first_where(0, count, [&](int run) { return runs.ends[run] > own; });
        Hand hand = {};
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            hand.keys[i] = LAST_DIGIT;
            if (i >= items || own + i * WARP >= size) continue;
            const i64 at = runs.position_of(own + i * WARP, run);
            hand.keys[i] = load_streamed(args.distributed.keys + at), hand.rows[i] = load_streamed(args.distributed.rows + at);
            if (WORDS > 0) hand.loads[i] = load_streamed(args.distributed.loads + at);
        }
#pragma unroll
        for (int i = 0; i < ITEMS; i++) hand.digits[i] = hand.keys[i];
        const Span span = hand.sort_into(tile, items);
        if (size <= TILE) next = span.start;
        if (done == 0 && threadIdx.x >> args.shift == 0 && column <= args.cols) args.to_offsets[column] = first + next + args.to_base;
        tile.of_digit[threadIdx.x] = next - span.start;
        next += span.len;
        sync_block();

#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const int place = i * BLOCK + threadIdx.x;
            if (place >= len) break;
            const i64 at = first + place + tile.of_digit[tile.keys[place]];
            args.to_columns[at] = tile.rows[place];
            if (WORDS > 0) args.to_loads[at] = tile.loads[place];
        }
    }
}
