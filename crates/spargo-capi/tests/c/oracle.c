#include "oracle.h"

#include <float.h>

Table zeros(int rows, int cols) {
    return (Table){rows, cols, on_host(sizeof(double complex) * rows * cols)};
}

#define EACH(table, i, j)                  \
    for (int j = 0; j < (table).cols; j++) \
        for (int i = 0; i < (table).rows; i++)

static int any_below(int bound) {
    static unsigned state = 1;
    state = state * 1103515245 + 12345;
    return (state >> 16) % bound;
}

static double complex any_value(void) {
    const double complex real = (1 + any_below(3)) * (any_below(2) ? 1 : -1);
    return sizeof(Value) > sizeof(Real) ? real + I * (any_below(3) - 1) : real;
}

Table any_table(int rows, int cols, int sparsity) {
    const Table a = zeros(rows, cols);
    EACH(a, i, j) AT(a, i, j) = any_below(sparsity) ? 0 : any_value();
    return a;
}

Table stencil(int side, int dim) {
    const Table a = zeros(side * side * dim, side * side * dim);
    EACH(a, i, j) {
        const int across = i / dim % side - j / dim % side, down = i / dim / side - j / dim / side;
        if (across * across + down * down <= 1) AT(a, i, j) = i == j ? 32 * dim : any_value();
    }
    return a;
}

Table after(rocsparse_operation op, Table a) {
    if (op == PLAIN) return a;
    const Table t = zeros(a.cols, a.rows);
    EACH(a, i, j) AT(t, j, i) = op == ADJOINT ? conj(AT(a, i, j)) : AT(a, i, j);
    return t;
}

Table times(Table a, Table b) {
    const Table c = zeros(a.rows, b.cols);
    EACH(b, k, j)
        for (int i = 0; i < a.rows && AT(b, k, j) != 0; i++)
            AT(c, i, j) += AT(a, i, k) * AT(b, k, j);
    return c;
}

Table combined(double complex alpha, Table a, double complex beta, Table b) {
    const Table c = zeros(a.rows, a.cols);
    EACH(c, i, j) AT(c, i, j) = alpha * AT(a, i, j) + beta * AT(b, i, j);
    return c;
}

Table triangle(Table a, rocsparse_fill_mode fill, bool is_unit) {
    const Table t = zeros(a.rows, a.cols);
    EACH(a, i, j) {
        if (fill == LOWER ? i >= j : i <= j) AT(t, i, j) = i == j && is_unit ? 1 : AT(a, i, j);
    }
    return t;
}

Value* on_device(Table a) { return values_of(a.items, a.rows * a.cols); }

Table fetched(const Value* items, int rows, int cols) {
    const Table a = zeros(rows, cols);
    const int parts = sizeof(Value) / sizeof(Real);
    Real* found = on_host(sizeof(Value) * rows * cols);
    download(found, items, sizeof(Value) * rows * cols);
    for (int at = 0; at < rows * cols; at++)
        a.items[at] = CMPLX(found[at * parts], parts > 1 ? found[at * parts + 1] : 0);
    return a;
}

static size_t bytes_of(rocsparse_indextype type) { return type == I64 ? 8 : 4; }

void* unwritten_indices(rocsparse_indextype type, int count) {
    return unwritten(bytes_of(type) * count);
}

/* Both of these count on a little-endian machine. */
static void* indices_of(const int* indices, int count, rocsparse_indextype type) {
    char* wide = on_host(8 * count);
    for (int at = 0; at < count; at++) memcpy(wide + at * bytes_of(type), indices + at, 4);
    return copy_of(wide, count * bytes_of(type));
}

static int* fetched_indices(const void* array, int count, rocsparse_indextype type, int base) {
    int *indices = on_host(8 * count), step = bytes_of(type) / 4;
    download(indices, array, count * bytes_of(type));
    for (int at = 0; at < count; at++) {
        if (step == 2) EXPECT(indices[2 * at + 1], 0);
        indices[at] = indices[at * step] - base;
    }
    return indices;
}

/* The item of block (row, col) that is stored at `place` within it. */
static double complex* in_block(Table a, Kind kind, int row, int col, int place) {
    const int major = place / kind.dim, minor = place % kind.dim, by_rows = kind.dir == BY_ROWS;
    return &AT(a, row * kind.dim + (by_rows ? major : minor),
               col * kind.dim + (by_rows ? minor : major));
}

