// The pattern of a product. A thread, a warp and a block try a row in turn, and each queues for the
// next what is too much for it. Every kernel counts a row's columns, or writes them if there is an array.

struct Queue {
    FIELDS(Queue)

    // Takes over the row at `index` of another queue. A later launch finds it gone from there.
    DEVICE void take(const Queue& from, i64 index) const {
        rows[atomic_add(len, 1)] = from.rows[index];
        from.rows[index] = -1;
    }
};

struct Args {
    FIELDS(Args)

    DEVICE Output output() const { return {columns, (Column)base}; }
    DEVICE Offset place_of(i64 row) const { return columns ? offsets[row] - base : 0; }

    // One thread reports each row's count.
    DEVICE void counted(i64 row, Offset count) const {
        if (!columns) offsets[row] = count;
    }
};

// Queues a row that is not tiny. With offsets, it counts one that is.
template <int N> DEVICE void sift_row(const Args& args, Merged merged) {
    const i64 row = thread_in_grid();
    Merge<N> merge(args.factors, row, merged);
    const bool is_queued = row < args.factors.a.rows && !merge.is_tiny;
    const i64 index = reserve(args.for_warps.len, is_queued);
    if (is_queued) args.for_warps.rows[index] = row;
    if (!merge.is_tiny || !args.offsets) return;
    int count = 0;
    for (Head head = merge.least(); head != ENDED; head = merge.least()) merge.pass(head), count++;
    args.counted(row, count);
}

KERNEL(sift_rows, BLOCK) {
    const Merged merged(args.factors, thread_in_grid());
    merged.are_all_few(args.factors) ? sift_row<FEW_LISTS>(args, merged) : sift_row<LISTS>(args, merged);
}

template <int N> DEVICE void write_if_tiny(const Args& args, Merged merged, Stage<Column>& stage) {
    const i64 row = thread_in_grid();
    Merge<N> merge(args.factors, row, merged);
    const auto make = [&](int item, Offset) {
        const Head head = merge.least();
        merge.pass(head);
        stage[threadIdx.x][item] = merge.column_of(head);
    };
    const auto write = [&](int thread, int item, Offset place) { args.columns[place] = stage[thread][item] + args.base; };
    in_rounds(merge.is_tiny ? List{args.place_of(row), args.place_of(row + 1)} : List{}, make, write);
}

KERNEL(write_tiny_rows, BLOCK) {
    SHARED(Stage<Column>, stage);
    const Merged merged(args.factors, thread_in_grid());
    merged.are_all_few(args.factors) ? write_if_tiny<FEW_LISTS>(args, merged, stage) : write_if_tiny<LISTS>(args, merged, stage);
}

KERNEL(pack, BLOCK) {
    if (load_cached(args.for_warps.len) > 0) args.packed.pack(args.factors.b, args.look_back);
}

struct Source {
    Offset from;
};

// The words from `low` to `high`.
struct Window {
    Word low, high;
};

// Has a team `add(word, bits)` each of a row's words, or each in a window. A warp gives up when `add`
// does, or at a batch of more than `most` words, and then this is false.
template <int THREADS, class Add> DEVICE bool add_words(const Args& args, i64 row, const Window* window, Offset most, Add add) {
    const Pattern packed = args.packed.pattern();
    const List entries = row_of(args.factors.a, row);
    // The warps take turns at the batches, or if those are few, at the steps of each.
    const bool shares_steps = entries.len() < THREADS;
    const int own = Team<THREADS>::member() - lane_id();
    bool fits = true;
    for (i64 first = (i64)entries.from + (shares_steps ? 0 : own); first < entries.to; first += shares_steps ? WARP : THREADS) {
        List list = first + lane_id() < entries.to ? row_of(packed, args.factors.a.column_at(first + lane_id())) : List{};
        if (window) list = clipped(packed, list, window->low, window->high);
        const Batch<Source> batch({list.from}, list.len());
        if (batch.terms > most) return false;
        const int stride = shares_steps ? THREADS : WARP;
        for (i64 step = shares_steps ? own : 0; step < batch.terms; step += stride * STEPS) {
            Word words[STEPS];
            u32 bits[STEPS];
#pragma unroll
            for (int i = 0; i < STEPS; i++) {
                const auto term = batch.term(step + i * stride);
                words[i] = term.exists ? packed.column_at(term.source.from) : 0;
                bits[i] = term.exists ? load_cached(args.packed.bits + term.source.from) : 0;
            }
#pragma unroll
            for (int i = 0; i < STEPS; i++)
                if (bits[i] && fits) fits = add(words[i], bits[i]);
            if (ballot(!fits)) return false;
        }
    }
    List list = args.factors.row_of_d(row);
    if (window) list = clipped(args.factors.d, list, window->low * 32, window->high * 32 + 31);
    if (list.len() > most) return false;
    for (i64 at = (i64)list.from + Team<THREADS>::member(); at < list.to && fits; at += THREADS) {
        const Column column = args.factors.d.column_at(at);
        fits = add(column / 32, bit_of(column));
    }
    return !ballot(!fits);
}

