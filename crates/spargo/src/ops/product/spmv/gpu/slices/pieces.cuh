// Which entries of its panel each piece has. Neighbouring pieces take neighbouring entries in turn.

struct Piece {
    u32 start : 15, stride : 12, length : 5;

    DEVICE u32 position(int step) const { return start + step * stride; }
};

// It lives in shared memory.
struct Pieces {
    Piece at[MAX_PIECES];
    u16 ends[MAX_PIECES];  // of each row

    // By the whole block. It gives their number, and ends with a barrier.
    DEVICE int deal(const Pattern& a, const Panel& panel) {
        const auto start_of = [&](int row) -> u32 {
            return row < panel.rows ? larger<i64>(a.start_of((i64)panel.first_row + row) - panel.first_entry, 0) : panel.entries;
        };
        const auto pieces_of = [&](int row) -> u32 { return larger<u32>((start_of(row + 1) - start_of(row) + PIECE - 1) / PIECE, 1); };
        const int first = threadIdx.x * ITEMS, end = smaller<int>(first + ITEMS, panel.rows);
        u32 own = 0;
        for (int row = first; row < end; row++) own += pieces_of(row);
        auto [next, count] = scan_block(own);
        for (int row = first; row < end; row++) {
            const u32 start = start_of(row), length = start_of(row + 1) - start, pieces = pieces_of(row);
            for (u32 k = 0; k < pieces; k++) at[next++] = {start + k, pieces, (length + pieces - 1 - k) / pieces};
            ends[row] = next;
        }
        sync_block();
        return count;
    }
};
