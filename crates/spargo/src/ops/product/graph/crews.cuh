// A walk over the rows, which folds each row's entries into a state.
//
// A row of a dense operand is cut into heads, and the lanes of a head can sum across it. A team has the lanes
// of as many heads as fit a warp, which make a slab, and takes an entry together. The teams of a crew take
// the entries of one row in turn, and then join their states.
//
// Crews skip a row of more than PIECE entries. All entries are also cut into pieces of PIECE, of which such
// a row fills the head, or the tail, or all. A warp takes each head and each tail, and a second kernel joins
// their states. So a hub is shared by the whole card, in a fixed order, and with no analysis.
//
// A Job is made by the whole warp, from the arguments, a lane's Place and its row. It has:
//   State, empty(), join(state, other)
//   Loaded, load(position, column)            all that an entry reads
//   add(state, loaded, position, is_entry)    called by the whole warp, for a stand-in if not `is_entry`
//   finish(state, count)                      called by the lanes of one team

struct Args;

struct Walk {
    FIELDS(Walk)

    // A lane's state for the tail of a piece, or else its head.
    template <class State> DEVICE State& partial(i64 piece, bool is_tail, u32 slab) const {
        return ((State*)partials)[(((2 * piece + is_tail) * slabs + slab) << team_bits) + (threadIdx.x & ((1 << team_bits) - 1))];
    }
};

// A lane's part of a row. One that has no head repeats the last.
struct Place {
    i64 head, heads;
    u32 part, lanes;
    bool has_head;

    DEVICE Place(const Walk& walk, u32 slab) : heads(walk.heads), lanes(1 << walk.head_bits) {
        const i64 lane = ((i64)slab << walk.team_bits) + (threadIdx.x & ((1 << walk.team_bits) - 1));
        part = lane & (lanes - 1), has_head = lane >> walk.head_bits < heads;
        head = smaller(lane >> walk.head_bits, heads - 1);
    }

    // Its head's number among those of all rows.
    DEVICE i64 in(i64 row) const { return row * heads + head; }
    DEVICE Real sum(Real own) const { return warp_reduce(own, [](Real a, Real b) { return a + b; }, lanes); }
};

template <class Job> DEVICE void walk_rows(const Walk& walk, const Args& args) {
    const Pattern& a = walk.a;
    const u32 slab = blockIdx.x / walk.blocks, block = blockIdx.x % walk.blocks;
    const bool is_piece = block < walk.piece_blocks;
    const i64 number = (i64)block * (WALK_BLOCK / WARP) + warp_in_block(), piece = number / 2;
    const bool is_tail = number % 2;

    i64 row, begin = 0, end = 0;
    bool is_own;
    if (is_piece) {
        if (piece >= walk.pieces) return;
        const i64 low = piece * PIECE, high = smaller(low + PIECE, a.nnz), probe = is_tail ? high - 1 : low;
        row = warp_first_where(0, a.rows, [&](i64 row) { return a.start_of(row + 1) > probe; });
        begin = a.start_of(row), end = a.start_of(row + 1);
        is_own = end - begin > PIECE && (begin >= low) == is_tail;
        if (is_tail && slab == 0 && lane_id() == 0) walk.owners[piece] = is_own ? row : -1;
        begin = larger(begin, low), end = smaller(end, high);
    } else {
        row = ((i64)(block - walk.piece_blocks) * WALK_BLOCK + threadIdx.x) >> walk.crew_bits;
        if (row < a.rows) begin = a.start_of(row), end = a.start_of(row + 1);
        is_own = row < a.rows && end - begin <= PIECE;
    }
    if (!ballot(is_own)) return;

    const Place place(walk, slab);
    const int crew = is_piece ? WARP : 1 << walk.crew_bits, teams = crew >> walk.team_bits;
    const int team = (lane_id() & (crew - 1)) >> walk.team_bits, count = is_own ? end - begin : 0;
    // A spare load of the first entry costs less than a condition.
    const auto position = [&](int at) { return at < count ? begin + at : 0; };
    Column ahead[UNROLL] = {};
#pragma unroll
    for (int u = 0; u < UNROLL; u++)
        if (a.nnz) ahead[u] = a.column_at(position(team + u * teams));
    const Job job(args, place, is_own ? row : 0);
    typename Job::State state = Job::empty();
    for (int at = team; ballot(at < count); at += UNROLL * teams) {
        typename Job::Loaded loaded[UNROLL];
#pragma unroll
        for (int u = 0; u < UNROLL; u++) {
            loaded[u] = job.load(position(at + u * teams), ahead[u]);
            ahead[u] = a.column_at(position(at + (UNROLL + u) * teams));
        }
#pragma unroll
        for (int u = 0; u < UNROLL; u++) job.add(state, loaded[u], begin + at + u * teams, at + u * teams < count);
    }
    if constexpr (sizeof(state) >= sizeof(Real)) {
        for (int distance = 1 << walk.team_bits; distance < crew; distance *= 2) Job::join(state, from_lane(state, lane_id() ^ distance));
        if (!is_own || team > 0) return;
        if (is_piece) walk.partial<typename Job::State>(piece, is_tail, slab) = state;
        else if (place.has_head) job.finish(state, count);
    }
}