Sparse sparse(Table a, Kind kind) {
    if (kind.format == rocsparse_format_csc) a = after(TRANSPOSED, a);
    const int rows = a.rows / kind.dim, cols = a.cols / kind.dim, area = kind.dim * kind.dim;
    int *offsets = on_host(4 * (rows + 1)), *row_of = on_host(4 * rows * cols), nnz = 0;
    int* col_of = on_host(4 * rows * cols);
    double complex* values = zeros(a.rows, a.cols).items;
    offsets[0] = kind.base;
    for (int row = 0; row < rows; offsets[++row] = nnz + kind.base) {
        for (int col = 0; col < cols; col++) {
            bool is_stored = false;
            for (int place = 0; place < area; place++)
                is_stored |=
                    (values[nnz * area + place] = *in_block(a, kind, row, col, place)) != 0;
            if (is_stored) row_of[nnz] = row + kind.base, col_of[nnz++] = col + kind.base;
        }
    }
    const bool is_coo = kind.format == rocsparse_format_coo;
    return (Sparse){nnz,
                    indices_of(is_coo ? row_of : offsets, is_coo ? nnz : rows + 1, kind.ptr_type),
                    indices_of(col_of, nnz, kind.col_type), values_of(values, nnz * area)};
}

/* It also expects the entries to be in order. */
Table from_sparse(Sparse a, Kind kind, int rows, int cols) {
    const bool is_csc = kind.format == rocsparse_format_csc,
               is_coo = kind.format == rocsparse_format_coo;
    const Table t = is_csc ? zeros(cols, rows) : zeros(rows, cols);
    const int lines = t.rows / kind.dim, area = kind.dim * kind.dim;
    const int* ptr = fetched_indices(a.ptr, is_coo ? a.nnz : lines + 1, kind.ptr_type, kind.base);
    const int* col = fetched_indices(a.col, a.nnz, kind.col_type, kind.base);
    const double complex* values = fetched(a.val, a.nnz * area, 1).items;
    if (!is_coo) EXPECT(ptr[0] == 0 && ptr[lines] == a.nnz, true);
    for (int at = 0, row = 0, last = -1; at < a.nnz; last = row * t.cols + col[at++]) {
        while (is_coo ? row < ptr[at] : ptr[row + 1] <= at) row++;
        EXPECT(row * t.cols + col[at] > last, true);
        for (int place = 0; place < area; place++)
            *in_block(t, kind, row, col[at], place) = values[at * area + place];
    }
    return is_csc ? after(TRANSPOSED, t) : t;
}

static void release_spmat(void* old) { OK(rocsparse_destroy_spmat_descr(old)); }
static void release_dnvec(void* old) { OK(rocsparse_destroy_dnvec_descr(old)); }
static void release_dnmat(void* old) { OK(rocsparse_destroy_dnmat_descr(old)); }

rocsparse_spmat_descr described(Sparse a, Kind k, int rows, int cols) {
    rocsparse_spmat_descr made;
    if (k.format == rocsparse_format_coo)
        OK(rocsparse_create_coo_descr(&made, rows, cols, a.nnz, a.ptr, a.col, a.val, k.col_type,
                                      k.base, DATATYPE));
    else if (k.format == rocsparse_format_bsr)
        OK(rocsparse_create_bsr_descr(&made, rows / k.dim, cols / k.dim, a.nnz, k.dir, k.dim, a.ptr,
                                      a.col, a.val, k.ptr_type, k.col_type, k.base, DATATYPE));
    else
        OK((k.format == rocsparse_format_csr
                ? rocsparse_create_csr_descr
                : rocsparse_create_csc_descr)(&made, rows, cols, a.nnz, a.ptr, a.col, a.val,
                                              k.ptr_type, k.col_type, k.base, DATATYPE));
    return own(made, release_spmat);
}

rocsparse_dnvec_descr vector_of(Value* items, int size) {
    rocsparse_dnvec_descr made;
    OK(rocsparse_create_dnvec_descr(&made, size, items, DATATYPE));
    return own(made, release_dnvec);
}

rocsparse_dnmat_descr matrix_of(Value* items, int rows, int cols, rocsparse_order order) {
    rocsparse_dnmat_descr made;
    const int length = order == rocsparse_order_row ? cols : rows, leading = length ? length : 1;
    OK(rocsparse_create_dnmat_descr(&made, rows, cols, leading, items, DATATYPE, order));
    return own(made, release_dnmat);
}

void set_triangle(rocsparse_spmat_descr a, rocsparse_fill_mode fill, bool is_unit) {
    OK(rocsparse_spmat_set_attribute(a, rocsparse_spmat_fill_mode, &fill, 4));
    OK(rocsparse_spmat_set_attribute(a, rocsparse_spmat_diag_type, &(int){is_unit}, 4));
}

rocsparse_mat_descr as_triangle(rocsparse_mat_descr descr, rocsparse_fill_mode fill, bool is_unit) {
    OK(rocsparse_set_mat_fill_mode(descr, fill));
    OK(rocsparse_set_mat_diag_type(descr, (rocsparse_diag_type)is_unit));
    return descr;
}

bool are_close(Table found, Table expected) {
    double largest = 0;
    bool are = found.rows == expected.rows && found.cols == expected.cols;
    EACH(expected, i, j) largest = fmax(largest, cabs(AT(expected, i, j)));
    const double allowed = 100 * (sizeof(Real) == 4 ? FLT_EPSILON : DBL_EPSILON) * largest;
    EACH(expected, i, j) are = are && cabs(AT(found, i, j) - AT(expected, i, j)) <= allowed;
    return are;
}
