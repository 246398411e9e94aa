/* The sequences of calls that four solver libraries make, on matrices of our own. */

#include "oracle.h"

enum { SIDE = 6, N = SIDE * SIDE };

/* A buffer of the size that a query has just given. */
static size_t bytes;
static void* asked_for(void) { return unwritten(bytes); }

/* Incomplete factors agree with A wherever it has an entry. Gives L·U. */
static Table checked_factors(Table factors, Table a) {
    const Table product = times(triangle(factors, LOWER, true), triangle(factors, UPPER, false));
    const Table masked = zeros(a.rows, a.cols);
    for (int at = 0; at < a.rows * a.cols; at++)
        masked.items[at] = a.items[at] != 0 ? product.items[at] : 0;
    EXPECT_CLOSE(masked, a);
    return product;
}

static Sparse csrgemm(int m, int n, int k, Sparse a, Sparse b) {
    Sparse c = {.ptr = unwritten(4 * (m + 1))};
    rocsparse_int* count = slot(4);
    OK(X(csrgemm_buffer_size)(handle, PLAIN, PLAIN, m, n, k, scalar(1), base0, a.nnz, a.ptr, a.col,
                              base0, b.nnz, b.ptr, b.col, NULL, NULL, 0, NULL, NULL, info, &bytes));
    void* room = asked_for();
    OK(rocsparse_csrgemm_nnz(handle, PLAIN, PLAIN, m, n, k, base0, a.nnz, a.ptr, a.col, base0,
                             b.nnz, b.ptr, b.col, NULL, 0, NULL, NULL, base0, c.ptr, count, info,
                             room));
    c.nnz = count_in(count), c.col = unwritten(4 * c.nnz), c.val = unwritten(sizeof(Value) * c.nnz);
    OK(X(csrgemm)(handle, PLAIN, PLAIN, m, n, k, scalar(1), base0, a.nnz, a.val, a.ptr, a.col,
                  base0, b.nnz, b.val, b.ptr, b.col, NULL, NULL, 0, NULL, NULL, NULL, base0, c.val,
                  c.ptr, c.col, info, room));
    return c;
}

/* Moves each row's diagonal entry to its front. */
static Sparse diagonal_first(Sparse a) {
    int *ptr = on_host(4 * (N + 1)), *col = on_host(4 * a.nnz);
    double complex* val = fetched(a.val, a.nnz, 1).items;
    download(ptr, a.ptr, 4 * (N + 1)), download(col, a.col, 4 * a.nnz);
    for (int row = 0; row < N; row++) {
        int at = ptr[row];
        while (col[at] != row) at++;
        const double complex diagonal = val[at];
        col[at] = col[ptr[row]], val[at] = val[ptr[row]], col[ptr[row]] = row,
        val[ptr[row]] = diagonal;
    }
    return (Sparse){a.nnz, a.ptr, copy_of(col, 4 * a.nnz), values_of(val, a.nnz)};
}

