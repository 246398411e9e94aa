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
    // position `from`. Says whether all were there.
    DEVICE bool look(i64 from, i64 len, int first, int stride, Gathered& gathered) const {
        Array<i64, ITEMS> rows;
        Array<Column, ITEMS> labels;
#pragma unroll
        for (int i = 0; i < ITEMS; i++) rows[i] = first + i * stride < len ? a.column_at(from + step * (first + i * stride)) : -1;
        if (!board.peek(rows, labels)) return false;
#pragma unroll
        for (int i = 0; i < ITEMS; i++)
            if (rows[i] >= 0) gathered.bits = gathered.joined(gathered.bits, gathered.of(labels[i]));
        return true;
    }

    // One turn at the labels of other warps. The whole warp helps with long rows. Says whether any lane gained.
    DEVICE bool advance(i64& from, i64& len, Gathered& own) const {
        const bool is_long = len > WARP;
        i64 taken = !is_long && len > 0 && look(from, len, 0, 1, own) ? ITEMS : 0;
        for (Mask owners = ballot(is_long); owners; owners &= owners - 1) {
            const int owner = lowest_bit(owners);
            Gathered part = {own.is_colour, 0};
            if (ballot(!look(from_lane(from, owner), from_lane(len, owner), lane_id(), WARP, part))) continue;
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
            const bool has_gained = advance(from, len, own);
            for (;;) {
                if (!is_done && len == 0 && !awaited) board.publish(row, own.label()), is_done = true;
                const Mask done = ballot(is_done), known = awaited & done;
                if (done == ~(Mask)0) return own.label();
                if (!ballot(known != 0)) break;
                const Column label = from_lane(own.label(), known ? lowest_bit(known) : 0);
                if (known) own.bits = own.joined(own.bits, own.of(label)), awaited ^= known & -known;
            }
            if (!has_gained) back_off();
        }
    }
};
