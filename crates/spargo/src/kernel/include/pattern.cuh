// A CSR pattern that a kernel reads, with its base taken off. The host defines Offset and Column.
struct Pattern {
    FIELDS(Pattern)

    DEVICE i64 start_of(i64 row) const { return load_cached(offsets + row) - base; }
    DEVICE Column column_at(i64 position) const { return load_cached(columns + position) - (Column)base; }
};