TEST(as_hypre_sets_up_multigrid_and_smooths) {
    const Table table = stencil(SIDE, 1), x = any_table(N, 1, 1),
                interpolation = any_table(N, 9, 4);
    const Sparse given = diagonal_first(sparse(table, CSR)), p = sparse(interpolation, CSR);
    Value *xs = on_device(x), *y = unwritten(N * sizeof(Value));
    OK(X(csrmv)(handle, PLAIN, N, N, given.nnz, scalar(1), base0, given.val, given.ptr, given.col,
                info, xs, scalar(0), y));
    EXPECT_CLOSE(fetched(y, N, 1), times(table, x));
#if ROCM_6
    rocsparse_spmv_descr settings;
    const int inputs[] = {rocsparse_spmv_alg_csr_adaptive, TRANSPOSED, DATATYPE, DATATYPE};
    const rocsparse_spmat_descr mat = described(given, CSR, N, N);
    OK(rocsparse_create_spmv_descr(&settings));
    for (int key = 0; key < 4; key++)
        OK(rocsparse_spmv_set_input(handle, settings, key, inputs + key, 4, NULL));
    for (int stage = 0; stage < 2; stage++) {
        OK(rocsparse_v2_spmv_buffer_size(handle, settings, mat, vector_of(xs, N), vector_of(y, N),
                                         stage, &bytes, NULL));
        OK(rocsparse_v2_spmv(handle, settings, scalar(1), mat, vector_of(xs, N), scalar(0),
                             vector_of(y, N), stage, bytes, asked_for(), NULL));
    }
    OK(rocsparse_destroy_spmv_descr(settings));
    EXPECT_CLOSE(fetched(y, N, 1), times(after(TRANSPOSED, table), x));
#endif

    Sparse a = given;
    rocsparse_int* perm = unwritten(4 * a.nnz);
    a.val = unwritten(sizeof(Value) * a.nnz);
    OK(rocsparse_csrsort_buffer_size(handle, N, N, a.nnz, a.ptr, a.col, &bytes));
    OK(rocsparse_create_identity_permutation(handle, a.nnz, perm));
    OK(rocsparse_csrsort(handle, N, N, a.nnz, base0, a.ptr, a.col, perm, asked_for()));
    OK(X(gthr)(handle, a.nnz, given.val, a.val, perm, 0));
    EXPECT_CLOSE(from_sparse(a, CSR, N, N), table);

    const Sparse r = {p.nnz, unwritten(4 * 10), unwritten(4 * p.nnz),
                      unwritten(sizeof(Value) * p.nnz)};
    OK(rocsparse_csr2csc_buffer_size(handle, N, 9, p.nnz, r.ptr, r.col, rocsparse_action_numeric,
                                     &bytes));
    OK(X(csr2csc)(handle, N, 9, p.nnz, p.val, p.ptr, p.col, r.val, r.col, r.ptr,
                  rocsparse_action_numeric, 0, asked_for()));
    EXPECT_CLOSE(from_sparse(csrgemm(9, 9, N, r, csrgemm(N, 9, N, a, p)), CSR, 9, 9),
                 times(after(TRANSPOSED, interpolation), times(table, interpolation)));

    OK(X(csrilu0_buffer_size)(handle, N, a.nnz, base0, a.val, a.ptr, a.col, info, &bytes));
    void* room = asked_for();
    OK(X(csrilu0_analysis)(handle, N, a.nnz, base0, a.val, a.ptr, a.col, info, REUSE, AUTO, room));
    OK(rocsparse_csrsv_zero_pivot(handle, base0, info, slot(4)));
    OK(X(csrilu0)(handle, N, a.nnz, base0, a.val, a.ptr, a.col, info, AUTO, room));
    OK(rocsparse_csrsv_zero_pivot(handle, base0, info, slot(4)));
    Value* steps[] = {xs, y, unwritten(N * sizeof(Value))};
    for (int fill = LOWER; fill <= UPPER; fill++) {
        as_triangle(base0, fill, fill == LOWER);
        OK(X(csrsv_buffer_size)(handle, PLAIN, N, a.nnz, base0, a.val, a.ptr, a.col, info, &bytes));
        OK(X(csrsv_analysis)(handle, PLAIN, N, a.nnz, base0, a.val, a.ptr, a.col, info, REUSE, AUTO,
                             room));
        OK(X(csrsv_solve)(handle, PLAIN, N, a.nnz, scalar(1), base0, a.val, a.ptr, a.col, info,
                          steps[fill], steps[fill + 1], AUTO, room));
    }
    EXPECT_CLOSE(times(checked_factors(from_sparse(a, CSR, N, N), table), fetched(steps[2], N, 1)),
                 x);
}

