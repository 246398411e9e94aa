// Lays out a panel. Where its bytes go, and the order of its table, depend on timing; no product does.

struct Cut {
    i64 row, entry;
};

// Where a panel starts. By a whole warp.
DEVICE Cut cut_before(const Pattern& a, i64 panel) {
    const auto work_before = [&](i64 row) { return a.start_of(row) + row * ROW_WORK; };
    const i64 row = warp_first_where(0, a.rows, [&](i64 row) { return work_before(row + 1) > panel * PANEL_WORK; });
    const i64 start = a.start_of(row), length = row < a.rows ? a.start_of(row + 1) - start : 0;
    return {row, start + (length > LONG_ROW ? smaller(panel * PANEL_WORK - work_before(row), length - 1) : 0)};
}

DEVICE Panel own_panel(const Pattern& a) {
    typedef Array<Cut, 2> Cuts;
    SHARED(Cuts, cuts);
    if (const int warp = warp_in_block(); warp < 2) {
        const Cut cut = cut_before(a, (i64)blockIdx.x + warp);
        if (lane_id() == 0) cuts[warp] = cut;
    }
    sync_block();
    Panel panel = {cuts[0].entry, 0, (u32)cuts[0].row};
    panel.is_unfinished = cuts[1].entry > a.start_of(cuts[1].row);
    panel.rows = cuts[1].row - cuts[0].row + panel.is_unfinished, panel.entries = cuts[1].entry - cuts[0].entry;
    return panel;
}

// Sorts the pieces by length into `lanes`, which it pads with empty ones. It ends with a barrier.
DEVICE void sort_pieces(const Pieces& pieces, int count, Lane* lanes) {
    SHARED(DigitSort, sort);
    const int warp = warp_in_block();
    const auto piece_at = [&](int i) { return (warp * ITEMS + i) * WARP + lane_id(); };
    const auto length_at = [&](int i) -> u32 { return piece_at(i) < count ? pieces.at[piece_at(i)].length : 0; };
    int ranks[ITEMS];
    sort.clear(warp);
    for (int i = 0; i < ITEMS; i++) ranks[i] = sort.count(warp, PIECE - length_at(i));
    sync_block();
    sort.spread();
    sync_block();
    for (int i = 0; i < ITEMS; i++) lanes[ranks[i] + sort.start(warp, PIECE - length_at(i))] = piece_at(i) * 32 + length_at(i);
    sync_block();
}

// A lane's piece, in the matrix that is being packed.
struct Source {
    const Pattern& a;
    i64 first_entry;
    u32 number;
    Piece piece;

    DEVICE Source(const Pattern& a, const Panel& panel, const Pieces& pieces, Lane lane)
        : a(a), first_entry(panel.first_entry), number(lane / 32), piece(lane % 32 ? pieces.at[lane / 32] : Piece{}) {}

    DEVICE bool is_live(int step) const { return step < (int)piece.length; }
    DEVICE u32 column(int step) const { return a.column_at(first_entry + piece.position(step)); }
    // The column less the piece's number, raised so that it is positive.
    DEVICE u32 distance(int step) const { return column(step) + MAX_PIECES - number; }
    DEVICE u32 least(int step) const { return warp_min(is_live(step) ? distance(step) : ~0u); }

    // All but where the slice's codes start; `first` is the number of its own entries.
    DEVICE Head measure() const {
        const int steps = from_lane<u32>(piece.length, 0);
        u32 bits = 0;
        for (int step = 0; step < steps; step++)
            if (const u32 base = least(step); is_live(step)) bits |= distance(step) - base;
        bits = warp_any(bits);
        return {0, (u16)warp_sum<u32>(piece.length), (u8)steps, (u8)(bits >> 16 ? 4 : bits >> 8 ? 2 : bits != 0)};
    }
};

DEVICE void store_code(u8* codes, int bytes, u32 at, u32 code) {
    if (bytes == 1) codes[at] = code;
    if (bytes == 2) ((u16*)codes)[at] = code;
    if (bytes == 4) ((u32*)codes)[at] = code;
}

