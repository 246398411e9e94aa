// A plan records where each term of a product goes, and a run replays that.
//
// Short neighbouring rows share a task, so a replay knows nothing of rows: it has a run of lists, and a
// piece of C. A term's code is its place in the piece, and above that its turn: how many lower lanes of
// its step have the same place.

// Rows share a task while they have no more lists than this.
constexpr int JOINED_LISTS = 256;
// The terms that a lane of a replay loads before it uses the first.
constexpr int REPLAY_STEPS = 2;
constexpr int REPLAY_BLOCKS = 12;
constexpr int PLACE_BITS = 10;
static_assert(PIECE <= 1 << PLACE_BITS && WARP <= 65536 >> PLACE_BITS, "a code has 16 bits");

// An entry of A, and the part of its list that falls in a piece.
struct Part {
    Offset entry;
    List list;
};

// A task, as a replay needs it.
struct Job {
    u64 first_code;
    // If it is clipped, its lists are recorded parts, none of which is empty. Else they are those of a run of A's entries.
    u64 first_list : 63, is_clipped : 1;
    Slice slice;
    Offset lists;
    List piece;
    // The entries of D that it adds last.
    List addend;
};
static_assert(sizeof(Job) == JOB_BYTES, "the host allocates these");

struct Args {
    FIELDS(Args)

    DEVICE Part whole_list(i64 entry) const { return {(Offset)entry, row_of(factors.b, factors.a.column_at(entry))}; }

    DEVICE Part list_of(const Job& job, i64 index) const {
        return index >= job.lists ? Part{} : job.is_clipped ? parts[job.first_list + index] : whole_list(job.first_list + index);
    }

    // Has a warp `visit(task, its number, its rows)` its share of the tasks.
    template <class Visit> DEVICE void each_task(Visit visit) const {
        tasks.each(factors, c, nullptr, [&](Task task, i64 number) {
            const int rows = spans[task.row];
            if (rows > 1) task.entries.to = factors.a.start_of(task.row + rows), task.piece.to = c.start_of(task.row + rows);
            visit(task, number, rows);
        });
    }

    // Has a warp `visit` the part of each of a task's lists that it sums, one for each lane at a time.
    template <class Visit> DEVICE void each_part(const Task& task, Visit visit) const {
        for (i64 first = task.entries.from; first < task.entries.to; first += WARP) {
            const Part part = first + lane_id() < task.entries.to ? whole_list(first + lane_id()) : Part{};
            visit(Part{part.entry, within(task, factors.b, part.list)});
        }
    }

    DEVICE List within(const Task& task, const Pattern& pattern, List list) const {
        return task.is_whole_row ? list : clipped(pattern, list, c.column_at(task.piece.from), c.column_at(task.piece.to - 1));
    }
};

// A warp takes a row for each lane, and joins as many neighbours in each task as fit.
KERNEL(queue_rows, BLOCK) {
    const i64 row = thread_in_grid();
    const bool exists = row < args.c.rows;
    const List entries = exists ? row_of(args.factors.a, row) : List{}, own = exists ? row_of(args.c, row) : List{};
    int span = 0;
    for (int first = 0; first < WARP;) {
        const Offset lists = entries.to - from_lane(entries.from, first), len = own.to - from_lane(own.from, first);
        const Mask misfits = ballot(!exists || lists > JOINED_LISTS || len > PIECE) >> first;
        const int rows = larger(1, misfits ? lowest_bit(misfits) : WARP - first);
        if (lane_id() == first) span = rows;
        first += rows;
    }
    const Offset end = from_lane(own.to, lane_id() + larger(span, 1) - 1);
    args.tasks.queue(row, Cut(span == 1 ? entries.len() : 1, span > 0 ? end - own.from : 0));
    if (exists) args.spans[row] = span;
}

// Writes the jobs, and reserves their codes and parts out of the two `totals`.
KERNEL(describe, BLOCK) {
    args.each_task([&](const Task& task, i64 number, int rows) {
        u64 terms = 0;
        Offset parts = 0;
        args.each_part(task, [&](Part part) { terms += part.list.len(), parts += part.list.len() > 0; });
        terms = warp_sum(terms), parts = warp_sum(parts);
        if (lane_id() != 0) return;
        const Pattern& d = args.factors.d;
        const bool has_d = args.factors.has_d() && task.slice.is_last(), is_clipped = !task.is_whole_row;
        const List addend = has_d ? args.within(task, d, {(Offset)d.start_of(task.row), (Offset)d.start_of(task.row + rows)}) : List{};
        const u64 first_code = atomic_add(args.totals, terms + addend.len());
        const u64 first_list = is_clipped ? atomic_add(args.totals + 1, (u64)parts) : task.entries.from;
        args.jobs[number] = {first_code, first_list, is_clipped, task.slice, is_clipped ? parts : task.entries.len(), task.piece, addend};
    });
}

// What a term must know of its list, to find its place: the share of the piece that its row has.
struct Range {
    Offset from;
    u16 low, len;
};

