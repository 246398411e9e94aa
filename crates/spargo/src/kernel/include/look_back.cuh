// A running sum across the blocks of one launch, so that counting and writing take one pass over
// the data (Merrill and Garland's decoupled look-back).
//
// Each block takes a tile, publishes the tile's count, and adds up the counts before it. Tiles are
// handed out in the order in which blocks start, so a block only waits for ones that are running.
struct LookBack {
    // All zero at the launch: the grand total, the next tile, then a link for each tile.
    u64* words;

    static constexpr u64 OWN = 1ull << 62;         // the link holds its tile's count
    static constexpr u64 CUMULATIVE = 1ull << 63;  // the link holds the sum up to and with its tile

    DEVICE i64 take_tile() const {
        SHARED(u64, tile);
        if (threadIdx.x == 0) tile = atomic_add(words + 1, 1);
        sync_block();
        return tile;
    }

    DEVICE void publish(i64 tile, u64 count) const {
        if (threadIdx.x == 0) store_live(words + 2 + tile, OWN | count);
    }

    // The sum of the counts of the tiles before this one, which has published `count`.
    DEVICE i64 sum_before(i64 tile, u64 count) const {
        SHARED(u64, result);
        if (warp_in_block() == 0) {
            u64 sum = 0;
            Mask cumulative = 0;
            for (i64 other = tile - 1 - lane_id(); !cumulative; other -= WARP) {
                const auto read = [&] { return other < 0 ? CUMULATIVE : load_live(words + 2 + other); };
                u64 link = read();
                for (; ballot(link == 0); link = read()) back_off();
                cumulative = ballot(link >= CUMULATIVE);
                sum += warp_sum(cumulative & lanes_below() ? 0 : link % OWN);
            }
            if (lane_id() == 0) {
                store_live(words + 2 + tile, CUMULATIVE | (sum + count));
                if (tile == gridDim.x - 1) words[0] = sum + count;
                result = sum;
            }
        }
        sync_block();
        return result;
    }
};
