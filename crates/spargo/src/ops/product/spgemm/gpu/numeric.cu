// The values of a product, where no plan says where its terms go. If MASKED, C's pattern may be another
// than the product's.

struct Args { FIELDS(Args) };

// Sums a row that is tiny, and queues any other.
template <int N> DEVICE void sum_if_tiny(const Args& args, Merged merged, Stage<Column>& columns, Stage<Value>& sums) {
    const Values& values = args.values;
    const i64 row = thread_in_grid();
    const List own = row < args.c.rows ? row_of(args.c, row) : List{};
    Merge<N> merge(args.factors, row, merged);
    const bool is_tiny = merge.is_tiny && own.len() <= TINY_TERMS;
    args.tasks.queue(row, row < args.c.rows && !is_tiny ? Cut(row_of(args.factors.a, row).len(), own.len()) : Cut(0, 0));

    const Value alpha = values.alpha.get();
    Value factors[N];
#pragma unroll
    for (int k = 0; k < N; k++) factors[k] = merge.heads[k] == ENDED || merge.is_d(k) ? Value{} : load_cached(values.a + merge.first + k);
#pragma unroll
    for (int k = 0; k < N; k++) factors[k] = merge.is_d(k) ? values.beta.get() : times(alpha, factors[k]);

    const auto make = [&](int item, Offset place) {
        const Head head = MASKED ? merge.head_of(args.c.column_at(place)) : merge.least();
        if (MASKED) merge.seek(head);
        // All the loads go out before the first is used.
        Value loaded[N], sum = {};
        bool meets[N];
#pragma unroll
        for (int k = 0; k < N; k++) {
            meets[k] = merge.heads[k] == head;
            loaded[k] = meets[k] ? load_cached((merge.is_d(k) ? values.d : values.b) + merge.lists[k].from) : Value{};
        }
        merge.pass(head);
#pragma unroll
        for (int k = 0; k < N; k++)
            if (meets[k]) sum = merge.is_d(k) ? plus_scaled(sum, factors[k], loaded[k]) : fused(sum, factors[k], loaded[k]);
        columns[threadIdx.x][item] = merge.column_of(head), sums[threadIdx.x][item] = sum;
    };
    const auto write = [&](int thread, int item, Offset place) {
        if (!MASKED) args.columns[place] = columns[thread][item] + args.c.base;
        values.c[place] = sums[thread][item];
    };
    in_rounds(is_tiny ? own : List{}, make, write);
}

KERNEL(tiny_rows, BLOCK) {
    SHARED(Stage<Column>, columns);
    SHARED(Stage<Value>, sums);
    const Merged merged(args.factors, thread_in_grid());
    merged.are_all_few(args.factors) ? sum_if_tiny<FEW_LISTS>(args, merged, columns, sums) : sum_if_tiny<LISTS>(args, merged, columns, sums);
}

// Adds a list for each lane to the piece's `len` sums. They are B's or D's, with these values.
DEVICE void add_lists(const Columns& columns, Sums& sums, int len, const Pattern& pattern, const Value* values, List list, Value factor, bool is_d) {
    const auto add = [&](int place, Value factor, Value value) { sums.at[place] = is_d ? plus_scaled(sums.at[place], factor, value) : fused(sums.at[place], factor, value); };
    // Under a mask, a list may be far longer than the piece, whose columns are then sought in it.
    const bool is_searched = MASKED && list.len() > SEARCH_RATIO * len;
    const Batch<Source> batch({list.from, factor}, is_searched ? 0 : list.len());

    for (int first = 0; first < batch.terms; first += WARP * STEPS) {
        Batch<Source>::Term terms[STEPS];
        Array<Column, STEPS> wanted;
        Value loaded[STEPS];
#pragma unroll
        for (int i = 0; i < STEPS; i++) {
            terms[i] = batch.term(first + i * WARP);
            loaded[i] = terms[i].exists ? load_cached(values + terms[i].source.from) : Value{};
            wanted[i] = terms[i].exists ? pattern.column_at(terms[i].source.from) : -1;
        }
        const Array<int, STEPS> places = columns.find(wanted, {}, len);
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

    for (Mask waiting = MASKED ? ballot(is_searched) : 0; waiting; waiting &= waiting - 1) {
        const List its_list = from_lane(list, lowest_bit(waiting));
        const Value its_factor = from_lane(factor, lowest_bit(waiting));
        for (int place = lane_id(); place < len; place += WARP) {
            const Column column = columns.at[place];
            const Offset at = first_where(its_list.from, its_list.to - 1, [&](Offset at) { return pattern.column_at(at) >= column; });
            if (pattern.column_at(at) == column) add(place, its_factor, load_cached(values + at));
        }
        sync_warp();
    }
}

// Sums the queued rows. Each term's place is searched for among the piece's columns.
KERNEL(search_and_sum, BLOCK) {
    SHARED(ForEachWarp<Columns>, all_columns);
    SHARED(ForEachWarp<Sums>, all_sums);
    Columns& columns = all_columns[warp_in_block()];
    Sums& sums = all_sums[warp_in_block()];
    const Values& values = args.values;
    const Value alpha = values.alpha.get();
    args.tasks.each(args.factors, args.c, args.turns.ticket, [&](const Task& task, i64) {
        const int len = task.piece.len();
        const bool clips = MASKED || !task.is_whole_row, has_d = args.factors.has_d() && task.slice.is_last();
        sums.clear(len);
        columns.load(args.c, task.piece);
        for (i64 first = task.entries.from; first < (i64)task.entries.to + (has_d ? WARP : 0); first += WARP) {
            const bool is_d = first >= task.entries.to;
            Pattern pattern = args.factors.b;
            if (is_d) pattern = args.factors.d;
            const i64 entry = first + lane_id();
            const bool exists = is_d ? lane_id() == 0 : entry < task.entries.to;
            List list = exists ? row_of(pattern, is_d ? task.row : args.factors.a.column_at(entry)) : List{};
            if (clips) list = clipped(pattern, list, columns.at[0], columns.at[len - 1]);
            const Value factor = list.len() == 0 ? Value{} : is_d ? values.beta.get() : times(alpha, load_cached(values.a + entry));
            add_lists(columns, sums, len, pattern, is_d ? values.d : values.b, list, factor, is_d);
        }
        sums.join(values.c + task.piece.from, len, task.slice, args.turns.flags);
    });
}
