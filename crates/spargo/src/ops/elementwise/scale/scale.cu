struct Args { FIELDS(Args) };

// Multiplies each entry of a CSR matrix by the factor that `pick(items, k)` numbers.
template <class Pick> DEVICE void scale(const Args& args, Pick pick) {
    walk(args.a, args.a.height, [&](const Items& items) {
        Value products[ITEMS] = {};
#pragma unroll
        for (int k = 0; k < ITEMS; k++)
            if (items.is_live(k)) products[k] = args.values[items.entry[k]] * load_cached(args.factors + pick(items, k));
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
