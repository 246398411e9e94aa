// A triangle's rows in order of level. The twin of `Schedule` in schedule.rs.

// Where a sorted row has its diagonal entry: the position, or if it has none, the complement of
// where it would be.
struct Diagonal {
    i64 code;

    DEVICE bool is_stored() const { return code >= 0; }
    DEVICE i64 end_of_lower() const { return is_stored() ? code : ~code; }
    DEVICE i64 start_of_upper() const { return is_stored() ? code + 1 : ~code; }
    // The position of the entry that is farthest from it, of `len` on one side.
    DEVICE i64 farthest(bool is_lower, i64 len) const { return is_lower ? end_of_lower() - len : start_of_upper() + len - 1; }
};

// The lanes that share a row. All teams of a warp are equally wide, and some may have no row.
struct Team {
    i64 place;
    int lane, lanes;
    bool has_row;

    template <class Item> DEVICE Item sum(Item own) const {
        return warp_reduce(own, [](Item a, Item b) { return a + b; }, lanes);
    }
};

struct Schedule {
    FIELDS(Schedule)

    static constexpr int WIDTH_BITS = 3;

    DEVICE i64 tiles() const { return (task_count + BLOCK / WARP - 1) / (BLOCK / WARP); }

    DEVICE Column level_at(i64 place) const { return load_cached(keys + place) >> width_bits; }

    // This thread's team, when its block takes a tile: a task for each warp.
    DEVICE Team team_in(i64 tile) const {
        const i64 task = smaller(tile * (BLOCK / WARP) + warp_in_block(), task_count);
        const i64 own = load_cached(tasks + task), next = load_cached(tasks + smaller(task + 1, task_count));
        const int width = own & ((1 << WIDTH_BITS) - 1);
        const i64 place = (own >> WIDTH_BITS) + (lane_id() >> width);
        return {place, lane_id() & ((1 << width) - 1), 1 << width, place < next >> WIDTH_BITS};
    }
};
