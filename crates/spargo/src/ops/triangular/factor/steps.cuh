// A row's steps: one for each entry left of its diagonal, with the earlier row that has that number.
//
// A level takes as long as the instructions between its last wait and its result. So a team of LANES goes
// through its row in windows of a step for each lane. It first finds where each earlier entry goes, which
// needs no wait. It then awaits the entries, several steps' at once, and only then takes those steps.

struct Args { FIELDS(Args) };

// A row with fewer entries than this is staged in shared memory.
constexpr int ROOM = 4 * LANES;
// The steps whose entries are awaited together.
constexpr int BATCH = 4;
// Searching an earlier row costs about this many times as much as searching one's own, which is nearer.
constexpr int SEARCH_COST = 4;
constexpr u8 NOWHERE = 255;
static_assert(ROOM <= NOWHERE && LANES % BATCH == 0, "a byte holds an entry's number, and a window whole batches");

// What a team keeps in shared memory.
struct Stage {
    Value values[ROOM];
    // Padded with the largest number.
    Column columns[ROOM];
    // For each step of the window, the number of the row's entry that has each earlier entry's column.
    u8 targets[LANES][TAKEN * LANES];
};

struct Row {
    const Column* columns;
    Value* values;
    // Its entries, and those left of the diagonal.
    Offset len, lower;
};

// The entries of an earlier row that a step may need: those right of the diagonal for LU, and left of it for Cholesky.
struct Earlier {
    Offset from, len;
};

DEVICE int lane_in_team() { return threadIdx.x % LANES; }
template <class Item> DEVICE Item from_member(Item item, int member) { return from_lane(item, lane_id() - lane_in_team() + member); }

// The arithmetic of the step for a row's entry `k`, by a team. Cholesky's ends with that entry of L.
template <bool CHOLESKY> struct Step {
    Value* const values;
    const Offset k;
    const bool is_live;
    const Value pivot;
    // LU's factor of the earlier row, or this lane's part of Cholesky's sum.
    Value number;

    DEVICE Step(Value* values, Offset k, bool is_live, Value pivot)
        : values(values), k(k), is_live(is_live), pivot(usable(pivot)), number(!CHOLESKY && is_live ? divided(values[k], usable(pivot)) : Value{}) {}

    // For an earlier entry that has the column of the row's entry `own`.
    DEVICE void meet(Offset own, Value theirs) {
        if (CHOLESKY) number = number + values[own] * conjugate_if(true, theirs);
        else values[own] = values[own] - number * theirs;
    }

    DEVICE void finish(Value& squares) {
        if (CHOLESKY) {
            if (ballot(!equals(number, 0))) number = warp_reduce(number, [](Value a, Value b) { return a + b; }, LANES);
            if (is_live && lane_in_team() == 0) {
                const Value entry = values[k] = divided(values[k] - number, pivot);
                squares = squares + entry * conjugate_if(true, entry);
            }
        }
        sync_warp();
    }
};

