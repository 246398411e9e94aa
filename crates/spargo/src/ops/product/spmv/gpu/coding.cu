// Kernels that write a Tiling's codes.

struct Args { FIELDS(Args) };

DEVICE u32 home_of(u64 key) { return (u32)key * 2654435761u >> 16; }

// Puts a key in the set and counts it, if it is new. Gives false beyond DIAGONALS.
DEVICE bool add_diagonal(const Args& args, u64 key) {
    for (u32 slot = home_of(key); load_live(args.count) <= DIAGONALS; slot++) {
        const u64 other = atomic_swap_if(args.found + slot % SET_SIZE, 0, key);
        if (other == 0) atomic_add(args.count, 1);
        if (other == 0 || other == key) return true;
    }
    return false;
}

// Collects each entry's distance from its row, plus the number of rows to keep it positive. A block
// looks in its own copy of the set first, which it renews after ever longer rounds. With
// `needs_order`, a column that falls within its row ends the search as too many distances would.
KERNEL(find_diagonals, BLOCK) {
    typedef Array<u64, SET_SIZE> Set;
    SHARED(Set, known);
    SHARED(bool, is_over);
    const auto is_known = [&](u64 key) {
        u32 slot = home_of(key);
        for (int probes = 1; probes < DIAGONALS && known[slot % SET_SIZE] != key && known[slot % SET_SIZE] != 0; probes++) slot++;
        return known[slot % SET_SIZE] == key;
    };
    const Tiling& tiling = args.tiling;
    const i64 first = (i64)blockIdx.x * (BLOCK * CODED) + threadIdx.x;
    for (int from = 0, to = 1; from < CODED; from = to, to *= 8) {
        sync_block();
        for (int slot = threadIdx.x; slot < SET_SIZE; slot += BLOCK) known[slot] = load_live(args.found + slot);
        if (threadIdx.x == 0) is_over = load_live(args.count) > DIAGONALS;
        sync_block();
        if (is_over) return;
        for (i64 at = first + from * BLOCK; at < smaller(tiling.nnz, first + smaller(to, CODED) * BLOCK); at += BLOCK) {
            const Column column = load_cached(tiling.columns + at), row = load_cached(args.rows + at);
            const i64 before = at - (at > 0);
            if (args.needs_order && (load_cached(tiling.columns + before) > column) & (load_cached(args.rows + before) == row)) {
                atomic_max(args.count, DIAGONALS + 1);
                break;
            }
            const u64 key = (u64)column + tiling.rows - row;
            if (!is_known(key) && !add_diagonal(args, key)) break;
        }
    }
}

// The table holds the distances in ascending order, padded with the last.
KERNEL(code_diagonals, BLOCK) {
    const Tiling& tiling = args.tiling;
    const auto code_at = [&](i64 at) {
        const Column distance = load_streamed(tiling.columns + at) - load_streamed(args.rows + at);
        int code = 0;
#pragma unroll
        for (int stride = DIAGONALS / 2; stride > 0; stride /= 2)
            if (load_cached(tiling.table + code + stride - 1) < distance) code += stride;
        return code;
    };
#pragma unroll 4
    for (i64 byte = thread_in_grid(); byte * args.codes_per_byte < tiling.nnz; byte += threads_in_grid()) {
        const i64 at = byte * args.codes_per_byte;
        ((u8*)tiling.codes)[byte] = code_at(at) | (args.codes_per_byte == 2 && at + 1 < tiling.nnz ? code_at(at + 1) << 4 : 0);
    }
}