// A block takes each long row. Its teams join every so-manyth state into the first of those, and then one joins theirs.
template <class Job> DEVICE void join_pieces(const Walk& walk, const Args& args) {
    typedef typename Job::State State;
    const int team = threadIdx.x >> walk.team_bits, teams = BLOCK >> walk.team_bits;
    for_long_rows(walk.pieces, walk.helpers, [&](i64 piece) { return walk.owners[piece] >= 0; }, [&](i64 first) {
        const i64 row = walk.owners[first], end = walk.a.start_of(row + 1), pieces = (end - 1) / PIECE + 1 - first;
        for (u32 slab = 0; slab < walk.slabs; slab++) {
            const auto partial = [&](i64 at) -> State& { return walk.partial<State>(first + at, at == 0, slab); };
            const auto joined = [&](i64 from, i64 to, int step) {
                State state = partial(from);
#pragma unroll 2
                for (i64 at = from + step; at < to; at += step) Job::join(state, partial(at));
                return state;
            };
            if (team + teams < pieces) partial(team) = joined(team, pieces, teams);
            const Place place(walk, slab);
            const Job job(args, place, row);
            sync_block();
            if (team == 0 && place.has_head) job.finish(joined(0, smaller<i64>(pieces, teams), 1), end - walk.a.start_of(row));
        }
    });
}

// Declares a job's two kernels.
#define WALK(name, Job)                                                         \
    KERNEL(name, WALK_BLOCK) { walk_rows<Job>(args.walk, args); }               \
    KERNEL(join_##name, BLOCK) { join_pieces<Job>(args.walk, args); }

// The running total of a softmax: the sum of exp(score - largest).
struct Normaliser {
    Real largest, total;

    // The lowest finite number, so that a score of minus infinity gets no weight.
    DEVICE static Normaliser empty() { return {(Real)(sizeof(Real) == 4 ? -0x1.fffffep127 : -0x1.fffffffffffffp1023), 0}; }

    // Takes in another, and gives the factors of what each of the two had summed.
    DEVICE Array<Real, 2> join(Normaliser other) {
        const bool is_larger = other.largest > largest;
        const Real lower = exp(is_larger ? largest - other.largest : other.largest - largest);
        const Array<Real, 2> factors = {is_larger ? lower : 1, is_larger ? 1 : lower};
        largest = is_larger ? other.largest : largest, total = factors[0] * total + factors[1] * other.total;
        return factors;
    }

    DEVICE Real reciprocal() const { return total == 0 ? 0 : 1 / total; }
};
