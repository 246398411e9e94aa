// B with each row's columns gathered into words, which makes most matrices' lists several times shorter.

struct Packed {
    FIELDS(Packed)

    // Its columns are the words.
    DEVICE Pattern pattern() const { return {offsets, words}; }

    // Packs a tile of B's entries. A word starts wherever a row or a tile does, too. The last tile is
    // never full, so the end of the last row falls inside it.
    DEVICE void pack(const Pattern& b, LookBack look_back) const {
        constexpr int TILE = BLOCK * PACKED_ITEMS, GROUPS = TILE / 32;
        typedef Array<u32, GROUPS> Groups;
        SHARED(Groups, starts);
        SHARED(Groups, starts_before);
        if (threadIdx.x < GROUPS) starts[threadIdx.x] = 0;
        const i64 tile = look_back.take_tile(), first = tile * TILE;
        const int len = smaller<i64>(TILE, b.nnz - first);
        const i64 first_row = warp_first_where(0, b.rows, [&](i64 row) { return b.start_of(row) >= first; });
        const auto starts_here = [&](i64 row) { return row <= b.rows && b.start_of(row) < first + TILE; };

        for (i64 row = first_row + threadIdx.x; starts_here(row); row += BLOCK) {
            const int at = b.start_of(row) - first;
            atomic_or(&starts[at / 32], 1u << at % 32);
        }
#pragma unroll
        for (int i = 0; i < PACKED_ITEMS; i++) {
            const int at = i * BLOCK + threadIdx.x;
            const bool is_new = at < len && (at == 0 || b.column_at(first + at) / 32 != b.column_at(first + at - 1) / 32);
            const u32 group = ballot(is_new) >> lane_id();
            if (at % 32 == 0) atomic_or(&starts[at / 32], group);
        }
        sync_block();
        const Prefix<int> prefix = scan_block(threadIdx.x < GROUPS ? count_bits(starts[threadIdx.x]) : 0);
        if (threadIdx.x < GROUPS) starts_before[threadIdx.x] = prefix.before;
        look_back.publish(tile, prefix.total);
        const i64 origin = look_back.sum_before(tile, prefix.total);

        const auto is_start = [&](int at) { return starts[at / 32] >> at % 32 & 1; };
        const auto place_of = [&](int at) { return origin + starts_before[at / 32] + count_bits(starts[at / 32] & ((1u << at % 32) - 1)); };
        for (i64 row = first_row + threadIdx.x; starts_here(row); row += BLOCK) offsets[row] = place_of(b.start_of(row) - first);
        for (int at = threadIdx.x; at < len; at += BLOCK) {
            if (!is_start(at)) continue;
            u32 own = bit_of(b.column_at(first + at));
            for (int next = at + 1; next < len && !is_start(next); next++) own |= bit_of(b.column_at(first + next));
            words[place_of(at)] = b.column_at(first + at) / 32;
            bits[place_of(at)] = own;
        }
    }
};
