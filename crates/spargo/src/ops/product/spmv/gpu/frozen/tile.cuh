// What a frozen matrix keeps for each tile: its columns, unless codes stand for them; an item for each
// value; and a table of its distinct values. Places count from the tile's origin, and those that it
// does not hold are zero.

// An item is nothing, since the tile has one value; a place in the table; or the value itself.
constexpr int SAME = 0, BYTE = 1, NARROW = 2, WHOLE = 3;

struct FrozenTile {
    static constexpr int ALIGNMENT = 16;
    static_assert(RUN == 4, "a run's places fill a word");

    u8* items;
    int kind;

    // A head is where a tile's items start, plus their kind.
    DEVICE static FrozenTile at(u8* bytes, u64 head) { return {bytes + head / ALIGNMENT * ALIGNMENT, (int)(head % ALIGNMENT)}; }

    DEVICE static int padded(int count) { return (count + ALIGNMENT - 1) & -ALIGNMENT; }
    DEVICE static int item_bytes(int kind) { return kind == WHOLE ? sizeof(Value) : kind == NARROW ? sizeof(Narrow) : kind; }

    DEVICE Column* columns(const Tile& tile) const { return (Column*)items - padded(tile.to); }
    DEVICE Value* table(const Tile& tile) const { return (Value*)(items + padded(tile.to) * kind); }

    // The places in the table of the run at `at`.
    DEVICE u32 places(const Tile& tile, int at) const { return kind == BYTE && at < tile.to ? load_streamed((const u32*)(items + at)) : 0; }

    // The values of the run at `at`, which has these places.
    DEVICE Array<Value, RUN> run(const Tile& tile, int at, u32 places) const {
        Array<Value, RUN> values = {};
        if (kind == WHOLE) {
            if (at < tile.to) values = load_aligned<RUN>((const Value*)items + at);
        } else if (sizeof(Real) == 8 && kind == NARROW) {
            const auto narrow = at < tile.to ? load_aligned<RUN>((const Narrow*)items + at) : Array<Narrow, RUN>{};
#pragma unroll
            for (int k = 0; k < RUN; k++) values[k] = narrow[k].value();
        } else if (kind == SAME) {
            const Value only = Whole<true>::load((const Value*)items);
#pragma unroll
            for (int k = 0; k < RUN; k++) values[k] = only;
        } else {
#pragma unroll
            for (int k = 0; k < RUN; k++) values[k] = Whole<true>::load(table(tile) + (places >> 8 * k & 255));
        }
        return values;
    }
};
