// to = from + beta * to, where one matrix's lines cross the other's. A tile passes through shared
// memory, so that both its reads and its writes run along lines.

struct Args { FIELDS(Args) };

constexpr int TILE = 1 << TILE_BITS, ITEMS = TILE / BLOCK;

// A gap after every 32 items puts a tile's crossing lines in different banks.
DEVICE int padded(int at) { return at + at / 32; }

KERNEL(copy_layout, BLOCK) {
    typedef Array<Value, TILE + TILE / 32> Tile;
    SHARED(Tile, tile);
    const int along = args.length_bits, across = TILE_BITS - along;
    const u32 tiles_along = (args.length + (1 << along) - 1) >> along;
    const i64 first_line = (i64)(blockIdx.x / tiles_along) << across, first = (i64)(blockIdx.x % tiles_along) << along;
    const int lines = smaller<i64>(args.lines - first_line, TILE), length = smaller<i64>(args.length - first, TILE);
    const Value* const from = args.from + first_line * args.from_leading + first;
    Value* const to = args.to + first * args.to_leading + first_line;

    Value items[ITEMS] = {};
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const int at = k * BLOCK + threadIdx.x, line = at >> along, place = at & ((1 << along) - 1);
        if (line < lines && place < length) items[k] = load_streamed(from + line * args.from_leading + place);
    }
#pragma unroll
    for (int k = 0; k < ITEMS; k++) tile[padded(k * BLOCK + threadIdx.x)] = conjugate_if(args.conjugate, items[k]);
    sync_block();

    const Value beta = args.beta.get();
#pragma unroll
    for (int k = 0; k < ITEMS; k++) {
        const int at = k * BLOCK + threadIdx.x, place = at >> across, line = at & ((1 << across) - 1);
        if (line >= lines || place >= length) continue;
        Value* const target = to + place * args.to_leading + line;
        const Value item = tile[padded((line << along) + place)];
        *target = equals(beta, 0) ? item : item + scaled(beta, target);
    }
}
