// A block takes a group of rows, which has a table of its values. A row has a byte for each diagonal: 0 if
// it has no entry there, and else the place of the value, counted from 1. A word holds SPAN of them.

constexpr int GROUP = BLOCK * ROWS;
constexpr int RESIDENT = sizeof(Value) > 8 ? 4 : 6;
typedef Table<4 * BLOCK> GroupTable;

struct Args {
    FIELDS(Args)

    DEVICE i64 first_row() const { return (i64)blockIdx.x * GROUP; }
    DEVICE i64 end_row() const { return smaller<i64>(first_row() + GROUP, a.rows); }
    DEVICE Value* table() const { return tables + blockIdx.x * table_len; }
    DEVICE u32* word_at(i64 row, int diagonal) const { return words + diagonal / SPAN * a.rows + row; }

    // Collects the values of the group, and gives the position of the first.
    DEVICE i64 collect(GroupTable& table) const {
        const i64 first = a.start_of(first_row());
        table.collect(values + first, a.start_of(end_row()) - first, MAX_VALUES);
        return first;
    }
};

KERNEL(measure, BLOCK) {
    SHARED(GroupTable, table);
    args.collect(table);
    if (threadIdx.x == 0) atomic_max(args.longest_table, table.len);
}

KERNEL(pack, BLOCK) {
    SHARED(GroupTable, table);
    const i64 first = args.collect(table);
    table.write(args.values + first, args.table() + 1);
    if (threadIdx.x == 0) args.table()[0] = {};
    for (i64 row = args.first_row() + threadIdx.x; row < args.end_row(); row += BLOCK) {
        i64 at = args.a.start_of(row);
        const i64 end = args.a.start_of(row + 1);
        for (int diagonal = 0; diagonal < args.diagonals; diagonal += SPAN) {
            u32 word = 0;
            for (int k = 0; k < SPAN && at < end; k++)
                if (load_cached(args.a.columns + at) - row == load_cached(args.distances + diagonal + k))
                    word |= (1 + table.place_of(args.values + first, at++ - first)) << 8 * k;
            *args.word_at(row, diagonal) = word;
        }
    }
}

KERNEL(unpack, BLOCK) {
    for (i64 row = args.first_row() + threadIdx.x; row < args.end_row(); row += BLOCK) {
        i64 at = args.a.start_of(row);
        for (int diagonal = 0; diagonal < args.diagonals; diagonal++)
            if (const u8 code = load_cached(args.word_at(row, diagonal)) >> diagonal % SPAN * 8)
                ((Column*)args.a.columns)[at] = row + args.distances[diagonal], args.values[at++] = args.table()[code];
    }
}

// A thread takes ROWS rows, which share their addresses. If the group is `inside`, no diagonal leaves the
// matrix, so x is loaded along each without waiting for the bytes.
template <bool is_inside> DEVICE void multiply_group(const Args& args, Value alpha, Value beta) {
    const i64 row = args.first_row() + threadIdx.x;
    const Value *const table = args.table(), *const x = args.x + row - args.a.base;
    const u32* words = args.words + row;
    const auto exists = [&](int r) { return is_inside || row + r * BLOCK < args.a.rows; };
    const int diagonals = equals(alpha, 0) ? 0 : args.diagonals;
    Array<Value, ROWS> sums = {};
    Array<u32, ROWS> any = {};
#pragma unroll 1
    for (int diagonal = 0; diagonal < diagonals; diagonal += SPAN, words += args.a.rows) {
        const auto distances = load_pieces<false, 16>((const Array<Column, SPAN>*)(args.distances + diagonal));
        Array<u32, ROWS> codes;
        Value factors[SPAN][ROWS];
#pragma unroll
        for (int r = 0; r < ROWS; r++) codes[r] = exists(r) ? load_streamed(words + r * BLOCK) : 0;
#pragma unroll
        for (int k = 0; k < SPAN; k++) {
#pragma unroll
            for (int r = 0; r < ROWS; r++)
                factors[k][r] = is_inside || codes[r] >> 8 * k & 255 ? load_cached(x + distances[k] + r * BLOCK) : Value{};
        }
#pragma unroll
        for (int k = 0; k < SPAN; k++) {
#pragma unroll
            for (int r = 0; r < ROWS; r++) {
                // With no branch around the look-up, all of them go out together.
                const u32 code = codes[r] >> 8 * k & 255;
                const Value value = Whole<true>::load(table + code);
                if (code) sums[r] = sums[r] + value * factors[k][r];
            }
        }
#pragma unroll
        for (int r = 0; r < ROWS; r++) any[r] |= codes[r];
    }
    Value* const y = args.y + row;
    Array<Value, ROWS> kept = {};
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        if (exists(r) && !equals(beta, 0)) kept[r] = y[r * BLOCK];
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        const Value old = COMPLEX ? scaled(beta, &kept[r]) : beta * kept[r];
        if (exists(r)) y[r * BLOCK] = any[r] ? alpha * sums[r] + old : old;
    }
}

// y = alpha * A * x + beta * y
RESIDENT_KERNEL(multiply, BLOCK, RESIDENT) {
    const i64 first = args.first_row() - args.a.base;
    const bool is_inside = args.first_row() + GROUP <= args.a.rows && first + load_cached(args.distances) >= 0 &&
                           first + GROUP + load_cached(args.distances + args.diagonals - 1) <= args.cols;
    if (threadIdx.x * LINE < args.table_len * sizeof(Value)) prefetch((const u8*)args.table() + threadIdx.x * LINE);
    const Value alpha = args.alpha.get(), beta = args.beta.get();
    is_inside ? multiply_group<true>(args, alpha, beta) : multiply_group<false>(args, alpha, beta);
}