TEST(as_kokkos_kernels_multiplies) {
    const Table table = stencil(SIDE, 1), other = any_table(N, 8, 5), xs = any_table(N, 3, 1),
                x = {N, 1, xs.items};
    const Sparse a = sparse(table, CSR), b = sparse(other, CSR);
    const rocsparse_spmat_descr mat = described(a, CSR, N, N);
    Value *from = on_device(xs), *to = unwritten(3 * N * sizeof(Value));
    void* room = NULL;
    for (int stage = 1; stage <= 3; stage++, room = asked_for())
        OK(STAGED_SPMV(handle, PLAIN, scalar(2), mat, vector_of(from, N), scalar(0),
                       vector_of(to, N), DATATYPE, 0, stage, &bytes, room));
    EXPECT_CLOSE(fetched(to, N, 1), combined(2, times(table, x), 0, x));
    const rocsparse_order order = rocsparse_order_column;
    for (int stage = 1; stage <= 3; stage++, room = asked_for())
        OK(rocsparse_spmm(handle, PLAIN, PLAIN, scalar(1), mat, matrix_of(from, N, 3, order),
                          scalar(0), matrix_of(to, N, 3, order), DATATYPE, 0, stage, &bytes, room));
    EXPECT_CLOSE(fetched(to, N, 3), times(table, xs));

    const Sparse g = sparse(table, BSR(3, BY_ROWS));
    OK(BSRMV_ANALYSIS(handle, BY_ROWS, PLAIN, N / 3, N / 3, g.nnz, base0, g.val, g.ptr, g.col, 3,
                      info));
    OK(ANALYSED_BSRMV(handle, BY_ROWS, PLAIN, N / 3, N / 3, g.nnz, scalar(3), base0, g.val, g.ptr,
                      g.col, 3, info, from, scalar(-1), to));
    EXPECT_CLOSE(fetched(to, N, 1), combined(2, times(table, x), 0, x));

    Sparse c = {.ptr = unwritten(4 * (N + 1))};
    rocsparse_int* count = slot(4);
#define PATTERNS base0, a.nnz, a.ptr, a.col, base0, b.nnz, b.ptr, b.col
    OK(X(csrgemm_buffer_size)(handle, PLAIN, PLAIN, N, 8, N, scalar(1), PATTERNS, scalar(1), base0,
                              0, NULL, NULL, info, &bytes));
    room = asked_for();
    OK(rocsparse_csrgemm_nnz(handle, PLAIN, PLAIN, N, 8, N, PATTERNS, base0, 0, NULL, NULL, base0,
                             c.ptr, count, info, room));
    c.nnz = count_in(count), c.col = unwritten(4 * c.nnz), c.val = unwritten(sizeof(Value) * c.nnz);
    OK(rocsparse_csrgemm_symbolic(handle, PLAIN, PLAIN, N, 8, N, PATTERNS, base0, 0, NULL, NULL,
                                  base0, c.nnz, c.ptr, c.col, info, room));
    for (int factor = 1; factor <= 2; factor++) {
        const Table scaled = combined(factor, table, 0, table);
        OK(X(csrgemm_numeric)(handle, PLAIN, PLAIN, N, 8, N, scalar(1), base0, a.nnz,
                              sparse(scaled, CSR).val, a.ptr, a.col, base0, b.nnz, b.val, b.ptr,
                              b.col, scalar(1), base0, 0, NULL, NULL, NULL, base0, c.nnz, c.val,
                              c.ptr, c.col, info, room));
        EXPECT_CLOSE(from_sparse(c, CSR, N, 8), times(scaled, other));
    }
}

TEST(as_opm_preconditions_each_newton_step) {
    enum { MB = 16, DIM = 3, ROWS = MB * DIM };
    const Kind kind = BSR(DIM, BY_ROWS);
    const Sparse a = sparse(stencil(4, DIM), kind);
    const rocsparse_mat_descr lower = as_triangle(of_type(0), LOWER, true),
                              upper = as_triangle(of_type(0), UPPER, false);
    size_t sizes[3];
#define BLOCKS(descr) descr, a.val, a.ptr, a.col, DIM, info
    OK(X(bsrilu0_buffer_size)(handle, BY_ROWS, MB, a.nnz, BLOCKS(base0), sizes));
    OK(X(bsrsv_buffer_size)(handle, BY_ROWS, PLAIN, MB, a.nnz, BLOCKS(lower), sizes + 1));
    OK(X(bsrsv_buffer_size)(handle, BY_ROWS, PLAIN, MB, a.nnz, BLOCKS(upper), sizes + 2));
    void* room = unwritten(fmax(sizes[0], fmax(sizes[1], sizes[2])));
    OK(X(bsrilu0_analysis)(handle, BY_ROWS, MB, a.nnz, BLOCKS(base0), REUSE, AUTO, room));
    OK(rocsparse_bsrilu0_zero_pivot(handle, info, slot(4)));
    OK(X(bsrsv_analysis)(handle, BY_ROWS, PLAIN, MB, a.nnz, BLOCKS(lower), REUSE, AUTO, room));
    OK(X(bsrsv_analysis)(handle, BY_ROWS, PLAIN, MB, a.nnz, BLOCKS(upper), REUSE, AUTO, room));

    for (int step = 0; step < 2; step++) {
        const Table table = stencil(4, DIM), b = any_table(ROWS, 1, 1);
        const size_t all = a.nnz * DIM * DIM * sizeof(Value);
        Value *next = on_host(all), *t = unwritten(ROWS * sizeof(Value)),
              *x = unwritten(ROWS * sizeof(Value));
        download(next, sparse(table, kind).val, all), upload(a.val, next, all);
        OK(X(bsrilu0)(handle, BY_ROWS, MB, a.nnz, BLOCKS(base0), AUTO, room));
        OK(rocsparse_bsrilu0_zero_pivot(handle, info, slot(4)));
        OK(X(bsrsv_solve)(handle, BY_ROWS, PLAIN, MB, a.nnz, scalar(1), BLOCKS(lower), on_device(b),
                          t, AUTO, room));
        OK(X(bsrsv_solve)(handle, BY_ROWS, PLAIN, MB, a.nnz, scalar(1), BLOCKS(upper), t, x, AUTO,
                          room));
        EXPECT_CLOSE(
            times(checked_factors(from_sparse(a, kind, ROWS, ROWS), table), fetched(x, ROWS, 1)),
            b);
    }
}