// The teams of a warp call each method together. Those that are not `due` only keep the others company.
template <bool CHOLESKY> struct Steps {
    const Args& args;
    Stage& stage;
    const Row row;
    // The window's first step, and how many it has.
    Offset first;
    int count;
    // This lane looks up the earlier row of one of them.
    Earlier held;
    i64 pivot_at;
    // Whether the row is staged, and no earlier one has more than TAKEN entries for each lane.
    bool is_regular;
    // Cholesky's: the squares of the entries so far.
    Value squares;

    DEVICE bool is_over() const { return first >= row.lower; }

    DEVICE void prepare_window(bool is_due) {
        if (is_due) count = smaller<Offset>(row.lower - first, LANES), held = {}, pivot_at = -1;
        if (is_due && lane_in_team() < count) {
            const i64 other = row.columns[first + lane_in_team()] - args.a.base, edge = args.a.start_of(other + !CHOLESKY);
            const Diagonal diagonal = {load_cached(args.schedule.diagonals_by_row + other)};
            const i64 from = CHOLESKY ? edge : diagonal.start_of_upper();
            held = {(Offset)from, (Offset)((CHOLESKY ? diagonal.end_of_lower() : edge) - from)}, pivot_at = diagonal.code;
        }
        const Mask long_ones = ballot(held.len > TAKEN * LANES) >> (lane_id() - lane_in_team());
        is_regular = row.len < ROOM && !(long_ones & (~0ull >> (64 - LANES)));
        const int steps = is_due && is_regular ? count : 0;
        for (int step = 0; ballot(step < steps); step += BATCH) find_targets(step, step < steps);
    }

    // The number of the staged entry that has this column.
    DEVICE u8 target_of(Column column) const {
        // Counting in bytes spares each round an instruction.
        const auto column_at = [&](u32 byte) { return *(const Column*)((const u8*)stage.columns + byte); };
        u32 byte = 0;
#pragma unroll
        for (u32 stride = sizeof stage.columns / 2; stride >= sizeof(Column); stride /= 2)
            if (column_at(byte + stride - sizeof(Column)) < column) byte += stride;
        return column_at(byte) == column && byte / sizeof(Column) < row.len ? byte / sizeof(Column) : NOWHERE;
    }

    DEVICE void find_targets(int first_step, bool is_live) {
        Column wanted[BATCH][TAKEN];
#pragma unroll
        for (int b = 0; b < BATCH; b++) {
            const Earlier earlier = from_member(held, first_step + b);
            const Column* const columns = args.a.columns + earlier.from + lane_in_team();
#pragma unroll
            for (int i = 0; i < TAKEN; i++) wanted[b][i] = is_live && i * LANES + lane_in_team() < earlier.len ? load_cached(columns + i * LANES) : -1;
        }
#pragma unroll
        for (int i = 0; i < TAKEN; i++) {
#pragma unroll
            for (int b = 0; b < BATCH; b++) {
                const u8 target = i == 0 || ballot(wanted[b][i] >= 0) ? target_of(wanted[b][i]) : NOWHERE;
                if (is_live) stage.targets[first_step + b][i * LANES + lane_in_team()] = target;
            }
        }
    }

    DEVICE void take_window(bool is_due) {
        const int regular = is_due && is_regular ? count : 0, irregular = is_due && !is_regular ? count : 0;
        Value pivot = {};
        for (int step = 0; ballot(step < regular); step += BATCH) take_batch(step, regular, pivot);
        for (int step = 0; ballot(step < irregular); step++) take_by_search(step, step < irregular, pivot);
        // LU's steps leave their entries undivided, which spares each a barrier.
        if (!CHOLESKY && is_due && lane_in_team() < count) row.values[first + lane_in_team()] = divided(row.values[first + lane_in_team()], usable(pivot));
        if (is_due) first += count;
        sync_warp();
    }

    // The lanes that looked up the batch's steps also await their `pivot`.
    DEVICE void take_batch(int first_step, int steps, Value& pivot) {
        Array<Offset, BATCH * TAKEN + 1> places;
        int targets[BATCH][TAKEN];
#pragma unroll
        for (int b = 0; b < BATCH; b++) {
            const Offset from = from_member(held.from, first_step + b) + lane_in_team();
#pragma unroll
            for (int i = 0; i < TAKEN; i++) {
                targets[b][i] = first_step < steps ? stage.targets[first_step + b][i * LANES + lane_in_team()] : NOWHERE;
                places[b * TAKEN + i] = targets[b][i] == NOWHERE ? -1 : from + i * LANES;
            }
        }
        const bool holds_pivot = lane_in_team() / BATCH * BATCH == first_step && first_step < steps;
        places[BATCH * TAKEN] = holds_pivot ? pivot_at : -1;
        const auto items = args.board.wait(places);
        if (holds_pivot) pivot = items[BATCH * TAKEN];
#pragma unroll
        for (int b = 0; b < BATCH; b++) {
            if (!ballot(first_step + b < steps)) break;
            Step<CHOLESKY> step(stage.values, first + first_step + b, first_step + b < steps, from_member(pivot, first_step + b));
#pragma unroll
            for (int i = 0; i < TAKEN; i++)
                if (targets[b][i] != NOWHERE) step.meet(targets[b][i], items[b * TAKEN + i]);
            step.finish(squares);
        }
    }

    // The lanes walk the earlier row and search their own, or if it is far longer the other way round. So a
    // hub costs its neighbours little.
    DEVICE void take_by_search(int number, bool is_live, Value& pivot) {
        const Earlier earlier = from_member(held, number);
        const Offset own_from = CHOLESKY ? 0 : first + number + 1, own_len = CHOLESKY ? first + number : row.len - own_from;
        const bool walks_own = own_len < earlier.len / SEARCH_COST;
        const Column *own = row.columns + own_from, *theirs = args.a.columns + earlier.from;
        const Column *walked = walks_own ? own : theirs, *searched = walks_own ? theirs : own;
        const Offset walked_len = !is_live || own_len == 0 ? 0 : walks_own ? own_len : earlier.len, len = walks_own ? earlier.len : own_len;

        Array<Offset, BATCH + 1> places;
        Array<Offset, BATCH> targets;
        const auto match = [&](i64 done) {
            Array<Column, BATCH> wanted;
            Array<Offset, BATCH> found = {};
            const auto at = [&](int b) { return done + b * LANES + lane_in_team(); };
#pragma unroll
            for (int b = 0; b < BATCH; b++) wanted[b] = at(b) < walked_len ? walked[at(b)] : -1;
            for (Offset left = at(0) < walked_len ? len : 0; left > 1; left -= left / 2) {
#pragma unroll
                for (int b = 0; b < BATCH; b++)
                    if (searched[found[b] + left / 2] <= wanted[b]) found[b] += left / 2;
            }
#pragma unroll
            for (int b = 0; b < BATCH; b++) {
                places[b] = wanted[b] >= 0 && searched[found[b]] == wanted[b] ? earlier.from + (walks_own ? found[b] : at(b)) : -1;
                targets[b] = own_from + (walks_own ? at(b) : found[b]);
            }
        };

        match(0);
        const bool holds_pivot = is_live && lane_in_team() == number;
        places[BATCH] = holds_pivot ? pivot_at : -1;
        auto items = args.board.wait(places);
        if (holds_pivot) pivot = items[BATCH], places[BATCH] = -1;
        Step<CHOLESKY> step(row.values, first + number, is_live, from_member(pivot, number));
        for (i64 done = BATCH * LANES;; done += BATCH * LANES) {
#pragma unroll
            for (int b = 0; b < BATCH; b++)
                if (places[b] >= 0) step.meet(targets[b], items[b]);
            if (!ballot(done < walked_len)) break;
            match(done);
            items = args.board.wait(places);
        }
        step.finish(squares);
    }
};
