// How the rows that are not tiny are shared among warps.
//
// A task is one piece of a row of C, which fits shared memory, with one slice of the row's lists. Most
// rows are a single task. A long one has several pieces, which are independent. A row with very many
// lists has several slices too, whose sums are joined in their order. They take turns by a flag for
// each piece, and a row may use one flag for each FLAG_SPACING of its lists.

// Slices are added only until a row has this many tasks.
constexpr int MOST_TASKS = 4096;

struct Cut {
    i64 pieces;
    int slices;

    DEVICE Cut(Offset lists, Offset entries) : pieces(((i64)entries + PIECE - 1) / PIECE), slices(1) {
        if (pieces == 0 || pieces > smaller<i64>(lists / FLAG_SPACING, MOST_TASKS)) return;
        slices = larger<i64>(1, smaller<i64>(smaller<i64>(lists / SLICE, MOST_SLICES), MOST_TASKS / (int)pieces));
    }

    DEVICE i64 tasks() const { return pieces * slices; }
};

// Which of a piece's slices a task has, and the flag by which they take turns.
struct Slice {
    u32 flag;
    u16 number, count;

    DEVICE bool is_last() const { return number + 1 == count; }
};

struct Task {
    i64 row;
    // The entries of A whose lists it sums, and the entries of C that it sums them for.
    List entries, piece;
    bool is_whole_row;
    Slice slice;

    DEVICE Task(const Factors& factors, const Pattern& c, i64 row, bool is_cut, i64 number)
        : row(row), entries(row_of(factors.a, row)), piece(row_of(c, row)), is_whole_row(true), slice{0, 0, 1} {
        if (!is_cut) return;
        const Cut cut(entries.len(), piece.len());
        const auto share = [](List whole, i64 part, i64 parts) {
            const i64 each = whole.len() / parts, rest = whole.len() % parts;
            const Offset from = whole.from + part * each + smaller(part, rest);
            return List{from, (Offset)(from + each + (part < rest))};
        };
        is_whole_row = cut.pieces == 1;
        slice = {(u32)(entries.from / FLAG_SPACING + number / cut.slices), (u16)(number % cut.slices), (u16)cut.slices};
        entries = share(entries, slice.number, slice.count), piece = share(piece, number / cut.slices, cut.pieces);
    }
};

// The tasks of the rows that are cut come first, and then the other rows.
struct Tasks {
    FIELDS(Tasks)

    // One word counts the cut rows, from this bit on, and their tasks. So both ascend together.
    static constexpr u64 CUT_ROW = 1ull << TASK_BITS;

    // Every lane calls, and one with nothing to queue gives a cut with no tasks.
    DEVICE void queue(i64 row, Cut cut) const {
        const i64 index = reserve(counts, cut.tasks() == 1);
        if (cut.tasks() == 1) rows[index] = row;
        if (cut.tasks() <= 1) return;
        const u64 before = atomic_add(counts + 1, CUT_ROW + cut.tasks());
        cut_rows_end[-1 - (i64)(before / CUT_ROW)] = row;
        first_tasks[before / CUT_ROW] = before % CUT_ROW;
    }

    // Has a warp `visit(task, its number)` each of its share. With a `ticket`, those of cut rows are
    // taken in order, so a slice waits only for one that has started.
    template <class Visit> DEVICE void each(const Factors& factors, const Pattern& c, u64* ticket, Visit visit) const {
        const i64 cut_rows = load_cached(counts + 1) / CUT_ROW, cut = load_cached(counts + 1) % CUT_ROW;
        const i64 total = cut + load_cached(counts);
        bool has_tickets = ticket && cut > 0;
        for (i64 next = warp_in_grid() + (has_tickets ? cut : 0);;) {
            i64 number = has_tickets ? from_lane(lane_id() == 0 ? atomic_add(ticket, 1) : 0, 0) : 0;
            has_tickets = has_tickets && number < cut;
            if (!has_tickets) number = next, next += warps_in_grid();
            if (number >= total) return;
            i64 row, first = number;
            if (number < cut) {
                const i64 index = warp_first_where(0, cut_rows, [&](i64 at) { return load_cached(first_tasks + at) > number; }) - 1;
                row = load_cached(cut_rows_end - 1 - index), first = load_cached(first_tasks + index);
            } else {
                row = load_cached(rows + (number - cut));
            }
            visit(Task(factors, c, row, number < cut, number - first), number);
        }
    }
};