KERNEL(record, BLOCK) {
    SHARED(ForEachWarp<Columns>, all_columns);
    Columns& columns = all_columns[warp_in_block()];
    args.each_task([&](const Task& task, i64 number, int rows) {
        const Job job = args.jobs[number];
        Part* parts = args.parts + job.first_list;
        if (job.is_clipped) {
            args.each_part(task, [&](Part part) {
                const Mask listing = ballot(part.list.len() > 0);
                if (part.list.len() > 0) parts[count_bits(listing & lanes_below())] = part;
                parts += count_bits(listing);
            });
        }
        columns.load(args.c, job.piece);
        // For the terms that start at `from`, and belong to an entry of A or of D.
        const auto range_of = [&](const Pattern& pattern, Offset entry, Offset from) {
            const i64 row = first_where(task.row, task.row + rows - 1, [&](i64 row) { return pattern.start_of(row + 1) > entry; });
            const List own = rows > 1 ? row_of(args.c, row) : job.piece;
            return Range{from, (u16)(own.from - job.piece.from), (u16)own.len()};
        };

        u16* codes = args.codes + job.first_code;
        for (i64 first_list = 0; first_list < job.lists; first_list += WARP) {
            const Part part = args.list_of(job, first_list + lane_id());
            const Batch<Range> batch(range_of(args.factors.a, part.entry, part.list.from), part.list.len());
            for (int first = 0; first < batch.terms; first += WARP * STEPS) {
                Array<Column, STEPS> wanted;
                Range ranges[STEPS];
#pragma unroll
                for (int i = 0; i < STEPS; i++) {
                    const auto term = batch.term(first + i * WARP);
                    wanted[i] = term.exists ? args.factors.b.column_at(term.source.from) : -1, ranges[i] = term.source;
                }
#pragma unroll
                for (int i = 0; i < STEPS; i++) {
                    const int place = columns.find<1>({wanted[i]}, {ranges[i].low}, ranges[i].len)[0];
                    // The lanes with no term are the highest, so they are in nobody's way.
                    const int turn = count_bits(lanes_holding<1 << PLACE_BITS>(larger(place, 0)) & lanes_below());
                    if (place >= 0) codes[first + i * WARP + lane_id()] = turn << PLACE_BITS | place;
                }
            }
            codes += batch.terms;
        }
        for (Offset at = lane_id(); at < job.addend.len(); at += WARP) {
            const Range range = range_of(args.factors.d, job.addend.from + at, 0);
            codes[at] = columns.find<1>({args.factors.d.column_at(job.addend.from + at)}, {range.low}, range.len)[0];
        }
    });
}

// A warp for each job. Those of cut rows are taken by ticket, so a slice waits only for one that has started.
RESIDENT_KERNEL(replay, BLOCK, REPLAY_BLOCKS) {
    SHARED(ForEachWarp<Sums>, all_sums);
    Sums& sums = all_sums[warp_in_block()];
    i64 number = warp_in_grid();
    if (number >= args.job_count) return;
    if (number < args.cut_jobs) number = from_lane(lane_id() == 0 ? atomic_add(args.turns.ticket, 1) : 0, 0);
    const Job job = load_cached(args.jobs + number);
    const Values& values = args.values;
    const Value alpha = values.alpha.get();
    const u16* codes = args.codes + job.first_code + lane_id();
    Part next = args.list_of(job, lane_id());
    sums.clear(job.piece.len());

    for (i64 first_list = 0; first_list < job.lists; first_list += WARP) {
        const Part part = next;
        const Value entry = first_list + lane_id() < job.lists ? load_cached(values.a + part.entry) : Value{};
        next = args.list_of(job, first_list + WARP + lane_id());
        const Batch<Source> batch({part.list.from, times(alpha, entry)}, part.list.len());
        for (int first = 0; first < batch.terms; first += WARP * REPLAY_STEPS) {
            int own[REPLAY_STEPS];
            Value factors[REPLAY_STEPS], loaded[REPLAY_STEPS];
#pragma unroll
            for (int i = 0; i < REPLAY_STEPS; i++) {
                const auto term = batch.term(first + i * WARP);
                own[i] = term.exists ? load_streamed(codes + first + i * WARP) : -1;
                factors[i] = term.source.factor, loaded[i] = term.exists ? load_cached(values.b + term.source.from) : Value{};
            }
#pragma unroll
            for (int i = 0; i < REPLAY_STEPS; i++) {
                // A code counts down to its place, and below zero once its turn is over.
                int code = own[i];
#pragma unroll 1
                do {
                    if ((u32)code < 1 << PLACE_BITS) sums.at[code] = fused(sums.at[code], factors[i], loaded[i]);
                    sync_warp();
                } while (ballot((code -= 1 << PLACE_BITS) >= 0));
            }
        }
        codes += batch.terms;
    }
    sync_warp();
    for (Offset at = lane_id(); at < job.addend.len(); at += WARP, codes += WARP)
        sums.at[*codes] = plus_scaled(sums.at[*codes], values.beta.get(), load_cached(values.d + job.addend.from + at));
    sums.join(values.c + job.piece.from, job.piece.len(), job.slice, args.turns.flags);
}
