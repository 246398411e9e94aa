struct Args {
    Blocks a;
    Value* values;
    Value* vector;  // the factors, or the diagonal
};

// Multiplies each entry of a CSR matrix by the factor that `pick(items, k)` numbers.
template <class Pick> DEVICE void scale(const Args& args, Pick pick) {
    walk(args.a, args.a.height, [&](const Items& items) {
        Value products[ITEMS] = {};
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (items.is_live(k)) products[k] = args.values[items.entry[k]] * load_cached(args.vector + pick(items, k));
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (items.is_live(k)) args.values[items.entry[k]] = products[k];
    });
}

KERNEL(scale_rows, BLOCK) {
    scale(args, [](const Items& items, int k) { return items.row[k]; });
}

KERNEL(scale_columns, BLOCK) {
    scale(args, [&](const Items& items, int k) { return args.a.column_at(items.entry[k]); });
}

// The additions are atomic because an entry may repeat.
KERNEL(add_diagonal, BLOCK) {
    const Blocks& a = args.a;
    walk(a, a.height, [&](const Items& items) {
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            const Line row = items.row[k] * a.height.value + items.part[k];
            const Line j = row - a.column_at(items.entry[k]) * a.width.value;
            if (items.is_live(k) && j < a.width.value && row < (Line)smaller(a.rows, a.cols))
                atomic_add(args.vector + row, load_cached(args.values + a.position(items.entry[k], items.part[k], j)));
        }
    });
}
