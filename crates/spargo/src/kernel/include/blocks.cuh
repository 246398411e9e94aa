// A block pattern that a kernel reads or writes. The host defines Offset and Column.

// A row or a column of the matrix. It is unsigned, since padding may pass the largest Column.
typedef Choose<sizeof(Column) == 4, u32, u64>::Type Line;
// A number of entries.
typedef Choose<sizeof(Offset) == 4, u32, u64>::Type Length;

// Divides by multiplying. A u32 must be below 2^31.
struct Divisor { FIELDS(Divisor) };

DEVICE u32 operator/(u32 n, Divisor by) { return (u32)((u64)(2 * n) * by.multiplier >> 32) >> by.shift; }
DEVICE u64 operator/(u64 n, Divisor by) { return n >> 31 ? n / by.value : (u32)n / by; }
template <class Integer> DEVICE u32 operator%(Integer n, Divisor by) { return n - n / by * by.value; }

struct Blocks {
    FIELDS(Blocks)

    DEVICE Offset start_of(Line block_row) const { return load_cached(offsets + block_row) - base; }
    DEVICE Line column_at(Offset block) const { return load_cached(columns + block) - base; }
    DEVICE Offset count() const { return start_of(block_rows); }

    // Where a block keeps the value of its i-th row and j-th column.
    DEVICE u64 position(Offset block, u32 i, u32 j) const {
        return (u64)(Length)block * area.value + (i * row_stride + j * column_stride);
    }

    // The first of the blocks [from, to) whose column is at least `column`.
    DEVICE Offset seek(Offset from, Offset to, Line column) const {
        return first_where(from, to, [&](Offset block) { return column_at(block) >= column; });
    }
};
