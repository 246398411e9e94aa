// What the product's kernels are given, and how they reach x and y in each coding.

struct TileGroup { FIELDS(TileGroup) };
struct Args { FIELDS(Args) };

// What a block keeps in shared memory: items of x, or if the product scatters, sums for y.
struct Held {
    Value* items;
    const Column* table;

    // Lanes often reach places at a regular stride, which would share the memory's banks. So each
    // half of a segment is shuffled in its own way.
    DEVICE Value* sum_at(u32 place) const { return items + (CODING == SHARED_SCATTER ? place ^ place / 16 * 2654435761u >> 28 : place); }

    // With the index base.
    DEVICE UnsignedColumn column_at(u32 place) const {
        return CODING == SHARED_SCATTER ? (UnsignedColumn)load_cached(table + place / SEGMENT) + place % SEGMENT : load_cached(table + place);
    }
};

// This lane's run at `at`. Unless `wide`, it is read item by item and may be cut short.
template <bool wide, class Item> DEVICE Array<Item, RUN> load_run(const Item* array, const Tile& tile, int at) {
    const Item* const from = array + tile.origin + at;
    if (wide && (MARKED || at < tile.to)) return load_aligned<RUN>(from);
    Array<Item, RUN> run = {};
#pragma unroll
    for (int k = 0; k < RUN; k++)
        if (!wide && at + k < tile.to) run[k] = load_streamed(from + k);
    return run;
}

// What a code may refer to, besides its entry's row.
struct Context {
    const Args& args;
    Column window;  // lane w holds window w, modulo WINDOWS
    Held held;
    FrozenTile frozen;
    // By the positions of the entries.
    const Column* columns;
};

// What a lane reads to know the columns of a run, in each coding.
template <int coding> struct Codes;

template <> struct Codes<PLAIN> {
    Array<Column, RUN> columns;

    template <bool wide> DEVICE void load(const Context& in, const Tile& tile, int at) { columns = load_run<wide>(in.columns, tile, at); }
    DEVICE UnsignedColumn column(const Context&, int k, Column, i64) const { return columns[k]; }
    template <bool wide> DEVICE Value fetch(const Context& in, int, UnsignedColumn column) const { return Whole<wide>::load(in.args.x_by_column + column); }
    DEVICE void add(const Context& in, int, UnsignedColumn column, Value term) const { atomic_add(in.args.y + (column - in.args.tiling.base), term); }
};

template <> struct Codes<DIAGONAL> : Codes<PLAIN> {
    u32 bytes;

    template <bool wide> DEVICE void load(const Context& in, const Tile& tile, int at) {
        bytes = bit_cast<u32>(load_run<wide>((const u8*)in.args.tiling.codes, tile, at));
    }
    DEVICE UnsignedColumn column(const Context& in, int k, Column row, i64) const {
        return (UnsignedColumn)row + load_cached(in.args.tiling.table + (bytes >> 8 * k & 255));
    }
};

template <> struct Codes<FEW_DIAGONALS> : Codes<PLAIN> {
    static_assert(RUN == 4, "a run's codes fill 16 bits");
    u32 halves;

    template <bool wide> DEVICE void load(const Context& in, const Tile& tile, int at) {
        halves = (MARKED && wide) || at < tile.to ? load_streamed((const u16*)in.args.tiling.codes + tile.origin / RUN + at / RUN) : 0;
    }
    DEVICE UnsignedColumn column(const Context& in, int k, Column row, i64) const {
        return (UnsignedColumn)row + load_cached(in.args.tiling.table + (halves >> 4 * k & 15));
    }
};

template <> struct Codes<WINDOWED> : Codes<PLAIN> {
    Array<u32, RUN / 2> pairs;

    template <bool wide> DEVICE void load(const Context& in, const Tile& tile, int at) {
        pairs = bit_cast<Array<u32, RUN / 2>>(load_run<wide>((const u16*)in.args.tiling.codes, tile, at));
    }
    DEVICE UnsignedColumn column(const Context& in, int k, Column, i64) const {
        const u32 pair = pairs[k / 2];
        return from_lane(in.window, k % 2 ? pair >> 16 : pair) + (k % 2 ? pair : pair << 16) / (WINDOWS << 16);
    }
};

// Codes that are places among the held items.
struct Places : Codes<WINDOWED> {
    DEVICE u32 place(int k) const { return pairs[k / 2] >> 16 * (k % 2) & 65535; }

    template <bool wide> DEVICE Value fetch(const Context& in, int k, UnsignedColumn column) const {
        return SCATTERS || place(k) == COLD ? Codes<PLAIN>::fetch<wide>(in, k, column) : ((const Whole<true>*)in.held.items)[place(k)].value;
    }
    DEVICE void add(const Context& in, int k, UnsignedColumn column, Value term) const {
        if (place(k) == COLD) Codes<PLAIN>::add(in, k, column, term);
        else atomic_add(in.held.sum_at(place(k)), term);
    }
};

// Many entries are cold, so all columns are streamed.
template <> struct Codes<HOT> : Places {
    template <bool wide> DEVICE void load(const Context& in, const Tile& tile, int at) {
        Codes<PLAIN>::load<wide>(in, tile, at);
        Places::load<wide>(in, tile, at);
    }
    DEVICE UnsignedColumn column(const Context&, int k, Column, i64) const { return columns[k]; }
};

template <> struct Codes<SHARED_SCATTER> : Places {
    DEVICE UnsignedColumn column(const Context& in, int k, Column, i64 position) const {
        return place(k) == COLD ? load_cached(in.args.tiling.columns + position) : GATHERS ? in.held.column_at(place(k)) : 0;
    }
};
