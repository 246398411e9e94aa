// A warp's walk over one slice.

// What a lane knows of its slice before the first step.
struct Slice {
    Head head;
    Lane lane;

    DEVICE static Slice of(const Panel& panel, const u8* bytes, int index) {
        if (index >= panel.slices()) return {};
        return {load_cached((const Head*)(bytes + panel.heads_at()) + index),
                load_streamed((const Lane*)(bytes + panel.lanes_at()) + index * WARP + lane_id())};
    }

    DEVICE u32 piece() const { return lane / 32; }
    DEVICE int length() const { return lane % 32; }
};

template <int kind> struct Coded {
    typedef typename Choose<kind == WHOLE, Whole, typename Choose<kind == NARROW, Narrow, typename Choose<kind == SHORT, u16, u8>::Type>::Type>::Type Code;

    DEVICE static Value value(Code code, const Whole* table) {
        if constexpr (kind == WHOLE) return code.value;
        else if constexpr (kind == NARROW) return value_of(code);
        else return table[kind == SAME ? 0 : code].value;
    }
};

// For each BATCH steps, calls visit(step, columns, values). All their loads are issued before any is awaited.
template <int kind, int width, class Visit>
DEVICE void walk_coded(const Panel& panel, const u8* bytes, const Whole* table, Slice slice, Visit visit) {
    typedef typename Coded<kind>::Code Code;
    const u32* const bases = (const u32*)(bytes + slice.head.columns_at);
    const auto* const places = (const typename RawOf<width ? width : 1>::Type*)(bases + (width == 4 ? 0 : slice.head.steps));
    const Code* const values = (const Code*)(bytes + panel.values_at()) + slice.head.first;
    u32 at = lane_id();
#pragma unroll 1
    for (int step = 0; step < slice.head.steps; step += BATCH) {
        Array<u32, BATCH> columns = {}, from = {};
        Array<Code, BATCH> codes = {};
#pragma unroll
        for (int b = 0; b < BATCH; b++) {
            const bool is_live = step + b < slice.length();
            if (is_live && width < 4) from[b] = load_cached(bases + step + b);
            if (is_live && width > 0) columns[b] = load_streamed(places + at);
            if (is_live && kind != SAME) codes[b] = load_streamed(values + at);
            at += count_bits(ballot(is_live));
        }
        Array<Value, BATCH> decoded;
#pragma unroll
        for (int b = 0; b < BATCH; b++) columns[b] += width < 4 ? from[b] + slice.piece() : 0, decoded[b] = Coded<kind>::value(codes[b], table);
        visit(step, columns, decoded);
    }
}

template <int kind, class Visit> DEVICE void walk_of_kind(const Panel& panel, const u8* bytes, const Whole* table, Slice slice, Visit visit) {
    if (slice.head.width == 2) walk_coded<kind, 2>(panel, bytes, table, slice, visit);
    else if (slice.head.width == 1) walk_coded<kind, 1>(panel, bytes, table, slice, visit);
    else if (slice.head.width == 0) walk_coded<kind, 0>(panel, bytes, table, slice, visit);
    else walk_coded<kind, 4>(panel, bytes, table, slice, visit);
}

template <class Visit> DEVICE void walk(const Panel& panel, const u8* bytes, const Whole* table, Slice slice, Visit visit) {
    if (panel.kind == SAME) walk_of_kind<SAME>(panel, bytes, table, slice, visit);
    else if (panel.kind == BYTE) walk_of_kind<BYTE>(panel, bytes, table, slice, visit);
    else if (panel.kind == SHORT) walk_of_kind<SHORT>(panel, bytes, table, slice, visit);
    else if (sizeof(Real) == 8 && panel.kind == NARROW) walk_of_kind<NARROW>(panel, bytes, table, slice, visit);
    else walk_of_kind<WHOLE>(panel, bytes, table, slice, visit);
}