TEST(as_petsc_assembles_multiplies_and_solves) {
    const Table table = stencil(SIDE, 1), b = any_table(N, 1, 1);
    const Kind coo = {rocsparse_format_coo, I32, I32, 0, 1, 0};
    Sparse a = sparse(table, coo);
    rocsparse_int* rows = a.ptr;
    OK(rocsparse_coo2csr(handle, rows, a.nnz, N, a.ptr = unwritten(4 * (N + 1)), 0));
    const rocsparse_spmat_descr mat = described(a, CSR, N, N);

    /* C stands in for the D that the routine demands. */
    Sparse c = {.ptr = unwritten(4 * (N + 1))};
    const rocsparse_spmat_descr square = described(c, CSR, N, N);
    int64_t size, count;
#define SPGEMM(stage, room)                                                                \
    rocsparse_spgemm(handle, PLAIN, PLAIN, scalar(1), mat, mat, scalar(0), square, square, \
                     DATATYPE, 0, stage, &bytes, room)
    OK(SPGEMM(rocsparse_spgemm_stage_buffer_size, NULL));
    void* room = asked_for();
    OK(SPGEMM(rocsparse_spgemm_stage_nnz, room));
    OK(rocsparse_spmat_get_size(square, &size, &size, &count));
    c.nnz = count, c.col = unwritten(4 * count), c.val = unwritten(sizeof(Value) * count);
    OK(rocsparse_csr_set_pointers(square, c.ptr, c.col, c.val));
    OK(SPGEMM(rocsparse_spgemm_stage_compute, room));
    OK(rocsparse_csr2coo(handle, c.ptr, c.nnz, N, rows = unwritten(4 * c.nnz), 0));
    EXPECT_CLOSE(from_sparse((Sparse){c.nnz, rows, c.col, c.val}, coo, N, N), times(table, table));

    OK(X(csrilu0_analysis)(handle, N, a.nnz, base0, a.val, a.ptr, a.col, info, REUSE, AUTO, room));
    OK(X(csrilu0)(handle, N, a.nnz, base0, a.val, a.ptr, a.col, info, AUTO, room));
    Value* steps[] = {on_device(b), unwritten(N * sizeof(Value)), unwritten(N * sizeof(Value))};
    for (int fill = LOWER; fill <= UPPER; fill++) {
        const rocsparse_spmat_descr factor = described(a, CSR, N, N);
        set_triangle(factor, fill, fill == LOWER);
        room = NULL;
        for (int stage = 1; stage <= 3; stage++, room = asked_for())
            OK(rocsparse_spsv(handle, PLAIN, scalar(1), factor, vector_of(steps[fill], N),
                              vector_of(steps[fill + 1], N), DATATYPE, 0, stage, &bytes, room));
    }
    EXPECT_CLOSE(times(checked_factors(from_sparse(a, CSR, N, N), table), fetched(steps[2], N, 1)),
                 b);

    /* The product of a matrix that stores only some rows is added to those of y. */
    rocsparse_spvec_descr part;
    Value* y = VALUES(1, 2, 3, 4);
    OK(rocsparse_create_spvec_descr(&part, 4, 2, INTS(1, 3), VALUES(10, 20), I32, 0, DATATYPE));
    OK(rocsparse_axpby(handle, scalar(2), part, scalar(-1), vector_of(y, 4)));
    EXPECT_VALUES(y, -1, 18, -3, 36);
    OK(rocsparse_destroy_spvec_descr(part));
}
