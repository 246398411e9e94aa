// A warp's piece of C, in shared memory. Each entry sums its terms in the order of the lists, with no atomics.

struct Values { FIELDS(Values) };
struct Turns { FIELDS(Turns) };

// sum + a * b. Were the compiler left to fuse these or not, a plan's bits could differ from a product's.
DEVICE Real fused(Real sum, Real a, Real b) { return sizeof(Real) == 4 ? (Real)fmaf(a, b, sum) : (Real)fma((double)a, (double)b, (double)sum); }
DEVICE Complex fused(Complex sum, Complex a, Complex b) {
    return {fused(fused(sum.re, a.re, b.re), -a.im, b.im), fused(fused(sum.im, a.re, b.im), a.im, b.re)};
}

// The same with alpha or beta for a factor. A complex 1 times an infinity would be NaN.
DEVICE Value plus_scaled(Value sum, Value factor, Value value) { return COMPLEX && equals(factor, 1) ? sum + value : fused(sum, factor, value); }
DEVICE Value times(Value factor, Value value) { return COMPLEX ? plus_scaled(Value{}, factor, value) : factor * value; }

// What a term must know of its list, to be summed.
struct Source {
    Offset from;
    Value factor;
};

struct Columns {
    Column at[PIECE];

    DEVICE void load(const Pattern& c, List piece) {
        sync_warp();
        for (int place = lane_id(); place < piece.len(); place += WARP) at[place] = c.column_at(piece.from + place);
        sync_warp();
    }

    // The place of each column among the `len` from its item of `places`, or -1. The searches advance in step.
    template <int N> DEVICE Array<int, N> find(const Array<Column, N>& wanted, Array<int, N> places, int len) const {
        for (; len > 1; len -= len / 2) {
#pragma unroll
            for (int i = 0; i < N; i++)
                if (at[places[i] + len / 2] <= wanted[i]) places[i] += len / 2;
        }
#pragma unroll
        for (int i = 0; i < N; i++)
            if (at[places[i]] != wanted[i]) places[i] = -1;
        return places;
    }
};

struct Sums {
    Value at[PIECE];

    DEVICE void clear(int len) {
        for (int place = lane_id(); place < len; place += WARP) at[place] = {};
    }

    // Writes them to C, or adds them to those of the slices before.
    DEVICE void join(Value* to, int len, Slice slice, u32* flags) const {
        sync_warp();
        if (slice.number > 0) wait_for(flags + slice.flag, slice.number);
        for (int place = lane_id(); place < len; place += WARP) to[place] = slice.number > 0 ? to[place] + at[place] : at[place];
        sync_warp();
        if (!slice.is_last() && lane_id() == 0) store_release(flags + slice.flag, slice.number + 1);
    }
};

template <class Item> using ForEachWarp = Array<Item, BLOCK / WARP>;
