// A block's stable sort of a tile of records by one digit. The warps hold stretches of the tile in
// order, and a lane's ITEMS records are a warp's width apart.

constexpr int TILE = BLOCK * ITEMS;
constexpr int WARPS = BLOCK / WARP;
static_assert(DIGITS <= BLOCK && TILE <= 65536, "a thread looks after a digit, and places in a tile take 16 bits");

// What travels with a record's key and tag.
typedef Array<Word, (WORDS > 0 ? WORDS : 1)> Load;

// Reads this thread's items of a tile of `len`: those from `own` on.
template <class Field> DEVICE void load_field(Field (&fields)[ITEMS], const Field* array, int own, int len, Field missing) {
    const Field* const from = array + (i64)blockIdx.x * TILE + own;
#pragma unroll
    for (int i = 0; i < ITEMS; i++) fields[i] = own + i * WARP < len ? load_streamed(from + i * WARP) : missing;
}

// The places that one digit's records take in the sorted tile.
struct Span {
    int start, len;
};

// It lives in shared memory. Call `clear`, `count` for each record in order, a barrier, `spread`, and
// another barrier. A record's place is then its `count` plus its digit's `start`.
struct DigitSort {
    u16 counts[WARPS][DIGITS];

    DEVICE void clear(int warp) {
        for (int digit = lane_id(); digit < DIGITS; digit += WARP) counts[warp][digit] = 0;
        sync_warp();
    }

    // How many of the warp's records before this lane's have the same digit.
    DEVICE int count(int warp, u32 digit) {
        const Mask peers = lanes_holding<DIGITS>(digit);
        const int before = counts[warp][digit] + count_bits(peers & lanes_below());
        sync_warp();
        if (peers >> lane_id() == 1) counts[warp][digit] = before + 1;
        sync_warp();
        return before;
    }

    // Gives the span of the digit that this thread looks after.
    DEVICE Span spread() {
        int len = 0;
        if (threadIdx.x < DIGITS)
            for (int warp = 0; warp < WARPS; warp++) len += counts[warp][threadIdx.x];
        const int start = scan_block(len).before;
        if (threadIdx.x < DIGITS) {
            for (int warp = 0, next = start; warp < WARPS; warp++) {
                const int in_warp = counts[warp][threadIdx.x];
                counts[warp][threadIdx.x] = next;
                next += in_warp;
            }
        }
        return {start, len};
    }

    DEVICE int start(int warp, u32 digit) const { return counts[warp][digit]; }
};