KERNEL(hash_rows, BLOCK) {
    typedef Array<Table<WARP, WARP_SLOTS>, BLOCK / WARP> Tables;
    SHARED(Tables, tables);
    auto& table = tables[warp_in_block()];
    const i64 len = load_cached(args.for_warps.len), first = warp_in_grid();
    if (first < len) table.clear();
    for (i64 index = first; index < len; index += warps_in_grid()) {
        const i64 row = args.for_warps.rows[index];
        if (row < 0) continue;
        const auto insert = [&](Word word, u32 bits) { return table.insert(word, bits); };
        const bool fits = row_of(args.factors.a, row).len() <= WARP_LISTS && add_words<WARP>(args, row, nullptr, WARP_WORDS, insert);
        sync_warp();
        if (fits) {
            const u32 count = table.drain(args.output(), args.place_of(row));
            if (lane_id() == 0) args.counted(row, count);
        } else {
            if (lane_id() == 0) args.for_blocks.take(args.for_warps, index);
            table.clear();
        }
    }
}

// The window that holds all of a row's words, and their number with repeats.
struct Survey {
    Window window;
    u64 words;
};

DEVICE Survey operator+(Survey a, Survey b) {
    return {{smaller(a.window.low, b.window.low), larger(a.window.high, b.window.high)}, a.words + b.words};
}

DEVICE Survey survey_row(const Args& args, i64 row) {
    typedef Array<Survey, BLOCK / WARP> Surveys;
    SHARED(Surveys, of_warps);
    Survey own = {{~(Word)0, 0}, 0};
    const auto note = [&](const Pattern& pattern, List list, int columns_a_word) {
        if (list.len() == 0) return;
        const Word low = pattern.column_at(list.from), high = pattern.column_at(list.to - 1);
        own = own + Survey{{low / columns_a_word, high / columns_a_word}, (u64)list.len()};
    };
    const Pattern packed = args.packed.pattern();
    const List entries = row_of(args.factors.a, row);
    for (i64 at = (i64)entries.from + threadIdx.x; at < entries.to; at += BLOCK) note(packed, row_of(packed, args.factors.a.column_at(at)), 1);
    if (threadIdx.x == 0) note(args.factors.d, args.factors.row_of_d(row), 32);
    own = warp_sum(own);
    sync_block();
    if (lane_id() == 0) of_warps[threadIdx.x / WARP] = own;
    sync_block();
    own = of_warps[0];
    for (int warp = 1; warp < BLOCK / WARP; warp++) own = own + of_warps[warp];
    return own;
}

constexpr Offset UNLIMITED = (Offset)(~0ull >> (65 - 8 * sizeof(Offset)));

// The block takes a row in a bitmap of zeros that covers its window.
DEVICE Offset by_bitmap(const Args& args, i64 row, Window window, u32* bitmap) {
    add_words<BLOCK>(args, row, nullptr, UNLIMITED, [&](Word word, u32 bits) { return atomic_or(bitmap + (word - window.low), bits), true; });
    sync_block();
    return drain_bitmap(bitmap, window.low, window.high, args.output(), args.place_of(row));
}

typedef Table<BLOCK, BLOCK_SLOTS> BlockTable;

// The block takes a row in its table, through a window that narrows whenever the words do not fit.
DEVICE Offset by_windows(const Args& args, i64 row, Window whole, BlockTable& table) {
    Offset count = 0;
    for (Word low = whole.low, width = whole.high - low + 1; low <= whole.high;) {
        const Window window = {low, smaller<Word>(whole.high, low + width - 1)};
        add_words<BLOCK>(args, row, &window, UNLIMITED, [&](Word word, u32 bits) { return table.insert(word, bits); });
        sync_block();
        const u32 words = table.len;
        width = window.high - low + 1;
        if (words > BlockTable::ROOM) {
            table.clear();
            width /= 2;
            continue;
        }
        count += table.drain(args.output(), args.place_of(row) + count);
        low = window.high + 1;
        if (words < BlockTable::ROOM / 2) width *= 2;
    }
    return count;
}

KERNEL(long_rows, BLOCK) {
    SHARED(BlockTable, table);
    const i64 len = load_cached(args.for_blocks.len);
    if (blockIdx.x < len) table.clear();
    for (i64 index = blockIdx.x; index < len; index += gridDim.x) {
        const i64 row = args.for_blocks.rows[index];
        if (row < 0) continue;
        const Survey survey = survey_row(args, row);
        const Word width = survey.window.high - survey.window.low + 1;
        Offset count = 0;
        if (survey.words == 0) {
        } else if (width <= BLOCK_SLOTS) {
            count = by_bitmap(args, row, survey.window, table.bits);
        } else if (args.bitmaps && survey.words > 2 * BlockTable::ROOM && survey.words > width / HUB_SPREAD) {
            if (threadIdx.x == 0) args.hubs.take(args.for_blocks, index);
        } else {
            count = by_windows(args, row, survey.window, table);
        }
        if (threadIdx.x == 0) args.counted(row, count);
    }
}

// Windows would each visit all of a hub's lists. So these blocks have a bitmap of all the columns.
KERNEL(hubs, BLOCK) {
    u32* const bitmap = args.bitmaps + blockIdx.x * args.bitmap_words;
    for (i64 index = blockIdx.x; index < (i64)load_cached(args.hubs.len); index += gridDim.x) {
        const i64 row = args.hubs.rows[index];
        const Window window = survey_row(args, row).window;
        for (Word word = threadIdx.x; word <= window.high - window.low; word += BLOCK) bitmap[word] = 0;
        sync_block();
        const Offset count = by_bitmap(args, row, window, bitmap);
        if (threadIdx.x == 0) args.counted(row, count);
    }
}
