// Labels each row from the labels of the rows that it depends on, in one launch.
//
// A lane takes a row, in the triangle's own order, so it may depend on lower lanes of its warp. Their
// labels come by shuffle. No lane stands still for those of other warps either: the warp looks for
// them in turns, and each lane publishes as soon as it can.

// What a row has gathered of others' labels. Its own is a level, or else the first of 64 colours that
// none of them has.
struct Gathered {
    bool is_colour;
    u64 bits;

    DEVICE u64 joined(u64 a, u64 b) const { return is_colour ? a | b : larger(a, b); }
    DEVICE u64 of(Column label) const { return is_colour ? 1ull << label : label + 1; }
    DEVICE Column label() const { return is_colour ? lowest_bit(~bits | 1ull << 63) : bits; }
};

struct Labelling {
    Pattern a;
    Board<Column> board;
    // From the farthest entry of a row towards its diagonal.
    int step;

    // Gathers up to ITEMS labels, of the entries `first`, `first + stride` and so on, of `len` from the
    // position `from`. Says whether all were there, and else leaves the row of the last that was not in `missed`.
    DEVICE bool look(i64 from, i64 len, int first, int stride, Gathered& gathered, i64& missed) const {
        Array<i64, ITEMS> rows;
        Array<Column, ITEMS> labels;
#pragma unroll
        for (int i = 0; i < ITEMS; i++) rows[i] = first + i * stride < len ? a.column_at(from + step * (first + i * stride)) : -1;
        if (!board.peek(rows, labels)) {
#pragma unroll
            for (int i = 0; i < ITEMS; i++)
                if (labels[i] < 0) missed = rows[i];
            return false;
        }
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            if (rows[i] >= 0) gathered.bits = gathered.joined(gathered.bits, gathered.of(labels[i]));
        return true;
    }

    // One turn at the labels of other warps. The whole warp helps with long rows. Says whether any lane gained.
    DEVICE bool advance(i64& from, i64& len, Gathered& own, i64& missed) const {
        const bool is_long = len > WARP;
        i64 taken = !is_long && len > 0 && look(from, len, 0, 1, own, missed) ? ITEMS : 0;
        for (Mask owners = ballot(is_long); owners; owners &= owners - 1) {
            const int owner = lowest_bit(owners);
            Gathered part = {own.is_colour, 0};
            i64 lost = -1;
            if (const Mask failed = ballot(!look(from_lane(from, owner), from_lane(len, owner), lane_id(), WARP, part, lost))) {
                lost = from_lane(lost, highest_bit(failed));
                if (lane_id() == owner) missed = lost;
                continue;
            }
            const u64 bits = warp_reduce(part.bits, [&](u64 a, u64 b) { return own.joined(a, b); });
            if (lane_id() == owner) own.bits = own.joined(own.bits, bits), taken = ITEMS * WARP;
        }
        taken = smaller(taken, len);
        from += step * taken, len -= taken;
        return ballot(taken > 0);
    }

    // The row has `len` entries on its side, from the position `from`. A lane with no row passes -1.
    DEVICE Column label(i64 row, i64 from, i64 len, bool is_colour) const {
        Mask awaited = 0;
        for (; len > 0; len--) {
            const i64 lane = lane_id() - step * (row - a.column_at(from + step * (len - 1)));
            if (lane < 0) break;
            awaited |= (Mask)1 << lane;
        }
        Gathered own = {is_colour, 0};
        for (bool is_done = row < 0;;) {
            i64 missed = -1;
            const bool has_gained = advance(from, len, own, missed);
            for (;;) {
                if (!is_done && len == 0 && !awaited) board.publish(row, own.label()), is_done = true;
                const Mask done = ballot(is_done), known = awaited & done;
                if (done == ~(Mask)0) return own.label();
                if (!ballot(known != 0)) break;
                const Column label = from_lane(own.label(), known ? lowest_bit(known) : 0);
                if (known) own.bits = own.joined(own.bits, own.of(label)), awaited ^= known & -known;
            }
            // Most warps are far ahead of the labels, and their turns would crowd out those that can gain. So
            // after a turn in vain, only the lanes that could publish next look, and each for one label.
            if (has_gained) continue;
            const Array<i64, 1> watched = {awaited ? -1 : missed};
            for (Array<Column, 1> found; !ballot(board.peek(watched, found) && watched[0] >= 0);) back_off();
        }
    }
};
