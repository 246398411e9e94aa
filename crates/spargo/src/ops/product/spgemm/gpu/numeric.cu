// The values of a product. Each entry sums its terms in the order of the lists, with no atomics.

struct Args { FIELDS(Args) };

// A complex 1 times an infinity would be NaN.
DEVICE Value times(Value factor, Value value) { return COMPLEX && equals(factor, 1) ? value : factor * value; }

// Sums the tiny rows, and queues the others if that has not been done.
KERNEL(tiny_rows, BLOCK) {
    SHARED(Stage<Column>, columns);
    SHARED(Stage<Value>, sums);
    const i64 row = thread_in_grid();
    const bool exists = row < args.c.rows;
    const List own = exists ? row_of(args.c, row) : List{};
    Merge merge(args.factors, row, exists);
    const bool is_tiny = merge.is_tiny && own.len() <= TINY_TERMS;
    if (args.tasks.counts) args.tasks.queue(row, exists && !is_tiny ? Cut(row_of(args.factors.a, row).len(), own.len()) : Cut(0, 0));
    if (!args.sums) return;

    const Value alpha = args.alpha.get();
    Value factors[LISTS];
#pragma unroll
    for (int k = 0; k < LISTS; k++)
        factors[k] = merge.heads[k] == ENDED ? Value{} : merge.is_d(k) ? args.beta.get() : times(alpha, load_cached(args.a + merge.first + k));

    const auto make = [&](int item, Offset place) {
        const Column column = args.is_masked ? args.c.column_at(place) : merge.least();
        if (args.is_masked) merge.seek(column);
        // All the loads go out before the first is used.
        Value values[LISTS], sum = {};
        bool meets[LISTS];
#pragma unroll
        for (int k = 0; k < LISTS; k++) {
            meets[k] = merge.heads[k] == column;
            values[k] = meets[k] ? load_cached((merge.is_d(k) ? args.d : args.b) + merge.lists[k].from) : Value{};
        }
        merge.pass(column);
#pragma unroll
        for (int k = 0; k < LISTS; k++)
            if (meets[k]) sum = sum + (merge.is_d(k) ? times(factors[k], values[k]) : factors[k] * values[k]);
        columns[threadIdx.x][item] = column, sums[threadIdx.x][item] = sum;
    };
    const auto write = [&](int thread, int item, Offset place) {
        if (args.columns) args.columns[place] = columns[thread][item] + args.c.base;
        args.sums[place] = sums[thread][item];
    };
    in_rounds(is_tiny ? own : List{}, make, write);
}

struct Source {
    Offset from;
    Value factor;
};

// Has a warp `visit(pattern, is_d, entry of A, list)` a task's lists, one for each lane at a time.
template <class Visit> DEVICE void for_lists(const Args& args, const Task& task, Visit visit) {
    const bool clips = args.is_masked || !task.is_whole_row;
    const Column low = clips ? args.c.column_at(task.piece.from) : 0, high = clips ? args.c.column_at(task.piece.to - 1) : 0;
    const bool has_d = args.factors.has_d() && task.slice == task.slices - 1;
    for (i64 first = task.entries.from; first < (i64)task.entries.to + (has_d ? WARP : 0); first += WARP) {
        const bool is_d = first >= task.entries.to;
        Pattern pattern = args.factors.b;
        if (is_d) pattern = args.factors.d;
        const i64 entry = first + lane_id();
        const bool exists = is_d ? lane_id() == 0 : entry < task.entries.to;
        const List list = exists ? row_of(pattern, is_d ? task.row : args.factors.a.column_at(entry)) : List{};
        visit(pattern, is_d, entry, clips ? clipped(pattern, list, low, high) : list);
    }
}

// The columns of a warp's piece, in shared memory.
struct Piece {
    Column columns[PIECE];

    DEVICE void load(const Pattern& c, List piece) {
        sync_warp();
        for (int at = lane_id(); at < piece.len(); at += WARP) columns[at] = c.column_at(piece.from + at);
        sync_warp();
    }

    // The place of each column among the first `len`, or -1. The searches advance in step.
    DEVICE Array<int, STEPS> find(const Array<Column, STEPS>& wanted, int len) const {
        Array<int, STEPS> places = {};
        for (; len > 1; len -= len / 2) {
#pragma unroll
            for (int i = 0; i < STEPS; i++)
                if (columns[places[i] + len / 2] <= wanted[i]) places[i] += len / 2;
        }
#pragma unroll
        for (int i = 0; i < STEPS; i++)
            if (columns[places[i]] != wanted[i]) places[i] = -1;
        return places;
    }
};

typedef Array<Piece, BLOCK / WARP> Pieces;

// Writes a task's sums, or adds them to those of the slices before it.
DEVICE void join(const Args& args, const Task& task, const Value* sums) {
    Value* const to = args.sums + task.piece.from;
    u32* const flag = args.flags + task.flag;
    if (task.slice > 0) wait_for(flag, task.slice);
    for (int at = lane_id(); at < task.piece.len(); at += WARP) to[at] = task.slice > 0 ? to[at] + sums[at] : sums[at];
    sync_warp();
    if (task.slice + 1 < task.slices && lane_id() == 0) store_release(flag, task.slice + 1);
}

