struct Args { FIELDS(Args) };

// The additions are atomic because an entry may repeat.
KERNEL(add_diagonal, BLOCK) {
    const Blocks& a = args.a;
    walk(a, a.height, [&](const Items& items) {
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const Line row = items.row[k] * a.height.value + items.part[k];
            const Line j = row - a.column_at(items.entry[k]) * a.width.value;
            if (items.is_live(k) && j < a.width.value && row < (Line)smaller(a.rows, a.cols))
                atomic_add(args.diagonal + row, load_cached(args.values + a.position(items.entry[k], items.part[k], j)));
        }
    });
}
