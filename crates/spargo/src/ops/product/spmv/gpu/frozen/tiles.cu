// Packs and unpacks frozen tiles, a block for each.

struct Args {
    FIELDS(Args)

    DEVICE bool keeps_columns() const {
        return CODING == WINDOWED ? tiling.table[(i64)blockIdx.x * WINDOWS] == NO_WINDOW : CODING == PLAIN || CODING == HOT;
    }

    DEVICE FrozenTile own() const { return FrozenTile::at(bytes, heads[blockIdx.x]); }
};

// Looking values up in a longer table takes more time than streaming them.
constexpr int MAX_TABLE = 128;
typedef Table<4 * BLOCK> TileTable;

// Chooses each tile's kind, and reserves its bytes out of `total`.
KERNEL(measure, BLOCK) {
    SHARED(TileTable, table);
    SHARED(u32, inexact);
    const Tile tile(args.tiling, blockIdx.x);
    const Value* const values = args.values + tile.origin + tile.from;
    const int len = tile.to - tile.from, room = FrozenTile::padded(tile.to);
    if (threadIdx.x == 0) inexact = sizeof(Real) == 4;
    table.collect(values, len, MAX_TABLE);
    int at = threadIdx.x;
    while (at < len && is_same(load_cached(values + at), Narrow::of(load_cached(values + at)).value())) at += BLOCK;
    if (at < len) atomic_or(&inexact, 1);
    sync_block();
    if (threadIdx.x != 0) return;

    const int plain = inexact ? WHOLE : NARROW, tabled = table.len == 1 ? SAME : BYTE;
    const int plain_bytes = room * FrozenTile::item_bytes(plain), tabled_bytes = room * tabled + FrozenTile::padded(table.len * sizeof(Value));
    const bool has_table = table.len > 0 && table.len <= MAX_TABLE && tabled_bytes < plain_bytes;
    const int before = args.keeps_columns() ? room * sizeof(Column) : 0, own = has_table ? tabled_bytes : plain_bytes;
    args.heads[blockIdx.x] = atomic_add(args.totals, before + own) + before + (has_table ? tabled : plain);
    atomic_add(args.totals + 1, own);
}

KERNEL(pack, BLOCK) {
    SHARED(TileTable, table);
    const Tile tile(args.tiling, blockIdx.x);
    const FrozenTile frozen = args.own();
    const Value* const values = args.values + tile.origin + tile.from;
    if (frozen.kind < NARROW) {
        table.collect(values, tile.to - tile.from, MAX_TABLE);
        table.write(values, frozen.table(tile));
    }
    const bool keeps_columns = args.keeps_columns();
#pragma unroll 4
    for (int at = threadIdx.x; at < FrozenTile::padded(tile.to); at += BLOCK) {
        const bool is_held = tile.holds(at);
        const Value value = is_held && frozen.kind >= NARROW ? load_streamed(values + at - tile.from) : Value{};
        const u32 place = is_held && frozen.kind == BYTE ? table.place_of(values, at - tile.from) : 0;
        if (keeps_columns) frozen.columns(tile)[at] = is_held ? load_streamed(args.tiling.columns + tile.origin + at) : 0;
        if (frozen.kind == BYTE) frozen.items[at] = place;
        if (frozen.kind == NARROW) ((Narrow*)frozen.items)[at] = Narrow::of(value);
        if (frozen.kind == WHOLE) Whole<true>::store((Value*)frozen.items + at, value);
    }
}

DEVICE Column decoded_column(const Tiling& tiling, const Tile& tile, i64 position) {
    if (CODING == WINDOWED) {
        const u32 code = ((const u16*)tiling.codes)[position];
        return tiling.table[tile.index * WINDOWS + code % WINDOWS] + code / WINDOWS;
    }
    const u8* const codes = (const u8*)tiling.codes;
    const i64 row = first_where(tile.first_row, tile.first_row + tile.rows, [&](i64 row) { return tiling.start_of(row + 1) > position; });
    return row + tiling.table[CODING == DIAGONAL ? codes[position] : codes[position / 2] >> position % 2 * 4 & 15];
}

// Writes the columns and the values as CSR has them.
KERNEL(unpack, BLOCK) {
    const Tile tile(args.tiling, blockIdx.x);
    const FrozenTile frozen = args.own();
    for (int first = threadIdx.x * RUN; first < tile.to; first += BLOCK * RUN) {
        const Array<Value, RUN> values = frozen.run(tile, first, frozen.places(tile, first));
#pragma unroll
        for (int k = 0; k < RUN; k++) {
            if (!tile.holds(first + k)) continue;
            const i64 position = tile.origin + first + k;
            args.values[position] = values[k];
            ((Column*)args.tiling.columns)[position] = args.keeps_columns() ? frozen.columns(tile)[first + k] : decoded_column(args.tiling, tile, position);
        }
    }
}
