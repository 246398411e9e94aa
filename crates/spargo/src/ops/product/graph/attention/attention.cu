// The forward walk, and the two of the backward pass.

struct Args { FIELDS(Args) };

// A job that holds a row's query, and whose entries read a key and a value.
struct OfRow {
    struct Loaded {
        Share value;
        Key key;
    };

    const Args& args;
    const Place& place;
    i64 row;
    Key query;

    DEVICE OfRow(const Args& args, const Place& place, i64 row)
        : args(args), place(place), row(row), query(Key::load(args.queries, args.key_packs, place, row)) {}
    DEVICE Loaded load(i64, Column column) const {
        return {Share::load(args.values, args.packs, place, column), Key::load(args.keys, args.key_packs, place, column)};
    }
};

struct Attend : OfRow {
    using OfRow::OfRow;

    struct State {
        Sums sums;
        Normaliser normaliser;

        template <class Addend> DEVICE void add(Normaliser other, const Addend& addend) {
            const auto factors = normaliser.join(other);
            sums.scale(factors[0]);
            sums.add(factors[1], addend);
        }
    };

    DEVICE static State empty() { return {{}, Normaliser::empty()}; }
    DEVICE static void join(State& state, const State& other) { state.add(other.normaliser, other.sums); }
    DEVICE void add(State& state, const Loaded& entry, i64, bool is_entry) const {
        const Score score(query, entry.key, args.factor, place);
        if (is_entry) state.add({score.value, 1}, entry.value);
    }
    DEVICE void finish(State state, i64) const {
        const Real factor = state.normaliser.reciprocal();
        state.sums.scale(factor);
        state.sums.store(args.result, args.packs, place, row);
        if (place.part == 0) args.normalisers[2 * place.in(row)] = state.normaliser.largest, args.normalisers[2 * place.in(row) + 1] = factor;
    }
};

struct AlongRows : OfRow {
    typedef KeySums State;

    Share gradient;
    Note note;

    DEVICE AlongRows(const Args& args, const Place& place, i64 row)
        : OfRow(args, place, row), gradient(Share::load(args.gradient, args.packs, place, row)) {
        const Real* const kept = args.normalisers + 2 * place.in(row);
        note = {load_cached(kept), load_cached(kept + 1), gradient.dot(Share::load(args.result, args.packs, place, row), place), 0};
    }
    DEVICE static State empty() { return {}; }
    DEVICE static void join(State& sums, const State& other) { sums.add(1, other); }
    DEVICE void add(State& sums, const Loaded& entry, i64, bool is_entry) const {
        const Score score(query, entry.key, args.factor, place);
        const Real own = note.gradient(score, note.weight(score), gradient.dot(entry.value, place));
        if (is_entry) sums.add(own, entry.key);
    }
    DEVICE void finish(const State& sums, i64) const {
        sums.store(args.to_queries, args.key_packs, place, row);
        if (place.part == 0) args.notes[place.in(row)] = note;
    }
};

// Walks the transpose.
struct AlongColumns {
    struct State {
        Sums value;
        KeySums key;
    };
    struct Loaded {
        Note note;
        Share gradient;
        Key query;
    };

    const Args& args;
    const Place& place;
    i64 column;
    Key key;
    Share value;

    DEVICE AlongColumns(const Args& args, const Place& place, i64 column)
        : args(args), place(place), column(column), key(Key::load(args.keys, args.key_packs, place, column)),
          value(Share::load(args.values, args.packs, place, column)) {}
    DEVICE static State empty() { return {}; }
    DEVICE static void join(State& sums, const State& other) { sums.value.add(1, other.value), sums.key.add(1, other.key); }
    DEVICE Loaded load(i64, Column row) const {
        return {load_cached(args.notes + place.in(row)), Share::load(args.gradient, args.packs, place, row),
                Key::load(args.queries, args.key_packs, place, row)};
    }
    DEVICE void add(State& sums, const Loaded& entry, i64, bool is_entry) const {
        const Score score(entry.query, key, args.factor, place);
        const Real weight = entry.note.weight(score), own = entry.note.gradient(score, weight, entry.gradient.dot(value, place));
        if (is_entry) sums.value.add(weight, entry.gradient), sums.key.add(own, entry.query);
    }
    DEVICE void finish(const State& sums, i64) const {
        sums.value.store(args.to_values, args.packs, place, column);
        sums.key.store(args.to_keys, args.key_packs, place, column);
    }
};

WALK(attend, Attend)
WALK(along_rows, AlongRows)
WALK(along_columns, AlongColumns)
