// The mean and the extremes of each row's terms, and the gradients of the extremes. A lane has one pack.

struct Args { FIELDS(Args) };

#define EACH_ITEM(k) _Pragma("unroll") for (int k = 0; k < PACK; k++)

// A job whose entries each read their value and a pack of X.
struct Forward {
    struct Loaded {
        Pack x;
        Real value;
    };

    const Args& args;
    const Place& place;
    i64 row;

    DEVICE Forward(const Args& args, const Place& place, i64 row) : args(args), place(place), row(row) {}
    DEVICE Loaded load(i64 position, Column column) const { return {load_cached(args.x + place.in(column)), load_cached(args.values + position)}; }
};

// A job that sums.
struct Sum {
    typedef Terms State;

    DEVICE static State empty() { return {}; }
    DEVICE static void join(State& sums, const State& other) { EACH_ITEM(k) sums.at[k] += other.at[k]; }
};

struct Mean : Forward, Sum {
    using Forward::Forward;

    DEVICE void add(State& sums, const Loaded& entry, i64, bool is_entry) const {
        if (is_entry) EACH_ITEM(k) sums.at[k] += entry.value * entry.x[k];
    }
    DEVICE void finish(const State& sums, i64 count) const {
        Pack y;
        EACH_ITEM(k) y.put(k, sums.at[k] / (Real)larger<i64>(count, 1));
        args.y[place.in(row)] = y;
    }
};

// The largest of the terms times `sign`.
struct Extreme : Forward {
    using Forward::Forward;

    struct State {
        Terms best, ties;

        // NaN wins, and then nothing else does.
        DEVICE void offer(int k, Real term, Real count) {
            const bool wins = term > best.at[k] || term != term;
            ties.at[k] = wins ? count : term == best.at[k] ? ties.at[k] + count : ties.at[k];
            best.at[k] = wins ? term : best.at[k];
        }
    };

    DEVICE static State empty() {
        State state = {};
        EACH_ITEM(k) state.best.at[k] = bit_cast<float>(0xff800000u);
        return state;
    }
    DEVICE static void join(State& state, const State& other) { EACH_ITEM(k) state.offer(k, other.best.at[k], other.ties.at[k]); }
    DEVICE void add(State& state, const Loaded& entry, i64, bool is_entry) const {
        const Real value = (Real)args.sign * entry.value;
        if (is_entry) EACH_ITEM(k) state.offer(k, rounded(value * entry.x[k]), 1);
    }
    DEVICE void finish(State state, i64 count) const {
        Pack y;
        EACH_ITEM(k) y.put(k, count ? (Real)args.sign * state.best.at[k] : 0), state.ties.at[k] = count ? state.ties.at[k] : 1;
        args.y[place.in(row)] = y;
        if (args.shares) args.shares[place.in(row)] = state.ties;
    }
};

// Walks the transpose, whose rows are those of X.
struct ToX : Sum {
    struct Loaded {
        Terms shares;
        Pack y;
        Real value;
    };

    const Args& args;
    const Place& place;
    i64 row;
    Pack x;

    DEVICE ToX(const Args& args, const Place& place, i64 row) : args(args), place(place), row(row), x(load_cached(args.x + place.in(row))) {}
    DEVICE Loaded load(i64 position, Column column) const {
        return {load_cached(args.shares + place.in(column)), load_cached(args.y + place.in(column)), load_cached(args.values + position)};
    }
    DEVICE void add(State& sums, const Loaded& entry, i64, bool is_entry) const {
        EACH_ITEM(k) if (is_entry && rounded(entry.value * x[k]) == entry.y[k]) sums.at[k] += entry.value * entry.shares.at[k];
    }
    DEVICE void finish(const State& sums, i64) const {
        Pack gradient;
        EACH_ITEM(k) gradient.put(k, sums.at[k]);
        args.to_x[place.in(row)] = gradient;
    }
};

// The whole row is one head, whose lanes take its packs in turn.
struct ToValues {
    struct State {};
    typedef Real Loaded;

    const Args& args;
    const Place& place;
    i64 row;

    DEVICE ToValues(const Args& args, const Place& place, i64 row) : args(args), place(place), row(row) {}
    DEVICE static State empty() { return {}; }
    DEVICE Real load(i64 position, Column column) const {
        const Real value = load_cached(args.values + position);
        Real sum = 0;
        for (i64 pack = place.part; pack < args.packs; pack += place.lanes) {
            const Pack x = load_cached(args.x + column * args.packs + pack), y = load_cached(args.y + row * args.packs + pack);
            const Terms shares = load_cached(args.shares + row * args.packs + pack);
            EACH_ITEM(k) if (rounded(value * x[k]) == y[k]) sum += x[k] * shares.at[k];
        }
        return sum;
    }
    DEVICE void add(State&, Real own, i64 position, bool is_entry) const {
        const Real sum = place.sum(own);
        if (is_entry && place.part == 0) args.to_values[position] = sum;
    }
};

WALK(mean, Mean)
WALK(extreme, Extreme)
WALK(to_x, ToX)
KERNEL(to_values, WALK_BLOCK) { walk_rows<ToValues>(args.walk, args); }
