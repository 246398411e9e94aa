// The merge of two patterns, cut into tiles of equal work.
//
// Think of one sequence of items: for each row, A's and B's entries by column, and then the row's
// end. A block takes a tile of it into shared memory, and each thread walks ITEMS of that. Tiles
// and threads find where they start by the same two searches: for the row, then within it.

constexpr int TILE = BLOCK * ITEMS;
// A cut never parts two entries of one column, so a tile may get one item more than this.
constexpr int PITCH = TILE - 1;
static_assert(TILE < 1 << 15 && ITEMS <= 16, "places in a tile take 15 bits, and a thread's steps one word");

// What a step takes. An entry of the sum is IN_A, IN_B or both.
constexpr u32 ROW_END = 0, IN_A = 1, IN_B = 2;

// A place in the sequence: the rows, and A's and B's entries, before it.
template <class Integer> struct Cut {
    Integer row, a, b;
};

// The twin of `Group` in sources.rs.
struct Group {
    u32 masks[2];
    u64 starts[2];
};

struct Merge { FIELDS(Merge) };

// The cut before `item`, or after it if that would part a pair. `start` gives the cut before a
// row; the one after `rows` must exist.
template <class Integer, class Start, class ColumnA, class ColumnB>
DEVICE Cut<Integer> cut_at(Integer item, Integer rows, Start start, ColumnA column_a, ColumnB column_b) {
    const Integer row = first_where<Integer>(0, rows, [&](Integer row) {
        const Cut<Integer> next = start(row + 1);
        return next.row + next.a + next.b > item;
    });
    const Cut<Integer> from = start(row), to = start(row + 1);
    const Integer entries = item - row;
    const Integer a = first_where(larger(from.a, entries - to.b), smaller(to.a, entries - from.b),
                                  [&](Integer a) { return column_a(a) > column_b(entries - 1 - a); });
    const Integer b = entries - a;
    return {row, a, b + (a > from.a && b < to.b && column_a(a - 1) == column_b(b))};
}

// A tile, merged by a whole block.
struct MergedTile {
    // A's columns, B's columns, then for each row the two places where it starts, in 16 bits each.
    typedef Array<Column, TILE + 2> Items;

    Items& items;
    i64 index;
    Cut<i64> origin;
    Cut<int> size;
    Cut<int> own;      // where this thread starts
    u32 kinds;         // what each of its steps takes, in two bits
    int steps;
    Prefix<int> sums;  // the entries of the sum: before this thread, and in the tile

    DEVICE Column column_a(int a) const { return items[a]; }
    DEVICE Column column_b(int b) const { return items[size.a + b]; }
    DEVICE Cut<int> start(int row) const {
        const int both = items[size.a + size.b + row];
        return {row, both & 0xffff, both >> 16};
    }

    DEVICE MergedTile(const Merge& merge, Items& items) : items(items), index(merge.look_back.take_tile()) {
        origin = merge.cuts[index];
        const Cut<i64> end = merge.cuts[index + 1];
        size = {(int)(end.row - origin.row), (int)(end.a - origin.a), (int)(end.b - origin.b)};
        load(merge);
        sync_block();
        walk();
        sums = scan_block(count_bits((kinds | kinds >> 1) & 0x55555555u));
        merge.look_back.publish(index, sums.total);
    }

    DEVICE void load(const Merge& merge) {
        const Column* const a = merge.a.columns + origin.a;
        const Column* const b = merge.b.columns + origin.b - size.a;
        Column columns[ITEMS];
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const int at = i * BLOCK + threadIdx.x;
            columns[i] = at < size.a + size.b ? load_streamed((at < size.a ? a : b) + at) : 0;
        }
#pragma unroll 2
        for (int row = threadIdx.x; row <= size.row + 1; row += BLOCK) {
            int both = row == 0 ? 0 : size.a | size.b << 16;
            if (0 < row && row <= size.row)
                both = (int)(merge.a.start_of(origin.row + row) - origin.a) | (int)(merge.b.start_of(origin.row + row) - origin.b) << 16;
            items[size.a + size.b + row] = both;
        }
#pragma unroll
        for (int i = 0; i < ITEMS; i++) {
            const int at = i * BLOCK + threadIdx.x;
            if (at < size.a + size.b) items[at] = columns[i] - (int)(at < size.a ? merge.a.base : merge.b.base);
        }
    }

    DEVICE void walk() {
        constexpr Column NONE = ~((Column)1 << (8 * sizeof(Column) - 1));
        const int total = size.row + size.a + size.b;
        const int first = smaller<int>(threadIdx.x * ITEMS, total), last = smaller(first + ITEMS, total);
        own = cut_at(first, size.row, [&](int row) { return start(row); }, [&](int a) { return column_a(a); }, [&](int b) { return column_b(b); });
        Cut<int> at = own, end = start(at.row + 1);
        kinds = steps = 0;
#pragma unroll
        for (int step = 0; step < ITEMS; step++) {
            if (at.row + at.a + at.b >= last) continue;
            const Column a = at.a < end.a ? column_a(at.a) : NONE, b = at.b < end.b ? column_b(at.b) : NONE;
            const bool in_a = a <= b && a != NONE, in_b = b <= a && b != NONE;
            kinds |= (in_a * IN_A | in_b * IN_B) << 2 * step;
            at.a += in_a, at.b += in_b, steps = step + 1;
            if (!in_a && !in_b) end = start(++at.row + 1);
        }
    }

    // Calls visit(kind, cut, entry) for this thread's steps, with the cut and the sum's entries before each.
    template <class Visit> DEVICE void replay(Visit visit) const {
        Cut<int> at = own;
        int entry = sums.before;
#pragma unroll
        for (int step = 0; step < ITEMS; step++) {
            const u32 kind = kinds >> 2 * step & 3;
            if (step < steps) visit(kind, at, entry);
            at.row += kind == ROW_END, at.a += kind & IN_A, at.b += kind / IN_B, entry += kind != ROW_END;
        }
    }

    // Where an entry of the sum comes from.
    struct Source {
        u32 a : 15, b : 15, kind : 2;
    };
    typedef Array<Source, TILE> Sources;

    // Lists the entries, so that the block can write them in order.
    DEVICE void list(Sources& sources) const {
        replay([&](u32 kind, Cut<int> at, int entry) {
            if (kind != ROW_END) sources[entry] = {(u32)at.a, (u32)at.b, kind};
        });
        sync_block();
    }

    DEVICE Column column_of(Source source) const { return items[source.kind & IN_A ? source.a : size.a + source.b]; }
};
