// Writes the columns and the values of a panel as CSR has them.
KERNEL(unpack, BLOCK) {
    SHARED(Pieces, pieces);
    const Panel panel = load_cached(args.panels + blockIdx.x);
    const u8* const bytes = args.bytes + panel.start;
    pieces.deal(args.a, panel);
    for (int index = warp_in_block(); index < panel.slices(); index += BLOCK / WARP) {
        const Slice slice = Slice::of(panel, bytes, index);
        walk(panel, bytes, (const Whole*)bytes, slice, [&](int step, Array<u32, BATCH> columns, Array<Value, BATCH> values) {
            static_assert(BATCH == 1, "this takes a step at a time");
            if (step >= slice.length()) return;
            const i64 at = panel.first_entry + pieces.at[slice.piece()].position(step);
            ((Column*)args.a.columns)[at] = columns[0] + args.a.base, args.values[at] = values[0];
        });
    }
}