// Sums the queued rows. A term's place is searched for in `piece`, or if that is null, was recorded.
DEVICE void sum_tasks(const Args& args, Piece* piece) {
    typedef Array<Array<Value, PIECE>, BLOCK / WARP> Sums;
    SHARED(Sums, all_sums);
    Value* const sums = all_sums[warp_in_block()].at;
    const Value alpha = args.alpha.get();
    args.tasks.each(args.factors, args.c, args.ticket, [&](const Task& task, i64 number) {
        const int len = task.piece.len();
        const u16* recorded = piece ? nullptr : args.places + load_cached(args.starts + number);
        for (int at = lane_id(); at < len; at += WARP) sums[at] = {};
        if (piece) piece->load(args.c, task.piece);

        for_lists(args, task, [&](const Pattern& pattern, bool is_d, i64 entry, List list) {
            const Value* const values = is_d ? args.d : args.b;
            const Value factor = list.len() == 0 ? Value{} : is_d ? args.beta.get() : times(alpha, load_cached(args.a + entry));
            const auto add = [&](int place, Value factor, Value value) { sums[place] = sums[place] + (COMPLEX && is_d ? times(factor, value) : factor * value); };
            // Under a mask, a list may be far longer than the piece, whose columns are then sought in it.
            const bool is_searched = piece && list.len() > SEARCH_RATIO * len;
            const Batch<Source> batch({list.from, factor}, is_searched ? 0 : list.len());

            for (int first = 0; first < batch.terms; first += WARP * STEPS) {
                Batch<Source>::Term terms[STEPS];
                Array<Column, STEPS> columns;
                Array<int, STEPS> places;
                Value loaded[STEPS];
#pragma unroll
                for (int i = 0; i < STEPS; i++) {
                    terms[i] = batch.term(first + i * WARP);
                    loaded[i] = terms[i].exists ? load_cached(values + terms[i].source.from) : Value{};
                    if (piece) columns[i] = terms[i].exists ? pattern.column_at(terms[i].source.from) : -1;
                    else places[i] = terms[i].exists ? load_streamed(recorded + first + i * WARP + lane_id()) : -1;
                }
                if (piece) places = piece->find(columns, len);
                // One list's columns differ, so its terms can be added at once.
#pragma unroll
                for (int i = 0; i < STEPS; i++) {
#pragma unroll 1
                    for (int turn = 0; turn < terms[i].turns; turn++) {
                        if (places[i] >= 0 && terms[i].turn == turn) add(places[i], terms[i].source.factor, loaded[i]);
                        sync_warp();
                    }
                }
            }
            if (!piece) recorded += batch.terms;

            for (Mask waiting = piece ? ballot(is_searched) : 0; waiting; waiting &= waiting - 1) {
                const List its_list = from_lane(list, lowest_bit(waiting));
                const Value its_factor = from_lane(factor, lowest_bit(waiting));
                for (int place = lane_id(); place < len; place += WARP) {
                    const Column column = piece->columns[place];
                    const Offset at = first_where(its_list.from, its_list.to - 1, [&](Offset at) { return pattern.column_at(at) >= column; });
                    if (pattern.column_at(at) == column) add(place, its_factor, load_cached(values + at));
                }
                sync_warp();
            }
        });
        sync_warp();
        join(args, task, sums);
    });
}

KERNEL(search_and_sum, BLOCK) {
    SHARED(Pieces, pieces);
    sum_tasks(args, &pieces[warp_in_block()]);
}

KERNEL(replay, BLOCK) { sum_tasks(args, nullptr); }

// Counts the terms of the queued rows. If there is room for their places, it records those too.
KERNEL(record, BLOCK) {
    SHARED(Pieces, pieces);
    Piece& piece = pieces[warp_in_block()];
    u64 counted = 0;
    args.tasks.each(args.factors, args.c, nullptr, [&](const Task& task, i64 number) {
        u64 terms = 0;
        for_lists(args, task, [&](const Pattern&, bool, i64, List list) { terms += list.len(); });
        terms = warp_sum(terms);
        if (!args.starts) return (void)(counted += terms);

        i64 start = from_lane(lane_id() == 0 ? atomic_add(args.terms, terms) : 0, 0);
        if (lane_id() == 0) args.starts[number] = start;
        piece.load(args.c, task.piece);
        for_lists(args, task, [&](const Pattern& pattern, bool, i64, List list) {
            const Batch<Source> batch({list.from}, list.len());
            for (int first = 0; first < batch.terms; first += WARP * STEPS) {
                Array<Column, STEPS> columns;
#pragma unroll
                for (int i = 0; i < STEPS; i++) {
                    const auto term = batch.term(first + i * WARP);
                    columns[i] = term.exists ? pattern.column_at(term.source.from) : -1;
                }
                const Array<int, STEPS> places = piece.find(columns, task.piece.len());
#pragma unroll
                for (int i = 0; i < STEPS; i++)
                    if (places[i] >= 0) args.places[start + first + i * WARP + lane_id()] = places[i];
            }
            start += batch.terms;
        });
    });
    if (counted > 0 && lane_id() == 0) atomic_add(args.terms, counted);
}
