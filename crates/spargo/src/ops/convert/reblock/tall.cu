struct Args { FIELDS(Args) };

// Writes the entries of `a` in the rows and columns of their blocks.
KERNEL(coarsen, BLOCK) {
    const Blocks &a = args.a, &to = args.to;
    for (i64 row = thread_in_grid(); row <= to.block_rows; row += threads_in_grid())
        to.offsets[row] = a.offsets[smaller<i64>(row * to.height.value, a.rows)];
    for (i64 entry = thread_in_grid(); entry < a.count(); entry += threads_in_grid())
        to.columns[entry] = a.column_at(entry) / to.width + a.base;
}