// Covers a tile's columns greedily with windows. It counts the tiles for which that succeeds, and then
// the sectors that each reaches: runs of SECTOR columns, whose items of x a cache fetches together.
KERNEL(code_windows, BLOCK) {
    typedef Array<u32, WINDOWS * WINDOW_WIDTH / SECTOR / 32> Bits;
    typedef Array<Bits, BLOCK / WARP> AllBits;
    SHARED(AllBits, all_reached);
    constexpr UnsignedColumn NONE = ~(UnsignedColumn)0;
    constexpr int HELD = RUN * STEPS;

    const Tiling& tiling = args.tiling;
    const i64 index = warp_in_grid();
    if (index >= tiling.tiles) return;
    const Tile tile(tiling, index);
    const int lane = lane_id();

    UnsignedColumn columns[HELD];
#pragma unroll
    for (int i = 0; i < HELD; i++)
        columns[i] = tile.holds(i * WARP + lane) ? load_streamed(tiling.columns + tile.origin + i * WARP + lane) : NONE;

    // Lane w holds window w, so they ascend across the warp.
    UnsignedColumn window = NONE, covered = 0;
    for (int used = 0;; used++) {
        UnsignedColumn least = NONE;
#pragma unroll
        for (int i = 0; i < HELD; i++) least = columns[i] >= covered ? smaller(least, columns[i]) : least;
        least = warp_min(least);
        if (least == NONE) break;
        if (used == WINDOWS) {
            if (lane < WINDOWS) tiling.table[tile.index * WINDOWS + lane] = NO_WINDOW;
            return;
        }
        if (lane == used) window = least;
        covered = least + WINDOW_WIDTH;
    }

    Bits& reached = all_reached[warp_in_block()];
    for (int word = lane; word < sizeof(Bits) / 4; word += WARP) reached[word] = 0;
    sync_warp();
    u32 sectors = 0;
#pragma unroll
    for (int i = 0; i < HELD; i++) {
        int chosen = 0;
#pragma unroll
        for (int stride = WINDOWS / 2; stride > 0; stride /= 2)
            if (from_lane(window, chosen + stride) <= columns[i]) chosen += stride;
        const u16 code = (columns[i] - from_lane(window, chosen)) * WINDOWS + chosen;
        if (!tile.holds(i * WARP + lane)) continue;
        ((u16*)tiling.codes)[tile.origin + i * WARP + lane] = code;
        const u32 sector = code / WINDOWS / SECTOR * WINDOWS + chosen;
        sectors += ~atomic_or(&reached[sector / 32], 1u << sector % 32) >> sector % 32 & 1;
    }
    sectors = warp_sum(sectors);
    if (lane < WINDOWS) tiling.table[tile.index * WINDOWS + lane] = window == NONE ? 0 : window;
    if (lane == 0) atomic_add(args.count, 1), atomic_add(args.count + 1, sectors);
}

// Counts the columns of every SAMPLING-th warp's worth of entries.
KERNEL(count_uses, BLOCK) {
    const Tiling& tiling = args.tiling;
    for (i64 at = warp_in_grid() * (WARP * SAMPLING) + lane_id(); at < tiling.nnz; at += threads_in_grid() * SAMPLING)
        atomic_add(args.uses + (load_streamed(tiling.columns + at) - tiling.base), 1);
}

// Flags the columns that are used more often than the bar, and counts their uses.
KERNEL(flag_hot, BLOCK) {
    u64 uses = 0;
    for (i64 column = thread_in_grid(); column < args.cols; column += threads_in_grid()) {
        const bool is_hot = args.uses[column] > *args.bar;
        args.places[column] = is_hot;
        if (is_hot) uses += args.uses[column];
    }
    uses = warp_sum(uses);
    if (lane_id() == 0 && uses) atomic_add(args.count, uses);
}

// The flags have been scanned.
KERNEL(code_hot, BLOCK) {
    const Tiling& tiling = args.tiling;
    const auto code_of = [&](i64 column) -> u16 {
        const Offset place = load_cached(args.places + column);
        return place == load_cached(args.places + column + 1) ? COLD : place;
    };
    for (i64 column = thread_in_grid(); column < args.cols; column += threads_in_grid())
        if (code_of(column) != COLD) tiling.table[code_of(column)] = column + tiling.base;
#pragma unroll 4
    for (i64 at = thread_in_grid(); at < tiling.nnz; at += threads_in_grid())
        ((u16*)tiling.codes)[at] = code_of(load_streamed(tiling.columns + at) - tiling.base);
}