DEVICE void write_slice(const Source& source, Head head, const Panel& panel, const Table& table, const Value* values, u8* bytes) {
    u8 *const columns = bytes + head.columns_at, *const codes = bytes + panel.values_at();
    u32 at = lane_id();
    for (int step = 0; step < head.steps; step++) {
        const u32 least = source.least(step);
        if (head.width < 4 && lane_id() == 0) ((u32*)columns)[step] = least - MAX_PIECES;
        if (source.is_live(step)) {
            store_code(columns + head.bases_bytes(), head.width, at, head.width == 4 ? source.column(step) : source.distance(step) - least);
            const Value value = load_cached(values + source.piece.position(step));
            if (panel.kind == WHOLE) ((Whole*)codes)[head.first + at] = {value};
            else if (panel.kind == NARROW) ((Narrow*)codes)[head.first + at] = narrow_of(value);
            else if (panel.kind != SAME) store_code(codes, code_bytes(panel.kind), head.first + at, table.code_of(value, values));
        }
        at += count_bits(ballot(source.is_live(step)));
    }
}

// `totals` gets the bytes of all panels, the most values that one holds in shared memory, and how many are
// unfinished. A panel that finds no room writes nothing.
KERNEL(pack, BLOCK) {
    typedef Array<Lane, MAX_PIECES> Lanes;
    typedef Array<Head, MAX_SLICES> Heads;
    SHARED(Pieces, pieces);
    SHARED(Lanes, lanes);
    SHARED(Heads, heads);
    SHARED(Table, table);
    SHARED(i64, start);

    Panel panel = own_panel(args.a);
    panel.pieces = pieces.deal(args.a, panel);
    sort_pieces(pieces, panel.pieces, lanes.at);
    const Value* const values = args.values + panel.first_entry;
    const u32 most = smaller<u32>(HELD_BYTES / sizeof(Value) - panel.pieces, Table::MAX_LEN);
    table.collect(values, panel.entries, most);
    panel.kind = table.best_kind(panel.entries, most), panel.table_len = panel.kind < NARROW ? table.len : 0;

    const auto source_of = [&](int slice) { return Source(args.a, panel, pieces, lanes[slice * WARP + lane_id()]); };
    for (int slice = warp_in_block(); slice < panel.slices(); slice += WARPS)
        if (const Head head = source_of(slice).measure(); lane_id() == 0) heads[slice] = head;
    sync_block();
    if (threadIdx.x == 0) {
        u32 end = panel.columns_at();
        for (u32 slice = 0, first = 0; slice < panel.slices(); slice++) {
            Head& head = heads[slice];
            const u32 entries = head.first;
            head.columns_at = end, head.first = first;
            end += head.bases_bytes() + padded(entries * head.width, 4), first += entries;
        }
        panel.start = atomic_add(args.totals, padded(end, 16));
        start = panel.start + padded(end, 16) <= args.room ? panel.start : -1;
        atomic_max(args.totals + 1, panel.pieces + panel.table_len), atomic_add(args.totals + 2, panel.is_unfinished);
        args.panels[blockIdx.x] = panel;
    }
    sync_block();
    if (start < 0) return;

    u8* const bytes = args.bytes + start;
    if (panel.table_len) table.write(values, (Whole*)bytes);
    for (int row = threadIdx.x; panel.has_ends() && row < panel.rows; row += BLOCK) ((u16*)(bytes + panel.ends_at()))[row] = pieces.ends[row];
    for (int slice = warp_in_block(); slice < panel.slices(); slice += WARPS) {
        if (lane_id() == 0) ((Head*)(bytes + panel.heads_at()))[slice] = heads[slice];
        ((Lane*)(bytes + panel.lanes_at()))[slice * WARP + lane_id()] = lanes[slice * WARP + lane_id()];
        write_slice(source_of(slice), heads[slice], panel, table, values, bytes);
    }
}
