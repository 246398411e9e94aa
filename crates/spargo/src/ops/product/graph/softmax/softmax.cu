// One walk finds each row's normaliser, and a second weighs its entries.

struct Args { FIELDS(Args) };

struct Scores {
    typedef Real Loaded;

    const Args& args;
    i64 row;

    DEVICE Scores(const Args& args, const Place&, i64 row) : args(args), row(row) {}
    DEVICE Real load(i64 position, Column) const { return load_cached(args.scores + position); }
};

struct Total : Scores {
    typedef Normaliser State;
    using Scores::Scores;

    DEVICE static State empty() { return Normaliser::empty(); }
    DEVICE static void join(State& state, State other) { state.join(other); }
    DEVICE void add(State& state, Real score, i64, bool is_entry) const {
        if (is_entry) state.join({score, 1});
    }
    DEVICE void finish(State state, i64) const { args.normalisers[row] = state; }
};

struct Weigh : Scores {
    struct State {};

    Real largest, factor;

    DEVICE Weigh(const Args& args, const Place& place, i64 row) : Scores(args, place, row) {
        const Normaliser own = load_cached(args.normalisers + row);
        largest = own.largest, factor = own.reciprocal();
    }
    DEVICE static State empty() { return {}; }
    DEVICE void add(State&, Real score, i64 position, bool is_entry) const {
        if (is_entry) args.weights[position] = factor * (Real)exp(score - largest);
    }
};

WALK(total, Total)
KERNEL(weigh, WALK_BLOCK) { walk_rows<Weigh>(args.walk, args); }
