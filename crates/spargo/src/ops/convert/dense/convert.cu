// Between CSR and a row-major dense matrix. To compress one, a warp takes SHARE items in the order
// of the rows, so the work is even for any shape.

struct Args { FIELDS(Args) };

// Calls `visit(row, column, item, position)` for each item of this warp's share, where the position
// counts the share's earlier entries. Returns their number.
template <class Visit> DEVICE int for_share(const Args& args, i64 share, Visit visit) {
    const i64 cols = args.a.cols, first = share * SHARE + lane_id();
    const i64 rows_per_step = WARP / cols, columns_per_step = WARP % cols;
    i64 row = first / cols, column = first % cols;
    int count = 0;
#pragma unroll 4
    for (int step = 0; step < SHARE / WARP; step++) {
        const Value item = row < args.a.rows ? load_streamed(args.dense + row * args.leading + column) : Value{};
        const Mask entries = ballot(!equals(item, 0));
        if (row < args.a.rows) visit(row, column, item, count + count_bits(entries & lanes_below()));
        count += count_bits(entries);
        row += rows_per_step, column += columns_per_step;
        if (column >= cols) row++, column -= cols;
    }
    return count;
}

KERNEL(count_entries, BLOCK) {
    const i64 share = warp_in_grid();
    if (share * SHARE >= args.a.rows * args.a.cols) return;
    const int count = for_share(args, share, [](i64, i64, Value, int) {});
    if (lane_id() == 0) args.starts[share] = count;
}

KERNEL(write_entries, BLOCK) {
    const i64 share = warp_in_grid();
    if (share * SHARE >= args.a.rows * args.a.cols) return;
    const Offset start = args.starts[share];
    for_share(args, share, [&](i64 row, i64 column, Value item, int position) {
        const bool is_entry = !equals(item, 0);
        if (is_entry) args.a.columns[start + position] = column, args.values[start + position] = item;
        if (column == args.a.cols - 1) args.a.offsets[row + 1] = start + position + is_entry;
    });
}

KERNEL(spread, BLOCK) {
    walk(args.a, args.a.area, [&](const Items& items) {
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const i64 place = items.row[k] * args.leading + args.a.column_at(items.entry[k]);
            if (items.is_live(k)) args.dense[place] = load_streamed(args.values + items.entry[k]);
        }
    });
}
